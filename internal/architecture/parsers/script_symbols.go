package parsers

import (
	"bytes"
	"cmp"

	"agent-kernel/internal/architecture/graph"
)

// scriptScope gathers the symbols of a file or a namespace.
type scriptScope struct {
	*file
	parent string
	depth  int
	// exportedLater has the names in `export { a }`, `export default a` and `module.exports = { a }`.
	exportedLater map[string]bool
}

func (f *file) scriptSymbols() {
	s := scriptScope{file: f, exportedLater: map[string]bool{}}
	s.statements(f.root)
	for i := range f.Symbols {
		symbol := &f.Symbols[i]
		if symbol.Parent == "" && s.exportedLater[symbol.Name] {
			symbol.Exported = true
		}
	}

	// A member is exported only with what holds it, which always comes before it.
	exported := map[string]bool{"": true}
	for i := range f.Symbols {
		symbol := &f.Symbols[i]
		symbol.Exported = symbol.Exported && exported[symbol.Parent]
		exported[symbol.Name] = exported[symbol.Name] || (symbol.Exported && symbol.Kind != graph.Method)
	}
}

func (s scriptScope) statements(holder node) {
	s.depth++
	if s.depth > maxNesting {
		return
	}
	for _, statement := range parts(holder) {
		s.statement(statement, statement, false)
	}
}

func (s scriptScope) statement(whole, n node, exported bool) {
	d := declaration{parent: s.parent, whole: whole, name: field(n, "name"), body: field(n, "body"), exported: exported}
	switch typeOf(n) {
	case "export_statement":
		s.export(n)
	case "ambient_declaration", "expression_statement":
		s.statement(whole, firstPart(n), exported)
	case "ERROR":
		s.statements(n)
	case "assignment_expression":
		s.assignment(whole, field(n, "left"), field(n, "right"))
	case "lexical_declaration", "variable_declaration":
		for i, declarator := range parts(n) {
			if i > 0 {
				d.whole = declarator
			}
			d.name = field(declarator, "name")
			if isA(d.name, "identifier") {
				s.value(d, field(declarator, "value"), isA(n.Child(0), "const"))
			}
		}
	case "function_declaration", "generator_function_declaration", "function_signature", "function_expression":
		s.add(d, graph.Function)
	case "class_declaration", "abstract_class_declaration", "class":
		s.add(d, graph.Class)
		s.members(d)
	case "interface_declaration":
		s.add(d, graph.Interface)
	case "type_alias_declaration":
		s.add(d, graph.Type)
	case "enum_declaration":
		s.add(d, graph.Enum)
	case "internal_module", "module":
		if !isA(d.name, "string") {
			s.add(d, graph.Module)
			s.parent = s.content(d.name)
			s.statements(d.body)
		}
	}
}

func (s scriptScope) add(d declaration, kind graph.DeclarationKind) {
	d.kind = kind
	s.declare(d)
}

func (s scriptScope) export(statement node) {
	if field(statement, "source") != nil {
		return
	}
	for _, name := range parts(child(statement, "export_clause")) {
		s.exportedLater[s.content(field(name, "name"))] = true
	}
	s.exportValue(statement, cmp.Or(field(statement, "declaration"), field(statement, "value"),
		child(statement, "identifier")))
}

func (s scriptScope) exportValue(whole, value node) {
	switch typeOf(value) {
	case "identifier":
		s.exportedLater[s.content(value)] = true
	case "object":
		for _, member := range parts(value) {
			if name := cmp.Or(field(member, "value"), member); isA(name, "identifier",
				"shorthand_property_identifier") {
				s.exportedLater[s.content(name)] = true
			} else if isFunction(name) || isA(name, "method_definition") {
				d := declaration{
					whole:    member,
					name:     cmp.Or(field(member, "key"), field(member, "name")),
					body:     field(name, "body"),
					exported: true,
				}
				s.add(d, graph.Function)
			}
		}
	case "assignment_expression":
	default:
		s.statement(whole, value, true)
	}
}

// assignment reads CommonJS's exports.
func (s scriptScope) assignment(whole, left, right node) {
	if s.is(left, "module.exports") {
		s.exportValue(whole, right)
	} else if s.is(field(left, "object"), "exports", "module.exports") {
		if name := field(left, "property"); isA(right, "identifier") {
			s.exportedLater[s.content(right)] = true
		} else {
			s.value(declaration{whole: whole, name: name, exported: true}, right, false)
		}
	}
}

func isFunction(n node) bool {
	return isA(n, "arrow_function", "function_expression", "generator_function")
}

// value declares a name by what it is given. Any other value is left out of the signature: it may be long, or a secret.
func (s scriptScope) value(d declaration, value node, constant bool) {
	d.body = value
	switch {
	case bytes.HasPrefix(s.bytes(value), []byte("require(")):
	case isFunction(value):
		d.body = field(value, "body")
		s.add(d, graph.Function)
	case isA(value, "class"):
		d.body = field(value, "body")
		s.add(d, graph.Class)
		s.members(d)
	case constant:
		s.add(d, graph.Constant)
	default:
		s.add(d, graph.Variable)
	}
}

func (s scriptScope) members(class declaration) {
	if class.name == nil {
		return
	}
	for _, member := range parts(class.body) {
		function := member
		if isA(member, "public_field_definition", "field_definition") {
			function = field(member, "value")
		}

		name := cmp.Or(field(member, "name"), field(member, "property"))
		if (!isFunction(function) && !isA(function, "method_definition", "method_signature",
			"abstract_method_signature")) ||
			s.is(name, "constructor") {
			continue
		}
		private := isA(name, "private_property_identifier") || s.is(child(member, "accessibility_modifier"), "private")
		s.declare(declaration{graph.Method, s.content(class.name), member, name, field(function, "body"), !private})
	}
}
