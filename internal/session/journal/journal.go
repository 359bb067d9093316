// Package journal keeps what hooks must remember from one call to the next, at a fraction of the cost of a commit
// to the store. A journal is a folder with a lock, a state and a list of entries.
//
// Nothing is synced to disk. After a crash a damaged state reads as empty, and a damaged entry is skipped.
package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockFile, stateFile, entriesFile = "lock", "state.json", "entries.jsonl"
	// maxEntriesBytes stops a journal from growing while the store cannot take its entries.
	maxEntriesBytes = 4 << 20
)

// Journal is an open journal with a state of type S. No other process has it open.
type Journal[S any] struct {
	State S

	dir     string
	lock    *flock.Flock
	loaded  []byte
	removed bool
}

// Open locks the journal in dir, which it creates if need be, waiting for others at most wait.
func Open[S any](ctx context.Context, dir string, wait time.Duration) (*Journal[S], error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("open the journal: %w", err)
	}

	j := &Journal[S]{dir: dir, lock: flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o600))}
	locked, err := j.lock.TryLock()
	if err == nil && !locked {
		waiting, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		_, err = j.lock.TryLockContext(waiting, 2*time.Millisecond)
	}

	if err != nil {
		return nil, fmt.Errorf("lock the journal %s: %w", dir, err)
	}

	content, _ := os.ReadFile(j.Path(stateFile))
	j.loaded, _, _ = bytes.Cut(content, []byte("\n"))
	if json.Unmarshal(j.loaded, &j.State) != nil {
		j.State = *new(S)
	}
	return j, nil
}

// Exists reports whether dir holds a journal.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, stateFile))
	return err == nil
}

// Summary describes a journal without opening it.
type Summary struct {
	Dir        string
	HasEntries bool
	ChangedAt  time.Time
}

// List describes the journals in a folder.
func List(parent string) (all []Summary) {
	folders, _ := os.ReadDir(parent)
	for _, folder := range folders {
		s := Summary{Dir: filepath.Join(parent, folder.Name())}
		for _, name := range []string{".", stateFile, entriesFile} {
			if info, err := os.Stat(filepath.Join(s.Dir, name)); err == nil {
				s.HasEntries = name == entriesFile
				if info.ModTime().After(s.ChangedAt) {
					s.ChangedAt = info.ModTime()
				}
			}
		}

		all = append(all, s)
	}

	return all
}

// Path names a file in the journal's folder, which goes when the journal does.
func (j *Journal[S]) Path(name string) string { return filepath.Join(j.dir, name) }

// Append adds an entry.
func Append[E, S any](j *Journal[S], entry E) error {
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}

	file, err := os.OpenFile(j.Path(entriesFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err == nil && info.Size() > maxEntriesBytes {
		return errors.Join(fmt.Errorf("the journal %s is full, because the store has not taken its entries", j.dir),
			file.Close())
	}

	// The line break comes first, so that a line that was cut off cannot spoil this one.
	_, err = file.Write(append([]byte("\n"), line...))
	return errors.Join(err, file.Close())
}

// Entries returns the entries, oldest first.
func Entries[E, S any](j *Journal[S]) []E { return Peek[E](j.dir) }

// Peek returns the entries of the journal in dir without its lock, and so needs no write.
func Peek[E any](dir string) (entries []E) {
	content, _ := os.ReadFile(filepath.Join(dir, entriesFile))
	for line := range bytes.Lines(content) {
		var entry E
		if json.Unmarshal(line, &entry) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

// ClearEntries drops the entries.
func (j *Journal[S]) ClearEntries() error {
	if err := os.Remove(j.Path(entriesFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Remove makes Close delete the journal.
func (j *Journal[S]) Remove() { j.removed = true }

// Close saves the state if it changed, and unlocks the journal.
func (j *Journal[S]) Close() error {
	if j.removed {
		if err := errors.Join(os.RemoveAll(j.dir), j.lock.Close()); err != nil {
			return os.RemoveAll(j.dir) // Windows keeps the lock file for as long as it is open
		}
		return nil
	}
	defer j.lock.Close()

	state, err := json.Marshal(j.State)
	if err != nil || bytes.Equal(state, j.loaded) {
		return err
	}

	// Written in place: truncating to nothing or renaming makes some file systems flush.
	file, err := os.OpenFile(j.Path(stateFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	n, err := file.Write(append(state, '\n'))
	return errors.Join(err, file.Truncate(int64(n)), file.Close())
}

// PeekState returns the state of the journal in dir without its lock. One that is missing or being written reads as
// empty.
func PeekState[S any](dir string) *S {
	content, _ := os.ReadFile(filepath.Join(dir, stateFile))
	encoded, _, _ := bytes.Cut(content, []byte("\n"))

	state := new(S)
	if json.Unmarshal(encoded, state) != nil {
		return new(S)
	}
	return state
}
