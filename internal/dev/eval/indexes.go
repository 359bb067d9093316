package main

import (
	"context"
	"path/filepath"

	"agent-kernel/db"
	"agent-kernel/search/embedding"
	"agent-kernel/search/vectors"
)

// indexes says what serves the searches beside FTS5.
type indexes struct {
	bleve bool
	// modelFolder is "" for words alone.
	modelFolder string
	model       vectors.Model
}

// loadModel loads the one model that all stores share. It needs the user's environment to find the library.
func (with *indexes) loadModel(scratch string) (err error) {
	if with.modelFolder != "" {
		with.model, err = embedding.Load(vectors.Setting{Folder: with.modelFolder}, filepath.Join(scratch, "cache"))
	}
	return err
}

func (with *indexes) loader(vectors.Setting, string) (vectors.Model, error) { return with.model, nil }

// indexMeanings switches search by meaning on for a store and indexes it, if there is a model.
func (with *indexes) indexMeanings(ctx context.Context, store *db.Store) (*vectors.Index, error) {
	index := vectors.New(store, with.loader)
	if with.model == nil {
		return index, nil
	}

	if err := index.SwitchOn(vectors.Setting{Folder: with.modelFolder, Fingerprint: with.model.Fingerprint()}); err != nil {
		return nil, err
	}
	return index, index.CatchUp(ctx, vectors.WhileUserWaits, nil)
}
