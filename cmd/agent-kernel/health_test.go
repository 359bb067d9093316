package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

// fill saves enough memories for the Bleve index to be worth having.
func (b *sandbox) fill(prefix string) {
	var memories []db.Record
	for i := range 60 {
		memories = append(memories, storetest.Memory(fmt.Sprint(prefix, i),
			fmt.Sprintf("Service %s%d owns its schema.", prefix, i)))
	}
	store := storetest.OpenAt(b.t, b.store)
	storetest.Put(b.t, store, memories...)
	must(b.t, store.Close())
}

func eachFile(t *testing.T, root string, change func(path string, entry fs.DirEntry) error) {
	t.Helper()
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return change(path, entry)
	}))
}

func TestSearchSurvivesAndHealsABrokenIndex(t *testing.T) {
	for name, harm := range map[string]func(t *testing.T, index, yesterday string){
		"deleted": func(t *testing.T, index, _ string) { must(t, os.RemoveAll(index)) },
		"stale": func(t *testing.T, index, yesterday string) {
			must(t, os.RemoveAll(index))
			must(t, os.CopyFS(index, os.DirFS(yesterday)))
		},
		"truncated": func(t *testing.T, index, _ string) {
			eachFile(t, index, func(path string, entry fs.DirEntry) error {
				if entry.IsDir() {
					return nil
				}
				return os.Truncate(path, 0)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			box := newSandbox(t)
			index := filepath.Join(box.store, "bleve")
			yesterday := t.TempDir()
			box.fill("old")
			gone := decoded[record](t, box.ok("remember", "The quokka of yesterday.", "--json"))
			must(t, os.CopyFS(yesterday, os.DirFS(index)))
			box.fill("new")
			box.ok("memory", "forget", gone.ID)
			kept := decoded[record](t, box.ok("remember", "The quokka of today.", "--json"))

			for _, repair := range [][]string{{"memory", "search", "quokka"}, {"reindex"}} {
				box.ok("reindex")
				harm(t, index, yesterday)
				contains(t, box.ok("doctor"), "agent-kernel reindex")
				box.ok(repair...)
				if report := box.ok("doctor"); strings.Contains(report, "agent-kernel reindex") {
					t.Errorf("%v did not heal the index:\n%s", repair, report)
				}
			}
			harm(t, index, yesterday)
			if found := box.records("memory", "search", "quokka"); len(found) != 1 || found[0].ID != kept.ID {
				t.Errorf("want only %s, got %+v", kept.ID, found)
			}
		})
	}
}

func TestDoctorAdvisesOnAStoreThatCannotBeUsed(t *testing.T) {
	execute := func(statement string) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			database, err := sql.Open("sqlite3", path)
			must(t, err)
			defer database.Close()
			_, err = database.Exec(statement)
			must(t, err)
		}
	}
	for name, c := range map[string]struct {
		harm          func(*testing.T, string)
		cause, advice string
	}{
		"junk": {func(t *testing.T, path string) {
			must(t, os.WriteFile(path, bytes.Repeat([]byte("junk"), 4096), 0o600))
		}, "damaged", "doctor --fix"},
		"too new":        {execute("PRAGMA user_version = 999"), "newer", "Install a newer"},
		"missing column": {execute("ALTER TABLE memories DROP COLUMN reason"), "reason", "FAIL  database"},
	} {
		t.Run(name, func(t *testing.T) {
			box := newSandbox(t)
			box.ok("remember", "The heron rule.")
			c.harm(t, filepath.Join(box.store, db.FileName))
			box.refused(c.cause, "", "memory", "list")
			box.refused(c.advice, "", "doctor")
			box.refused(`"ok": false`, "", "doctor", "--json")
		})
	}
}
