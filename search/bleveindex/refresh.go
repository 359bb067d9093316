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
func (x *Index) Refresh(
	ctx context.Context,
	store *db.Store,
	rebuild bool,
	progress func(done, total int),
) (bool, error) {
	unlock, err := x.tryLock()
	if unlock == nil {
		return false, err
	}
	defer unlock()
	err = store.View(ctx, func(r *db.Reader) error {
		return x.refresh(&job{ctx: ctx, reader: r, progress: progress}, rebuild)
	})
	return err == nil, err
}

// tryLock makes sure of the folder, and that nobody else writes there. unlock is nil if it could not.
func (x *Index) tryLock() (unlock func(), err error) {
	// The lock lies beside the folder, so that deleting the folder cannot let two in.
	lock := flock.New(x.dir+".lock", flock.SetPermissions(0o600))
	if locked, err := lock.TryLock(); err != nil || !locked {
		return nil, err
	}
	if info, err := os.Stat(x.dir); err == nil && !info.IsDir() {
		os.Remove(x.dir)
	}
	if err := os.Mkdir(x.dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, errors.Join(err, lock.Close())
	}

	return func() { lock.Close() }, nil
}

// publish makes the scratch folder the latest generation.
func (x *Index) publish(scratch string, mark db.Mark, known []fileInfo) error {
	if err := writeManifest(scratch, mark, known); err != nil {
		return err
	}
	return os.Rename(scratch, x.folder(x.latest()+1))
}

func (x *Index) refresh(j *job, rebuild bool) error {
	mark, err := j.reader.Mark()
	if err != nil {
		return err
	}
	current := x.folder(x.latest())
	defer func() { x.removeAllBut(x.folder(x.latest())) }()
	old, problem := readManifest(current, false)
	if problem == nil && !rebuild && old.Mark == mark {
		return nil
	}
	all, err := j.countSince(db.Mark{})
	if err != nil {
		return err
	}
	if all == 0 {
		x.removeAllBut("")
		return nil
	}

	scratch := filepath.Join(x.dir, scratchName)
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
	return x.publish(scratch, mark, old.Files)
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
