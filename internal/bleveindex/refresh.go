package bleveindex

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"agent-kernel/db"
)

// Refresh publishes a generation that is level with the store, from scratch if
// rebuild is set. It reports false, without waiting, if another process is at it.
func (x *Index) Refresh(ctx context.Context, store *db.Store, rebuild bool, progress func(done, total int)) (bool, error) {
	// The lock lies beside the folder, so that deleting the folder cannot let two in.
	lock := flock.New(x.dir+".lock", flock.SetPermissions(0o600))
	if locked, err := lock.TryLock(); err != nil || !locked {
		return false, err
	}
	defer lock.Close()
	if info, err := os.Stat(x.dir); err == nil && !info.IsDir() {
		os.Remove(x.dir)
	}
	if err := os.Mkdir(x.dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return false, err
	}
	err := store.View(ctx, func(r *db.Reader) error {
		return x.refresh(&job{ctx: ctx, reader: r, progress: progress}, rebuild)
	})
	return err == nil, err
}

func (x *Index) refresh(j *job, rebuild bool) error {
	mark, err := j.reader.Mark()
	if err != nil {
		return err
	}
	number := x.latest()
	current := x.folder(number)
	defer func() { x.removeAllBut(current) }()
	old, problem := readManifest(current, false)
	if problem == nil && !rebuild && old.Mark == mark {
		return nil
	}
	all, err := j.countSince(db.Mark{})
	if err != nil {
		return err
	}
	if all == 0 {
		current = ""
		return nil
	}

	scratch := filepath.Join(x.dir, "building")
	if !rebuild && problem == nil {
		if rebuild, err = j.betterRebuilt(old.Mark, all); err != nil {
			return err
		}
		// Whatever stops an advance, a rebuild does not depend on the old files.
		rebuild = rebuild || emptyFolder(scratch) != nil || j.advance(current, old, scratch) != nil
	}
	if rebuild || problem != nil {
		old = manifest{}
		if err := errors.Join(emptyFolder(scratch), j.build(scratch)); err != nil {
			return fmt.Errorf("build the index: %w", err)
		}
	}
	if err := writeManifest(scratch, mark, old.Files); err != nil {
		return err
	}
	if err := os.Rename(scratch, x.folder(number+1)); err != nil {
		return err
	}
	current = x.folder(number + 1)
	return nil
}

// betterRebuilt reports whether a generation at mark is of no use, or too far behind to be worth advancing.
func (j *job) betterRebuilt(mark db.Mark, documents int) (bool, error) {
	if ours, err := j.reader.HasMark(mark); err != nil || !ours {
		return true, err
	}
	behind, err := j.countSince(mark)
	return behind > documents/2, err
}

func emptyFolder(path string) error { return errors.Join(os.RemoveAll(path), os.Mkdir(path, 0o700)) }

// removeAllBut also clears what a killed refresh left. Readers keep the files that they have open.
func (x *Index) removeAllBut(folder string) {
	entries, _ := os.ReadDir(x.dir)
	for _, entry := range entries {
		if path := filepath.Join(x.dir, entry.Name()); path != folder {
			os.RemoveAll(path)
		}
	}
}
