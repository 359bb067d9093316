// Package graph holds the import graph of a project, which package scan reads and package architecture judges.
// The hook links it, so it has only types.
//
// Paths count from the project's root and have forward slashes; lines count from 1.
package graph

import (
	"cmp"
	"encoding/json"
)

// Request says what a scan reads. Excluded files do not even resolve imports.
type Request struct {
	Root, CacheFile  string
	Include, Exclude func(file string) bool
}

// Graph is what a scan found. Every list is sorted by path, in byte order, and then by line.
type Graph struct {
	Nodes []Node `json:"nodes"`
	// Edges has one entry for each importing file, imported file and specifier.
	Edges []Edge `json:"edges"`
	// ExternalImports leaves out a language's standard library.
	ExternalImports []ExternalImport `json:"externalImports"`
	Coverage
}

// Layer is the name of a layer of the policy. A scan leaves it empty, which is null in JSON.
type Layer string

// MarshalJSON implements json.Marshaler.
func (l Layer) MarshalJSON() ([]byte, error) {
	if l == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(l))
}

// Node is a source file.
type Node struct {
	File     string `json:"file"`
	Language string `json:"language"`
	Layer    Layer  `json:"layer"`
	// Symbols has the names of the Declarations, sorted and without repeats.
	Symbols []string `json:"symbols"`
	// Hash is the first 16 hex digits of the content's SHA-256.
	Hash string `json:"hash"`

	Test         bool          `json:"-"`
	Declarations []Declaration `json:"-"`
}

// Edge is an import of a file in the project.
type Edge struct {
	From string `json:"from"`
	// To is not always among the graph's Nodes: it may be an asset, skipped, or outside Request.Include.
	To        string `json:"to"`
	Specifier string `json:"specifier"`
	FromLayer Layer  `json:"fromLayer"`
	ToLayer   Layer  `json:"toLayer"`
	Line      int    `json:"line,omitempty"`
	Kinds     []Kind `json:"kinds,omitempty"`
	// These are set where the language imports folders and not files: a Go package (its tests aside) or a Swift module.
	// To is then one file that stands for its folder.
	FromPackage string `json:"fromPackage,omitempty"`
	ToPackage   string `json:"toPackage,omitempty"`
}

// Source is the package or else the file that imports.
func (e Edge) Source() string { return cmp.Or(e.FromPackage, e.From) }

// Target is the package or else the file that is imported. Unlike To, it stays the same as files come and go.
func (e Edge) Target() string { return cmp.Or(e.ToPackage, e.To) }

// ExternalImport is an import of someone else's package.
type ExternalImport struct {
	From     string `json:"from"`
	Language string `json:"language"`
	// Package is an npm package, a top-level Python module, a crate, a Go import path, or the like.
	Package   string `json:"package"`
	Specifier string `json:"specifier"`
	Line      int    `json:"line,omitempty"`
	Kinds     []Kind `json:"kinds,omitempty"`
}

// Kind is a mark on an import. A plain import has none.
type Kind string

// The marks. Where a file imports one thing twice, the edge has the marks that both imports have.
const (
	// TypeOnly is gone at run time: `import type`, or an import under TYPE_CHECKING.
	TypeOnly Kind = "type-only"
	// Dynamic is not loaded with the importing file: import(), importlib, or an import inside a function.
	Dynamic Kind = "dynamic"
	// Test stands in a test file, or under #[cfg(test)].
	Test Kind = "test"
	// ReExport passes on what it imports.
	ReExport Kind = "re-export"
	// Submodule is Rust's `mod x;`. It says where a module lives and uses nothing, so it makes no cycle.
	Submodule Kind = "submodule"
	// Asset leads to a file that is not source code, such as a style sheet.
	Asset Kind = "asset"
	// Conditional stands in a Go file that a plain build for linux/amd64 leaves out, by its name or its go:build line.
	Conditional Kind = "conditional"
)
