package jsonstore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
)

// openFiles writes a folder, and opens name in it: "." for the folder itself.
func openFiles(t *testing.T, name string, files map[string]string) *Source {
	t.Helper()
	dir := t.TempDir()
	for file, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(file))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	source, err := Open(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func openText(t *testing.T, text string) *Source {
	t.Helper()
	return openFiles(t, "in.json", map[string]string{"in.json": text})
}

// walked is what a walk that goes on after faults has met.
type walked struct {
	entries          []Entry
	ids              []string
	faults, warnings []string
}

func walkAll(t *testing.T, walk func(Visitor) error) walked {
	t.Helper()
	var met walked
	err := walk(Visitor{
		Record: func(e Entry) error {
			met.entries = append(met.entries, e)
			met.ids = append(met.ids, e.ID())
			return nil
		},
		Broken: func(_ db.Kind, fault *jsonfile.Error) error {
			met.faults = append(met.faults, fmt.Sprintf("%s:%d", filepath.Base(fault.At.File), fault.At.Line))
			return nil
		},
		Warn: func(_ jsonfile.Position, message string) { met.warnings = append(met.warnings, message) },
	})
	if err != nil {
		t.Fatal(err)
	}

	return met
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryShapeOfFileGivesTheSameRecords(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("aé/*\"\\,]}\n"))), 1, 5).Draw(r, "texts")
		var records, members []string
		for i, text := range texts {
			record := fmt.Sprintf(`{"id":"m%d","text":%q}`, i, text)
			records = append(records, record)
			members = append(members, fmt.Sprintf(`"m%d":%s`, i, record))
		}

		file := rapid.SampledFrom([]string{
			"[" + strings.Join(records, ",") + "]",
			"\ufeff[\r\n" + strings.Join(records, ", // note\r\n") + ", /* end */ ]",
			`{"version":1,"items":[` + strings.Join(records, ",") + "]}",
			"{" + strings.Join(members, ",") + "}",
			strings.Join(records, "\n"),
		}).Draw(r, "file")

		met := walkAll(t, openText(t, file).Walk)
		var got []string
		for _, entry := range met.entries {
			text, _ := entry.Value.Get("text")
			got = append(got, text.Text)
		}
		if !slices.Equal(got, texts) || len(met.faults) > 0 {
			r.Fatalf("got %q, with faults at %q", got, met.faults)
		}
	})
}

func TestAFoldersFilesTellKindAndPlace(t *testing.T) {
	source := openFiles(t, ".", map[string]string{
		BucketsDir + "/rules.json":   `[{"id":"m"}]`,
		BucketsDir + "/._rules.json": "left by macOS",
		BucketsDir + "/notes.txt":    "no JSON",
		"inbox/pending/p.json":       `{"id":"p"}`,
		"inbox/approved/a.json":      `{"id":"a"}`,
		SessionsDir + "/s.jsonl":     `{"id":"o"}`,
		SessionsDir + "/quiet.jsonl": "",
		ProjectsFile:                 `{"version":1,"projects":[{"projectId":"shop"}]}`,
	})
	expect(t, walkAll(t, source.WalkProjects).ids, "shop")

	met := walkAll(t, source.Walk)
	var got []string
	for _, e := range met.entries {
		got = append(got, fmt.Sprintf("%s %s in %s", e.Kind, e.ID(), e.Place))
	}
	expect(t, got, "memory m in rules", "proposal a in approved", "proposal p in pending", "observation o in s")
	expect(t, met.faults)
}

func TestAFaultCostsTheRestOfAListButOneLineOfJSONLines(t *testing.T) {
	met := walkAll(t, openFiles(t, ".", map[string]string{
		BucketsDir + "/a.json":   "[{\"id\":\"before\"},\n{\"id\" 1},\n{\"id\":\"after\"}]",
		BucketsDir + "/b.json":   "",
		SessionsDir + "/s.jsonl": "{\"id\":\"one\"}\n{\"id\":oops}\n{\"id\":\"three\"}\n",
	}).Walk)

	expect(t, met.ids, "before", "one", "three")
	expect(t, met.faults, "a.json:2", "b.json:1", "s.jsonl:2")
}

func TestAVisitorsErrorIsNotAFaultOfTheFile(t *testing.T) {
	diskFull := &os.PathError{Op: "write", Path: "kernel.db", Err: errors.New("no space left")}
	err := openText(t, `[{"id":"a"},{"id":"b"}]`).Walk(Visitor{
		Record: func(Entry) error { return diskFull },
		Broken: func(db.Kind, *jsonfile.Error) error { return nil },
	})
	if !errors.Is(err, diskFull) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyABundleOfOurVersionIsRead(t *testing.T) {
	const bundle = `{"format":"agent-kernel-export","schemaVersion":%d,"data":{"memories":{"rules":[{"id":"m"}]}}}`
	current := openText(t, fmt.Sprintf(bundle, BundleVersion))
	expect(t, walkAll(t, current.Walk).ids, "m")
	if !current.IsBundle() {
		t.Error("it was not taken for a bundle")
	}

	later := openText(t, fmt.Sprintf(bundle, 2))
	err := later.Walk(Visitor{Record: func(Entry) error { return errors.New("it was read") }})
	if err == nil || !strings.Contains(err.Error(), `schemaVersion "2"`) {
		t.Errorf("got %v", err)
	}
}

func TestSkillsGetTheirBodiesWhetherListedOrNot(t *testing.T) {
	met := walkAll(t, openFiles(t, ".", map[string]string{
		SkillsFile:            `[{"id":"listed","body":"stale"}]`,
		SkillFile("listed"):   "first",
		SkillFile("unlisted"): "second",
	}).Walk)

	var bodies []string
	for _, entry := range met.entries {
		body, _ := entry.Value.Get("body")
		bodies = append(bodies, body.Text)
	}
	expect(t, met.ids, "listed", "unlisted")
	expect(t, bodies, "first", "second")
}

func TestAnIndexWithoutItsArchiveIsWarnedOf(t *testing.T) {
	met := walkAll(t, openFiles(t, ".", map[string]string{IndexFile: `{"episodes":[{"id":"e"}]}`}).Walk)
	expect(t, met.warnings, "the index lists episodes, but episodes/archive, which holds their texts, has none")
}

func TestDecisionsPassOverABrokenLine(t *testing.T) {
	source := openFiles(t, ".", map[string]string{
		DecisionsLog: "{\"id\":\"a\",\"at\":\n{\"id\":\"b\",\"at\":\"2026-01-02T03:04:05.000Z\"}\n",
	})

	var warnedAt []int
	times := source.Decisions(func(at jsonfile.Position, _ string) { warnedAt = append(warnedAt, at.Line) })
	if len(times) != 1 || times["b"].String() != "2026-01-02T03:04:05.000Z" || !slices.Equal(warnedAt, []int{1}) {
		t.Errorf("got %v, with warnings at the lines %v", times, warnedAt)
	}
}
