// Package storetest gives tests a real store in a scratch folder.
package storetest

import (
	"testing"

	"agent-kernel/db"
	"agent-kernel/db/upgrade"
)

// Open returns a new, empty store that is closed when the test ends.
func Open(t testing.TB) *db.Store { return OpenAt(t, t.TempDir()) }

// OpenAt opens the store in home, and closes it when the test ends.
func OpenAt(t testing.TB, home string) *db.Store {
	t.Helper()
	store, err := db.Open(t.Context(), db.Options{Home: home, Upgrade: upgrade.Run})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}

// Update runs a write transaction that must succeed.
func Update(t testing.TB, store *db.Store, write func(*db.Tx) error) {
	t.Helper()
	if err := store.Update(t.Context(), write); err != nil {
		t.Fatal(err)
	}
}

// Read returns the result of a read that must succeed.
func Read[T any](t testing.TB, store *db.Store, read func(*db.Reader) (T, error)) (result T) {
	t.Helper()
	if err := store.View(t.Context(), func(r *db.Reader) (err error) {
		result, err = read(r)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return result
}

// Put saves records in one transaction.
func Put(t testing.TB, store *db.Store, records ...db.Record) {
	t.Helper()
	Update(t, store, func(tx *db.Tx) error {
		for _, record := range records {
			if err := tx.Put(record); err != nil {
				return err
			}
		}
		return nil
	})
}

// Memory returns an approved global rule.
func Memory(id, text string) *db.Memory {
	return &db.Memory{Statement: db.Statement{
		ID:      id,
		Text:    text,
		Type:    db.TypeRule,
		Scope:   db.ScopeGlobal,
		Level:   db.LevelStandard,
		Status:  db.StatusApproved,
		Version: 1,
	}}
}

// Lesson returns a lesson that happened once.
func Lesson(id, output, fix string) *db.Lesson {
	return &db.Lesson{
		ID:          id,
		Status:      db.StatusCaptured,
		Occurrences: 1,
		FixRecipe:   []string{fix},
		Version:     1,
		Evidence:    db.Evidence{Command: "make test", OutputExcerpt: output},
	}
}
