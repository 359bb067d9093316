package parsers

import (
	"cmp"

	"agent-kernel/internal/architecture/graph"
)

func rustKind(item string) graph.DeclarationKind {
	switch item {
	case "function_item", "function_signature_item", "macro_definition":
		return graph.Function
	case "struct_item", "union_item", "type_item":
		return graph.Type
	case "enum_item":
		return graph.Enum
	case "trait_item":
		return graph.Interface
	case "const_item":
		return graph.Constant
	case "static_item":
		return graph.Variable
	case "mod_item":
		return graph.Module
	}
	return ""
}

// rustSymbols leaves out what is only compiled for tests, which nothing else could use.
func (f *file) rustSymbols(holder node, at place) {
	at.depth++
	if at.depth > maxNesting {
		return
	}

	forTests := false
	macroExport := false
	for _, item := range parts(holder) {
		if isA(item, "attribute_item") {
			forTests = forTests || f.is(item, "#[cfg(test)]")
			macroExport = macroExport || f.is(item, "#[macro_export]")
			continue
		}

		if !forTests {
			f.rustSymbol(item, at, macroExport)
		}
		forTests = false
		macroExport = false
	}
}

func (f *file) rustSymbol(item node, at place, exported bool) {
	d := declaration{kind: rustKind(item.Type()), parent: at.parent, whole: item, name: field(item, "name")}
	d.body = cmp.Or(field(item, "body"), field(item, "value"))
	d.exported = exported || child(item, "visibility_modifier") != nil || (at.in == graph.Interface && !at.hidden)

	switch {
	case isA(item, "impl_item"):
		owner := field(item, "type")
		inner := place{
			parent: oneLine(f.bytes(cmp.Or(field(owner, "type"), owner)), maxSignature),
			in:     graph.Type,
			depth:  at.depth,
		}
		if field(item, "trait") != nil {
			inner.in = graph.Interface
		}

		f.rustSymbols(d.body, inner)
		return
	case isA(item, "macro_definition") && d.name != nil:
		d.body = d.name.NextSibling()
	case d.kind == graph.Function && at.in != "" && at.in != graph.Module:
		d.kind = graph.Method
	case d.kind == "":
		return
	}

	f.declare(d)
	if d.kind == graph.Interface || d.kind == graph.Module {
		f.rustSymbols(d.body, place{parent: f.content(d.name), in: d.kind, hidden: !d.exported, depth: at.depth})
	}
}
