package vectors

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"
)

// failToCatchUp runs a background process whose model does not load.
func (f *fixture) failToCatchUp() {
	f.t.Helper()
	broken := New(f.store, func(Setting, string) (Model, error) { return nil, ErrNoRuntime })
	if err := broken.CatchUp(f.t.Context(), InBackground, nil); !errors.Is(err, ErrNoRuntime) {
		f.t.Fatalf("catching up without a runtime: %v", err)
	}
}

func (f *fixture) wantDue(want bool, when string) {
	f.t.Helper()
	if got := f.another().index.IsDue(f.t.Context()); got != want {
		f.t.Errorf("%s, indexing is due: %v", when, got)
	}
}

func TestAFailurePausesBackgroundIndexing(t *testing.T) {
	f := newFixture(t)
	f.putNotes(100)

	for _, shift := range []time.Duration{-2 * pauseAfterFailure, 2 * pauseAfterFailure} {
		f.failToCatchUp()
		f.wantDue(false, "after a failure")

		then := time.Now().Add(shift)
		must(t, os.Chtimes(f.index.pausePath(), then, then))
		f.wantDue(true, "with a failure at "+shift.String())
	}

	f.failToCatchUp()
	must(t, f.index.SwitchOn(f.setting()))
	f.wantDue(true, "after switching on again")

	f.failToCatchUp()
	f.catchUp()
	f.putNotes(200)
	f.wantDue(true, "after a success")
}

func TestAnInterruptionIsNoFailure(t *testing.T) {
	f := newFixture(t)
	f.putNotes(100)

	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if err := f.index.CatchUp(ctx, InBackground, nil); err == nil {
		t.Fatal("the interruption went unnoticed")
	}
	f.wantDue(true, "after an interruption")
}
