package kernel

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"agent-kernel/db"
	"agent-kernel/search"
	"agent-kernel/search/vectors"
)

// Index is a search index that can be kept up.
type Index interface {
	search.Index
	// Refresh publishes a generation that is level with the store, from scratch if
	// rebuild is set. It reports false, without waiting, if another process is at it.
	Refresh(ctx context.Context, store *db.Store, rebuild bool, progress func(done, total int)) (bool, error)
	// Follow builds the first generation from the documents that load saves into an empty store.
	Follow(load func(add func(db.IndexEntry), allAdded func()) (db.Mark, error)) error
	// Verify reads the whole current generation to look for damage.
	Verify() error
	// Mark returns the current generation's mark without opening it.
	Mark() (db.Mark, error)
}

// How much may be added after the index's mark before it is refreshed, and how
// much of that a command does itself rather than leave to a background process.
var (
	refreshAfter = db.Totals{Documents: 48, Length: 20_000}
	inlineUpTo   = db.Totals{Documents: 2000, Length: 300_000}
)

func (k *Kernel) openIndex() {
	k.Vectors = vectors.New(k.Store, k.Options.LoadModel)
	options := search.Options{Vectors: k.Vectors, CacheDir: filepath.Join(k.Store.Home(), "cache"), Now: k.Options.Now}
	if k.Options.Index != nil {
		k.SearchIndex = k.Options.Index(filepath.Join(k.Store.Home(), "bleve"))
		options.Index = k.SearchIndex
	}
	k.Engine = search.New(k.Store, options)
}

// IndexState describes the Bleve index. Searches are right whatever it says.
type IndexState struct {
	// Usable is false if the index is missing, damaged or of another store; Problem says which.
	Usable  bool   `json:"usable"`
	Problem string `json:"problem,omitempty"`
	// Documents counts all searchable texts, and Recent those that only FTS5 has.
	Documents int `json:"documents"`
	Recent    int `json:"recent"`
	// Due says that enough is recent for a refresh to be worth it.
	Due bool `json:"due"`

	recent db.Totals
}

// IndexState reports on the index. With verify it reads every file, and so finds any damage.
func (k *Kernel) IndexState(ctx context.Context, verify bool) (state IndexState, err error) {
	var mark db.Mark
	problem := errors.New("this program has no Bleve index")
	if k.SearchIndex != nil {
		mark, problem = k.SearchIndex.Mark()
		if problem == nil && verify {
			problem = k.SearchIndex.Verify()
		}
	}

	err = k.Store.View(ctx, func(r *db.Reader) error {
		if problem == nil {
			ours, err := r.HasMark(mark)
			if err != nil {
				return err
			}
			if !ours {
				problem = errors.New("it was built from another state of the store")
			}
		}

		if problem != nil {
			mark = db.Mark{}
		}

		all, err := r.AllAddedSince(db.Mark{})
		if err != nil {
			return err
		}

		state.Documents = all.Documents
		state.recent, err = r.AllAddedSince(mark)
		return err
	})

	state.Usable = problem == nil
	if !state.Usable {
		state.Problem = problem.Error()
	}

	state.Recent = state.recent.Documents
	state.Due = state.recent.Exceeds(refreshAfter)
	return state, err
}

// MaintainIndex refreshes the index if that is due: at once if it is little
// work, and otherwise in the background. Call it after a command's output. It
// cannot fail, because searches do not depend on it.
func (k *Kernel) MaintainIndex(ctx context.Context) {
	if k.SearchIndex == nil || k.Store.ReadOnly() {
		return
	}

	if k.Options.RefreshInBackground != nil && k.Vectors.IsDue(ctx) {
		k.ReportRefresh(k.Options.RefreshInBackground())
	}

	state, err := k.IndexState(ctx, false)
	switch {
	case err != nil || !state.Due:
		return
	case state.recent.Exceeds(inlineUpTo) && k.Options.RefreshInBackground != nil:
		err = k.Options.RefreshInBackground()
	default:
		err = k.RefreshIndex(ctx, nil)
	}

	k.ReportRefresh(err)
}

// ReportRefresh tells the user if a refresh of the index failed. That is no error, since searches are right without
// it.
func (k *Kernel) ReportRefresh(err error) {
	if err != nil {
		k.Notify(fmt.Sprintf("The search index could not be refreshed, so searches may be slower: %v", err))
	}
}

// RefreshIndex brings the index level with the store, unless another process is doing so.
func (k *Kernel) RefreshIndex(ctx context.Context, progress func(done, total int)) error {
	if k.SearchIndex == nil {
		return nil
	}
	_, err := k.SearchIndex.Refresh(ctx, k.Store, false, progress)
	return err
}

// Reindex rebuilds both indexes from the records, without opening the old Bleve index.
func (k *Kernel) Reindex(ctx context.Context, progress func(done, total int)) (IndexState, error) {
	if err := k.Store.Update(ctx, (*db.Tx).Reindex); err != nil {
		return IndexState{}, fmt.Errorf("rebuild FTS5: %w", err)
	}

	if k.SearchIndex != nil {
		built, err := k.SearchIndex.Refresh(ctx, k.Store, true, progress)
		if err != nil {
			return IndexState{}, fmt.Errorf("rebuild the Bleve index: %w", err)
		}
		if !built {
			k.Notify("Another process is building the Bleve index; it will catch up by itself.")
		}
	}

	return k.IndexState(ctx, false)
}

// BulkUpdate is Update for a transaction that may save very many records. If
// the store is empty, the index is built at the same time.
func (k *Kernel) BulkUpdate(ctx context.Context, write func(*db.Tx) error) error {
	before, err := View(ctx, k, (*db.Reader).Mark)
	if err != nil || before.LastSeq > 0 || k.SearchIndex == nil || k.Store.ReadOnly() {
		return k.Store.Update(ctx, write)
	}

	return k.SearchIndex.Follow(func(add func(db.IndexEntry), allAdded func()) (db.Mark, error) {
		var after db.Mark
		err := k.Store.Update(ctx, func(tx *db.Tx) (err error) {
			if before, err = tx.Mark(); err != nil {
				return err
			}

			tx.OnIndex = add
			if err := write(tx); err != nil {
				return err
			}
			tx.OnIndex = nil
			allAdded()

			if err := tx.FlushIndex(); err != nil {
				return err
			}
			after, err = tx.Mark()
			return err
		})
		if err != nil || before.LastSeq > 0 || after.LastSeq == 0 { // another process may have written first
			return db.Mark{}, err
		}

		return after, nil
	})
}

// RebuildIndexAndWait builds the Bleve index anew, after any other process that is at work on it.
// A purge needs that, because an index only hides what was deleted, and the other process may be copying the old one.
func (k *Kernel) RebuildIndexAndWait(ctx context.Context) error {
	if k.SearchIndex == nil {
		return nil
	}

	deadline := time.Now().Add(10 * time.Minute)
	for {
		built, err := k.SearchIndex.Refresh(ctx, k.Store, true, nil)
		if built || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return errors.New("another process holds the search index")
		}
		time.Sleep(100 * time.Millisecond)
	}
}
