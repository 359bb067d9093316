package parsers

import (
	"slices"
	"sync"

	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/kotlin"

	"agent-kernel/internal/codegraph"
)

// qualifiedClass matches a class that is named with its package, going by the custom that only classes have capitals.
var qualifiedClass = lazy(`\b[a-z]\w*(?:\.[a-z]\w*)*\.[A-Z]\w*`)

var javaGrammar = sync.OnceValue(func() grammar {
	symbols := outline{exported: ifPublic, kinds: map[string]codegraph.SymbolKind{
		"class_declaration": codegraph.Class, "record_declaration": codegraph.Class, "enum_declaration": codegraph.Enum,
		"interface_declaration": codegraph.Interface, "annotation_type_declaration": codegraph.Interface,
		"method_declaration": codegraph.Function,
	}}
	return grammar{language: java.GetLanguage(), read: func(f *file) { f.readJVM(symbols) }, rewrites: []rewrite{
		blank(`(@\w+)\s*\.\.\.`),
		blank(`(?m)^(import\s+module\s+[\w.]+;)`),
	}}
})

var kotlinGrammar = sync.OnceValue(func() grammar {
	symbols := outline{exported: unlessPrivate, kinds: map[string]codegraph.SymbolKind{
		"class_declaration": codegraph.Class, "object_declaration": codegraph.Class, "type_alias": codegraph.Type,
		"function_declaration": codegraph.Function, "property_declaration": codegraph.Variable,
	}}
	return grammar{language: kotlin.GetLanguage(), overflows: nestsDeeply, read: func(f *file) { f.readJVM(symbols) }, rewrites: []rewrite{
		blank(`\b(fun)\s+interface\b`),
		blank(`\b(data)\s+object\b`),
		blank(`\.\.(<)`),
		asName(`\b(final|open|data|value|inner)\s*=[^=]`),
	}}
})

func (f *file) readJVM(symbols outline) {
	f.tokens(func(t trail) {
		statement := t.up(1)
		if !isA(statement, "import_declaration", "import_header") {
			return
		}
		name := f.compact(child(statement, "scoped_identifier", "identifier"))
		imported := codegraph.Import{Specifier: name, Name: dotted(name)}
		if child(statement, "asterisk", "wildcard_import") != nil {
			imported.Specifier, imported.Form = name+".*", codegraph.Wildcard
		}
		f.add(statement, imported)
	}, "import")
	f.noteMentions(qualifiedClass(), "import_declaration", "import_header", "package_declaration", "package_header")
	if slices.ContainsFunc(f.Imports, func(i codegraph.Import) bool { return i.Form == codegraph.Wildcard }) {
		f.noteIdentifiers()
	}
	f.outline(symbols, f.root, place{})
}
