// Package discarded keeps, for a week, a copy of the uncommitted work that the guard lets a command throw away.
//
// The copies are plain files in the store's folder, and not rows: they must be exact, they are never searched, shown or
// synced, and they have to be made while the database is locked.
package discarded

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"agent-kernel/internal/file/fspath"
)

// Folder is the name of the copies' folder within the store's.
const Folder = "discarded"

// KeptFor is how long a copy stays.
const KeptFor = 7 * 24 * time.Hour

// The most that one discard may hold.
const maxFiles, maxBytes = 5000, 64 << 20

const listFile = "discard.json"

// Discard is the files that one command was about to throw away.
type Discard struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
	// Root is the top of the checkout.
	Root string `json:"root"`
	// By is the agent's host. The command is not kept, so that erasing a session leaves none of its words here.
	By    string `json:"by"`
	Files []File `json:"files"`
}

// File is one of them. Its copy is named by its place in the list.
type File struct {
	// Path counts from the root.
	Path string      `json:"path"`
	Mode fs.FileMode `json:"mode"`
}

// Shelf is the copies of one store, whose folder it names.
type Shelf string

func (s Shelf) path(names ...string) string {
	return filepath.Join(string(s), Folder, filepath.Join(names...))
}

// Keep copies those of the paths that are files or links within d.Root, and gives d its id and files.
// If there are none it keeps nothing.
func (s Shelf) Keep(d *Discard, paths []string) (err error) {
	s.DropOld(d.At)

	var size int64
	for _, path := range paths {
		relative, err := filepath.Rel(d.Root, path)
		info, statErr := os.Lstat(path)
		if err == nil && statErr == nil && filepath.IsLocal(relative) && info.Mode().Type()&^fs.ModeSymlink == 0 {
			d.Files = append(d.Files, File{filepath.ToSlash(relative), info.Mode()})
			size += info.Size()
		}
	}
	if len(d.Files) == 0 {
		return nil
	}
	if len(d.Files) > maxFiles || size > maxBytes {
		return fmt.Errorf("%d files of %d MiB are too much to copy", len(d.Files), size>>20)
	}

	var random [5]byte
	rand.Read(random[:])
	d.ID = fmt.Sprintf("%x", random)
	if err := os.MkdirAll(s.path(d.ID), 0o700); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, os.RemoveAll(s.path(d.ID)))
		}
	}()

	for i, file := range d.Files {
		content, err := contentOf(filepath.Join(d.Root, file.Path))
		if err != nil {
			return err
		}
		if err := os.WriteFile(s.path(d.ID, strconv.Itoa(i)), content, 0o600); err != nil {
			return err
		}
	}

	// The list comes last, so that a discard is whole if it is listed.
	list, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return os.WriteFile(s.path(d.ID, listFile), list, 0o600)
}

// DropOld removes the copies whose week is over.
func (s Shelf) DropOld(now time.Time) {
	folders, _ := os.ReadDir(s.path()) // there may be none yet
	for _, folder := range folders {
		if info, err := folder.Info(); err == nil && now.Sub(info.ModTime()) > KeptFor {
			_ = os.RemoveAll(s.path(folder.Name())) // the next call tries again
		}
	}
}

// List returns a checkout's discards, the latest first.
func (s Shelf) List(root string) []Discard {
	all := []Discard{}
	folders, _ := os.ReadDir(s.path()) // there may be none yet
	for _, folder := range folders {
		var d Discard
		list, err := os.ReadFile(s.path(folder.Name(), listFile))
		if err == nil && json.Unmarshal(list, &d) == nil && d.Root == root && d.ID == folder.Name() {
			all = append(all, d)
		}
	}

	slices.SortFunc(all, func(a, b Discard) int { return b.At.Compare(a.At) })
	return all
}

// Differing returns the absolute paths of a discard's files that are no longer as they were.
func (s Shelf) Differing(d Discard) (paths []string) {
	for i, file := range d.Files {
		path := filepath.Join(d.Root, file.Path)
		kept, keptErr := os.ReadFile(s.path(d.ID, strconv.Itoa(i)))
		now, err := contentOf(path)
		if keptErr == nil && (err != nil || !bytes.Equal(kept, now)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Restore writes some of a discard's files back, given by absolute path.
func (s Shelf) Restore(d Discard, paths []string) error {
	checkout, err := os.OpenRoot(d.Root) // a link that has appeared since must not lead elsewhere
	if err != nil {
		return err
	}
	defer checkout.Close()

	for i, file := range d.Files {
		path := filepath.Join(d.Root, file.Path)
		if !slices.Contains(paths, path) {
			continue
		}
		if folder := filepath.Dir(path); fspath.Real(folder) != folder {
			return fmt.Errorf("%s is now behind a link: remove the link, and try again", file.Path)
		}

		content, err := os.ReadFile(s.path(d.ID, strconv.Itoa(i)))
		if err != nil {
			return err
		}
		if err := put(checkout, file, content); err != nil {
			return err
		}
	}
	return nil
}

// put replaces whatever file or link is there.
func put(checkout *os.Root, file File, content []byte) error {
	if err := checkout.MkdirAll(filepath.Dir(file.Path), 0o777); err != nil {
		return err
	}
	if err := checkout.Remove(file.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	if file.Mode.Type() == fs.ModeSymlink {
		return checkout.Symlink(string(content), file.Path)
	}
	if err := checkout.WriteFile(file.Path, content, file.Mode.Perm()); err != nil {
		return err
	}
	return checkout.Chmod(file.Path, file.Mode.Perm())
}

// contentOf returns a file's bytes, or where a link leads.
func contentOf(path string) ([]byte, error) {
	if target, err := os.Readlink(path); err == nil {
		return []byte(target), nil
	}
	return os.ReadFile(path)
}
