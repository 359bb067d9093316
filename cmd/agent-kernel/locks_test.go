package main

import (
	"fmt"
	"sync"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

func inParallel(count int, work func(i int)) {
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { work(i) })
	}
	group.Wait()
}

func TestParallelWritersLoseNothing(t *testing.T) {
	box := newSandbox(t)
	inParallel(8, func(writer int) {
		for note := range 20 {
			box.ok("remember", fmt.Sprintf("Writer %d saved note %d.", writer, note))
		}
	})
	if saved := len(box.records("memory", "list")); saved != 160 {
		t.Errorf("%d of 160 notes were saved", saved)
	}
}

func TestFirstRunsAtOnceShareOneProjectAndOneLesson(t *testing.T) {
	box := newSandbox(t)
	inParallel(32, func(i int) {
		box.ok("failure", "capture", "--command", "make",
			fmt.Sprintf("2026-03-01T10:00:%02dZ error: connection refused after %d ms", i, 100+i))
		box.ok("remember", "Everybody says this.", "--scope", "project")
	})

	if lessons := box.records("failure", "list"); len(lessons) != 1 || lessons[0].Occurrences != 32 ||
		lessons[0].Status != db.StatusCaptured {
		t.Errorf("want one captured lesson that happened 32 times, got %+v", lessons)
	}
	if memories := box.records("memory", "list"); len(memories) != 1 {
		t.Errorf("want one memory, got %+v", memories)
	}
}

func TestReadingFromANewCloneDoesNotWaitForAWriter(t *testing.T) {
	box := newSandbox(t)
	box.git("commit", "-q", "--allow-empty", "-m", "first")
	box.ok("remember", "The heron rule.", "--scope", "project")
	box.git("clone", "-q", ".", "../clone")
	box.dir += "/../clone"

	// The command runs inside the transaction, so one that waited for it would never end.
	storetest.Update(t, storetest.OpenAt(t, box.store), func(*db.Tx) error {
		contains(t, box.ok("context", "heron"), "The heron rule.")
		return nil
	})
}
