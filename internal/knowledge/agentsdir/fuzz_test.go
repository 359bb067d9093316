package agentsdir

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzParse(f *testing.F) {
	f.Add("---\nname: cents\ndescription: Money: cents\nrefs: *.go\nscope: [a, b]\ndate: 2026-01-02\nmandatory: true\n---\n# Money\n\nNever:\n- floats\n  - at all\n\n```\ncode\n```\n")
	f.Add("servers:\n  docs: {command: npx, args: [a], env: {A: b}}\n")
	f.Fuzz(func(t *testing.T, text string) {
		files := []File{{Path: ".agents/rules/a.md", Text: text}, {Path: ".agents/skills/a/SKILL.md", Text: text}, {
			Path: ".agents/knowledge/lessons/a.md",
			Text: text,
		}}
		items, _ := Parse(files, parser)
		for _, item := range items {
			for i, s := range item.Statements(parser) {
				if i > maxParts || strings.TrimSpace(s.Text) == "" || utf8.RuneCountInString(s.Text) > maxText {
					t.Fatalf("statement %d of %s is no valid memory: %q", i, item.Path, s.Text)
				}
			}
		}

		servers, _ := ParseServers(File{Text: text})
		for name, server := range servers {
			if strings.ContainsAny(name, ".\"/ \n") || server.Command == "" {
				t.Fatalf("the server %q was accepted: %+v", name, server)
			}
		}
	})
}
