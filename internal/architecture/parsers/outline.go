package parsers

import (
	"cmp"
	"slices"
	"strings"

	"agent-kernel/internal/architecture/graph"
)

// outline describes the declarations of a language in which they all have much the same shape.
type outline struct {
	kinds map[string]graph.DeclarationKind
	// exported is given a declaration's modifiers, and the kind of what holds it.
	exported func(modifiers []string, in graph.DeclarationKind) bool
}

// place is where declarations stand: in a namespace, and perhaps in a type.
type place struct {
	namespace, parent string
	in                graph.DeclarationKind
	hidden            bool
	depth             int
}

// maxNesting is how many types or modules deep a declaration is looked for.
const maxNesting = 32

// outline declares the symbols among a node's children, and their members.
func (f *file) outline(o outline, holder node, at place) {
	at.depth++
	if at.depth > maxNesting {
		return
	}

	for _, n := range parts(holder) {
		switch n.Type() {
		case "package_declaration", "package_header", "file_scoped_namespace_declaration", "namespace_declaration",
			"namespace_definition":
			name := dotted(f.compact(cmp.Or(field(n, "name"), child(n, "identifier", "scoped_identifier"))))
			if body := field(n, "body"); body != nil {
				f.outline(o, body, place{namespace: dotted(at.namespace + "." + name), depth: at.depth})
			} else {
				at.namespace = name
			}
		case "enum_body_declarations", "companion_object", "class_body", "preproc_if", "preproc_else", "preproc_elif",
			"ERROR":
			f.outline(o, n, at)
		default:
			if kind, declares := o.kinds[n.Type()]; declares {
				f.outlineOne(o, n, kind, at)
			}
		}
	}
}

func (f *file) outlineOne(o outline, n node, kind graph.DeclarationKind, at place) {
	d := declaration{kind: kind, parent: at.parent, whole: n, name: field(n, "name"), body: field(n, "body")}
	var modifiers []string
	extension := false

	for _, c := range children(n) {
		switch c.Type() {
		case "modifiers", "modifier", "visibility_modifier":
			modifiers = append(modifiers, strings.Fields(f.content(c))...)
		case "type_identifier", "simple_identifier":
			d.name = cmp.Or(d.name, c)
		case "variable_declaration":
			d.name = cmp.Or(d.name, firstPart(c))
		case "class_body", "enum_class_body", "function_body", "computed_property", "getter", "property_delegate", "=":
			d.body = cmp.Or(d.body, c)
		case "interface":
			d.kind = graph.Interface
		case "enum":
			d.kind = graph.Enum
		case "struct":
			d.kind = graph.Type
		case "extension":
			extension = true
		}
	}

	d.exported = !at.hidden && o.exported(modifiers, at.in)
	if at.parent != "" && kind == graph.Function {
		d.kind = graph.Method
	}
	if d.name == nil || (at.parent != "" && kind == graph.Variable) {
		return
	}
	if !extension {
		f.declare(d)
	}
	if at.parent == "" && !extension {
		f.Declares = append(f.Declares, dotted(at.namespace+"."+f.content(d.name)))
	}

	if kind != graph.Function && kind != graph.Variable {
		f.outline(o, d.body, place{at.namespace, f.content(d.name), d.kind, !d.exported, at.depth})
	}
}

func unlessPrivate(modifiers []string, _ graph.DeclarationKind) bool {
	return !slices.Contains(modifiers, "private") && !slices.Contains(modifiers, "fileprivate")
}

func ifPublic(modifiers []string, in graph.DeclarationKind) bool {
	return slices.Contains(modifiers, "public") || slices.Contains(modifiers, "protected") ||
		(in == graph.Interface && unlessPrivate(modifiers, in))
}
