// Package export writes the store's records to files.
package export

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/jsonstore"
	"agent-kernel/internal/jsonstore/recordjson"
)

// Counts compares the records that were written with what the destination held.
type Counts struct {
	Added     int `json:"added"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	// Skipped records were left out by an option.
	Skipped int `json:"skipped"`
	Removed int `json:"removed"`
}

// Report is what an export did.
type Report struct {
	Counts
	Kinds        map[db.Kind]Counts `json:"kinds"`
	FilesWritten int                `json:"filesWritten"`
	FilesRemoved int                `json:"filesRemoved"`
}

func (r *Report) count(kind db.Kind, change func(*Counts)) {
	counts := r.Kinds[kind]
	change(&counts)
	change(&r.Counts)
	r.Kinds[kind] = counts
}

// exporter is what writing a folder and writing a bundle share.
type exporter struct {
	ctx    context.Context
	r      *db.Reader
	source int64
	held   *inventory
	files  *staging
	report Report
	// synced holds the versions that the destination is about to get.
	synced []db.Synced

	progress    func(done, total int)
	done, total int
}

// run stages the files from one snapshot, puts them in place, and then remembers
// what the destination holds. Writers wait only for that last step.
func run(
	ctx context.Context,
	store *db.Store,
	path string,
	dryRun bool,
	progress func(int, int),
	write func(*exporter) error,
) (Report, error) {
	identity, err := jsonstore.Identity(path)
	if err != nil {
		return Report{}, err
	}

	e := &exporter{files: new(staging)}
	defer func() { e.files.abort() }()

	if err := store.View(ctx, func(r *db.Reader) (err error) {
		e.files.abort()
		e = &exporter{
			ctx:      ctx,
			r:        r,
			held:     newInventory(),
			files:    &staging{dryRun: dryRun},
			progress: progress,
			report:   Report{Kinds: map[db.Kind]Counts{}},
		}

		if e.source, err = r.Source(identity); err != nil {
			return err
		}

		for _, kind := range db.Kinds() {
			count, err := r.Count(kind, db.Filter{})
			e.total += count
			if err != nil {
				return err
			}
		}
		return write(e)
	}); err != nil {
		return Report{}, err
	}

	for kind, gone := range e.held.records {
		if gone > 0 {
			e.report.count(kind, func(c *Counts) { c.Removed += gone })
		}
	}

	e.report.FilesWritten = e.files.changed
	e.report.FilesRemoved = len(e.files.stale)
	if err := e.files.commit(); err != nil || dryRun || store.ReadOnly() || len(e.synced) == 0 {
		return e.report, err
	}

	return e.report, store.Update(context.WithoutCancel(ctx), func(tx *db.Tx) error {
		return e.saveSynced(tx, identity)
	})
}

// saveSynced remembers the versions that the destination now holds, so that an import knows them.
func (e *exporter) saveSynced(tx *db.Tx, identity string) error {
	source, err := tx.AddSource(identity)
	if err != nil {
		return err
	}

	return tx.Bulk(func() error {
		for i := range e.synced {
			e.synced[i].Source = source
		}
		if e.source == 0 {
			return tx.AddSynced(e.synced...)
		}

		for _, version := range e.synced {
			if err := tx.PutSynced(version); err != nil {
				return err
			}
		}
		return nil
	})
}

// note counts a record that is being written as item, and remembers that version.
func (e *exporter) note(record db.Record, item recordjson.Item) error {
	e.done++
	if e.progress != nil {
		e.progress(e.done, e.total)
	}

	version := db.Synced{
		Kind:     item.Kind,
		FileID:   item.ID(),
		RecordID: record.RecordID(),
		FileHash: item.Hash(),
		Digest:   recordjson.Digest(record),
	}

	e.report.count(item.Kind, e.held.take(version))
	if e.source != 0 {
		known, err := e.r.SyncedVersions(version.Kind, version.FileID)
		if err != nil || slices.ContainsFunc(known, func(v db.Synced) bool {
			return v.Source == e.source && v.Latest && v.FileHash == version.FileHash && v.Digest == version.Digest
		}) {
			return err
		}
	}

	e.synced = append(e.synced, version)
	return e.ctx.Err()
}

// encode returns a record's JSON, and notes it.
func (e *exporter) encode(record db.Record) (jsonfile.Value, error) {
	item := recordjson.Encode(record)
	return item.Value, e.note(record, item)
}

// into returns a visitor that adds records to the open list of w.
func (e *exporter) into(w *jsonfile.Writer) func(db.Record) error {
	return func(record db.Record) error {
		v, err := e.encode(record)
		w.Add(v)
		return err
	}
}

// registry writes the agents or projects as the object that the npm tool keeps them in.
func (e *exporter) registry(w *jsonfile.Writer, key string, kind db.Kind) error {
	kept, err := e.r.Setting(jsonstore.EnvelopeSetting(kind))
	if err != nil {
		return err
	}

	var records []db.Record
	var latest db.Time
	if err := e.r.Each(kind, db.Filter{}, func(record db.Record) error {
		switch r := record.(type) {
		case *db.Agent:
			latest = max(latest, r.UpdatedAt)
		case *db.Project:
			latest = max(latest, r.UpdatedAt)
		}
		records = append(records, record)
		return nil
	}); err != nil {
		return err
	}

	envelope, _ := jsonfile.Parse(cmp.Or(kept, `{"version":1,"updatedAt":null}`)) // it was valid when it was kept
	w.Begin(key, jsonfile.Object)
	for _, member := range envelope.Items {
		if was, _ := recordjson.ParseTime(member.Text); member.Key == "updatedAt" && latest > was {
			member = jsonfile.Text(latest.String()).Named(member.Key)
		}
		w.Add(member)
	}

	w.Begin(string(kind)+"s", jsonfile.Array)
	for _, record := range records {
		if err := e.into(w)(record); err != nil {
			return err
		}
	}

	w.End()
	w.End()
	return nil
}

// buckets returns the buckets to write, sorted. The npm tool's four are there even when empty.
func (e *exporter) buckets(superseded bool) ([]string, error) {
	names, err := e.r.Buckets(superseded)
	if !superseded {
		names = append(names, "preferences", "project-notes", "rules", "workflows")
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// bucketName returns a name that is safe as a file's, and that is no other bucket's
// nor the skill index's where letter case is ignored.
func bucketName(bucket string, all []string) string {
	clashes := func(other string) bool { return other != bucket && strings.EqualFold(other, bucket) }
	if strings.EqualFold(bucket, "skills") || (bucket != strings.ToLower(bucket) && slices.ContainsFunc(all, clashes)) {
		return jsonstore.HashedName(bucket)
	}
	return jsonstore.FileName(bucket)
}

// bucket adds a bucket's memories to the open list of w, which is called name.
func (e *exporter) bucket(w *jsonfile.Writer, bucket, name string, superseded, onlyApproved bool) error {
	return e.r.EachInBucket(bucket, superseded, func(record db.Record) error {
		if onlyApproved && record.(*db.Memory).Status != db.StatusApproved {
			return nil
		}
		item := recordjson.Encode(record)
		item.Place = name
		w.Add(item.Value)
		return e.note(record, item)
	})
}
