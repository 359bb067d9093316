package remote

import (
	"context"
	"fmt"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

func TestAFirstSyncInterruptedBetweenBatchesCountsNothingTwice(t *testing.T) {
	t.Parallel()
	const rules = 4000
	_, group := machines(t, 2)
	first := group[0]
	joining := group[1]
	var records []db.Record
	for i := range rules {
		records = append(records, storetest.Memory(fmt.Sprint("rule_", i), fmt.Sprint("Rule ", i)))
	}
	storetest.Put(t, first.Store, records...)
	first.fail("left-pad", "failure_lesson_1")
	first.sync()
	joining.fail("left-pad", "failure_lesson_2")

	// Another writer keeps coming, and interrupts the sync as soon as it sees some of its records.
	ctx, interrupt := context.WithCancel(t.Context())
	written := make(chan error)
	go func() {
		var err error
		for err == nil && ctx.Err() == nil {
			err = joining.Store.Update(t.Context(), func(tx *db.Tx) error {
				received, err := tx.Count(db.KindMemory, db.Filter{})
				if received > 0 {
					interrupt()
				}
				return err
			})
			time.Sleep(10 * time.Millisecond)
		}

		written <- err
	}()
	_, err := joining.Sync(ctx)
	interrupt()
	if err := <-written; err != nil {
		t.Fatal(err)
	}
	t.Logf("the sync ended after %d rules: %v", len(all[*db.Memory](joining)), err)

	report := joining.sync()
	lessons := all[*db.Lesson](joining)
	if len(all[*db.Memory](joining)) != rules || len(report.Conflicts) > 0 || len(lessons) != 1 ||
		lessons[0].Occurrences != 2 {
		t.Errorf("%+v, with the lessons %+v", report, lessons)
	}
}
