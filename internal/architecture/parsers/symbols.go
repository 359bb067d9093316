package parsers

import (
	"bytes"
	"slices"
	"strings"

	"agent-kernel/internal/architecture/graph"
)

// declaration is a symbol as it stands in a tree.
type declaration struct {
	kind   graph.DeclarationKind
	parent string
	// whole is the statement, with any decorators. The signature runs from its start to that of body, which may be nil.
	whole, name, body node
	exported          bool
}

func (f *file) declare(d declaration) {
	if d.name == nil || d.name.IsMissing() {
		return
	}

	start := signatureStart(d.whole)
	end := int(d.whole.EndByte())
	if d.body != nil {
		end = int(d.body.StartByte())
	}

	signature := strings.TrimRight(oneLine(f.text[start:max(start, end)], maxSignature), " ;:={")
	f.Symbols = append(f.Symbols, graph.Declaration{
		Name:      oneLine(f.bytes(d.name), maxSignature),
		Kind:      d.kind,
		Parent:    d.parent,
		Line:      f.line(d.name),
		Exported:  d.exported,
		Signature: strings.TrimSuffix(signature, " =>"),
		Doc:       f.docAbove(d.whole),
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
			for steps := 0; n != nil && steps < 3 && !isDecoration(n) &&
				!isA(n, "line_comment", "block_comment"); steps++ {
				n = n.Parent()
			}
		}

		if (!isComment(n) && !isDecoration(n)) || int(n.StartByte()) >= start ||
			bytes.HasPrefix(f.bytes(n), []byte("//!")) {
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
