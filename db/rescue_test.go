package db_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/db/upgrade"
	"agent-kernel/internal/dev/storetest"
)

func idsIn(t *testing.T, home string) map[string]bool {
	ids := map[string]bool{}
	storetest.Update(t, storetest.OpenAt(t, home), func(tx *db.Tx) error {
		health, err := tx.Check()
		if len(health.Damage)+len(health.Drift) > 0 {
			t.Errorf("%+v", health)
		}

		for _, kind := range db.SearchableKinds() {
			if err := tx.Each(kind, db.Filter{}, func(r db.Record) error {
				ids[r.RecordID()] = true
				return nil
			}); err != nil {
				return err
			}
		}
		return err
	})

	return ids
}

func TestRescueKeepsTheBackupAndWhatCanBeRead(t *testing.T) {
	const page, each = 4096, 150
	store := storetest.Open(t)
	save := func(age string) {
		var records []db.Record
		for i := range each {
			text := strings.Repeat(fmt.Sprint(age, " text ", i, ". "), 20)
			records = append(records, storetest.Memory(fmt.Sprint("rule_", age, i), text), &db.Episode{
				ID:   fmt.Sprint("episode_", age, i),
				Text: text,
			})
		}
		storetest.Put(t, store, records...)
	}
	save("old")
	backup := filepath.Join(t.TempDir(), "backup.db")
	if err := store.Backup(t.Context(), backup); err != nil {
		t.Fatal(err)
	}
	save("new")
	storetest.Update(t, store, func(tx *db.Tx) error { return tx.Forget(db.KindMemory, "rule_old0") })
	store.Close()
	sound, _ := os.ReadFile(store.Path())
	pageOf := func(text string) int { return strings.Index(string(sound), text) / page * page }

	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		damage  func([]byte) []byte
		mayLose int
	}{
		"an old record's page": {func(b []byte) []byte {
			clear(b[pageOf("old text 70. old"):][:page])
			return b
		}, 0},
		"a new record's page": {func(b []byte) []byte {
			clear(b[pageOf("new text 70. new"):][:page])
			return b
		}, 15},
		"the file's end": {func(b []byte) []byte { return b[:len(b)-3*page-100] }, 40},
		"scattered bytes": {func(b []byte) []byte {
			for range 40 {
				b[len(b)/2+random.IntN(len(b)/2)] = byte(random.Uint32())
			}
			return b
		}, 60},
	} {
		options := db.Options{Home: t.TempDir(), Upgrade: upgrade.Run}
		if err := os.WriteFile(filepath.Join(options.Home, db.FileName), c.damage([]byte(string(sound))),
			0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := db.Rescue(t.Context(), options, []string{store.Path() + "-missing", backup},
			filepath.Join(options.Home, "kept.db")); err != nil {
			t.Fatalf("%s: %v", name, err)
		}

		ids := idsIn(t, options.Home)
		lost := 0
		for i := 1; i < each; i++ {
			for _, kind := range []string{"rule_", "episode_"} {
				if !ids[fmt.Sprint(kind, "old", i)] {
					t.Errorf("%s: %sold%d is lost although the backup has it", name, kind, i)
				} else if !ids[fmt.Sprint(kind, "new", i)] {
					lost++
				}
			}
		}

		if lost > c.mayLose || (ids["rule_old0"] && c.mayLose < 20) {
			t.Errorf("%s: %d newer records are lost; the forgotten one is back: %t", name, lost, ids["rule_old0"])
		}
	}
}

func TestRescueRestoresADroppedColumn(t *testing.T) {
	store := storetest.Open(t)
	storetest.Put(t, store, storetest.Lesson("failure_lesson_1", "Error: no", "Say yes."))
	store.Close()
	rawExec(t, store.Home(), "ALTER TABLE lessons DROP COLUMN promote_to")
	rescued, err := db.Rescue(t.Context(), db.Options{
		Home:    store.Home(),
		Upgrade: upgrade.Run,
	}, nil, filepath.Join(t.TempDir(), "kept.db"))
	if err != nil || fmt.Sprint(rescued.Unreadable) != "[lessons]" || !idsIn(t, store.Home())["failure_lesson_1"] {
		t.Errorf("%+v, %v", rescued, err)
	}
}

func TestARestoreBesideWritersLosesNoWrite(t *testing.T) {
	store := storetest.Open(t)
	backup := filepath.Join(t.TempDir(), "backup.db")
	kept := t.TempDir()
	if err := store.Backup(t.Context(), backup); err != nil {
		t.Fatal(err)
	}

	var writer sync.WaitGroup
	written := 0
	started := make(chan struct{})
	restored := make(chan struct{})

	writer.Go(func() {
		for last := false; !last; written++ {
			select {
			case <-restored:
				last = true
			default:
			}

			if err := store.Update(t.Context(), func(tx *db.Tx) error {
				return tx.Put(storetest.Memory(fmt.Sprint("rule_", written), "A rule."))
			}); err != nil {
				t.Error(err)
			} else if written == 0 {
				close(started)
			}
			time.Sleep(2 * time.Millisecond) // SQLite's lock is not fair
		}
	})

	<-started
	err := db.Restore(t.Context(), db.Options{
		Home:    store.Home(),
		Upgrade: upgrade.Run,
	}, backup, filepath.Join(kept, db.FileName))
	close(restored)
	writer.Wait()
	if before, after := idsIn(t, kept), idsIn(t, store.Home()); err != nil || len(before)+len(after) != written ||
		after["rule_0"] {
		t.Errorf("of %d writes, %d came before and %d after: %v", written, len(before), len(after), err)
	}
}

func TestRescueBringsBackNothingThatWasErased(t *testing.T) {
	for name, damage := range map[string]string{
		"another table":      "DROP TABLE agents",
		"the history itself": "DROP TABLE history",
	} {
		store := storetest.Open(t)
		backup := filepath.Join(t.TempDir(), "backup.db")
		synonym := db.Synonym{Word: "heron", Meaning: "egret"}
		storetest.Put(t, store, storetest.Memory("rule_1", "The first wording."),
			storetest.Memory("rule_2", "Another rule."))
		storetest.Update(t, store, func(tx *db.Tx) error {
			return errors.Join(tx.Revise(storetest.Memory("rule_1", "The second wording."), "edit"),
				tx.PutSynonym(synonym))
		})
		if err := store.Backup(t.Context(), backup); err != nil {
			t.Fatal(err)
		}

		storetest.Update(t, store, func(tx *db.Tx) error {
			return errors.Join(tx.Forget(db.KindMemory, "rule_1"), tx.Purge(db.KindMemory, "rule_1"),
				tx.DeleteSynonym(synonym),
				tx.Audit(db.Decision{Action: "purge", Kind: db.KindMemory, RecordID: "rule_1"}))
		})

		store.Close()
		rawExec(t, store.Home(), damage)
		if _, err := db.Rescue(t.Context(), db.Options{
			Home:    store.Home(),
			Upgrade: upgrade.Run,
		}, []string{backup}, filepath.Join(t.TempDir(), "kept.db")); err != nil {
			t.Fatal(err)
		}

		content, _ := os.ReadFile(store.Path())
		if text := string(content); strings.Contains(text, "wording") || strings.Contains(text, "egret") ||
			!strings.Contains(text, "Another rule.") {
			t.Errorf("with damage to %s, what was erased is back", name)
		}
	}
}
