// Package pinned holds tests to the names that a release has promised. A list of them can grow, and never shrinks.
package pinned

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// Names has the members of each group, such as the flags of each command. No member has a space in it.
type Names map[string][]string

// Check fails for each name in the file that now lacks, and for each group that the file lacks.
// With UPDATE_DOCS set, it adds what is new to the file.
func Check(t *testing.T, path string, now Names) {
	t.Helper()
	content, _ := os.ReadFile(path) // a new list starts empty
	promised := Names{}

	for line := range strings.Lines(string(content)) {
		group, members, _ := strings.Cut(strings.TrimRight(line, " \r\n"), ":")
		promised[group] = strings.Fields(members)
		if _, exists := now[group]; !exists {
			t.Errorf("%s was promised, and is gone", group)
		}

		for _, member := range promised[group] {
			if !slices.Contains(now[group], member) {
				t.Errorf("%s: %s was promised, and is gone or has changed", group, member)
			}
		}
	}

	updating := os.Getenv("UPDATE_DOCS") != ""
	for group, members := range now {
		if _, known := promised[group]; !known && !updating {
			t.Errorf("%s is new: `make docs` adds it to %s, for good", group, path)
		}
		promised[group] = append(promised[group], members...)
	}

	var text strings.Builder
	for _, group := range slices.Sorted(maps.Keys(promised)) {
		members := slices.Compact(slices.Sorted(slices.Values(promised[group])))
		text.WriteString(strings.Join(append([]string{group + ":"}, members...), " ") + "\n")
	}

	if updating {
		if err := os.WriteFile(path, []byte(text.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
