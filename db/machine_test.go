package db

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"agent-kernel/db/upgrade"
)

func overNetwork(string) bool { return true }
func ownDisk(string) bool     { return false }

func TestANetworkDiskServesOneMachine(t *testing.T) {
	home := t.TempDir()
	var admitted atomic.Int32
	var machines sync.WaitGroup
	for i := range 8 {
		machines.Go(func() {
			if err := claimFor(fmt.Sprint("node", i), home, overNetwork); err == nil {
				admitted.Add(1)
			} else if !errors.Is(err, ErrOtherMachine) {
				t.Error(err)
			}
		})
	}
	machines.Wait()
	if admitted.Load() != 1 {
		t.Fatalf("%d machines were let in", admitted.Load())
	}

	path := filepath.Join(home, machineFile)
	owner := ownerIn(path)
	if err := claimFor(owner, home, overNetwork); err != nil {
		t.Errorf("the owner is refused: %v", err)
	}
	if err := claimFor("late", home, overNetwork); err == nil || !strings.Contains(err.Error(), owner) {
		t.Errorf("the refusal does not name %s: %v", owner, err)
	}

	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	if err := claimFor("late", home, overNetwork); err != nil {
		t.Errorf("the store cannot be handed over: %v", err)
	}
}

func TestTheDisksOwnMachineAlwaysHasTheStore(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"laptop", "renamed"} {
		if err := claimFor(name, home, ownDisk); err != nil {
			t.Fatal(err)
		}
	}
	if err := claimFor("container", home, overNetwork); !errors.Is(err, ErrOtherMachine) {
		t.Errorf("a container that mounts the folder got %v", err)
	}
}

func TestWritesEmptyTheDrivesCache(t *testing.T) {
	store, err := Open(t.Context(), Options{Home: t.TempDir(), Upgrade: upgrade.Run})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()

	var full bool
	if err := store.pool.QueryRowContext(t.Context(), "PRAGMA fullfsync").Scan(&full); err != nil || !full {
		t.Errorf("fullfsync is %t: %v", full, err)
	}
	if ownerIn(filepath.Join(store.Home(), machineFile)) == "" {
		t.Error("a new store is not claimed")
	}
}
