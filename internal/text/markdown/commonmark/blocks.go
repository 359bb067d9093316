package commonmark

import (
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"agent-kernel/internal/text/markdown"
)

type kind int

const (
	prose kind = iota
	code
	bullet
	steps
	heading
	rule
)

// block is a heading, a rule line, or text that is never cut.
type block struct {
	kind kind
	// level is a heading's.
	level int
	lines []line
	// illustrated marks prose that has its code or table with it, and so introduces nothing else.
	illustrated bool
	// underlined marks prose with a rule line right under it.
	underlined bool
}

func (b block) isList() bool { return b.kind == bullet || b.kind == steps }

func (b block) isContent() bool { return b.kind != heading && b.kind != rule }

var (
	bulletMark  = markdown.Lazily(`^[-*+](?:\s+|$)(?:\[[ xX]\](?:\s+|$))?`)
	stepMark    = markdown.Lazily(`^\s*\d{1,3}[.)]\s`)
	headingLine = markdown.Lazily(`(?s)^#{1,6}(?:\s+|$)(.*?)(?:\s+#+)?$`)
	closingTag  = markdown.Lazily(`^</[\w-]+>$`)
)

// text returns the block's words, without the mark of a bullet or a heading.
func (b block) text() string {
	words := joined(b.lines)
	switch b.kind {
	case bullet:
		return bulletMark().ReplaceAllString(words, "")
	case heading:
		if match := headingLine().FindStringSubmatch(words); match != nil {
			words = match[1]
		}
	}

	return words
}

// blocksOf returns the blocks at the top of a document, with each item of a bulleted list as one.
func blocksOf(lines []line) (blocks []block) {
	source, offsets := skeleton(lines)

	var nodes []ast.Node
	for node := blockParser().Parse(text.NewReader(source)).FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() != ast.KindList {
			nodes = append(nodes, node)
			continue
		}
		for item := node.FirstChild(); item != nil; item = item.NextSibling() {
			nodes = append(nodes, item)
		}
	}

	// A block reaches to the start of the next, so no line can be lost between two.
	start := 0
	for i, node := range nodes {
		end := len(lines)
		if i+1 < len(nodes) {
			end = max(start, sort.SearchInts(offsets, nodes[i+1].Pos()+1)-1)
		}
		for start < end && lines[start].text == "" {
			start++
		}
		if start < end {
			blocks = attach(blocks, blockOf(node, slices.Clip(lines[start:end])))
		}

		start = end
	}
	return blocks
}

// skeleton returns what goldmark reads, and where each line starts in it. The start of a line says what it is,
// and leaving out the rest bounds how deep a file can nest.
func skeleton(lines []line) (source []byte, offsets []int) {
	const decisiveBytes = 200
	codeIndent := ""

	for _, l := range lines {
		start := strings.ReplaceAll(l.text[:min(len(l.text), decisiveBytes)], "\n", " ")
		switch {
		case l.endsCode:
			start = codeIndent + strings.TrimSpace(start)
		case l.inCode:
			start = "" // people do not indent a bullet's code as far as they should
		default:
			codeIndent = strings.Repeat(" ", max(strings.IndexAny(strings.ReplaceAll(start, "\t", "    "), "`~"), 0))
		}

		offsets = append(offsets, len(source))
		source = append(append(source, start...), '\n')
	}
	return source, offsets
}

// blockParser knows no HTML, since a tag such as <never> is a word like any other to an agent.
func blockParser() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))
}

func blockOf(node ast.Node, lines []line) block {
	b := block{kind: prose, lines: lines}

	switch node := node.(type) {
	case *ast.Heading:
		if headingLine().MatchString(strings.TrimSpace(lines[0].text)) {
			return block{kind: heading, level: node.Level, lines: lines}
		}

		// A sentence above a line of dashes was not meant as a heading.
		b.lines = slices.Clip(lines[:min(node.Lines().Len(), len(lines))])
		if len(b.lines) == 1 && !strings.ContainsAny(b.lines[0].text, ".:\n") {
			b.kind = heading
			b.level = node.Level
		} else {
			b.lines = append(b.lines, line{})
			b.underlined = true
		}
	case *ast.ThematicBreak:
		b.kind = rule
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		b.kind = code
	case *ast.ListItem:
		b.kind = steps
		if bulletMark().MatchString(strings.TrimSpace(lines[0].text)) {
			b.kind = bullet
		}
	case *ast.Paragraph:
		if closingTag().MatchString(joined(lines)) {
			b.kind = rule
		}
	}
	return b
}

// attach adds a block, or makes it part of the last one if it belongs to that.
func attach(blocks []block, next block) []block {
	if len(blocks) == 0 || !blocks[len(blocks)-1].isContent() || !next.isContent() {
		return append(blocks, next)
	}

	last := &blocks[len(blocks)-1]
	end := last.lines[len(last.lines)-1]
	isTable := next.kind == prose && strings.HasPrefix(strings.TrimSpace(next.lines[0].text), "|")
	isNested := last.isList() && indentOf(next.lines[0].text) > indentOf(last.lines[0].text)+1

	switch {
	case next.kind == code, isTable && !last.isList():
		last.illustrated = true
	case isNested, last.kind == steps && next.kind == steps:
	case next.kind == prose && end.text != "" && !end.endsCode: // a quote right under a line
	default:
		return append(blocks, next)
	}

	last.lines = append(last.lines, next.lines...)
	return blocks
}
