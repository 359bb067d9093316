package capture

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agent-kernel/internal/git/worktree"
)

func TestAnswers(t *testing.T) {
	const item = `{"type": "Lesson", "text": "Start Redis first."}`
	const one, junk = `{"items": [` + item + `]}`, -1

	for answer, want := range map[string]int{
		one: 1, "[" + item + "]": 1, "```json\n[" + item + "]\n```": 1,
		"Sure {ok}:\n```json\n" + one + "\n```\nDone.": 1,
		`{"result": ` + strconv.Quote(one) + `}`:       1,
		`{"response": ` + strconv.Quote(one) + `}`:     1,
		`{"items": []}`: 0,
		`[1, {"type": "skill", "text": "x"}, ` + item + `]`: 1,
		"[" + strings.Repeat(item+",", 9) + item + "]":      maxItems,
		"": junk, "null": junk,
		"error: args=[]": junk, `{"items": [` + item: junk, Prompt("+a"): junk,
		strings.Repeat("{", 100_000): junk,
	} {
		if items, _, err := Parse(answer); (err != nil) != (want == junk) || (err == nil && len(items) != want) {
			t.Errorf("%.80q: %v, %v", answer, items, err)
		}
	}
}

func TestTheDiffIsBounded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		changes := []worktree.Change{{Path: "a.go", Diff: "+first"}, {Path: "yarn.lock", Diff: "+locked"}}
		for i, lines := range rapid.SliceOfN(rapid.IntRange(0, 500), 0, 30).Draw(t, "lines") {
			changes = append(changes, worktree.Change{
				Path: fmt.Sprint(strings.Repeat("d/", lines/4), i),
				Diff: strings.Repeat("+a line of twenty 猫\n", lines),
			})
		}

		if diff := Diff(changes); len(diff) > maxDiffBytes || !strings.HasPrefix(diff, "+first\n") ||
			strings.Contains(diff, "lock") {
			t.Fatalf("%d bytes: %.80s", len(diff), diff)
		}
	})
}
