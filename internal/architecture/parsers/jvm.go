package parsers

import (
	"slices"
	"sync"

	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/kotlin"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/architecture/scan"
)

// qualifiedClass matches a class that is named with its package, going by the custom that only classes have capitals.
var qualifiedClass = lazy(`\b[a-z]\w*(?:\.[a-z]\w*)*\.[A-Z]\w*`)

var javaGrammar = sync.OnceValue(func() grammar {
	symbols := outline{exported: ifPublic, kinds: map[string]graph.DeclarationKind{
		"class_declaration": graph.Class, "record_declaration": graph.Class, "enum_declaration": graph.Enum,
		"interface_declaration": graph.Interface, "annotation_type_declaration": graph.Interface,
		"method_declaration": graph.Function,
	}}
	read := func(f *file) { f.readJVM(symbols) }
	return grammar{language: java.GetLanguage(), sketch: javaSketch(), read: read, rewrites: []rewrite{
		blank(`(@\w+)\s*\.\.\.`),
		blank(`(?m)^(import\s+module\s+[\w.]+;)`),
	}}
})

var kotlinGrammar = sync.OnceValue(func() grammar {
	symbols := outline{exported: unlessPrivate, kinds: map[string]graph.DeclarationKind{
		"class_declaration": graph.Class, "object_declaration": graph.Class, "type_alias": graph.Type,
		"function_declaration": graph.Function, "property_declaration": graph.Variable,
	}}
	return grammar{
		language:  kotlin.GetLanguage(),
		sketch:    kotlinSketch(),
		misreads:  true, // it takes some annotated declarations for expressions
		overflows: nestsDeeply,
		read:      func(f *file) { f.readJVM(symbols) },
		rewrites: []rewrite{
			blank(`\b(fun)\s+interface\b`),
			blank(`\b(data)\s+object\b`),
			blank(`\.\.(<)`),
			// On a line of its own, a primary constructor parts a class from its members.
			joined(`\bclass\s+\w+(?:<[^\n]*>)?(\s*\n(?:\s*(?:@[\w.]+(?:\([^()]*\))?|[a-z]+))*?\s*)constructor\(`),
		},
	}
})

func (f *file) readJVM(symbols outline) {
	f.tokens(func(t trail) {
		statement := t.up(1)
		if !isA(statement, "import_declaration", "import_header") {
			return
		}

		name := f.compact(child(statement, "scoped_identifier", "identifier"))
		imported := scan.Import{Specifier: name, Name: dotted(name)}
		if child(statement, "asterisk", "wildcard_import") != nil {
			imported.Specifier = name + ".*"
			imported.Form = scan.Wildcard
		}
		f.add(statement, imported)
	}, "import")

	f.noteMentions(qualifiedClass(), "import_declaration", "import_header", "package_declaration", "package_header")
	if slices.ContainsFunc(f.Imports, func(i scan.Import) bool { return i.Form == scan.Wildcard }) {
		f.noteIdentifiers()
	}
	f.outline(symbols, f.root, place{})
}
