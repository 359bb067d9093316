package db_test

import (
	"errors"
	"fmt"
	"maps"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

// otherWriter saves a rule through a store of its own, and closes the channel once that is committed.
func otherWriter(t *testing.T, home string) <-chan struct{} {
	other := storetest.OpenAt(t, home)
	saved := make(chan struct{})
	go func() {
		defer close(saved)
		if err := other.Update(t.Context(), func(tx *db.Tx) error {
			return tx.Put(storetest.Memory("other", "Another's."))
		}); err != nil {
			t.Error(err)
		}
	}()

	return saved
}

// giveWayUntil ends only if the other writer really gets in, or the transaction is over.
func giveWayUntil(tx *db.Tx, saved <-chan struct{}) error {
	for {
		select {
		case <-saved:
			return nil
		default:
		}
		if _, err := tx.GiveWay(); err != nil {
			return err
		}
	}
}

func TestGivingWayKeepsWhatItsMannerSays(t *testing.T) {
	interrupted := errors.New("interrupted")
	for name, c := range map[string]struct {
		manner db.Manner
		err    error
		kept   map[string]bool
	}{
		"rolling back": {db.RollBack, db.ErrGaveWay, map[string]bool{"other": true}},
		"committing":   {db.CommitSoFar, interrupted, map[string]bool{"before": true, "other": true}},
	} {
		t.Run(name, func(t *testing.T) {
			store := storetest.Open(t)
			var saved <-chan struct{}
			err := store.Update(t.Context(), func(tx *db.Tx) error {
				tx.Manner = c.manner
				saved = otherWriter(t, store.Home())
				return errors.Join(tx.Put(storetest.Memory("before", "Before.")), giveWayUntil(tx, saved),
					tx.Put(storetest.Memory("after", "After.")), interrupted)
			})
			<-saved

			if kept := idsIn(t, store.Home()); !errors.Is(err, c.err) || !maps.Equal(kept, c.kept) {
				t.Errorf("kept %v: %v", kept, err)
			}
		})
	}
}

func TestARehearsalLetsWritersInAndKeepsNothing(t *testing.T) {
	store := storetest.Open(t)
	var saved <-chan struct{}
	runs := 0
	err := store.Rehearse(t.Context(), func(tx *db.Tx) error {
		runs++
		if runs == 1 {
			saved = otherWriter(t, store.Home())
		}
		return errors.Join(tx.Put(storetest.Memory("rehearsed", "Rehearsed.")), giveWayUntil(tx, saved))
	})

	if kept := idsIn(t, store.Home()); err != nil || runs != 2 || fmt.Sprint(kept) != "map[other:true]" {
		t.Errorf("%d runs kept %v: %v", runs, kept, err)
	}
}
