package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"agent-kernel/db"
	"agent-kernel/db/upgrade"
	"agent-kernel/search"
	"agent-kernel/search/bleveindex"
)

const (
	asMemory  = "memory"
	asEpisode = "episode"
	asFailure = "failure"
	asContext = "context"
	asRules   = "rules"
)

// trial is one set, with each group of its documents loaded into a store of its own.
type trial struct {
	set     dataSet
	as      string
	stores  []*db.Store
	engines map[string]*search.Engine
}

// recordID gives a document an id as long as a real one, since a context pays for it.
func recordID(documentID string) string {
	return fmt.Sprintf("record_%.8x", sha256.Sum256([]byte(documentID)))
}

func newTrial(ctx context.Context, set dataSet, dir, as, scratch string, with *indexes) (t *trial, err error) {
	as, other, _ := strings.Cut(as, ":")
	stored := set
	switch as {
	case asContext:
		if stored, err = readSet(filepath.Join(dir, other)); err != nil {
			return nil, err
		}
	case asMemory, asEpisode, asFailure:
	default:
		return nil, fmt.Errorf("%q is no way to use a set: see -help", as)
	}

	t = &trial{set: set, as: as, engines: map[string]*search.Engine{}}
	for _, q := range set.queries {
		if t.engines[q.Group] == nil {
			if err := t.load(ctx, stored, q.Group, scratch, with); err != nil {
				return nil, errors.Join(err, t.close())
			}
		}
	}
	return t, nil
}

func (t *trial) load(ctx context.Context, stored dataSet, group, scratch string, with *indexes) error {
	home, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return err
	}

	store, err := db.Open(ctx, db.Options{Home: home, Upgrade: upgrade.Run})
	if err != nil {
		return err
	}

	t.stores = append(t.stores, store)
	err = store.Update(ctx, func(tx *db.Tx) error {
		for _, d := range stored.documents {
			if d.Group == group {
				if err := tx.Put(d.record(t.as, recordID(d.ID))); err != nil {
					return err
				}
			}
		}
		return nil
	})

	index := bleveindex.New(filepath.Join(home, "bleve"))
	if err == nil && with.bleve {
		_, err = index.Refresh(ctx, store, true, nil)
	}
	if err != nil {
		return err
	}

	meanings, err := with.indexMeanings(ctx, store)
	t.engines[group] = search.New(store, search.Options{Index: index, Vectors: meanings, CacheDir: filepath.Join(scratch, "cache")})
	return err
}

func (t *trial) close() (err error) {
	for _, store := range t.stores {
		err = errors.Join(err, store.Close())
	}
	return err
}

// measure asks every query, and averages the figures.
func (t *trial) measure(ctx context.Context) (figures, error) {
	ask := t.ranking
	switch t.as {
	case asFailure:
		ask = t.sameFailure
	case asContext:
		ask = t.evidence()
	}

	each := make([]figures, len(t.set.queries))
	var workers errgroup.Group
	workers.SetLimit(runtime.NumCPU())

	for i, q := range t.set.queries {
		workers.Go(func() (err error) {
			each[i], err = ask(ctx, t.engines[q.Group], q)
			return err
		})
	}
	err := workers.Wait()
	return mean(each), err
}
