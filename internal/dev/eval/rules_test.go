package main

import (
	"strings"
	"testing"
)

func TestScoringRules(t *testing.T) {
	set := dataSet{
		documents: []document{
			{ID: "pnpm", Text: "Use pnpm, never npm.", Always: true},
			{ID: "uk", Text: "Use UK spelling.", Files: []string{"docs"}},
		},
		queries: []question{
			{Kind: kindTask, Query: "Explain rounding", Files: []string{"docs/cart.md"}, Relevant: []string{"uk"}},
			{Kind: kindTask, Query: "Correct the spelling", Files: []string{"cart.go"}, Relevant: []string{"uk"}},
			{Kind: kindIdle, Query: "thanks"},
		},
	}

	figures, err := scoreRules(t.Context(), set, t.TempDir(), &indexes{})
	for _, want := range []string{
		"FTS5@500 0.500", "context@500 1.000", "files@500 0.500", "standing 1.000", "twice 0.000", "idle tokens 0.000",
	} {
		if err != nil || set.likelyUse() != asRules || !strings.Contains(figures.String(), want) {
			t.Errorf("want %s in %s (%v)", want, figures, err)
		}
	}
}
