package parsers

import (
	"bytes"
	"cmp"
	"sync"

	"github.com/smacker/go-tree-sitter/ruby"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/architecture/scan"
)

// hugeHeredocs matches a name that is too long for the scanner, or too many names on a line.
var hugeHeredocs = lazy("<<[~-]?(?:\\w{120}|'[^'\n]{120,}'\n|\"[^\"\n]{120,}\"\n)|(?:<<[~-]?['\"]?\\w[^<\n]*){30}")

var rubyGrammar = sync.OnceValue(func() grammar {
	overflows := func(text []byte) bool {
		return nestsDeeply(text) || (bytes.Contains(text, []byte("<<")) && hugeHeredocs().Match(text))
	}
	return grammar{language: ruby.GetLanguage(), sketch: rubySketch(), overflows: overflows, read: func(f *file) {
		f.tokens(f.rubyRequire, "require", "require_relative", "autoload")
		f.rubySymbols(f.root, place{})
	}}
})

func (f *file) rubyRequire(t trail) {
	call := t.up(1)
	arguments := parts(field(call, "arguments"))
	if !isA(call, "call") || field(call, "receiver") != nil || len(arguments) == 0 {
		return
	}

	imported := scan.Import{Specifier: f.literal(arguments[len(arguments)-1])}
	if f.is(t.up(0), "require_relative") {
		imported.Form = scan.ByPath
	}
	if f.is(t.up(0), "autoload") || t.inside("method", "singleton_method") {
		imported.Kind = scan.Dynamic
	}
	f.add(call, imported)
}

func (f *file) rubySymbols(body node, at place) {
	at.depth++
	if at.depth > maxNesting {
		return
	}

	for _, n := range parts(body) {
		d := declaration{parent: at.parent, whole: n, name: field(n, "name"), exported: true}
		if last := cmp.Or(field(n, "parameters"), field(n, "superclass"), d.name); last != nil {
			d.body = last.NextSibling()
		}

		switch n.Type() {
		case "identifier":
			at.hidden = f.is(n, "private") || (at.hidden && !f.is(n, "public", "protected"))
		case "singleton_class":
			f.rubySymbols(field(n, "body"), place{parent: at.parent, depth: at.depth})
		case "class", "module":
			d.kind = graph.Class
			if isA(n, "module") {
				d.kind = graph.Module
			}
			f.declare(d)
			f.rubySymbols(field(n, "body"), place{parent: f.content(d.name), depth: at.depth})
		case "method", "singleton_method":
			d.kind = graph.Method
			d.exported = !at.hidden || isA(n, "singleton_method")
			if at.parent == "" {
				d.kind = graph.Function
			}
			f.declare(d)
		case "assignment":
			d.kind = graph.Constant
			d.name = field(n, "left")
			d.body = field(n, "right")
			if isA(d.name, "constant") {
				f.declare(d)
			}
		}
	}
}
