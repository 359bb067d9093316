// Package parsers reads imports and declarations from source text: Go with go/parser, the rest with tree-sitter.
// The grammars are large, so only a main package imports it.
package parsers

import (
	"path"
	"strings"

	"agent-kernel/internal/codegraph"
)

// version must be raised with any change to what a parser returns, or to codegraph.Source.
const version = "6"

// New returns the parser for every language. It costs nothing until it is used.
func New() codegraph.Parser { return parser{} }

type parser struct{}

func (parser) Version() string { return version }

func (parser) Parse(file string, text []byte) codegraph.Source {
	switch codegraph.LanguageOf(file) {
	case codegraph.Go:
		return parseGo(text)
	case codegraph.JavaScript, codegraph.TypeScript:
		return scriptGrammar(strings.ToLower(path.Ext(file))).parse(text)
	case codegraph.Python:
		return pythonGrammar().parse(text)
	case codegraph.Rust:
		return rustGrammar().parse(text)
	case codegraph.Java:
		return javaGrammar().parse(text)
	case codegraph.Kotlin:
		return kotlinGrammar().parse(text)
	case codegraph.CSharp:
		return csharpGrammar().parse(text)
	case codegraph.Ruby:
		return rubyGrammar().parse(text)
	case codegraph.PHP:
		return phpGrammar().parse(text)
	case codegraph.Swift:
		return swiftGrammar().parse(text)
	}
	return codegraph.Source{Fault: "no parser reads this language"}
}
