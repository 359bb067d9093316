package worktree

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheStoredDiffHasOneLineOfContext(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"a\nb", "a\nb\n", ""},
		{"", "a", "@@ f\n+a"},
		{"a\n", "", "@@ f\n-a"},
		{"a\nb\nc\nd\ne\n", "a\nb\nC\nd\ne\n", "@@ f\n b\n-c\n+C\n d"},
		{"a\n1\n2\n3\n4\n5\n6\n7\ne\n", "A\n1\n2\n3\n4\n5\n6\n7\nE\n", "@@ f\n-a\n+A\n 1\n@@\n 7\n-e\n+E"},
		{"@@ x\n-- a\n", "@@ x\n++ b\n", "@@ f\n @@ x\n--- a\n+++ b"},
	} {
		if got := unified("f", c.before, c.after); got != c.want {
			t.Errorf("%q to %q: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

func TestALargeEditShowsOnlyWhatChanged(t *testing.T) {
	var before, after strings.Builder
	for i := range 2000 {
		if i%20 == 0 {
			after.WriteString("edited ")
		}
		fmt.Fprintln(&before, "line", i)
		fmt.Fprintln(&after, "line", i)
	}

	if removed := strings.Count(unified("f", before.String(), after.String()), "\n-"); removed != 100 {
		t.Errorf("%d lines are shown as removed, want 100", removed)
	}
}
