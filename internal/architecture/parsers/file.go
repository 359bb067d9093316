package parsers

import (
	"bytes"
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"

	"agent-kernel/internal/architecture/scan"
)

type node = *sitter.Node

// maxDepth is how far into a tree anything is looked for. Real code stays far below it.
const maxDepth = 2000

// file is a syntax tree, and what has been read from it.
type file struct {
	scan.Source
	root       node
	text       []byte
	lineStarts []int
	// parsedStarts is lineStarts for the text that was parsed, in which a rewrite may have joined lines.
	parsedStarts []int
}

func newFile(root node, text []byte) *file {
	return &file{root: root, text: text, lineStarts: lineStartsOf(text)}
}

func lineStartsOf(text []byte) []int {
	starts := []int{0}
	for at, char := range text {
		if char == '\n' {
			starts = append(starts, at+1)
		}
	}
	return starts
}

func (f *file) bytes(n node) []byte {
	if n == nil {
		return nil
	}
	return f.text[n.StartByte():n.EndByte()]
}

func (f *file) content(n node) string { return string(f.bytes(n)) }

// is compares without copying, because a node may be as long as the file.
func (f *file) is(n node, texts ...string) bool {
	text := f.bytes(n)
	return slices.ContainsFunc(texts, func(other string) bool { return string(text) == other })
}

// compact returns a node's text without white space, as a qualified name is compared.
func (f *file) compact(n node) string { return strings.Join(strings.Fields(f.content(n)), "") }

func (f *file) line(n node) int { return f.lineAt(int(n.StartByte())) }

func (f *file) lineAt(offset int) int {
	line, _ := slices.BinarySearch(f.lineStarts, offset+1)
	return line
}

// nodeAt returns the smallest named node that holds a byte.
func (f *file) nodeAt(offset int) node {
	line, _ := slices.BinarySearch(f.parsedStarts, offset+1)
	row := line - 1
	from := sitter.Point{Row: uint32(row), Column: uint32(offset - f.parsedStarts[row])}
	return f.root.NamedDescendantForPointRange(from, sitter.Point{Row: from.Row, Column: from.Column + 1})
}

func (f *file) add(at node, imported scan.Import) {
	if imported.Specifier != "" {
		imported.Line = f.line(at)
		f.Imports = append(f.Imports, imported)
	}
}

func children(n node) []node {
	if n == nil {
		return nil
	}

	list := make([]node, n.ChildCount())
	if len(list) <= 16 {
		for i := range list {
			list[i] = n.Child(i)
		}
		return list
	}

	// Child counts from the first each time, while a cursor costs something to make.
	cursor := sitter.NewTreeCursor(n)
	defer cursor.Close()

	list = list[:0]
	for more := cursor.GoToFirstChild(); more; more = cursor.GoToNextSibling() {
		list = append(list, cursor.CurrentNode())
	}
	return list
}

// parts returns a node's named children, without comments.
func parts(n node) []node {
	return slices.DeleteFunc(children(n), func(child node) bool { return !child.IsNamed() || isComment(child) })
}

func firstPart(n node) node {
	if list := parts(n); len(list) > 0 {
		return list[0]
	}
	return nil
}

func typeOf(n node) string {
	if n == nil {
		return ""
	}
	return n.Type()
}

func isA(n node, types ...string) bool { return slices.Contains(types, typeOf(n)) }

func isComment(n node) bool { return strings.HasSuffix(typeOf(n), "comment") }

func field(n node, name string) node {
	if n == nil {
		return nil
	}
	return n.ChildByFieldName(name)
}

// child returns the first child of one of the types, or nil.
func child(n node, types ...string) node {
	for _, c := range children(n) {
		if isA(c, types...) {
			return c
		}
	}
	return nil
}

// trail is a node, after the nodes that hold it.
type trail []node

// up returns the node itself for 0, its parent for 1, and so on, or nil.
func (t trail) up(steps int) node {
	if steps >= len(t) {
		return nil
	}
	return t[len(t)-1-steps]
}

func (t trail) inside(types ...string) bool {
	return slices.ContainsFunc(t, func(n node) bool { return isA(n, types...) })
}

// tokens visits each token that is one of the words, and so none in a comment or a string.
// Every step through a tree is a call into C, so only the branches that hold such a word are entered.
func (f *file) tokens(visit func(trail), words ...string) {
	f.leavesAt(f.offsetsOf(words...), func(t trail) {
		if f.is(t.up(0), words...) && !isText(t.up(0)) {
			visit(t)
		}
	})
}

func (f *file) offsetsOf(words ...string) (offsets []int) {
	for _, word := range words {
		for from := 0; ; {
			at := bytes.Index(f.text[from:], []byte(word))
			if at < 0 {
				break
			}
			offsets = append(offsets, from+at)
			from += at + len(word)
		}
	}

	slices.Sort(offsets)
	return offsets
}

func isText(n node) bool {
	return isComment(n) || isA(n, "string_fragment", "string_content", "jsx_text", "regex_pattern", "heredoc_content")
}

// leavesAt visits the leaves that hold the sorted offsets.
func (f *file) leavesAt(offsets []int, visit func(trail)) {
	var descend func(trail)
	descend = func(t trail) {
		inside := children(t.up(0))
		if len(inside) == 0 {
			visit(t)
		}

		for _, c := range inside {
			for start := int(c.StartByte()); len(offsets) > 0 && offsets[0] < start; {
				offsets = offsets[1:]
			}
			if len(offsets) == 0 {
				return
			}
			if offsets[0] < int(c.EndByte()) && len(t) < maxDepth {
				descend(append(t, c))
			}
		}
	}

	descend(append(make(trail, 0, 64), f.root))
}

// leaves visits the tokens of a node in order, without comments.
func leaves(n node, visit func(node)) {
	cursor := sitter.NewTreeCursor(n)
	defer cursor.Close()

	for {
		if current := cursor.CurrentNode(); !isComment(current) {
			if cursor.GoToFirstChild() {
				continue
			}
			visit(current)
		}
		for !cursor.GoToNextSibling() {
			if !cursor.GoToParent() {
				return
			}
		}
	}
}

func isIdentifier(n node) bool { return strings.HasSuffix(typeOf(n), "identifier") || isA(n, "name") }

// literal returns the content of a string that has nothing put into it, or "".
func (f *file) literal(n node) string {
	if !isA(n, "string", "template_string", "string_literal", "encapsed_string") {
		return ""
	}

	var text strings.Builder
	for _, part := range parts(n) {
		switch part.Type() {
		case "string_fragment", "string_content":
			text.Write(f.bytes(part))
		case "escape_sequence":
			text.Write(bytes.TrimPrefix(f.bytes(part), []byte(`\`)))
		case "string_start", "string_end":
		default:
			return ""
		}
	}

	return text.String()
}
