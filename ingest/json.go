package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"sync"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/jsonstore"
	"agent-kernel/internal/jsonstore/recordjson"
	"agent-kernel/internal/text/redact"
)

// Mode says how far a source is trusted.
type Mode uint8

const (
	// Merge applies what changed in the source, and undoes nothing that was done in the store.
	Merge Mode = iota
	// Propose reads a bundle, and makes proposals of its memories. It leaves out
	// policies, settings, agents and skills, which would take effect without review.
	Propose
	// Replace reads a bundle, and makes the store agree with it. What it replaces stays in the history.
	Replace
)

// JSONOptions configures JSON.
type JSONOptions struct {
	// Path is a store folder of the npm tool, a bundle, or a JSON or JSON Lines file of records.
	Path string
	Mode Mode
	// SkipInvalid reports broken files and records instead of failing on the first.
	SkipInvalid bool
	// Progress is called by one goroutine at a time.
	Progress func(done, total int)
}

// Errors that callers tell apart.
var (
	// ErrNoStore means that a folder has none of a JSON store's files.
	ErrNoStore = errors.New("holds no JSON store")
	// ErrInvalid matches a fault in a file, which SkipInvalid would pass over.
	ErrInvalid = errors.New("invalid input")
)

// invalid marks an error as ErrInvalid, and keeps its message.
type invalid struct{ error }

func (invalid) Is(target error) bool { return target == ErrInvalid }

// presence is how a record was met in this run.
type presence uint8

const (
	unmet presence = iota
	metInFlatFile
	met
)

// importer is the state of one import of JSON.
type importer struct {
	options JSONOptions
	files   *jsonstore.Source
	source  int64
	// revisited says that the source has been read or written before.
	revisited bool
	// projects, decidedAt and prepareRecord are read by the workers, so they change only between passes.
	projects      map[string]string
	decidedAt     map[string]db.Time
	prepareRecord func(db.Record) (*db.Prepared, error)

	// mu guards the rest.
	mu         sync.Mutex
	tx         *db.Tx
	met        jsonstore.IDs[presence]
	projectIDs map[string]string // of this source's projects, in the store
	report     Report
	// fresh holds the kinds that the store had no trace of, which need no look-ups.
	fresh map[db.Kind]bool
	// shared says that other writers have had a turn, and may have saved a record of a fresh kind.
	shared bool
	// halted says that a batch has failed halfway, and so must not be committed.
	halted bool
	// unsaved holds the versions of the records of fresh kinds until the end of their batch.
	unsaved []db.Synced
	// waiting holds changed entries until the unchanged ones of their kind are in.
	waiting      []job
	waitingBytes int

	hasPolicies      bool
	observedSessions int
	lastSession      string
}

// JSON imports the npm tool's JSON in a transaction, which the caller must roll
// back if it fails. It streams, and holds about 50 bytes a record in memory.
// It gives way to other writers in the transaction's Manner.
func JSON(ctx context.Context, tx *db.Tx, options JSONOptions) (Report, error) {
	im := &importer{
		options:       options,
		tx:            tx,
		fresh:         map[db.Kind]bool{},
		met:           jsonstore.NewIDs[presence](),
		projectIDs:    map[string]string{},
		report:        newReport(),
		prepareRecord: db.Prepare,
	}

	secrets := len(tx.Redacted())
	if err := im.begin(); err != nil {
		return im.report, err
	}

	err := tx.Bulk(func() (err error) {
		if err := im.run(ctx, im.files.WalkProjects); err != nil {
			return err
		}
		if im.projects, err = tx.ProjectIDs(); err != nil {
			return err
		}
		if im.prepareRecord, err = tx.Preparer(im.files.PolicyPack()); err != nil {
			return err
		}

		renamed := map[string]string{}
		for inFile, inStore := range im.projectIDs {
			renamed[inFile] = im.projects[inStore]
		}

		maps.Copy(im.projects, renamed)
		if err := im.run(ctx, im.files.Walk); err != nil {
			return err
		}
		return im.finish()
	})

	im.report.SecretsRemoved += len(tx.Redacted()) - secrets
	return im.report, err
}

func (im *importer) notBundle() error {
	return fmt.Errorf("%s is not a bundle, which has \"format\": %q and data.memories; `migrate json` reads other JSON",
		im.options.Path, jsonstore.BundleFormat)
}

