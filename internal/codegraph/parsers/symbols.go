package parsers

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"agent-kernel/internal/codegraph"
)

// declaration is a symbol as it stands in a tree.
type declaration struct {
	kind   codegraph.SymbolKind
	parent string
	// whole is the statement, with any decorators. The signature runs from its start to that of body, which may be nil.
	whole, name, body node
	exported          bool
}

func (f *file) declare(d declaration) {
	if d.name == nil || d.name.IsMissing() {
		return
	}
	start, end := signatureStart(d.whole), int(d.whole.EndByte())
	if d.body != nil {
		end = int(d.body.StartByte())
	}
	signature := strings.TrimRight(oneLine(f.text[start:max(start, end)], maxSignature), " ;:={")
	f.Symbols = append(f.Symbols, codegraph.Symbol{
		Name: oneLine(f.bytes(d.name), maxSignature), Kind: d.kind, Parent: d.parent, Line: f.line(d.name), Exported: d.exported,
		Signature: strings.TrimSuffix(signature, " =>"), Doc: f.docAbove(d.whole),
	})
}

func isDecoration(n node) bool {
	return isA(n, "decorator", "annotation", "marker_annotation", "attribute", "attribute_list", "attribute_item")
}

// signatureStart returns where a declaration starts once its decorators are passed.
func signatureStart(whole node) int {
	for i := range int(whole.ChildCount()) {
		first := []node{whole.Child(i)}
		if isA(first[0], "modifiers") {
			first = children(first[0])
		}
		if at := slices.IndexFunc(first, func(n node) bool { return !isDecoration(n) && !isComment(n) }); at >= 0 {
			return int(first[at].StartByte())
		}
	}
	return int(whole.StartByte())
}

// docAbove returns the comments that end on the line above a declaration, or above its decorators.
// It goes by place, because grammars hang a comment on whichever node is open.
func (f *file) docAbove(declared node) string {
	var comments []string
	for start := int(declared.StartByte()); ; {
		line := f.lineAt(start)
		if line == 1 || len(bytes.TrimSpace(f.text[f.lineStarts[line-1]:min(start, f.lineStarts[line-1]+200)])) > 0 {
			break
		}
		above := f.text[f.lineStarts[line-2]:f.lineStarts[line-1]]
		end := len(bytes.TrimRight(above, " \t\n"))
		if end == 0 {
			break
		}
		n := f.nodeAt(f.lineStarts[line-2] + end - 1)
		if isA(n, "doc_comment", "argument_list", "arguments") || isIdentifier(n) {
			for steps := 0; n != nil && steps < 3 && !isDecoration(n) && !isA(n, "line_comment", "block_comment"); steps++ {
				n = n.Parent()
			}
		}
		if !isComment(n) && !isDecoration(n) || int(n.StartByte()) >= start || bytes.HasPrefix(f.bytes(n), []byte("//!")) {
			break
		}
		start = int(n.StartByte())
		if len(bytes.TrimSpace(f.text[f.lineStarts[f.lineAt(start)-1]:start])) > 0 {
			break // it ends a line of code, and belongs to that
		}
		if isComment(n) {
			comments = append(comments, f.content(n))
		}
	}
	slices.Reverse(comments)
	return withoutCommentMarks(strings.Join(comments, "\n"))
}

func withoutCommentMarks(comment string) string {
	var text strings.Builder
	for line := range strings.Lines(comment) {
		line = strings.TrimSuffix(strings.TrimSpace(line), "*/")
		line = strings.TrimSpace(strings.TrimLeft(line, "/*#!"))
		text.WriteString(strings.TrimSuffix(strings.TrimPrefix(line, "<summary>"), "</summary>") + " ")
	}
	return oneLine(text.String(), maxDoc)
}

// outline describes the declarations of a language in which they all have much the same shape.
type outline struct {
	kinds map[string]codegraph.SymbolKind
	// exported is given a declaration's modifiers, and the kind of what holds it.
	exported func(modifiers []string, in codegraph.SymbolKind) bool
}

// place is where declarations stand: in a namespace, and perhaps in a type.
type place struct {
	namespace, parent string
	in                codegraph.SymbolKind
	hidden            bool
	depth             int
}

// maxNesting is how many types or modules deep a declaration is looked for.
const maxNesting = 32

// outline declares the symbols among a node's children, and their members.
func (f *file) outline(o outline, holder node, at place) {
	if at.depth++; at.depth > maxNesting {
		return
	}
	for _, n := range parts(holder) {
		switch n.Type() {
		case "package_declaration", "package_header", "file_scoped_namespace_declaration", "namespace_declaration", "namespace_definition":
			name := dotted(f.compact(cmp.Or(field(n, "name"), child(n, "identifier", "scoped_identifier"))))
			if body := field(n, "body"); body != nil {
				f.outline(o, body, place{namespace: dotted(at.namespace + "." + name), depth: at.depth})
			} else {
				at.namespace = name
			}
		case "enum_body_declarations", "companion_object", "class_body", "preproc_if", "preproc_else", "preproc_elif", "ERROR":
			f.outline(o, n, at)
		default:
			if kind, declares := o.kinds[n.Type()]; declares {
				f.outlineOne(o, n, kind, at)
			}
		}
	}
}

func (f *file) outlineOne(o outline, n node, kind codegraph.SymbolKind, at place) {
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
			d.kind = codegraph.Interface
		case "enum":
			d.kind = codegraph.Enum
		case "struct":
			d.kind = codegraph.Type
		case "extension":
			extension = true
		}
	}
	d.exported = !at.hidden && o.exported(modifiers, at.in)
	if at.parent != "" && kind == codegraph.Function {
		d.kind = codegraph.Method
	}
	if d.name == nil || at.parent != "" && kind == codegraph.Variable {
		return
	}
	if !extension {
		f.declare(d)
	}
	if at.parent == "" && !extension {
		f.Declares = append(f.Declares, dotted(at.namespace+"."+f.content(d.name)))
	}
	if kind != codegraph.Function && kind != codegraph.Variable {
		f.outline(o, d.body, place{at.namespace, f.content(d.name), d.kind, !d.exported, at.depth})
	}
}

func unlessPrivate(modifiers []string, _ codegraph.SymbolKind) bool {
	return !slices.Contains(modifiers, "private") && !slices.Contains(modifiers, "fileprivate")
}

func ifPublic(modifiers []string, in codegraph.SymbolKind) bool {
	return slices.Contains(modifiers, "public") || slices.Contains(modifiers, "protected") || in == codegraph.Interface && unlessPrivate(modifiers, in)
}
