package export_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/export"
	"agent-kernel/ingest"
	"agent-kernel/internal/dev/storetest"
)

const sample = "../fixtures/store"

func load(t *testing.T, store *db.Store, path string) *db.Store {
	t.Helper()
	storetest.Update(t, store, func(tx *db.Tx) error {
		_, err := ingest.JSON(t.Context(), tx, ingest.JSONOptions{Path: path})
		return err
	})
	return store
}

func save(t *testing.T, store *db.Store, options export.JSONOptions) export.Report {
	t.Helper()
	report, err := export.JSON(t.Context(), store, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(content)
		return err
	}); err != nil {
		t.Fatal(err)
	}

	return files
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700),
		os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestUntouchedRecordsComeBackByteForByte(t *testing.T) {
	store := load(t, storetest.Open(t), sample)
	dir := t.TempDir()
	storetest.Update(t, store, func(tx *db.Tx) error {
		groups, err := tx.LooseGroups()
		for _, group := range groups {
			if group.Folder+group.Name != "" {
				err = errors.Join(err, tx.Bind(group, "shopfront"))
			}
		}
		return err
	})

	save(t, store, export.JSONOptions{Dir: dir})
	got := tree(t, dir)
	for name, want := range tree(t, sample) {
		otherLog := strings.HasPrefix(name, "logs/") && name != "logs/approvals.jsonl"
		if name == "source/memories/skills.json" { // it is not indented as the npm tool does
			got[name] = strings.Join(strings.Fields(got[name]), "")
			want = strings.Join(strings.Fields(want), "")
		}
		if got[name] != want && !otherLog && name != "episodes/index.json" {
			t.Errorf("%s:\n%s", name, got[name])
		}
		delete(got, name)
	}

	if again := save(t, store, export.JSONOptions{Dir: dir}); len(got) > 0 || again.FilesWritten != 0 ||
		again.Counts != (export.Counts{Unchanged: 100}) {
		t.Errorf("invented %v; again: %+v", slices.Collect(maps.Keys(got)), again)
	}
}

func TestOurOwnRecordsSurviveIntoAFreshStore(t *testing.T) {
	old := storetest.Memory("old", "Deploy on Monday.")
	current := storetest.Memory("new", "Deploy on Friday.")
	old.Status = db.StatusSuperseded
	old.SupersededBy = "new"
	current.Supersedes = "old"
	current.Scope = db.ScopeProject
	current.ProjectID = "shop"
	current.Files = []string{"*.go"}
	old.Targets = []string{"all"}
	current.Targets = []string{}

	rejected := &db.Proposal{
		Statement:      storetest.Memory("p", "Never test.").Statement,
		DecidedAt:      1_800_000_000_000,
		DecisionReason: "No.",
		LessonID:       "l",
	}

	rejected.Status = db.StatusRejected
	lesson := storetest.Lesson("l", "boom", "fix")
	lesson.ProjectID = "shop"
	records := []db.Record{&db.Project{ID: "shop", Name: "Shop", RootCommit: "abc"}, old, current, rejected, lesson,
		&db.Episode{ID: "e", Text: strings.Repeat("A long talk.\n", 3000), ProjectID: "shop", Version: 1},
		&db.Agent{ID: "bot", TrustLevel: "propose-only"}, &db.Skill{ID: "s", Title: "S", Body: "# Steps\r\n"},
		&db.Config{ID: "commit-links", Body: []byte(`{"version":1,"commits":{"abc":{}}}`)}}
	store := storetest.Open(t)
	dir := t.TempDir()
	storetest.Put(t, store, records...)
	save(t, store, export.JSONOptions{Dir: dir})
	bundle := filepath.Join(t.TempDir(), "bundle.json")
	if _, err := export.Bundle(t.Context(), store, export.BundleOptions{Path: bundle}); err != nil {
		t.Fatal(err)
	}

	for _, path := range []string{dir, bundle} {
		fresh := load(t, storetest.Open(t), path)
		for _, record := range records {
			if path == bundle && record.Kind() == db.KindProposal {
				continue
			}

			want, _ := json.Marshal(record)
			got, _ := json.Marshal(storetest.Read(t, fresh, func(r *db.Reader) (db.Record, error) {
				return r.Get(record.Kind(), record.RecordID())
			}))
			if string(got) != string(want) {
				t.Errorf("got  %.600s\nwant %.600s", got, want)
			}
		}
	}

	if files := tree(t, dir); strings.Contains(files["source/memories/rules.json"], "Monday") ||
		files["skills/s/SKILL.md"] != "# Steps\r\n" {
		t.Errorf("%.300q", files)
	}
}

