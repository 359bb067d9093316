package parsers

import (
	"sync"

	"github.com/smacker/go-tree-sitter/swift"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/architecture/scan"
)

var swiftGrammar = sync.OnceValue(func() grammar {
	symbols := outline{exported: unlessPrivate, kinds: map[string]graph.DeclarationKind{
		"class_declaration": graph.Class, "protocol_declaration": graph.Interface, "typealias_declaration": graph.Type,
		"function_declaration": graph.Function, "protocol_function_declaration": graph.Function,
		"property_declaration": graph.Variable,
	}}
	return grammar{
		language: swift.GetLanguage(),
		sketch:   swiftSketch(),
		read: func(f *file) {
			f.tokens(func(t trail) {
				if name := child(t.up(1), "identifier"); isA(t.up(1), "import_declaration") {
					f.add(t.up(0), scan.Import{Specifier: f.compact(name)})
				}
			}, "import")
			f.outline(symbols, f.root, place{})
			f.Declares = nil // Swift imports modules, not names
		},
		rewrites: []rewrite{
			blank(`@\w+(\(\))`),
			blank(`(?m)^[ \t]*(#(?:if|elseif|else|endif)\b.*)`),
			asName(`(?:^|[\s(])(#)(?:expect|require|_|[A-Z])`),
			blank(`\b(nonisolated\(\w+\)|package|sending|borrowing|consuming)[ \t]+[\w@]`),
			blank(`\bthrows(\([\w. ]+\))`),
			blank(`(~)(?:Copyable|Escapable)\b`),
		},
	}
})
