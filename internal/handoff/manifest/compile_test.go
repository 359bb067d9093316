package manifest

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/tokens"
)

func TestSelectors(t *testing.T) {
	f := newFixture(t)
	f.write("wide.txt", "\xff\xfeo\x00n\x00e\x00\r\x00\n\x00t\x00w\x00o\x00")
	f.write("keys.txt", "a\n<private>\nplum\n</private>\nfifth\n")
	f.write("image.png", "\x89PNG\x00")
	f.write(".env", "A=1\n")
	f.sh("git add -A && git commit -qm more && echo B=2 >> .env && echo seal >> legacy/deep/old.go && echo // >> src/pay.go")
	f.sh("ln -s legacy/deep/old.go alias && ln -s ../outside out && mkfifo pipe")

	for _, c := range []struct {
		selector      Selector
		outcome, want string
	}{
		{ParseSelector("src/pay.go:3-99"), "resolved", "func Pay() {}\n//"},
		{ParseSelector("wide.txt"), "resolved", "one\ntwo"},
		{ParseSelector("keys.txt:3-5"), "resolved", "\n\nfifth"},
		{
			ParseSelector("docs/plan.md#Refunds"),
			"resolved",
			plan[strings.Index(plan, "## Refunds"):strings.Index(plan, "\n## Later")],
		},
		{Selector{Path: "docs/plan.md", Heading: "### Limits"}, "resolved", "### Limits\nThirty days."},
		{Selector{
			Path:    "docs/plan.md",
			Grep:    `(?P<a>Intro)|(?<=Cou)pons`,
			Context: new(1),
		}, "resolved", "# Plan\nIntro.\n## Refunds\n--\n## Later\nCoupons."},
		{Selector{GitDiff: "HEAD"}, "resolved", f.sh("git diff HEAD src")},
		{Selector{GitDiff: "HEAD..HEAD"}, "empty", ""},
		{Selector{GitDiff: "nowhere"}, "invalid", ""},
		{Selector{Path: "docs/plan.md", Grep: "("}, "invalid", ""},
		{ParseSelector("src/pay.go:50-60"), "empty", ""},
		{ParseSelector("docs/plan.md#not a heading"), "missing", ""},
		{ParseSelector("absent.md"), "missing", ""},
		{ParseSelector("legacy/deep/old.go"), "invalid", ""},
		{ParseSelector("alias"), "invalid", ""},
		{ParseSelector("out/notes.txt"), "invalid", ""},
		{ParseSelector(".env"), "invalid", ""},
		{ParseSelector(".git/config"), "invalid", ""},
		{ParseSelector("image.png"), "invalid", ""},
		{ParseSelector("pipe"), "invalid", ""},
	} {
		selection, part := f.part(t.Context(), c.selector, true, []string{"legacy/*"})
		if _, text, _ := strings.Cut(strings.TrimSuffix(part, "\n"),
			"\n"); selection.Outcome != c.outcome || text != c.want {
			t.Errorf("%s: %+v\n%q", c.selector, selection, text)
		}
	}
}

func TestABundleNeverGoesPastItsBudget(t *testing.T) {
	f := newFixture(t)
	counter := tokens.Open("")
	ctx := t.Context()
	m := f.parse(f.sample())
	text := rapid.SliceOfN(rapid.SampledFrom([]string{
		"refund", " ", "\n", "=", "/", "設定ファイル", "🦩", "\r\n", "12345", "\t", "żółw",
		"'s",
	}),
		0, 80)

	rapid.Check(t, func(t *rapid.T) {
		wanted := &m.Handoff.Context
		wanted.Optional = nil
		for i, pieces := range rapid.SliceOfN(text, 0, 5).Draw(t, "files") {
			f.write(fmt.Sprint("note", i), strings.Join(pieces, ""))
			wanted.Optional = append(wanted.Optional, Selector{Path: fmt.Sprint("note", i)})
		}

		wanted.Budget.Maximum = rapid.IntRange(150, 600).Draw(t, "maximum")
		wanted.Budget.Target = rapid.IntRange(0, wanted.Budget.Maximum).Draw(t, "target")
		c := f.Compile(ctx, m, CompileOptions{Count: counter.Count})
		r := c.Receipt
		room := wanted.Budget.Maximum
		if wanted.Budget.Target > 0 {
			room = wanted.Budget.Target
		}

		least := r.ManifestTokens + r.Selections[0].Tokens
		if least > wanted.Budget.Maximum {
			if c.Bundle != "" || r.Status != "maximum_exceeded" || len(c.Refusals) != 1 {
				t.Fatalf("past the maximum: %+v", c)
			}
			return
		}

		if used := counter.Count(c.Bundle); used != r.TotalTokens || used > max(room, least) ||
			(r.Status == "within_budget") != (used <= room) {
			t.Fatalf("%d tokens: %+v", used, c)
		}

		for _, s := range r.Selections {
			if s.Resolved != strings.Contains(c.Bundle, s.Selector) ||
				(s.Outcome == "omitted" && r.TotalTokens+s.Tokens <= room) {
				t.Fatalf("%+v in %+v", s, c)
			}
		}

		if _, err := f.Parse("receipt.json", Encode(r)); err != nil || r.BundleSHA256 != hashOf([]byte(c.Bundle)) {
			t.Fatalf("the receipt: %v", err)
		}
	})
}

func TestWhatASealStops(t *testing.T) {
	f := newFixture(t)
	f.write("build/gen/out.js", "x")
	f.write("legacy-notes.md", "x")
	f.sh("ln -s legacy/deep alias && ln -s '../my project' ../outside/door")
	const old = "legacy/deep/old.go"

	for _, c := range []struct{ glob, command, want string }{
		{"legacy/*", "cat " + old, old},
		{"legacy", "cd legacy/deep && head *.go", old},
		{"./legacy/", "cat src/../" + old, old},
		{"**/deep/old.go", "cat alias/old.go", old},
		{"*.go", "cat ../outside/door/" + old, old},
		{"leg*/deep", "git show HEAD:" + old, old},
		{"legacy/**", "rg walrus", old},
		{"legacy/*", "grep -r walrus ..", old},
		{"legacy/*", "rg -g '*.go' walrus alias", old},
		{"build/*", "grep -rn x .", "build/gen/out.js"},
		{"build/*", "rg x build/gen", "build/gen/out.js"},

		{"legacy/*", "cat legacy-notes.md src/pay.go ../outside/notes.txt", ""},
		{"legacy/*", "ls -R legacy; echo cat " + old, ""},
		{"legacy/*", "rg walrus src docs ../outside/notes.txt", ""},
		{"legacy/*", "rg -g '!legacy' walrus; rg -g '!legacy/**' walrus; rg -g '*.md' walrus", ""},
		{"legacy/*", "grep -r --exclude-dir=legacy walrus .", ""},
		{"build/*", "rg x", ""},
		{"gone/*", "grep -r x .", ""},
	} {
		if got, _ := f.Breach(t.Context(), []string{c.glob}, cmdline.ReadingOf(c.command, f.Root)); got.File != c.want {
			t.Errorf("%s, %s: got %+v", c.glob, c.command, got)
		}
	}
}
