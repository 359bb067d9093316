package bleveindex

import (
	"errors"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"agent-kernel/db"
)

// followBatch is how many documents make a segment, while their sizes are not known yet.
const followBatch = 2000

// Follow builds a generation alongside the first load of an empty store, which
// saves reading and analysing it all a second time. load must pass each document
// that it saves to add, and return the mark that it committed, or else zero. If it calls allAdded before it commits,
// the index is finished meanwhile.
// Follow returns only load's error: if the index fails, the next Refresh builds it.
func (x *Index) Follow(load func(add func(db.IndexEntry), allAdded func()) (db.Mark, error)) error {
	unlock, _ := x.tryLock()
	if unlock == nil {
		_, err := load(func(db.IndexEntry) {}, func() {})
		return err
	}
	defer unlock()
	defer func() { x.removeAllBut(x.folder(x.latest())) }()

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
			added := 0
			for entry := range entries {
				if err := add(counter.document(entry)); err != nil {
					return err
				}
				added++
			}

			if added == 0 {
				return errors.New("nothing was saved")
			}
			return nil
		}))
	})

	allAdded := sync.OnceFunc(func() { close(entries) })
	mark, err := load(func(entry db.IndexEntry) { entries <- entry }, allAdded)
	allAdded()
	if building.Wait() == nil && mark != (db.Mark{}) {
		_ = x.publish(scratch, mark, nil)
	}
	return err
}
