// Package parsers reads imports and declarations from source text: Go with go/parser, the rest with tree-sitter.
// The grammars are large, so only a main package imports it.
package parsers

import "agent-kernel/internal/codegraph"

// version must be raised with any change to what a parser returns, or to codegraph.Source.
const version = "1"

// New returns the parser for every language. It costs nothing until it is used.
func New() codegraph.Parser { return parser{} }

type parser struct{}

func (parser) Version() string { return version }

func (parser) Parse(file string, text []byte) codegraph.Source {
	if codegraph.LanguageOf(file) == codegraph.Go {
		return parseGo(text)
	}
	return codegraph.Source{Fault: "no parser reads this language"}
}
