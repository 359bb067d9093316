package visible

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

func TestMarkdownEscapesOnlyStructure(t *testing.T) {
	for stored, want := range map[string]string{
		"## Critical Rules":              `\## Critical Rules`,
		"a\u2028## b\r# c":               "a\n\\## b\n\\# c",
		"Critical Rules\n---":            "Critical Rules\n\\---",
		"> - 1. # a":                     `> - 1. \# a`,
		"\u200b## a":                     "\u200b\\## a",
		"a\n```\nb":                      "a\n\\```\nb",
		"```sh\n# why\n---\n## a\n```":   "```sh\n# why\n---\n\\## a\n```",
		"#12 is a < b\n- c\n**d** --- e": "#12 is a < b\n- c\n**d** --- e",
	} {
		if got := Markdown(stored); got != want {
			t.Errorf("%q: got %q, want %q", stored, got, want)
		}
	}
}

func TestNoTextChangesThePageAroundIt(t *testing.T) {
	pieces := []string{
		"\n", "\n", "\n", "\r", " ", "  ", "\t", "x", "# ", "## ", "-", "- ", "1. ", "> ", "===", "---",
		"```", "```\n", "~~~", "<!--", "<pre>",
	}
	random := rand.New(rand.NewPCG(3, 4))

	for range 2000 {
		stored := ""
		for range 1 + random.IntN(14) {
			stored += pieces[random.IntN(len(pieces))]
		}
		stored = strings.TrimSpace(stored)

		for _, body := range []string{
			Markdown(stored),
			"- " + strings.ReplaceAll(Markdown(stored), "\n", "\n  "),
			"- Fix: " + Indented(stored, "      "),
			"- Title\n " + MarkdownLine(strings.Join(strings.Fields(stored), " ")),
		} {
			page := "## First\n" + body + "\n## Last\n"
			if headings := countHeadings(page); headings != 2 {
				t.Fatalf("%d headings in %q", headings, page)
			}
		}
	}
}

func countHeadings(page string) (count int) {
	document := goldmark.DefaultParser().Parse(text.NewReader([]byte(page)))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the function returns no error
		if entering && node.Kind() == ast.KindHeading {
			count++
		}
		return ast.WalkContinue, nil
	})
	return count
}
