//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/host"
)

// whileLocked runs work while the store's write lock is held.
func (b *sandbox) whileLocked(work func()) {
	b.ak("status")
	store, err := db.Open(b.t.Context(), db.Options{Home: b.store})
	must(b.t, err)
	defer store.Close()
	must(b.t, store.Update(b.t.Context(), func(*db.Tx) error {
		work()
		return nil
	}))
}

func TestAFailureThatMeetsALockedStoreBecomesALessonWithItsFix(t *testing.T) {
	for earlier := range 2 {
		t.Run(fmt.Sprint(earlier, " earlier"), func(t *testing.T) {
			b := newSandbox(t)
			b.broken()
			a := b.agent(host.Claude)
			for range earlier {
				b.ak("failure", "capture", checkError, "--command", check)
			}

			b.whileLocked(func() { a.run(check) })
			a.edit("app.conf", "pad = off", "pad = on")
			a.run(check)
			a.stop()

			lesson := b.onlyLesson()
			contains(t, lesson.Evidence.OutputExcerpt, checkError)
			contains(t, strings.Join(lesson.FixRecipe, ""), "app.conf")
			if lesson.Occurrences != earlier+1 {
				t.Errorf("after %d earlier failures it is counted %d times", earlier, lesson.Occurrences)
			}
		})
	}
}

func TestTheNextSessionSavesALockedOutFailureOnce(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.whileLocked(func() { b.agent(host.Claude).run(check) })
	journals, err := filepath.Glob(filepath.Join(b.store, "journal", "sessions", "*", "entries.jsonl"))
	must(t, err)
	entries, err := os.ReadFile(journals[0])
	must(t, err)

	// The second round is as after a crash before the journal was cleared.
	for range 2 {
		must(t, os.WriteFile(journals[0], entries, 0o600))
		b.agent(host.Claude).begin()
		if count := b.onlyLesson().Occurrences; count != 1 {
			t.Errorf("it is counted %d times", count)
		}
	}
}
