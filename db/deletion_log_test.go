package db_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/db/upgrade"
	"agent-kernel/internal/dev/storetest"
)

// changedSinceBackup is a closed store whose rules were forgotten, purged and brought back at random after a backup.
type changedSinceBackup struct {
	options         db.Options
	path, backup    string
	inForce, purged map[string]bool
}

const rulesInBackup = 12

func changeSinceBackup(t *testing.T, seed uint64) changedSinceBackup {
	store := storetest.Open(t)
	c := changedSinceBackup{
		options: db.Options{Home: store.Home(), Upgrade: upgrade.Run},
		path:    store.Path(),
		backup:  filepath.Join(t.TempDir(), "backup.db"),
		inForce: map[string]bool{},
		purged:  map[string]bool{},
	}
	save := func(id string) {
		storetest.Put(t, store, storetest.Memory(id, "The text of "+id+"."))
		c.inForce[id] = true
	}
	for i := range rulesInBackup {
		save(fmt.Sprint("rule_", i))
	}
	if err := store.Backup(t.Context(), c.backup); err != nil {
		t.Fatal(err)
	}

	random := rand.New(rand.NewPCG(seed, 3))
	for range 20 {
		id := fmt.Sprint("rule_", random.IntN(rulesInBackup))
		switch {
		case c.purged[id]:
		case random.IntN(4) == 0:
			storetest.Update(t, store, func(tx *db.Tx) error {
				_, err := tx.ForgetAndPurge(db.KindMemory, id)
				return err
			})
			c.purged[id] = true
			delete(c.inForce, id)
		case c.inForce[id]:
			storetest.Update(t, store, func(tx *db.Tx) error { return tx.Forget(db.KindMemory, id) })
			delete(c.inForce, id)
		default:
			save(id)
		}
	}
	store.Close()
	return c
}

func (c changedSinceBackup) destroy(t *testing.T) {
	if err := os.WriteFile(c.path, []byte(strings.Repeat("junk", 4096)), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (c changedSinceBackup) rescue(t *testing.T) {
	if _, err := db.Rescue(t.Context(), c.options, []string{c.backup},
		filepath.Join(t.TempDir(), "kept.db")); err != nil {
		t.Fatal(err)
	}
}

// expect checks which rules are in force, and that the database's files have no purged text.
func (c changedSinceBackup) expect(t *testing.T, inForce map[string]bool) {
	t.Helper()
	content, _ := os.ReadFile(c.path)
	log, _ := os.ReadFile(c.path + "-wal")
	for id := range c.purged {
		if strings.Contains(string(content)+string(log), "The text of "+id+".") {
			t.Errorf("the text of %s is back", id)
		}
	}

	store := storetest.OpenAt(t, c.options.Home)
	defer store.Close()
	held := map[string]bool{}
	for _, memory := range storetest.Read(t, store, func(r *db.Reader) ([]*db.Memory, error) {
		return db.List[*db.Memory](r, db.Filter{})
	}) {
		held[memory.ID] = true
	}
	if !maps.Equal(held, inForce) {
		t.Errorf("in force: %v, want %v", held, inForce)
	}
}

func TestARescueKnowsTheDeletionsOfADestroyedDatabase(t *testing.T) {
	for seed := range uint64(3) {
		c := changeSinceBackup(t, seed)
		c.destroy(t)
		c.rescue(t)
		c.expect(t, c.inForce)
	}
}

func TestARestoreUndoesForgettingButNoPurge(t *testing.T) {
	for name, mishap := range map[string]func(*testing.T, changedSinceBackup){
		"a sound store":        func(*testing.T, changedSinceBackup) {},
		"a destroyed database": func(t *testing.T, c changedSinceBackup) { c.destroy(t) },
		"a deleted database":   func(_ *testing.T, c changedSinceBackup) { os.Remove(c.path) },
		"a deleted log": func(_ *testing.T, c changedSinceBackup) {
			os.Remove(filepath.Join(c.options.Home, "deletions.jsonl"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := changeSinceBackup(t, 1)
			mishap(t, c)
			leftOut, err := db.RestoreCounting(t.Context(), c.options, c.backup, filepath.Join(t.TempDir(), "kept.db"))
			if err != nil || leftOut != len(c.purged) || leftOut == 0 {
				t.Fatalf("left out %d of %d: %v", leftOut, len(c.purged), err)
			}

			restored := map[string]bool{}
			for i := range rulesInBackup {
				if id := fmt.Sprint("rule_", i); !c.purged[id] {
					restored[id] = true
				}
			}
			c.expect(t, restored)

			// What the restore has brought back no longer counts as forgotten.
			c.destroy(t)
			c.rescue(t)
			c.expect(t, restored)
		})
	}
}
