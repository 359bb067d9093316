// Package safefile replaces files atomically: a reader, or a crash, finds the old
// content or the new, never a mixture.
//
// An existing file keeps its mode and, where allowed, its owner; a new one gets the
// given permissions less the umask. A symbolic link is written through, even when
// its target does not exist yet. Parent folders are never created. As with any
// rename, other hard links to the file keep the old content.
//
// No library is used, because in a trial natefinch/atomic v1.0.1 and google/renameio v2.0.2 both gave a user's file
// to root when run as root, and failed on a name of 250 letters. Neither clears away what a killed process left.
// The first also makes every new file private and cannot stage several files; the second has no Windows.
package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with data, and returns once that is on disk.
func Write(path string, data []byte, perm fs.FileMode) error {
	f, err := Create(path, perm)
	if err != nil {
		return err
	}
	defer f.Abort()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Commit()
}

// A File is new content for a path, which stays untouched until Commit.
// It is not safe for concurrent use.
type File struct {
	path   string // as the caller spelled it, for errors
	target string // with links followed
	temp   *os.File
	err    error // the first failed write, which rules out a commit
	done   bool
}

// Create starts new content for path. Defer Abort, and call Commit when all is written.
func Create(path string, perm fs.FileMode) (*File, error) {
	target, existing, err := follow(path)
	if err != nil {
		return nil, failure(path, err)
	}
	temp, err := createTemp(target, existing, perm)
	if err != nil {
		return nil, failure(path, err)
	}
	return &File{path: path, target: target, temp: temp}, nil
}

// Write adds to the new content. It is not buffered.
func (f *File) Write(data []byte) (int, error) {
	n, err := f.temp.Write(data)
	if err == nil {
		return n, nil
	}
	if f.err == nil {
		f.err = err
	}
	return n, failure(f.path, err)
}

// Commit puts the new content in place, and returns once that is on disk.
// It refuses if any Write failed.
func (f *File) Commit() error {
	if f.done {
		return failure(f.path, fs.ErrClosed)
	}
	defer f.Abort()
	if f.err != nil {
		return failure(f.path, f.err)
	}
	if err := f.temp.Sync(); err != nil {
		return failure(f.path, err)
	}
	if err := f.temp.Close(); err != nil {
		return failure(f.path, err)
	}

	if err := rename(f.temp.Name(), f.target); err != nil {
		return failure(f.path, err)
	}
	f.done = true
	return failure(f.path, syncDir(parent(f.target)))
}

// Abort discards the new content. After Commit it does nothing.
func (f *File) Abort() {
	if f.done {
		return
	}
	f.done = true
	_ = f.temp.Close()
	_ = os.Remove(f.temp.Name())
}

// parent is filepath.Dir without the cleaning, which would misread link/../x.
func parent(path string) string {
	dir, _ := filepath.Split(path)
	if dir == "" {
		return "."
	}
	return dir
}

// failure words err in terms of the caller's path, not of the temporary file.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
