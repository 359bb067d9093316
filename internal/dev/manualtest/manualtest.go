// Package manualtest gives tests the manual's pages and the shell examples in them.
package manualtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"agent-kernel/internal/file/fspath"
)

// Page is one Markdown file.
type Page struct {
	// Name counts from the top of the checkout, and Path from the test's folder.
	Name, Path string
	// Prose has the lines outside fenced blocks, and Shell those inside sh blocks.
	Prose, Shell []Line
}

// Line is a line of a page. In a shell block it includes the lines that continue it.
type Line struct {
	Number int
	Text   string
}

// Pages reads the README, the manual, the skills and the routes' packs.
func Pages(t *testing.T) (pages []Page) {
	t.Helper()

	top := "./"
	for !fspath.Exists(top + "go.mod") {
		top += "../"
	}

	for _, pattern := range []string{"README.md", "docs/*.md", "plugin/skills/*/SKILL.md", "internal/route/packs/*.md"} {
		paths, err := filepath.Glob(top + pattern)
		if len(paths) == 0 {
			t.Fatalf("nothing matches %s (%v)", pattern, err)
		}

		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			page := Page{Name: strings.TrimLeft(filepath.ToSlash(path), "./"), Path: path}
			page.sortLines(string(text))
			pages = append(pages, page)
		}
	}

	return pages
}

func (p *Page) sortLines(text string) {
	var fenced, shell, continued bool
	for i, line := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		switch language, isFence := strings.CutPrefix(strings.TrimSpace(line), "```"); {
		case isFence:
			fenced = !fenced
			shell = language == "sh" || language == "bash"
		case !fenced:
			p.Prose = append(p.Prose, Line{i + 1, line})
		case shell && continued:
			p.Shell[len(p.Shell)-1].Text += "\n" + line
		case shell:
			p.Shell = append(p.Shell, Line{i + 1, line})
		}
		continued = shell && strings.HasSuffix(line, `\`)
	}
}

// Calls returns the arguments of each call of ak or agent-kernel in a line of shell. Nothing is expanded.
func Calls(line string) (calls [][]string, err error) {
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, err
	}

	syntax.Walk(script, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if isCall && len(call.Args) > 0 && (call.Args[0].Lit() == "ak" || call.Args[0].Lit() == "agent-kernel") {
			var args []string
			for _, word := range call.Args[1:] {
				args = append(args, strings.Trim(line[word.Pos().Offset():word.End().Offset()], `"'`))
			}
			calls = append(calls, args)
		}
		return true
	})

	return calls, nil
}
