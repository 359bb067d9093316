package codegraph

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
	// Package is the package that the file declares, in a language that has such a line.
	Package string
	Imports []Import
	Symbols []Symbol
	// NotBuilt says that the file asks to be left out of every build.
	NotBuilt bool
	// Fault describes the first syntax error, which is on FaultLine.
	Fault     string
	FaultLine int
}

// Import is one import as it is written.
type Import struct {
	Specifier string
	Line      int
	Kind      Kind
}
