package parsers

import (
	"cmp"
	"strings"
	"sync"

	"github.com/smacker/go-tree-sitter/python"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/architecture/scan"
)

var pythonGrammar = sync.OnceValue(func() grammar {
	return grammar{language: python.GetLanguage(), sketch: pythonSketch(), read: readPython, rewrites: []rewrite{
		blank(`(?m)^\s*(?:class|def|async def|type)\s+\w+(\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\])`),
		blank(`[\s(\[,=](t)r?['"]`),
	}}
})

func readPython(f *file) {
	f.tokens(func(t trail) {
		if f.is(t.up(0), "import") {
			f.pythonStatement(t)
		} else {
			f.pythonCall(t)
		}
	}, "import", "import_module", "__import__")
	f.pythonSymbols(f.root, place{}, f.pythonAll())
}

func (f *file) pythonStatement(t trail) {
	statement := t.up(1)
	var names []string
	for _, name := range parts(statement) {
		names = append(names, f.pythonName(cmp.Or(field(name, "name"), name)))
	}

	switch kind := f.pythonKind(t); {
	case isA(statement, "import_from_statement") && len(names) > 0:
		f.add(statement, scan.Import{Specifier: names[0], Members: names[1:], Kind: kind})
	case isA(statement, "import_statement"):
		for _, name := range names {
			f.add(statement, scan.Import{Specifier: name, Kind: kind})
		}
	default:
		f.pythonStray(t.up(0))
	}
}

// pythonName returns "" for the other parts of an import, such as a line continuation.
func (f *file) pythonName(n node) string {
	if !isA(n, "dotted_name", "relative_import", "wildcard_import") {
		return ""
	}
	return strings.ReplaceAll(f.compact(n), `\`, "")
}

var strayImport = lazy(`^\s*(?:from\s+([\w.]+)\s+import\s+(\([\w\s,]*|[\w ,*]*)|import\s+([\w.]+))`)

// pythonStray reads an import that an earlier syntax error has swallowed, as an open bracket does.
func (f *file) pythonStray(word node) {
	match := strayImport().FindSubmatch(f.text[f.lineStarts[f.line(word)-1]:])
	if match == nil || !f.root.HasError() {
		return
	}

	imported := scan.Import{Specifier: string(match[1]) + string(match[3])}
	for member := range strings.SplitSeq(strings.TrimPrefix(string(match[2]), "("), ",") {
		if words := strings.Fields(member); len(words) > 0 {
			imported.Members = append(imported.Members, words[0])
		}
	}
	f.add(word, imported)
}

func (f *file) pythonKind(t trail) scan.Kind {
	var kind scan.Kind
	for i, holder := range t[:len(t)-1] {
		if isA(holder, "function_definition") {
			kind = scan.Dynamic
		}
		if !isA(holder, "if_statement", "elif_clause") {
			continue
		}

		condition := f.content(field(holder, "condition"))
		condition, negated := strings.CutPrefix(condition, "not ")
		first, _, _ := strings.Cut(condition, " and ")
		if (first == "TYPE_CHECKING" || (strings.HasSuffix(first, ".TYPE_CHECKING") &&
			!strings.Contains(first, " "))) &&
			isA(t[i+1], "block") != negated {
			return scan.TypeOnly
		}
	}

	return kind
}

// pythonCall reads importlib.import_module and __import__, where the name is a literal.
func (f *file) pythonCall(t trail) {
	call := t.up(1)
	if isA(call, "attribute") {
		call = t.up(2)
	}

	arguments := parts(field(call, "arguments"))
	if !isA(call, "call") || len(arguments) == 0 {
		return
	}

	imported := scan.Import{Specifier: f.literal(arguments[0]), Kind: scan.Dynamic}
	if strings.HasPrefix(imported.Specifier, ".") && len(arguments) > 1 {
		anchor := cmp.Or(field(arguments[1], "value"), arguments[1])
		if name := f.literal(anchor); name != "" && !strings.HasPrefix(imported.Specifier, "..") {
			imported.Specifier = name + imported.Specifier
		} else if !f.is(anchor, "__package__", "__name__") {
			return
		}
	}

	if !strings.ContainsAny(imported.Specifier, "/ ") {
		f.add(call, imported)
	}
}

// pythonAll returns the names in __all__, or nil if the file does not simply list them.
func (f *file) pythonAll() (names map[string]bool) {
	assignments := 0
	f.tokens(func(t trail) {
		assignments++
		if isA(t.up(1), "assignment") && isA(field(t.up(1), "right"), "list", "tuple") {
			names = map[string]bool{}
			for _, name := range parts(field(t.up(1), "right")) {
				names[f.literal(name)] = true
			}
		}
	}, "__all__")
	if assignments != 1 {
		return nil
	}

	return names
}

func (f *file) pythonSymbols(block node, at place, all map[string]bool) {
	at.depth++
	if at.depth > maxNesting {
		return
	}

	for _, whole := range parts(block) {
		n := cmp.Or(field(whole, "definition"), whole)
		d := declaration{parent: at.parent, whole: n, name: field(n, "name"), body: child(n, ":")}
		switch n.Type() {
		case "function_definition":
			d.kind = graph.Function
			if at.parent != "" {
				d.kind = graph.Method
			}
		case "class_definition":
			d.kind = graph.Class
		case "type_alias_statement":
			d.kind = graph.Type
			d.name = firstPart(firstPart(n))
			if isA(d.name, "generic_type") {
				d.name = firstPart(d.name)
			}
		case "expression_statement":
			assignment := firstPart(n)
			d.kind = graph.Variable
			d.name = field(assignment, "left")
			d.body = field(assignment, "right")
			if at.parent != "" || !isA(assignment, "assignment") || !isA(d.name, "identifier") ||
				strings.HasPrefix(f.content(d.name), "__") {
				continue
			}
			if name := f.content(d.name); name == strings.ToUpper(name) {
				d.kind = graph.Constant
			}
		default:
			if isA(n, "if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "block",
				"ERROR") {
				f.pythonSymbols(n, at, all)
			}
			continue
		}

		name := f.content(d.name)
		d.exported = !at.hidden && !strings.HasPrefix(name, "_")
		if all != nil && at.parent == "" {
			d.exported = all[name]
		}

		count := len(f.Symbols)
		f.declare(d)
		body := field(n, "body")
		if text := firstPart(firstPart(body)); len(f.Symbols) > count &&
			isA(firstPart(body), "expression_statement") && isA(text, "string") {
			f.Symbols[count].Doc = oneLine(f.bytes(child(text, "string_content")), maxDoc)
		}
		if d.kind == graph.Class {
			f.pythonSymbols(body, place{parent: name, hidden: !d.exported, depth: at.depth}, nil)
		}
	}
}
