package db_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

func ids(t *testing.T, store *db.Store, kind db.Kind, filter db.Filter) string {
	t.Helper()
	return storetest.Read(t, store, func(r *db.Reader) (string, error) {
		var all []string
		err := r.Each(kind, filter, func(record db.Record) error {
			all = append(all, record.RecordID())
			return nil
		})
		return strings.Join(all, " "), err
	})
}

func TestFilters(t *testing.T) {
	store := storetest.Open(t)
	memory := func(id, project string, files ...string) *db.Memory {
		m := storetest.Memory(id, "Text of "+id+".")
		m.Files = files
		if project != "" {
			m.Scope = db.ScopeProject
			m.ProjectID = project
		}
		return m
	}

	storetest.Put(t, store, &db.Project{ID: "a"}, &db.Project{ID: "b"},
		memory("global", "", "**/*.sql"), memory("in-a", "a", "src/cart"), memory("in-b", "b", "src/cart/add.go"),
		&db.Episode{ID: "bound", ProjectID: "a", Agent: "Codex", Tags: []string{"DB"}, CreatedAt: 10},
		&db.Episode{ID: "named", Project: "A", CreatedAt: 30}, &db.Episode{ID: "other", ProjectID: "b", CreatedAt: 20})
	for _, c := range []struct {
		kind   db.Kind
		filter db.Filter
		want   string
	}{
		{db.KindMemory, db.Filter{InScope: true, ScopeProject: "a"}, "global in-a"},
		{db.KindMemory, db.Filter{InScope: true}, "global"},
		{db.KindMemory, db.Filter{Project: "b", Scope: db.ScopeProject}, "in-b"},
		{db.KindMemory, db.Filter{Files: []string{"src/cart/add.go"}}, "in-a in-b"},
		{db.KindMemory, db.Filter{Files: []string{"src", "1.sql"}}, "global in-a in-b"},
		{db.KindMemory, db.Filter{Files: []string{"src/carton.go"}}, ""},
		{db.KindMemory, db.Filter{SameText: "  TEXT of\nin-a"}, "in-a"},
		{db.KindEpisode, db.Filter{Project: "a"}, "bound named"},
		{db.KindEpisode, db.Filter{Agents: []string{"codex"}, Tags: []string{"db"}}, "bound"},
		{db.KindEpisode, db.Filter{Since: 20, Until: 30}, "other"},
		{db.KindEpisode, db.Filter{Newest: true, Limit: 2}, "named other"},
		{db.KindEpisode, db.Filter{Level: db.LevelCritical}, ""},
	} {
		if got := ids(t, store, c.kind, c.filter); got != c.want {
			t.Errorf("%s %+v: got %q, want %q", c.kind, c.filter, got, c.want)
		}
	}
}

func TestEditsAndForgetsKeepTheEarlierVersion(t *testing.T) {
	store := storetest.Open(t)
	first := storetest.Memory("m", "first")
	first.Carried = `{"x":1}`
	storetest.Put(t, store, first)
	storetest.Update(t, store, func(tx *db.Tx) error {
		return errors.Join(tx.Revise(storetest.Memory("m", "second"), "edit"), tx.Forget(db.KindMemory, "m"))
	})
	forgotten := func(r *db.Reader) (bool, error) { return r.Forgotten(db.KindMemory, "m") }
	history := storetest.Read(t, store, func(r *db.Reader) ([]db.Revision, error) {
		return r.History(db.KindMemory, "m")
	})
	if len(history) != 2 || history[1].Action != "forget" || !storetest.Read(t, store, forgotten) {
		t.Fatalf("history: %+v", history)
	}

	if old := history[0].Record.(*db.Memory); old.Text != "first" || old.Carried != first.Carried {
		t.Errorf("first version: %+v", old)
	}

	storetest.Put(t, store, history[1].Record)
	if storetest.Read(t, store, forgotten) {
		t.Error("putting it back left the tombstone")
	}
}

func TestNoFieldTakesASecretToDisk(t *testing.T) {
	home := t.TempDir()
	store := storetest.OpenAt(t, home)
	secret := "ghp_" + strings.Repeat("Zq7x", 9)
	text := "key " + secret + " <private>plum</private>"
	memory := storetest.Memory("m", text)
	memory.Reason = text
	memory.Tags = []string{text}
	memory.Carried = `{"note":"` + text + `"}`

	storetest.Update(t, store, func(tx *db.Tx) error {
		err := errors.Join(tx.Put(memory), tx.Put(storetest.Lesson("l", text, text)),
			tx.Put(&db.Episode{ID: "e", Title: text, Text: text}),
			tx.Put(&db.Observation{
				ID:       "o",
				Command:  text,
				Metadata: []byte(`{"a":["` + text + `"]}`),
			}), tx.Audit(db.Decision{Detail: text}))
		if len(tx.Redacted()) == 0 {
			t.Error("no removal was reported")
		}

		return err
	})

	files, _ := filepath.Glob(filepath.Join(home, "kernel.db*"))
	for _, file := range files {
		if content, _ := os.ReadFile(file); bytes.Contains(bytes.ToLower(content), []byte("zq7xzq7x")) ||
			bytes.Contains(content, []byte("plum")) {
			t.Errorf("%s holds the secret", file)
		}
	}
}

func TestGrowingEpisodeKeepsItsEarlierDocuments(t *testing.T) {
	store := storetest.Open(t)
	text := strings.Repeat("user: one more line about herons\n", 3000)
	storetest.Put(t, store, &db.Episode{ID: "e", Text: text})
	mark := storetest.Read(t, store, (*db.Reader).Mark)
	storetest.Put(t, store, &db.Episode{ID: "e", Text: text + "assistant: and a quokka\n"})
	added := storetest.Read(t, store, func(r *db.Reader) (map[db.Kind]db.Totals, error) { return r.AddedSince(mark) })
	if mark.LastSeq < 5 || added[db.KindEpisode].Documents != 1 {
		t.Errorf("%d documents at first, then %+v", mark.LastSeq, added)
	}
}

func TestResolve(t *testing.T) {
	store := storetest.Open(t)
	storetest.Put(t, store, storetest.Memory("rule_ab", "x"), storetest.Memory("rule_abc", "y"))
	var got []string

	for _, part := range []string{"rule_ab", "bc", "ab", "%", ""} {
		got = append(got, storetest.Read(t, store, func(r *db.Reader) (string, error) {
			id, err := r.Resolve(db.KindMemory, part)
			if errors.Is(err, db.ErrNotFound) {
				return "none", nil
			}
			if err != nil && strings.Contains(err.Error(), "rule_ab, rule_abc") {
				return "several", nil
			}
			return id, err
		}))
	}

	if want := []string{"rule_ab", "rule_abc", "several", "none", "none"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
