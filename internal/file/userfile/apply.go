package userfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agent-kernel/internal/file/safefile"
)

// Apply writes the changes. If any file cannot be written, or another program
// has changed it since it was read, every file is left as it was.
func (p *Plan) Apply() error {
	files := p.changed()
	if p.options.DryRun || len(files) == 0 {
		return nil
	}

	for _, f := range files {
		if folder := nearestFolder(f.target); f.exists && isEmptyFolder(folder) {
			p.ledger.keep(folder, partFolder, "")
		}
	}

	w := writer{staged: map[*File]*safefile.File{}}
	err := w.stage(files)
	if err == nil {
		err = w.commit(files)
	}
	if err != nil {
		return errors.Join(err, w.rollBack())
	}

	for _, f := range files {
		if !f.exists {
			p.prune(filepath.Dir(f.target))
		}
	}
	return p.ledger.save()
}

// writer remembers how far a write has come, so that it can be taken back.
type writer struct {
	folders []string
	staged  map[*File]*safefile.File
	done    []*File
}

func (w *writer) stage(files []*File) error {
	for _, f := range files {
		if !f.exists {
			continue
		}
		if err := w.makeFolder(filepath.Dir(f.target)); err != nil {
			return err
		}

		staged, err := safefile.Create(f.target, f.mode)
		if err != nil {
			return err
		}

		w.staged[f] = staged
		if _, err := staged.Write(f.encoding.encode(f.text)); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) makeFolder(folder string) error {
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := w.makeFolder(filepath.Dir(folder)); err != nil {
		return err
	}
	w.folders = append(w.folders, folder)
	return os.Mkdir(folder, 0o755)
}

func (w *writer) commit(files []*File) error {
	for _, f := range files {
		// Agents rewrite their own settings while they run.
		now, err := os.ReadFile(f.target)
		if (err == nil) != f.existed || !bytes.Equal(now, f.original) {
			return fmt.Errorf("%s changed while it was being edited, so nothing was written: run this again", f.path)
		}

		if f.exists {
			err = w.staged[f].Commit()
		} else {
			err = os.Remove(f.target)
		}

		if err != nil {
			return err
		}
		w.done = append(w.done, f)
	}
	return nil
}

func (w *writer) rollBack() (err error) {
	for _, staged := range w.staged {
		staged.Abort()
	}

	for _, f := range w.done {
		if f.existed {
			err = errors.Join(err, safefile.Write(f.target, f.original, f.mode))
		} else {
			err = errors.Join(err, os.Remove(f.target))
		}
	}

	for _, folder := range slices.Backward(w.folders) {
		_ = os.Remove(folder) // it may never have been made
	}
	return err
}

// prune removes a folder and those above it while they are empty, and were not so before.
func (p *Plan) prune(folder string) {
	for ; isEmptyFolder(folder); folder = filepath.Dir(folder) {
		if _, kept := p.ledger.kept(folder, partFolder); kept || p.isRoot(folder) || os.Remove(folder) != nil {
			return
		}
	}
}

func (p *Plan) isRoot(folder string) bool {
	return slices.ContainsFunc(p.options.Roots, func(root string) bool {
		resolved, err := Resolve(root)
		return err == nil && resolved == folder
	})
}

// nearestFolder returns the closest folder above a path that exists.
func nearestFolder(path string) string {
	folder := filepath.Dir(path)
	if _, err := os.Stat(folder); err != nil && folder != path {
		return nearestFolder(folder)
	}
	return folder
}

func isEmptyFolder(path string) bool {
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}
