package ingest

import (
	"context"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/jsonstore"
	"agent-kernel/internal/jsonstore/recordjson"
)

// Check reads a source without a store, and gives the error that JSON would for a fault in it.
func Check(ctx context.Context, options JSONOptions) error {
	if options.SkipInvalid && options.Mode == Merge {
		return nil // no fault stops such an import
	}

	im := &importer{options: options}
	if err := im.openFiles(); err != nil {
		return err
	}

	broken := func(_ db.Kind, fault *jsonfile.Error) error {
		if options.SkipInvalid {
			return nil
		}
		return invalid{fault}
	}
	visitor := jsonstore.Visitor{Strict: !options.SkipInvalid, Broken: broken, Record: func(e jsonstore.Entry) error {
		if _, err := recordjson.Decode(e.Item, recordjson.Options{}); err != nil {
			return broken(e.Kind, &jsonfile.Error{At: e.At, Err: err})
		}
		return ctx.Err()
	}}

	if err := im.files.WalkProjects(visitor); err != nil {
		return err
	}
	if err := im.files.Walk(visitor); err != nil {
		return err
	}
	if options.Mode != Merge && !im.files.IsBundle() {
		return im.notBundle()
	}
	return nil
}