func TestFilesOfForgottenAndMovedRecordsGo(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "episodes/archive/e.json", `{"id":"e","text":"x"}`)
	write(t, dir, "inbox/pending/p.json", `{"id":"p","text":"x","status":"pending"}`)
	write(t, dir, "source/memories/team.json", `[{"id":"m","text":"x"}]`)
	write(t, dir, "skills/mine/SKILL.md", "Mine.")
	write(t, dir, "episodes/archive/notes.txt", "Not ours.")
	store := load(t, storetest.Open(t), dir)
	storetest.Update(t, store, func(tx *db.Tx) error {
		p, err := db.Get[*db.Proposal](&tx.Reader, "p")
		p.Status = db.StatusRejected
		return errors.Join(err, tx.Put(p), tx.Forget(db.KindEpisode, "e"), tx.Forget(db.KindMemory, "m"))
	})

	before := tree(t, dir)
	if dry := save(t, store, export.JSONOptions{Dir: dir, DryRun: true}); dry.FilesRemoved != 3 ||
		!maps.Equal(before, tree(t, dir)) {
		t.Errorf("dry run: %+v", dry)
	}

	report := save(t, store, export.JSONOptions{Dir: dir})
	files := tree(t, dir)
	if files["episodes/archive/e.json"]+files["inbox/pending/p.json"]+files["source/memories/team.json"] != "" ||
		!strings.Contains(files["inbox/rejected/p.json"], `"status": "pending"`) ||
		files["episodes/archive/notes.txt"] == "" ||
		files["skills/mine/SKILL.md"] != "Mine." || files["source/memories/skills.json"] != "[]\n" ||
		report.Counts != (export.Counts{Updated: 1, Unchanged: 1, Removed: 2}) {
		t.Errorf("%+v\n%q", report, files)
	}
}

func TestEditsThatWereNotImportedAreRefused(t *testing.T) {
	store := storetest.Open(t)
	storetest.Put(t, store, storetest.Memory("a", "Ours."), &db.Skill{ID: "s", Body: "Ours."})
	for name, content := range map[string]string{
		"source/memories/rules.json":           `[{"id":"a","text":"Edited."}]`,
		"source/memories/workflows.json":       `[{"id":"b","text":"Added."}]`,
		"source/failures/failure-lessons.json": `[{"id":"cut`,
		"skills/s/SKILL.md":                    "Edited.",
	} {
		dir := t.TempDir()
		save(t, store, export.JSONOptions{Dir: dir})
		clean := tree(t, dir)
		write(t, dir, name, content)
		edited := tree(t, dir)
		if _, err := export.JSON(t.Context(), store,
			export.JSONOptions{Dir: dir}); !errors.Is(err, export.ErrNotImported) || !maps.Equal(edited, tree(t, dir)) {
			t.Errorf("%s: %v", name, err)
		}

		save(t, store, export.JSONOptions{Dir: dir, Force: true})
		if !maps.Equal(clean, tree(t, dir)) {
			t.Errorf("%s was not overwritten", name)
		}
	}
}

func TestIDsStayInsideTheFolder(t *testing.T) {
	store := storetest.Open(t)
	parent := t.TempDir()
	ids := []string{
		"../../../up", "/root", `a\b`, "..", ".hidden", "NUL", "Case", "case", strings.Repeat("é", 200),
		"skills",
	}

	for _, id := range ids {
		memory := storetest.Memory(id, "x")
		memory.Bucket = id
		storetest.Put(t, store, memory, &db.Episode{ID: id, Text: id}, &db.Skill{
			ID:    "s" + strings.ToLower(id),
			Title: "t",
			Body:  "x",
		},
			&db.Observation{ID: id, SessionID: id, Type: "manual_note"})
	}

	dir := filepath.Join(parent, "a/b/c")
	save(t, store, export.JSONOptions{Dir: dir})
	folded := map[string]bool{}

	for name := range tree(t, parent) {
		if !strings.HasPrefix(name, "a/b/c/") || folded[strings.ToLower(name)] {
			t.Errorf("wrote %s", name)
		}
		folded[strings.ToLower(name)] = true
	}

	fresh := load(t, storetest.Open(t), dir)
	for _, kind := range []db.Kind{db.KindMemory, db.KindEpisode, db.KindObservation} {
		for _, id := range ids {
			storetest.Read(t, fresh, func(r *db.Reader) (db.Record, error) { return r.Get(kind, id) })
		}
	}

	if again := save(t, store, export.JSONOptions{Dir: dir}); again.FilesWritten+again.FilesRemoved > 0 {
		t.Errorf("%+v", again)
	}
}
