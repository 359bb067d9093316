package remote

import (
	"errors"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

// version saves a memory as an edit would, at some distance from the true time.
func (m *machine) version(number int, text string, clockOffset time.Duration) {
	memory := storetest.Memory("rule_1", text)
	memory.Version = number
	memory.UpdatedAt = db.TimeOf(time.Now().Add(clockOffset))
	storetest.Update(m.t, m.Store, func(tx *db.Tx) error { return tx.Revise(memory, "edit") })
}

func (m *machine) purge(kind db.Kind, id string) {
	storetest.Update(m.t, m.Store, func(tx *db.Tx) error {
		_, err := tx.ForgetAndPurge(kind, id)
		return err
	})
}

func (m *machine) history(kind db.Kind, id string) []db.Revision {
	return storetest.Read(m.t, m.Store, func(r *db.Reader) ([]db.Revision, error) { return r.History(kind, id) })
}

// inBothOrders runs a test with two new machines. Its level syncs them until they agree, once with each going first.
func inBothOrders(t *testing.T, test func(t *testing.T, deleter, other *machine, level func())) {
	for name, first := range map[string]int{"the deleter first": 0, "the other first": 1} {
		t.Run(name, func(t *testing.T) {
			_, group := machines(t, 2)
			test(t, group[0], group[1], func() {
				for i := range 4 {
					group[(first+i)%2].sync()
				}
				if group[0].dump() != group[1].dump() {
					t.Fatalf("not level:\n%s\n\n%s", group[0].dump(), group[1].dump())
				}
			})
		})
	}
}

func TestAtAFirstSyncVersionsDecideAndNotClocks(t *testing.T) {
	const day = 24 * time.Hour
	for name, c := range map[string]struct {
		number      int
		text        string
		clockOffset time.Duration
		stays       bool
	}{
		"a copy with a fast clock":       {2, "Second.", day, false},
		"an older one with a fast clock": {1, "First.", day, false},
		"an edit with a slow clock":      {3, "Edited.", -day, true},
		"a restore with a slow clock":    {3, "Second.", -day, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, sentBefore := range []bool{false, true} {
				_, group := machines(t, 2)
				deleter := group[0]
				other := group[1]
				deleter.version(2, "Second.", 0)
				if sentBefore {
					deleter.sync()
				}
				deleter.forget("rule_1")
				if sentBefore {
					deleter.sync()
				}

				other.version(c.number, c.text, c.clockOffset)
				for _, m := range []*machine{other, deleter, other} {
					m.sync()
				}
				if deleter.dump() != other.dump() {
					t.Errorf("not level:\n%s\n\n%s", deleter.dump(), other.dump())
				}
				if stays := len(all[*db.Memory](deleter)) > 0; stays != c.stays {
					t.Errorf("it stays: %t; the branch knew of the deletion: %t", stays, sentBefore)
				}
			}
		})
	}
}

func TestOnlyAPersonsEditOutlivesForgetting(t *testing.T) {
	const id = "failure_lesson_1"
	repair := func(l *db.Lesson) {
		l.Repair = &db.Repair{Summary: db.RepairSummaryStart + "editing f.txt."}
		l.FixRecipe = []string{l.Repair.Summary}
	}
	resolve := func(l *db.Lesson) { l.RootCause = "The port was closed." }

	for name, c := range map[string]struct {
		change        func(*db.Lesson)
		purged, stays bool
	}{
		"forgotten and repaired": {change: repair},
		"forgotten and resolved": {change: resolve, stays: true},
		"purged and repaired":    {change: repair, purged: true},
		"purged and resolved":    {change: resolve, purged: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inBothOrders(t, func(t *testing.T, deleter, other *machine, level func()) {
				lesson := storetest.Lesson(id, "Error: cannot reach the database", "")
				lesson.FixRecipe = nil
				storetest.Put(t, deleter.Store, lesson)
				level()

				c.change(lesson)
				lesson.Version++
				storetest.Update(t, other.Store, func(tx *db.Tx) error { return tx.Revise(lesson, "edit") })
				storetest.Update(t, deleter.Store, func(tx *db.Tx) error { return tx.Forget(db.KindLesson, id) })
				if c.purged {
					deleter.purge(db.KindLesson, id)
				}
				level()

				if stays := len(all[*db.Lesson](deleter)) > 0; stays != c.stays {
					t.Errorf("it stays: %t", stays)
				}
				if erased := len(other.history(db.KindLesson, id)) == 0; erased != c.purged {
					t.Errorf("the other machine's history is erased: %t", erased)
				}
			})
		})
	}
}

func TestAPurgeFollowsAForgetThatWasSent(t *testing.T) {
	t.Parallel()
	inBothOrders(t, func(t *testing.T, deleter, other *machine, level func()) {
		deleter.write("rule_1", "The door code.")
		level()
		deleter.forget("rule_1")
		level()

		deleter.purge(db.KindMemory, "rule_1")
		level()
		if kept := other.history(db.KindMemory, "rule_1"); len(kept) > 0 {
			t.Errorf("the other machine keeps %+v", kept)
		}
	})
}

func TestApprovingElsewhereDoesNotUndoAPurge(t *testing.T) {
	t.Parallel()
	inBothOrders(t, func(t *testing.T, deleter, other *machine, level func()) {
		memory := storetest.Memory("rule_1", "The door code.")
		proposal := &db.Proposal{Statement: memory.Statement}
		proposal.Status = db.StatusPending
		storetest.Put(t, deleter.Store, proposal)
		level()

		proposal.Status = db.StatusApproved
		storetest.Update(t, other.Store, func(tx *db.Tx) error { return errors.Join(tx.Put(memory), tx.Put(proposal)) })
		deleter.purge(db.KindMemory, "rule_1")
		deleter.purge(db.KindProposal, "rule_1")
		level()

		if left := other.dump(); left != "" {
			t.Errorf("left: %s", left)
		}
	})
}
