package reader

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agent-kernel/ingest/foreign"
)

type collected []foreign.Item

func (c *collected) Add(item foreign.Item) error {
	*c = append(*c, item)
	return nil
}

func (*collected) Warn(string, string) {}

func statements(t *testing.T, text string) (texts []string) {
	t.Helper()
	var items collected
	if err := (guidance{to: &items}).read("AGENTS.md", text); err != nil {
		t.Fatal(err)
	}

	for _, item := range items {
		if item.Skip == "" {
			texts = append(texts, item.Text)
		}
	}
	return texts
}

func TestStatementsKeepTheirMeaning(t *testing.T) {
	const start, end = "<!-- agent-kernel:start -->\n", "<!-- agent-kernel:end -->\n"
	for text, want := range map[string][]string{
		"# App\n## Rules\n- a\n- b\nwrapped\n":             {"a", "b\nwrapped"},
		"## 2. Git\n- rebase":                              {"Git: rebase"},
		"-\u00a0a\n\u00a0\u00a0- b\n-\u00a0c":              {"a\n  - b", "c"},
		"# Never\n- push\n":                                {"Never: push"},
		"## Avoid\n### Git\n* amend\n## Do\n- [ ] test":    {"Avoid / Git: amend", "Do: test"},
		"Avoid\n---\n- amend\n":                            {"Avoid: amend"},
		"**Do not**\n- a\n\n- b\n\nOther.\n- c":            {"**Do not** a", "**Do not** b", "Other.", "Other. c"},
		"Never:\n- a\n<!-- why -->\n- b":                   {"Never: a", "Never: b"},
		"To release:\n1. a\n\n2. b\n   - c\n":              {"To release:\n1. a\n\n2. b\n   - c"},
		"Run:\n\n```sh\n# not a heading\n\n- x\n```\nNext": {"Run:\n\n```sh\n# not a heading\n\n- x\n```", "Next"},
		"a\n" + start + "```\n- ours\n" + end + "b":        {"a", "b"},
		"a\n" + start + "- ours\n":                         {"a"},
		"```\n" + start + "```\n\nb":                       {"```\n" + start + "```", "b"},
		"a <!-- x\ny --> b\n\n`<!--` c -->":                {"a  b", "`<!--` c -->"},
		"- a <private>x\n\n- y\n</private>\n- b":           {"a <private>x\n\n- y\n</private>", "b"},
		"---\nNote: keep this\n---\nb":                     {"Note: keep this", "b"},
		"---\nglobs: *.go\n---\n\n---\nname: x\n---\nb":    {"b"},
		"## Always use tabs\n\n## Never push\n## Style":    {"Always use tabs", "Never push"},
	} {
		if got := statements(t, text); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestARuleKeepsTheConditionsAroundIt(t *testing.T) {
	for text, want := range map[string][]string{
		"## Git\n\nDo not do any of the following.\n\n- a\n- b": {
			"Git: Do not do any of the following. a",
			"Git: Do not do any of the following. b",
		},
		"Nichts davon ist erlaubt.\n- a":                {"Nichts davon ist erlaubt.", "Nichts davon ist erlaubt. a"},
		"Mocks hide bugs. Never do this.\n\nUse fakes.": {"Mocks hide bugs. Never do this.", "Use fakes."},
		"# Verboten\n- a\n# Erlaubt\n- b":               {"Verboten: a", "Erlaubt: b"},
		"# During an outage\n## Steps\n- a":             {"During an outage / Steps: a"},
		"Avoid the following.\n\nWe mean it.\n- a\n\nDo:\n- b": {
			"Avoid the following. We mean it.",
			"Avoid the following. We mean it. a",
			"Do: b",
		},
		"Never do these things.\n\nWe mean it.\n\n- a": {
			"Never do these things. We mean it.",
			"Never do these things. We mean it. a",
		},
		"Never do these. They hurt.\n\nWe mean it.\n\n- a": {
			"Never do these. They hurt. We mean it.",
			"Never do these. They hurt. We mean it. a",
		},
		"Never:\n\n**Git**\n- a\n\n**Files**\n- b":       {"Never: **Git** a", "Never: **Files** b"},
		"## A\nNever do these:\n### Git\n- a\n## B\n- b": {"A / Git: Never do these: a", "B: b"},
		"## A\nThis section applies only to tags.\n- a\n\nSign it.": {
			"A: This section applies only to tags. a",
			"A: This section applies only to tags. Sign it.",
		},
		"- Never:\n- a\n- Always:\n- b": {"Never: a", "Always: b"},
		"- a\n- b\n\nAll of the above are forbidden.": {
			"a\nAll of the above are forbidden.",
			"b\nAll of the above are forbidden.",
		},
		"Never write:\n\n> a\n\nAsk first.": {"Never write:\n\n> a", "Ask first."},
		"Use tabs.\n\nExcept in YAML.":      {"Use tabs.\n\nExcept in YAML."},
		"**When releasing**\n\nTag it.\n\nPush it.": {
			"**When releasing** Tag it.",
			"**When releasing** Push it.",
		},
		"<never>\n\n- a\n\n</never>\n\n- b":    {"<never> a", "b"},
		"Never do this.\n---\n- a":             {"Never do this. a"},
		"| Don't | Do |\n|---|---|\n| a | b |": {"| Don't | Do |\n|---|---|\n| a | b |"},
		"1. Never\n  - a\n2. b":                {"1. Never\n  - a\n2. b"},
	} {
		if got := statements(t, text); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestARuleFileKeepsWhatItsFrontMatterSays(t *testing.T) {
	for _, c := range []struct{ name, front, want string }{
		{"outage.mdc", "description:\nglobs:\nalwaysApply: false", "note [] Only on request (outage) / Git: Push."},
		{"a.mdc", "description: Hotfix: in a hurry", "note [] Only on request (Hotfix: in a hurry) / Git: Push."},
		{"a.md", "trigger: model_decision\ndescription: Hotfixes", "note [] Only on request (Hotfixes) / Git: Push."},
		{"a.mdc", "Globs: *.ts, src/{a,b}/**\nalwaysApply: false", " [*.ts src/{a,b}/**] Git: Push."},
		{"a.mdc", "globs: [*.ts, *.js]\ndescription: When testing", " [*.ts *.js] When testing / Git: Push."},
		{"a.md", "paths:\n  - **/*.go\nMandatory: true", "critical [**/*.go] Git: Push."},
		{"a.mdc", "globs: *.ts\nalwaysApply: true", " [] Git: Push."},
		{"a.mdc", "globs: [a", " [] "},
	} {
		var items collected
		err := guidance{to: &items}.read(c.name, "---\n"+c.front+"\n---\n# Git\n- Push.\n")
		if err != nil || len(items) != 1 ||
			fmt.Sprintf("%s %v %s", items[0].Level, items[0].Files, items[0].Text) != c.want {
			t.Errorf("%q: %+v, %v", c.front, items, err)
		}
	}
}

func TestNoWrittenWordIsLost(t *testing.T) {
	shapes := []string{
		"%s", "%s:", "- %s", "  - %s", "\t%s", "1. %s", "\n%s", "## %s", "### %s", "```\n%s\n```",
		"| %s |", "**%s**", "%s\n\n---", "%s\n---", "-\n%s", "%s <!-- -->",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		lines := make([]string, 1+random.IntN(8))
		for i := range lines {
			lines[i] = fmt.Sprintf(shapes[random.IntN(len(shapes))], fmt.Sprint("this is word", i))
		}

		text := strings.Join(lines, "\n")
		kept := strings.Join(statements(t, text), "\n")
		for i := range lines {
			if !strings.Contains(kept, fmt.Sprint("word", i)) {
				t.Fatalf("word%d of %q is not in %q", i, text, kept)
			}
		}
	}
}
