// Package codegraph reads the import graph of a project from its source text, and never runs its code.
//
// Start at Scan. Paths count from the project's root and have forward slashes; lines count from 1.
// The grammars are in the parsers package, which only a main package may import.
package codegraph

import (
	"encoding/json"
	"strings"
)

// Graph is what a scan found. Every list is sorted by path, in byte order, and then by line.
type Graph struct {
	Files []File `json:"files"`
	// Edges has one entry for each importing file, imported file and specifier.
	Edges []Edge `json:"edges"`
	// External lists the imports of other people's packages. A language's standard library is left out.
	External []External `json:"external"`
	// Unresolved lists the imports that point into the project, at nothing that is there.
	Unresolved []Unresolved `json:"unresolved"`
	Skipped    []Skip       `json:"skipped"`
	Problems   []Problem    `json:"problems"`
	// Parsed and Cached count the files that were parsed in this scan, and those that the cache knew.
	Parsed int `json:"parsed"`
	Cached int `json:"cached"`
}

// File is one source file.
type File struct {
	Path     string   `json:"path"`
	Language Language `json:"language"`
	// Hash is the first 16 hex digits of the content's SHA-256.
	Hash  string `json:"hash"`
	Lines int    `json:"lines"`
	Test  bool   `json:"test,omitempty"`
	// Unit names what the language imports as a whole, and so what can form a cycle:
	// the folder of a Go package (its tests aside) or of a Swift module, and otherwise Path.
	Unit    string   `json:"unit"`
	Symbols []Symbol `json:"symbols"`
}

// Edge is an import of a file in the project.
type Edge struct {
	From string `json:"from"`
	// To is not always among the graph's Files: it may be an asset, skipped, or outside Options.Include.
	To string `json:"to"`
	// ToUnit is the Unit of To. Where it is a folder, the import names all of it and To is one file that stands for it,
	// so ToUnit is the one that stays the same as files come and go.
	ToUnit    string `json:"toUnit"`
	Line      int    `json:"line"`
	Specifier string `json:"specifier"`
	Kind      Kind   `json:"kind"`
}

// External is an import of a package from outside the project.
type External struct {
	From     string   `json:"from"`
	Language Language `json:"language"`
	// Package is an npm package, a top-level Python module, a crate, a Go import path, or the like.
	Package   string `json:"package"`
	Specifier string `json:"specifier"`
	Line      int    `json:"line"`
	Kind      Kind   `json:"kind"`
}

// Unresolved is an import whose target is missing, as generated code is before a build.
type Unresolved struct {
	From      string `json:"from"`
	Specifier string `json:"specifier"`
	Line      int    `json:"line"`
	Kind      Kind   `json:"kind"`
}

// Kind is a set of marks on an import. A plain import has none.
type Kind uint8

// The marks. Where a file imports one thing twice, the edge has the marks that both imports have.
const (
	// TypeOnly is gone at run time: `import type`, or an import under TYPE_CHECKING.
	TypeOnly Kind = 1 << iota
	// Dynamic is not loaded with the importing file: import(), importlib, or an import inside a function.
	Dynamic
	// Test stands in a test file, or under #[cfg(test)].
	Test
	// ReExport passes on what it imports.
	ReExport
	// Submodule is Rust's `mod x;`. It says where a module lives and uses nothing, so it makes no cycle.
	Submodule
	// Asset leads to a file that is not source code, such as a style sheet.
	Asset
	// Conditional stands in a Go file that a plain build for linux/amd64 leaves out, by its name or its go:build line.
	Conditional
)

// Has reports whether k has any of the marks.
func (k Kind) Has(marks Kind) bool { return k&marks != 0 }

// Names lists the marks, and is empty but not nil for a plain import.
func (k Kind) Names() []string {
	names := []string{}
	for bit, name := range [...]string{"type-only", "dynamic", "test", "re-export", "submodule", "asset", "conditional"} {
		if k.Has(1 << bit) {
			names = append(names, name)
		}
	}
	return names
}

func (k Kind) String() string { return strings.Join(k.Names(), ",") }

// MarshalJSON writes the list of names.
func (k Kind) MarshalJSON() ([]byte, error) { return json.Marshal(k.Names()) }

// Symbol is a declaration at the top of a file, or a member of one.
type Symbol struct {
	Name string     `json:"name"`
	Kind SymbolKind `json:"kind"`
	// Parent is the type or module that holds a member.
	Parent   string `json:"parent,omitempty"`
	Line     int    `json:"line"`
	Exported bool   `json:"exported"`
	// Signature is the declaration up to its body, on one line. Doc has no comment marks. Both are cut if they are long.
	Signature string `json:"signature"`
	Doc       string `json:"doc,omitempty"`
}

// SymbolKind says what a symbol declares.
type SymbolKind string

// The kinds of symbol. A struct or an alias is a Type; a trait or a protocol is an Interface.
const (
	Function  SymbolKind = "function"
	Method    SymbolKind = "method"
	Class     SymbolKind = "class"
	Interface SymbolKind = "interface"
	Type      SymbolKind = "type"
	Enum      SymbolKind = "enum"
	Constant  SymbolKind = "constant"
	Variable  SymbolKind = "variable"
	Module    SymbolKind = "module"
)

// Skip is a source file, or a folder with a closing slash, that was not scanned.
type Skip struct {
	Path   string     `json:"path"`
	Reason SkipReason `json:"reason"`
}

// SkipReason says why something was not scanned.
type SkipReason string

// The reasons.
const (
	GitIgnored       SkipReason = "gitignored"
	Excluded         SkipReason = "excluded"
	NotIncluded      SkipReason = "outside-source-roots"
	Dependencies     SkipReason = "dependencies"
	NestedRepository SkipReason = "nested-repository"
	NotBuilt         SkipReason = "not-built"
	Unsupported      SkipReason = "unsupported-language"
	Symlink          SkipReason = "symlink"
	TooLarge         SkipReason = "too-large"
	Binary           SkipReason = "binary"
	Unreadable       SkipReason = "unreadable"
)

// Problem is a fault that the scan went past, such as a syntax error. What could be read of the file is in the graph.
type Problem struct {
	Path string `json:"path"`
	// Line is 0 if the fault has no place.
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}
