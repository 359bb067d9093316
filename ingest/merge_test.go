package ingest_test

import (
	"fmt"
	"math/rand/v2"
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

func forget(t testing.TB, store *db.Store, kind db.Kind, id string) {
	storetest.Update(t, store, func(tx *db.Tx) error { return tx.Forget(kind, id) })
}

func TestDecisionsOutlastImports(t *testing.T) {
	old := files{
		rules:                  `[{"id":"gone","text":"Gone."},{"id":"edited","text":"Before."}]`,
		lessons:                `[{"id":"l","errorSignature":"E","occurrences":2}]`,
		"inbox/pending/p.json": `{"id":"p","text":"Bad idea.","status":"pending"}`,
	}
	store := storetest.Open(t)
	dir := old.folder(t)
	load(t, store, dir, ingest.Counts{Added: 4})
	forget(t, store, db.KindMemory, "gone")
	edit(t, store, "edited", func(m *db.Memory) { m.Text = "After." })
	edit(t, store, "p", func(p *db.Proposal) { p.Status = db.StatusRejected })
	edit(t, store, "l", func(l *db.Lesson) { l.Occurrences++ })

	load(t, store, dir, ingest.Counts{Unchanged: 3, Skipped: 1})
	load(t, store, old.folder(t), ingest.Counts{Skipped: 4}) // a copy, seen for the first time
	load(t, store, save(t, store, dir), ingest.Counts{Unchanged: 3})
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	load(t, store, old.into(t, dir), ingest.Counts{Skipped: 4}) // the old files, restored over the export

	inForce(t, store, "After.")
	if p, l := all[*db.Proposal](t, store), all[*db.Lesson](t, store); len(p) != 1 ||
		p[0].Status != db.StatusRejected || len(l) != 1 || l[0].Occurrences != 3 {
		t.Errorf("%+v %+v", p, l)
	}
}

func TestChangesInTheFilesApply(t *testing.T) {
	store := storetest.Open(t)
	dir := t.TempDir()
	version := func(text string) string { return files{rules: `[{"id":"a","text":"` + text + `"}]`}.into(t, dir) }
	load(t, store, version("One."), ingest.Counts{Added: 1})
	load(t, store, version("Two."), ingest.Counts{Updated: 1})
	load(t, store, version("One."), ingest.Counts{Updated: 1})
	inForce(t, store, "One.")
	if history := storetest.Read(t, store, func(r *db.Reader) ([]db.Revision, error) {
		return r.History(db.KindMemory, "a")
	}); len(history) != 2 {
		t.Errorf("%+v", history)
	}

	// An emptied file is what the npm tool makes of a damaged one, so it removes nothing.
	load(t, store, files{rules: "[]"}.into(t, dir), ingest.Counts{})
	inForce(t, store, "One.")
}

func TestBothSidesChanged(t *testing.T) {
	store := storetest.Open(t)
	dir := files{rules: `[{"id":"a","text":"Base."}]`, lessons: `[{"id":"l","errorSignature":"E"}]`}.folder(t)
	load(t, store, dir, ingest.Counts{Added: 2})
	edit(t, store, "a", func(m *db.Memory) { m.Text = "Ours." })
	edit(t, store, "l", func(l *db.Lesson) { l.RootCause = "Ours." })
	files{
		rules:   `[{"id":"a","text":"Theirs."}]`,
		lessons: `[{"id":"l","errorSignature":"E","rootCause":"Theirs."}]`,
	}.into(t, dir)
	conflicts := load(t, store, dir, ingest.Counts{Conflicted: 2}).Conflicts
	load(t, store, dir, ingest.Counts{Unchanged: 2})
	inForce(t, store, "Ours.")
	if p := get[*db.Proposal](t, store, conflicts[0].KeptAs); p.Text != "Theirs." || p.Status != db.StatusPending ||
		p.Supersedes != "a" {
		t.Errorf("%+v", p)
	}

	if get[*db.Lesson](t, store, "l").RootCause != "Ours." ||
		get[*db.Lesson](t, store, conflicts[1].KeptAs).RootCause != "Theirs." {
		t.Errorf("%+v", all[*db.Lesson](t, store))
	}
	load(t, storetest.Open(t), save(t, store, dir), ingest.Counts{Added: 4})
}

func TestAnotherSourceWithTheSameID(t *testing.T) {
	at := func(text, day string) string {
		return files{rules: `[{"id":"a","text":"` + text + `","updatedAt":"2026-01-` + day + `"}]`}.folder(t)
	}
	store := storetest.Open(t)
	load(t, store, at("Base.", "02"), ingest.Counts{Added: 1})
	load(t, store, at("Base.", "01"), ingest.Counts{Unchanged: 1})
	load(t, store, at("Newer.", "03"), ingest.Counts{Updated: 1})
	load(t, store, at("Older.", "01"), ingest.Counts{Conflicted: 1})
	edit(t, store, "a", func(m *db.Memory) { m.Text = "Ours." })
	save(t, store, t.TempDir())
	load(t, store, at("Newest.", "09"), ingest.Counts{Conflicted: 1})
	inForce(t, store, "Ours.")
}

func TestApprovedThereAndRejectedHere(t *testing.T) {
	const proposal = `{"id":"p","text":"Skip the tests.","status":"pending"}`

	approved := files{
		"inbox/approved/p.json": proposal,
		rules:                   `[{"id":"p","text":"Skip the tests.","status":"approved"}]`,
	}
	for _, rejected := range []bool{true, false} {
		store := storetest.Open(t)
		load(t, store, files{"inbox/pending/p.json": proposal}.folder(t), ingest.Counts{Added: 1})
		if !rejected {
			load(t, store, approved.folder(t), ingest.Counts{Added: 1, Updated: 1})
			inForce(t, store, "Skip the tests.")
			continue
		}

		edit(t, store, "p", func(p *db.Proposal) { p.Status = db.StatusRejected })
		load(t, store, approved.folder(t), ingest.Counts{Conflicted: 2})
		inForce(t, store)
		if get[*db.Proposal](t, store, "p").Status != db.StatusRejected {
			t.Error("the rejection was undone")
		}
	}
}

func TestRecordsWithOneID(t *testing.T) {
	const a, b, c = `{"id":"x","text":"A."}`, `{"id":"x","text":"B."}`, `{"id":"x","text":"C."}`

	store := storetest.Open(t)
	dir := files{rules: "[" + a + "," + b + "," + a + "]"}.folder(t)
	load(t, store, dir, ingest.Counts{Added: 2, Unchanged: 1})
	load(t, store, files{rules: "[" + b + "," + a + "]"}.folder(t), ingest.Counts{Unchanged: 2})
	load(t, store, files{rules: "[" + c + "," + a + "," + b + "]"}.into(t, dir), ingest.Counts{Added: 1, Unchanged: 2})
	inForce(t, store, "A.", "B.", "C.")
	if out := read(t, save(t, store, dir), rules); strings.Count(out, `"id": "x"`) != 3 {
		t.Error(out)
	}

	load(t, store, dir, ingest.Counts{Unchanged: 3})
}

func TestRecordWithoutAnIDIsRecognisedAfterAnEdit(t *testing.T) {
	store := storetest.Open(t)
	dir := files{rules: `[{"text":"Before."}]`}.folder(t)
	load(t, store, dir, ingest.Counts{Added: 1})
	edit(t, store, all[*db.Memory](t, store)[0].ID, func(m *db.Memory) { m.Text = "After." })
	load(t, store, save(t, store, dir), ingest.Counts{Unchanged: 1})
}

func TestProjectIDs(t *testing.T) {
	store := storetest.Open(t)
	storetest.Put(t, store, &db.Project{ID: "app", Remote: "example.com/ours/app", Root: "/a"})
	dir := files{"all.json": `[{"id":"a","scope":"project","projectId":"app","text":"A."},{"id":"b","scope":"project","projectId":"nowhere","text":"B."},
		{"projectId":"app","name":"app","root":"/b","repoRemote":"example.com/theirs/app"}]`}.folder(t)
	warned(t, load(t, store, filepath.Join(dir, "all.json"), ingest.Counts{Added: 3}), `"nowhere" is not known`, 1)
	theirs := get[*db.Memory](t, store, "a").ProjectID
	if get[*db.Project](t, store, theirs).Root != "/b" || get[*db.Memory](t, store, "b").ProjectID != "" {
		t.Errorf("%+v", all[*db.Memory](t, store))
	}
	if out := read(t, save(t, store, t.TempDir()), rules); !strings.Contains(out, `"nowhere"`) ||
		!strings.Contains(out, `"`+theirs+`"`) {
		t.Error(out)
	}
}

func TestBundleModes(t *testing.T) {
	theirs := storetest.Open(t)
	bundle := filepath.Join(t.TempDir(), "bundle.json")
	storetest.Put(t, theirs, storetest.Memory("same", "Known."), storetest.Memory("rival", "Theirs."),
		storetest.Memory("new", "New."),
		storetest.Lesson("l", "boom", "fix"), &db.Config{ID: db.ConfigPolicies, Body: []byte(`{"denyCommands":[]}`)})
	if _, err := export.Bundle(t.Context(), theirs, export.BundleOptions{Path: bundle}); err != nil {
		t.Fatal(err)
	}
	store := storetest.Open(t)
	storetest.Put(t, store, storetest.Memory("mine", "Known."), storetest.Memory("rival", "Ours."))
	for _, want := range []ingest.Counts{{Added: 3, Unchanged: 1, Skipped: 1}, {Unchanged: 4, Skipped: 1}} {
		if report, err := try(t, store, ingest.JSONOptions{
			Path: bundle,
			Mode: ingest.Propose,
		}); err != nil || report.Counts != want {
			t.Fatalf("%+v, %v", report, err)
		}
	}
	inForce(t, store, "Known.", "Ours.")
	if p := all[*db.Proposal](t, store); len(p) != 2 || p[0].Supersedes != "rival" || p[1].ID != "new" ||
		len(all[*db.Config](t, store)) != 0 {
		t.Errorf("%+v", p)
	}
	if report, err := try(t, store, ingest.JSONOptions{
		Path: bundle,
		Mode: ingest.Replace,
	}); err != nil || report.Removed != 1 {
		t.Fatalf("%+v, %v", report, err)
	}
	inForce(t, store, "Theirs.", "Known.", "New.")

	for content, want := range map[string]string{
		"[]": "is not a bundle",
		`{"format":"agent-kernel-export","schemaVersion":1,"data":{"failures":[]}}`: "is not a bundle",
		`{"format":"agent-kernel-export","schemaVersion":2,"data":{"memories":{}}}`: "schemaVersion",
	} {
		path := filepath.Join(files{"f": content}.folder(t), "f")
		if _, err := try(t, store, ingest.JSONOptions{
			Path: path,
			Mode: ingest.Replace,
		}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", content, err)
		}
	}
}

// Two stores edit and sync through one folder in any order. No text that was
// the last word of a store is lost, and neither ever has two rules with one id.
func TestSharingAFolderLosesNoEdit(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		dir := files{rules: `[{"id":"0","text":"a"},{"id":"1","text":"b"},{"id":"2","text":"c"}]`}.folder(t)
		stores := []*db.Store{storetest.Open(t), storetest.Open(t)}

		texts := func(store *db.Store) (texts []string) {
			for _, m := range all[*db.Memory](t, store) {
				texts = append(texts, m.Text)
			}
			for _, p := range all[*db.Proposal](t, store) {
				texts = append(texts, p.Text)
			}
			return texts
		}

		unsynced := []map[string]string{{}, {}}
		for step := range 30 {
			side := random.IntN(2)
			store := stores[side]
			if step < 2 {
				load(t, stores[step], dir, ingest.Counts{Added: 3})
			} else if id := fmt.Sprint(random.IntN(3)); random.IntN(2) == 0 {
				unsynced[side][id] = fmt.Sprint("Step ", step)
				edit(t, store, id, func(m *db.Memory) { m.Text = unsynced[side][id] })
			} else {
				arriving := storetest.Open(t)
				if _, err := try(t, arriving, ingest.JSONOptions{Path: dir}); err != nil {
					t.Fatal(err)
				}
				if _, err := try(t, store, ingest.JSONOptions{Path: dir}); err != nil {
					t.Fatal(err)
				}

				for id, text := range unsynced[side] {
					if got := get[*db.Memory](t, store, id).Text; got != text {
						t.Fatalf("seed %d, step %d: %q replaced the edit %q", seed, step, got, text)
					}
				}

				held := texts(store)
				for _, m := range all[*db.Memory](t, arriving) {
					history := storetest.Read(t, store, func(r *db.Reader) ([]db.Revision, error) {
						return r.History(db.KindMemory, m.ID)
					})
					if !slices.Contains(held, m.Text) && !slices.ContainsFunc(history, func(v db.Revision) bool {
						return v.Record.(*db.Memory).Text == m.Text
					}) {
						t.Fatalf("seed %d, step %d: %q was lost", seed, step, m.Text)
					}
				}

				clear(unsynced[side])
				if len(all[*db.Memory](t, store)) != 3 {
					t.Fatalf("seed %d, step %d: %q", seed, step, held)
				}
				save(t, store, dir)
			}
		}
	}
}
