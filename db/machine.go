package db

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// machineFile names the machine that uses a store. SQLite's processes agree on the write-ahead log through shared
// memory, so a second machine that so much as reads the store over a network can corrupt it.
const machineFile = "machine"

// ErrOtherMachine means that the store is on a network disk, and another machine uses it.
var ErrOtherMachine = errors.New("the store is on a network disk and belongs to another machine")

// OnNetworkDisk reports whether the store is on a disk that other machines may mount, and so is kept to this one.
func (s *Store) OnNetworkDisk() bool { return isNetworkDisk(s.Home()) }

// claimHome makes a home this machine's, or gives ErrOtherMachine.
func claimHome(home string) error {
	machine, err := os.Hostname()
	if err != nil {
		return fmt.Errorf("find this machine's name: %w", err)
	}
	return claimFor(machine, home, isNetworkDisk)
}

// claimFor lets the first machine have a home on a network disk. The machine whose own disk it is always has it:
// it may have been renamed, or be the host of a container that mounts the folder.
func claimFor(machine, home string, isNetworkDisk func(string) bool) error {
	path := filepath.Join(home, machineFile)
	if ownerIn(path) == machine {
		return nil
	}

	// A home that cannot be written, or is not there, goes unclaimed and is still read.
	if !isNetworkDisk(home) {
		_ = os.WriteFile(path, []byte(machine+"\n"), 0o600)
		return nil
	}

	// Of machines that come at once, only one creates the file. Appending would not do: on NFS it is not atomic.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, err = file.WriteString(machine + "\n")
		return errors.Join(err, file.Close())
	}
	if errors.Is(err, fs.ErrExist) && ownerIn(path) == "" {
		time.Sleep(100 * time.Millisecond) // its maker is about to write the name
	}

	switch owner := ownerIn(path); {
	case owner == machine:
		return nil
	case owner != "" || errors.Is(err, fs.ErrExist):
		return fmt.Errorf("%w, %q, and two would corrupt it: set AGENT_KERNEL_HOME to a folder of this machine's own, "+
			"and share the records with `agent-kernel remote`; or, if that machine no longer uses it, delete %s",
			ErrOtherMachine, owner, path)
	case isDenied(err), errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}

// ownerIn returns the name in a machine file, or "".
func ownerIn(path string) string {
	content, _ := os.ReadFile(path)
	return strings.TrimSpace(string(content))
}
