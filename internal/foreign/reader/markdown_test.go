package reader

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agent-kernel/internal/foreign"
)

type collected []foreign.Item

func (c *collected) Add(item foreign.Item) error { *c = append(*c, item); return nil }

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
		"**Do not**\n- a\n\n- b\n\nOther.\n- c":            {"**Do not** a", "**Do not** b", "Other.", "c"},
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

func TestNoWrittenWordIsLost(t *testing.T) {
	shapes := []string{"%s", "%s:", "- %s", "  - %s", "\t%s", "1. %s", "\n%s", "## %s", "### %s", "```\n%s\n```", "| %s |", "**%s**", "%s\n\n---", "%s\n---", "-\n%s", "%s <!-- -->"}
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
