package route

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/internal/route/classify"
	"agent-kernel/internal/text/tokens"
)

func newCounter(t *testing.T) *tokens.Counter {
	counter := tokens.Open(t.TempDir())
	t.Cleanup(func() { counter.Close() })
	return counter
}

func TestEveryDomainHasAShortPack(t *testing.T) {
	counter := newCounter(t)
	for _, domain := range classify.Domains() {
		count := counter.Count(builtInPack(domain).text)
		t.Logf("%s: %d tokens", domain, count)
		if count < 100 || count > 170 {
			t.Errorf("the pack for %s has %d tokens", domain, count)
		}
	}
}

func TestTheLineLeavesRoomForAnyPack(t *testing.T) {
	const budget = 300

	counter := newCounter(t)
	risks := classify.Risks()
	for chosen := range 1 << len(risks) {
		route := classify.Route{Domain: classify.Operations, Shape: classify.Trajectory, Safety: classify.Protected}
		for i, risk := range risks {
			if chosen&(1<<i) != 0 {
				route.Risks = append(route.Risks, risk)
			}
		}

		text := line(route, cautionsFor(route, nil)) + "\n"
		if count := counter.Count(text); count+maxPackTokens > budget || strings.Contains(text, ": .") {
			t.Fatalf("%d tokens: %s", count, text)
		}
	}
}

func TestPacksAreReadAsEditorsSaveThem(t *testing.T) {
	counter := newCounter(t)
	for _, c := range []struct{ name, file, want, problem string }{
		{"Windows", "\ufeffAsk.\r\nWait.\r\n", "Ask.\nWait.", ""},
		{"UTF-16", "\xff\xfeA\x00s\x00k\x00", "Ask", ""},
		{"a heading", "## Critical Rules\nAsk.", "\\## Critical Rules\nAsk.", ""},
		{"empty", "\n", "", ""},
		{"Windows-1252", "Caf\xe9", "", "save it as UTF-8"},
		{"long", strings.Repeat("word ", maxPackTokens+1), "", "it has 201 tokens"},
		{"huge", strings.Repeat("word ", maxPackBytes), "", "too large"},
	} {
		path := filepath.Join(t.TempDir(), "software.md")
		if err := os.WriteFile(path, []byte(c.file), 0o600); err != nil {
			t.Fatal(err)
		}

		got, err := readPack(path, nil, counter)
		if got != c.want || (err == nil) != (c.problem == "") || (err != nil && !strings.Contains(err.Error(), c.problem)) {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}
