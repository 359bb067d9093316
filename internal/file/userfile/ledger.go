package userfile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"agent-kernel/internal/file/safefile"
)

const (
	ledgerName = "user-files.json"
	lockWait   = 20 * time.Second

	// The parts of a path that the ledger notes, besides JSON values, which go by their keys.
	partFolder = "folder"
	partFile   = "file"
)

// ledger notes what was there but empty before it was first written to.
type ledger struct {
	path string
	lock *flock.Flock
	// notes maps a path and a part of it to the white space that it held.
	notes map[string]map[string]string
	dirty bool
}

func openLedger(home string, exclusive bool) (*ledger, error) {
	l := &ledger{path: filepath.Join(home, ledgerName)}
	if exclusive {
		if err := l.acquire(home); err != nil {
			return nil, err
		}
	}

	data, err := os.ReadFile(l.path)
	if err == nil {
		err = json.Unmarshal(data, &l.notes)
	}

	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.close()
		return nil, fmt.Errorf("read %s: %w; if you delete it, an undo may also remove files and folders that were empty before",
			l.path, err)
	}

	if l.notes == nil {
		l.notes = map[string]map[string]string{}
	}
	return l, nil
}

func (l *ledger) acquire(home string) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()

	l.lock = flock.New(filepath.Join(home, "user-files.lock"))
	if _, err := l.lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return errors.New("another agent-kernel is changing agents' files: wait for it, and run this again")
	} else if err != nil {
		return fmt.Errorf("lock the record of changed files: %w", err)
	}
	return nil
}

func (l *ledger) close() {
	if l.lock != nil {
		_ = l.lock.Unlock()
	}
}

func (l *ledger) keep(path, part, content string) {
	if l.notes[path] == nil {
		l.notes[path] = map[string]string{}
	}
	l.notes[path][part] = content
	l.dirty = true
}

// kept returns a note and forgets it, since the part is now as it was.
func (l *ledger) kept(path, part string) (content string, found bool) {
	content, found = l.notes[path][part]
	if found {
		l.dirty = true
		delete(l.notes[path], part)
		if len(l.notes[path]) == 0 {
			delete(l.notes, path)
		}
	}
	return content, found
}

// forget drops the notes about a file that has gone.
func (l *ledger) forget(path string) {
	if _, found := l.notes[path]; found {
		delete(l.notes, path)
		l.dirty = true
	}
}

func (l *ledger) save() error {
	if !l.dirty {
		return nil
	}
	data, err := json.MarshalIndent(l.notes, "", "  ")
	if err != nil {
		return err
	}
	return safefile.Write(l.path, append(data, '\n'), 0o600)
}
