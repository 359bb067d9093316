package scan

import "agent-kernel/internal/architecture/graph"

// Parser reads source text. It is safe for concurrent use.
type Parser interface {
	// Parse returns what it can read of a text in UTF-8, whatever its faults.
	// The result depends only on the text and on the file's extension.
	Parse(file string, text []byte) Source
	// Version changes whenever Parse may answer differently, which empties the cache.
	Version() string
}

// Source is what one file says, before anything is resolved.
type Source struct {
	Imports []Import
	Symbols []graph.Declaration
	// Declares lists the full names, joined by dots, of what other files can import by name, as in Java.
	Declares []string
	// Identifiers has the first use of each in the code, if a Wildcard may give them a meaning.
	Identifiers []Identifier
	// NotBuilt says that the file asks to be left out of every build.
	NotBuilt bool
	// Fault says why imports may be missing, and FaultLine where.
	Fault     string
	FaultLine int
}

// Identifier is a name in the code.
type Identifier struct {
	Name string
	Line int
}

// Import is one import.
type Import struct {
	// Specifier is the import as it is written.
	Specifier string
	Line      int
	Kind      Kind
	Form      Form
	// Name is what to look for, in a language where that is not just the specifier.
	Name string
	// Members are the names that Python's `from` takes from a module.
	Members []string
	// Scope is the path of the inline Rust module that the import stands in, and Alias the name that it binds there.
	Scope, Alias string
}

// Form is the way in which an import names its target.
type Form uint8

// The forms.
const (
	// ByName is the language's ordinary import.
	ByName Form = iota
	// ByRequire is CommonJS's, which has its own conditions in a package's exports.
	ByRequire
	// ByPath names a file, counting from the importing one.
	ByPath
	// Wildcard takes everything in a package, namespace or module.
	Wildcard
	// Mention is a qualified name in the code, which needs no import. It may turn out to be something else.
	Mention
	// ModuleFile is Rust's `mod x;`, where Name is the value of #[path]. InlineModule is `mod x { }`.
	ModuleFile
	InlineModule
	// ExternCrate is Rust's `extern crate`.
	ExternCrate
)
