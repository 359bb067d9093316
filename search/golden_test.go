package search_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

// TestGoldenRanking keeps the top results of each query in a file, so that a
// change in ranking shows as a diff. UPDATE_GOLDEN=1 rewrites the file.
func TestGoldenRanking(t *testing.T) {
	const golden = "testdata/ranking.golden"

	archive, err := txtar.ParseFile("testdata/ranking.txtar")
	if err != nil {
		t.Fatal(err)
	}

	var records []db.Record
	var queries string
	for _, file := range archive.Files {
		fields := strings.Fields(file.Name)
		text := strings.TrimSpace(string(file.Data))
		switch fields[0] {
		case "memory":
			records = append(records, memory(fields[1], text))
		case "lesson":
			output, fix, _ := strings.Cut(text, "\nFix: ")
			records = append(records, storetest.Lesson(fields[1], output, fix))
		case "episode":
			records = append(records, episode(fields[1], fields[2], text))
		default:
			queries = text
		}
	}

	inEveryIndexState(t, records, func(t *testing.T, w *world) {
		var report strings.Builder
		for line := range strings.Lines(queries) {
			want, query, _ := strings.Cut(strings.TrimSpace(line), ": ")
			found := strings.Fields(w.find(query))
			if len(found) == 0 || found[0] != want {
				t.Errorf("%q: got %v, want %s first", query, found, want)
			}
			fmt.Fprintf(&report, "%s\n    %s\n", query, strings.Join(found[:min(len(found), 3)], " "))
		}

		if strings.HasSuffix(t.Name(), "recent") {
			return // its one more record shifts every frequency a little
		}

		if os.Getenv("UPDATE_GOLDEN") != "" {
			if err := os.WriteFile(golden, []byte(report.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}

		if want, _ := os.ReadFile(golden); string(want) != report.String() {
			t.Errorf("the ranking differs from %s:\n%s", golden, report.String())
		}
	})
}