func (im *importer) openFiles() (err error) {
	path := im.options.Path
	im.files, err = jsonstore.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist", path)
	}
	if err != nil {
		return err
	}
	if im.options.Mode != Merge && im.files.IsFolder() {
		return im.notBundle()
	}
	if im.files.Empty() {
		return fmt.Errorf("%s %w: give the folder that has source/ or episodes/ in it, or one file", path, ErrNoStore)
	}

	return nil
}

func (im *importer) begin() error {
	if err := im.openFiles(); err != nil {
		return err
	}

	path, err := jsonstore.Identity(im.options.Path)
	if err != nil {
		return err
	}

	known, err := im.tx.Source(path)
	if err != nil {
		return err
	}

	im.revisited = known != 0
	if im.source, err = im.tx.AddSource(path); err != nil {
		return err
	}

	for _, kind := range db.Kinds() {
		if im.fresh[kind], err = im.tx.NeverHeld(kind); err != nil {
			return err
		}
	}
	im.decidedAt = im.files.Decisions(func(at jsonfile.Position, message string) { im.report.warn("", at, message) })
	return nil
}

func (im *importer) finish() error {
	if im.options.Mode != Merge && !im.files.IsBundle() {
		return im.notBundle()
	}

	if im.files.IsBundle() {
		scope, _ := im.files.Envelopes[""].Get("scope")
		version, _ := im.files.Envelopes[""].Get("kernelVersion")
		im.report.Bundle = &Bundle{
			Scope:            cmp.Or(scope.Text, "all"),
			KernelVersion:    version.Text,
			HasPolicies:      im.hasPolicies,
			ObservedSessions: im.observedSessions,
		}
	}

	if im.options.Mode == Replace {
		if err := im.forgetTheRest(); err != nil {
			return err
		}
	}

	for _, kind := range []db.Kind{db.KindAgent, db.KindProject} {
		if envelope, ok := im.files.Envelopes[kind]; ok && im.options.Mode != Propose {
			redacted, _ := redact.JSON(envelope.AppendCompact(nil))
			if err := im.tx.SetSetting(jsonstore.EnvelopeSetting(kind), string(redacted)); err != nil {
				return err
			}
		}
	}

	if im.report.Kinds[db.KindLesson].Added == 0 {
		return nil
	}

	repeats, err := im.tx.RepeatedFingerprints()
	if repeats > 0 {
		im.report.Warnings = append(im.report.Warnings, Warning{
			Kind:    db.KindLesson,
			Message: "a lesson has the fingerprint of another; both were kept",
			Count:   repeats,
		})
	}

	return err
}

// forgetTheRest forgets the records that a replacing bundle lacks, of the kinds that it speaks for.
func (im *importer) forgetTheRest() error {
	whole := im.report.Bundle.Scope == "all"
	for _, kind := range []db.Kind{
		db.KindMemory, db.KindSkill, db.KindLesson, db.KindEpisode, db.KindSession, db.KindObservation,
	} {
		var filter db.Filter
		filter.WithoutText = true
		switch {
		case kind == db.KindMemory && !whole:
			filter.Statuses = []string{db.StatusApproved}
		case (kind == db.KindLesson || kind == db.KindEpisode) && !whole,
			(kind == db.KindSession || kind == db.KindObservation) && im.report.Kinds[kind] == Counts{}:
			continue
		}

		var lacking []string
		if err := im.tx.Each(kind, filter, func(record db.Record) error {
			if im.met.Get(kind, record.RecordID()) == unmet {
				lacking = append(lacking, record.RecordID())
			}
			return nil
		}); err != nil {
			return err
		}

		for _, id := range lacking {
			if err := im.tx.Forget(kind, id); err != nil {
				return err
			}
			im.report.Count(kind, Removed)
		}
	}

	return nil
}

// decode makes a record that is ready to be saved. It is safe for concurrent use.
func (im *importer) decode(
	item recordjson.Item,
	options recordjson.Options,
	adjust func(db.Record),
) (c candidate, err error) {
	options.Projects = im.projects
	options.DecidedAt = im.decidedAt
	if c.record, err = recordjson.Decode(item, options); err != nil {
		return c, err
	}
	if adjust != nil {
		adjust(c.record)
	}

	c.prepared, err = im.prepareRecord(c.record)
	if err == nil {
		c.digest = recordjson.Digest(c.record)
	}
	return c, err
}

// candidate is a version of a record from the source.
type candidate struct {
	record   db.Record
	prepared *db.Prepared
	digest   int64
}
