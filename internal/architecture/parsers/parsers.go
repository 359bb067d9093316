// Package parsers reads imports and declarations from source text: Go with go/parser, the rest with tree-sitter.
// The grammars are large, so only a main package imports it.
package parsers

import (
	"path"
	"strings"

	"agent-kernel/internal/architecture/scan"
)

// version must be raised with any change to what a parser returns, or to scan.Source.
const version = "7"

// New returns the parser for every language. It costs nothing until it is used.
func New() scan.Parser { return parser{} }

type parser struct{}

func (parser) Version() string { return version }

func (parser) Parse(file string, text []byte) scan.Source {
	switch language := scan.LanguageOf(file); language {
	case scan.Go:
		return parseGo(text)
	case scan.JavaScript, scan.TypeScript:
		return scriptGrammar(strings.ToLower(path.Ext(file))).parse(text)
	case scan.Vue, scan.Svelte, scan.Astro:
		return parseComponent(language, text)
	case scan.Python:
		return pythonGrammar().parse(text)
	case scan.Rust:
		return rustGrammar().parse(text)
	case scan.Java:
		return javaGrammar().parse(text)
	case scan.Kotlin:
		return kotlinGrammar().parse(text)
	case scan.CSharp:
		return csharpGrammar().parse(text)
	case scan.Ruby:
		return rubyGrammar().parse(text)
	case scan.PHP:
		return phpGrammar().parse(text)
	case scan.Swift:
		return swiftGrammar().parse(text)
	}
	return scan.Source{Fault: "no parser reads this language"}
}
