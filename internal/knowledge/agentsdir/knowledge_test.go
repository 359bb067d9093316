package agentsdir

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"agent-kernel/db"
	"agent-kernel/internal/text/markdown/commonmark"
	"agent-kernel/internal/text/visible"
)

var parser = commonmark.Parser{}

func textsOf(path, text string) (texts []string, problems []Problem) {
	items, problems := Parse([]File{{Path: path, Text: text}}, parser)
	for _, it := range items {
		for _, s := range it.Statements(parser) {
			texts = append(texts, s.Text)
		}
	}
	return texts, problems
}

func TestWhatAFileSays(t *testing.T) {
	const rule, lesson = ".agents/rules/a.md", ".agents/knowledge/lessons/a.md"
	for _, c := range []struct {
		name, path, text string
		want             []string
		problem          string
	}{
		{"bullets", rule, "- One.\r\n  More.\r\n\r\n* Two.\r\n", []string{"One.\n  More.", "Two."}, ""},
		{
			"headings",
			rule,
			"# Git\n## Never\n- Rebase.\n## Always\n- Sign.",
			[]string{"Git, Never: Rebase.", "Git, Always: Sign."},
			"",
		},
		{
			"an introduced list",
			rule,
			"Avoid all of these.\n\n- eval\n- exec\n\nTest it.",
			[]string{"Avoid all of these.\n- eval\n- exec", "Test it."},
			"",
		},
		{"code", rule, "Run it\n\n```\n# a\n- b\n```\n", []string{"Run it\n```\n# a\n- b\n```"}, ""},
		{
			"a colon",
			lesson,
			"---\ndescription: Redis: start it\n---\n## Why\nTests need it.",
			[]string{"Redis: start it\nWhy: Tests need it."},
			"",
		},
		{"a rule line", lesson, "---\n**Memo**\n---\nheron", []string{"**Memo**: heron"}, ""},
		{"broken front matter", lesson, "---\nscope: [a\n---\nheron", nil, "front matter"},
		{"open front matter", rule, "---\nmandatory: true\n- heron", nil, "not closed"},
		{"a key twice", rule, "---\nmandatory: true\nMandatory: false\n---\nheron", nil, "twice"},
		{"neither true nor false", rule, "---\nmandatory: always\n---\nheron", []string{"heron"}, "neither"},
		{"Windows-1252", rule, "- At most 5 \x80 for a caf\xe9.", nil, "save it as UTF-8"},
		{
			"on request",
			rule,
			"---\ntrigger: manual\n---\n# Steps\n- Push.",
			[]string{"Only on request (a), Steps: Push."},
			"",
		},
		{
			"a condition",
			rule,
			"---\ndescription: When releasing\n---\n# Steps\n- Push.",
			[]string{"When releasing, Steps: Push."},
			"",
		},
		{"an underlined heading", rule, "Never\n=====\n- Push.", []string{"Never: Push."}, ""},
		{
			"a proviso",
			rule,
			"- a\n- b\n\nNone of these is allowed.",
			[]string{"- a\n- b\nNone of these is allowed."},
			"",
		},
		{
			"a skill",
			".agents/skills/ship/SKILL.md",
			"---\ndescription: Releases.\n---\nSteps",
			[]string{"The skill ship is in .agents/skills/ship/SKILL.md. Releases."},
			"",
		},
		{
			"generated",
			rule,
			"---\ndescription: Ours\n---\n<!-- agent-kernel:start -->\n- A\n<!-- agent-kernel:end -->\n",
			nil,
			"",
		},
		{
			"beside generated",
			rule,
			"<!-- agent-kernel:start -->\n- A\n<!-- agent-kernel:end -->\nMine.",
			[]string{"Mine."},
			"",
		},
		{"a conflict", rule, "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> b\n", nil, "conflict"},
		{"private", rule, "Ask <private>plum</private>.", []string{"Ask [PRIVATE]."}, "private"},
		{"a ref outside", rule, "---\nrefs: ../x\n---\nA", []string{"A"}, "outside"},
	} {
		texts, problems := textsOf(c.path, c.text)
		if !slices.Equal(texts, c.want) || (len(problems) > 0) != (c.problem != "") ||
			(c.problem != "" && !strings.Contains(problems[0].Message, c.problem)) {
			t.Errorf("%s: %q, %v", c.name, texts, problems)
		}
	}
}

func TestMandatoryIsReadAsPeopleWriteIt(t *testing.T) {
	for _, line := range []string{
		"mandatory: true", "Mandatory: true", "MANDATORY: Yes", `mandatory: "true"`, "Mandatory : True",
		"globs: *.ts\nMandatory: true",
	} {
		items, problems := Parse([]File{{
			Path: ".agents/rules/a.md",
			Text: "---\n" + line + "\n---\n- Use cents.",
		}}, parser)
		if len(problems) > 0 || items[0].Statements(parser)[0].Level != db.LevelCritical {
			t.Errorf("%q: %+v, %v", line, items, problems)
		}
	}
}

func anyMarkdown() *rapid.Generator[string] {
	pieces := []string{
		"word", "猫", " ", "\n", "\n\n", "- ", "# ", "---", "```", ": ", `"`, `\`, "[", "1. ",
		strings.Repeat("long ", 300),
	}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30), func(p []string) string {
		return strings.TrimSpace("a" + strings.Join(p, ""))
	})
}

func TestAMemoryComesBackAsItWasWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := visible.Shorten(anyMarkdown().Draw(t, "body"), maxText)
		it := Item{
			Type:        rapid.SampledFrom([]Type{Rule, Lesson, Convention}).Draw(t, "type"),
			Name:        NameFor(body),
			Description: Summary(parser, body),
			Date:        "2026-01-02",
			Mandatory:   rapid.Bool().Draw(t, "mandatory"),
			Scope:       []string{"a, b"},
			Refs:        []string{"*.{c,h}"},
			Reason:      anyMarkdown().Draw(t, "reason"),
			Memory:      "m",
			Body:        body,
		}

		it.Path = PathFor(it.Type, it.Name, rapid.Bool().Draw(t, "pending"))
		items, problems := Parse([]File{{Path: it.Path, Text: it.Markdown(parser)}}, parser)
		if len(problems) > 0 || !reflect.DeepEqual(items, []Item{it}) || items[0].Statements(parser)[0].Text != body {
			t.Fatalf("%+v, %v", items, problems)
		}
	})
}

func TestAnyFileGivesValidMemories(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		path := rapid.SampledFrom([]string{".agents/rules/a.md", ".agents/knowledge/a.md"}).Draw(t, "path")
		texts, _ := textsOf(path, rapid.SampledFrom([]string{"", "---\n", "# "}).Draw(t, "start")+
			anyMarkdown().Draw(t, "text"))
		for _, text := range texts {
			if strings.TrimSpace(text) == "" || utf8.RuneCountInString(text) > maxText {
				t.Fatalf("%q", text)
			}
		}
	})
}
