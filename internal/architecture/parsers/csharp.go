package parsers

import (
	"strings"
	"sync"

	"github.com/smacker/go-tree-sitter/csharp"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/architecture/scan"
)

var csharpGrammar = sync.OnceValue(func() grammar {
	symbols := outline{exported: ifPublic, kinds: map[string]graph.DeclarationKind{
		"class_declaration": graph.Class, "record_declaration": graph.Class, "struct_declaration": graph.Type,
		"delegate_declaration": graph.Type, "interface_declaration": graph.Interface, "enum_declaration": graph.Enum,
		"method_declaration": graph.Function,
	}}
	return grammar{
		language:  csharp.GetLanguage(),
		sketch:    csharpSketch(),
		overflows: nestsDeeply,
		read: func(f *file) {
			f.tokens(f.csharpUsing, "using")
			f.noteIdentifiers()
			f.outline(symbols, f.root, place{})
		},
		rewrites: []rewrite{
			blank(`(?m)^[ \t]*(#[ \t]*el(?:se|if)\b.*\n(?:[ \t]*(?:[^#\s].*)?\n)*)`),
			blank(`(\?)\[\]`),
			blank(`(?m)^[ \t]*((?:[a-z]+ )*(?:class|struct|interface) [^{};\n]*;)`),
			blank(`[(,]\s*(params|scoped)\s`),
			blank(`(?m)^[ \t]*(#[ \t]*(?:if|elif|else|endif|pragma|nullable|region|endregion)\b.*)`),
			asName(`(?:[=(,]|=>|return)[ \t]*(\[[^\[\]\n]*\])[ \t]*[;,)]`),
		},
	}
})

func (f *file) csharpUsing(t trail) {
	directive := t.up(1)
	names := parts(directive)
	if !isA(directive, "using_directive") || len(names) == 0 {
		return
	}

	imported := scan.Import{Specifier: f.compact(names[len(names)-1])}
	imported.Name, _, _ = strings.Cut(strings.TrimPrefix(imported.Specifier, "global::"), "<")
	if child(directive, "global") != nil {
		imported.Kind = scan.ReExport
	}

	if child(directive, "static", "=") == nil {
		imported.Form = scan.Wildcard
	} else if !strings.Contains(imported.Name, ".") || strings.HasPrefix(imported.Name, "(") {
		return // an alias for a built-in type or a tuple
	}
	f.add(directive, imported)
}
