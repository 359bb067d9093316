package bleveindex

import (
	"errors"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"agent-kernel/db"
)

// followBatch is how many documents make a segment, while their sizes are not known yet.
const followBatch = 2000

// Follow builds a generation alongside the first load of an empty store, which
// saves reading and analysing it all a second time. load must pass each document
// that it saves to add, and return the mark that it committed, or else zero.
// Follow returns only load's error: if the index fails, the next Refresh builds it.
func (x *Index) Follow(load func(add func(db.IndexEntry)) (db.Mark, error)) error {
	unlock, _ := x.tryLock()
	if unlock == nil {
		_, err := load(func(db.IndexEntry) {})
		return err
	}
	defer unlock()
	defer func() { x.removeAllBut(x.folder(x.latest())) }()

	var mark db.Mark // set before entries is closed
	entries := make(chan db.IndexEntry, followBatch)
	scratch := filepath.Join(x.dir, scratchName)
	var building errgroup.Group
	building.Go(func() error {
		defer func() {
			for range entries { // after a failure, the load must still not be held up
			}
		}()
		return errors.Join(emptyFolder(scratch), buildFrom(scratch, followBatch, func(add func(*document) error) error {
			var counter termCounter
			for entry := range entries {
				if err := add(counter.document(entry)); err != nil {
					return err
				}
			}

			if mark == (db.Mark{}) {
				return errors.New("nothing was committed")
			}
			return nil
		}))
	})
	mark, err := load(func(entry db.IndexEntry) { entries <- entry })
	close(entries)
	if building.Wait() == nil {
		_ = x.publish(scratch, mark, nil)
	}
	return err
}
