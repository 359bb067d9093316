package main

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/ingest"
	"agent-kernel/ingest/foreign"
	"agent-kernel/internal/kernel"
)

// importFormerly imports texts as an earlier release did, which knew no other wording for them.
func (b *sandbox) importFormerly(t *testing.T, texts ...string) {
	b.ok("init")
	k, err := kernel.Open(t.Context(), kernel.Options{Home: b.store, Dir: b.dir})
	must(t, err)
	defer k.Close()

	source := foreign.Source{Location: foreign.Location{Format: foreign.Markdown, Path: b.dir}, Root: b.dir}
	source.Read = func(_ context.Context, to foreign.Sink) error {
		for _, text := range texts {
			must(t, to.Add(foreign.Item{Local: true, Type: db.TypeRule, Text: text, At: "AGENTS.md:1"}))
		}
		return nil
	}
	_, err = foreign.Import(t.Context(), k, foreign.Request{Source: source})
	must(t, err)
}

func TestImportingAgainMendsEarlierRulesAndRevivesNone(t *testing.T) {
	b := newSandbox(t)
	file := filepath.Join(b.dir, "AGENTS.md")
	put(t, file, "## Git\n\nDo not do any of the following.\n\n- Feed otters\n- Feed herons\n- Feed voles\n- Feed newts\n")
	b.importFormerly(t, "Git: Feed otters", "Git: Feed herons", "Git: Feed voles", "Git: Feed newts")

	forgotten := b.proposal("newts")
	b.ok("approve", b.proposal("otters"), forgotten)
	b.ok("memory", "forget", forgotten)
	b.ok("reject", b.proposal("voles"))

	b.imports(ingest.Counts{Updated: 2, Skipped: 2}, file, "--approve")
	b.imports(ingest.Counts{Unchanged: 2, Skipped: 2}, file, "--approve")

	rules := b.ok("context", "--query", "feed")
	contains(t, rules, "Do not do any of the following. Feed otters")
	contains(t, rules, "Do not do any of the following. Feed herons")
	if strings.Count(rules, "Feed") != 2 || strings.Contains(b.ok("inbox"), "Feed") {
		t.Errorf("a rule is doubled or revived:\n%s", rules)
	}
}

func TestARuleThatOnlyEndsLikeAnotherDoesNotReplaceIt(t *testing.T) {
	b := newSandbox(t)
	file := filepath.Join(b.dir, "AGENTS.md")
	put(t, file, "On Fridays avoid the following.\n\n- Feed otters\n\n---\n\n- Feed otters\n")
	b.importFormerly(t, "Feed otters")

	b.imports(ingest.Counts{Added: 1, Unchanged: 1}, file)
	if inbox := b.ok("inbox"); strings.Count(inbox, "Feed otters") != 2 {
		t.Errorf("got:\n%s", inbox)
	}
}
