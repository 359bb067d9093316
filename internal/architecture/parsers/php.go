package parsers

import (
	"strings"
	"sync"

	"github.com/smacker/go-tree-sitter/php"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/architecture/scan"
)

var fullyQualified = lazy(`\B\\\w+(?:\\\w+)+`)

var phpGrammar = sync.OnceValue(func() grammar {
	symbols := outline{exported: unlessPrivate, kinds: map[string]graph.DeclarationKind{
		"class_declaration":     graph.Class,
		"interface_declaration": graph.Interface,
		"trait_declaration":     graph.Interface,
		"enum_declaration":      graph.Enum,
		"function_definition":   graph.Function,
		"method_declaration":    graph.Function,
	}}
	return grammar{
		language: php.GetLanguage(),
		sketch:   phpSketch(),
		read: func(f *file) {
			f.tokens(f.phpUse, "use")
			f.tokens(f.phpInclude, "require", "require_once", "include", "include_once")
			f.noteMentions(fullyQualified(), "namespace_use_declaration")
			f.outline(symbols, f.root, place{})
		},
		rewrites: []rewrite{
			blank(`(?m)^[ \t]*((?:(?:final|public|protected|private)\s+)*const\s[^;]*;)`),
			blank(`\b(?:public|protected|private)(\(set\))`),
			blank(`\b(readonly)\s+class\b`),
		},
	}
})

func (f *file) phpUse(t trail) {
	statement := t.up(1)
	if !isA(statement, "namespace_use_declaration") {
		return
	}

	clauses := parts(statement)
	prefix := ""
	if group := child(statement, "namespace_use_group"); group != nil {
		clauses = parts(group)
		prefix = f.compact(child(statement, "namespace_name")) + `\`
	}

	for _, clause := range clauses {
		name := prefix + f.compact(firstPart(clause))
		f.add(clause, scan.Import{Specifier: name, Name: dotted(name)})
	}
}

// phpInclude reads a literal path, which may follow __DIR__.
func (f *file) phpInclude(t trail) {
	if !isA(t.up(1), "require_expression", "require_once_expression", "include_expression", "include_once_expression") {
		return
	}

	argument := firstPart(t.up(1))
	if isA(argument, "parenthesized_expression") {
		argument = firstPart(argument)
	}

	imported := scan.Import{Specifier: f.literal(argument), Form: scan.ByPath}
	if isA(argument, "binary_expression") && f.is(field(argument, "left"), "__DIR__", "dirname(__FILE__)") {
		imported.Specifier = strings.TrimPrefix(f.literal(field(argument, "right")), "/")
	}
	if t.inside("function_definition", "method_declaration") {
		imported.Kind = scan.Dynamic
	}
	f.add(t.up(0), imported)
}
