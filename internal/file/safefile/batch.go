package safefile

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
)

// A Batch writes many files, each atomically, and waits for the disk only at the end.
//
// No file changes before Commit, which flushes all the new content and only then
// renames it into place. So a crash leaves every file whole, though some may be
// old and some new. The zero Batch is ready, and is safe for concurrent use.
type Batch struct {
	mu     sync.Mutex
	staged []stagedFile
}

type stagedFile struct{ path, temp, target string }

// Write stages data for path. If a path is written twice, the later data wins.
func (b *Batch) Write(path string, data []byte, perm fs.FileMode) error {
	f, err := Create(path, perm)
	if err != nil {
		return err
	}

	_, err = f.Write(data)
	if err == nil {
		err = failure(path, closeStaged(f.temp))
	}

	if err != nil {
		f.Abort()
		return err
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	b.staged = append(b.staged, stagedFile{path, f.temp.Name(), f.target})
	return nil
}

// Commit puts the staged files in place, and returns once they are on disk.
// If one fails, those before it stay and the rest are discarded.
// Either way the batch is empty afterwards.
func (b *Batch) Commit() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.discard()

	seen := map[string]bool{}
	for _, f := range b.staged {
		seen[parent(f.target)] = true
	}

	dirs := slices.Sorted(maps.Keys(seen))
	if err := syncStaged(dirs); err != nil {
		return err
	}

	for ; len(b.staged) > 0; b.staged = b.staged[1:] {
		f := b.staged[0]
		if err := rename(f.temp, f.target); err != nil {
			return failure(f.path, err)
		}
	}
	return syncStaged(dirs)
}

// Abort discards what is staged. After Commit it does nothing.
func (b *Batch) Abort() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.discard()
}

func (b *Batch) discard() {
	for _, f := range b.staged {
		_ = os.Remove(f.temp)
	}
	b.staged = nil
}
