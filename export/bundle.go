package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/jsonstore"
)

// BundleOptions configures Bundle.
type BundleOptions struct {
	Path string
	// OnlyApproved leaves out all but approved memories, skills, policies and the registries.
	OnlyApproved bool
	NoSessions   bool
	Observations bool
	// Redact marks the bundle as redacted on request. The store holds no secrets either way.
	Redact bool
	// Version and Now say which program wrote the bundle, and when.
	Version  string
	Now      time.Time
	DryRun   bool
	Progress func(done, total int)
}

// Scope returns the bundle's scope as the file names it.
func (o BundleOptions) Scope() string {
	if o.OnlyApproved {
		return "approved"
	}
	return "all"
}

// RedactionMode returns how the bundle says that it was redacted.
func (o BundleOptions) RedactionMode() string {
	if o.Redact {
		return "explicit"
	}
	return "default"
}

// Bundle writes the store as one file in the npm tool's export format, which has no inbox and no settings.
func Bundle(ctx context.Context, store *db.Store, options BundleOptions) (Report, error) {
	if target, err := os.Stat(options.Path); err == nil {
		if target.IsDir() {
			return Report{}, fmt.Errorf("%s is a folder, and a bundle is one file: `export json` writes a folder",
				options.Path)
		}

		for _, suffix := range []string{"", "-wal", "-shm"} {
			if own, err := os.Stat(store.Path() + suffix); err == nil && os.SameFile(own, target) {
				return Report{}, fmt.Errorf("%s is the store's own database: name another file", options.Path)
			}
		}

		if target.Size() > 0 && !isBundle(options.Path) {
			return Report{}, fmt.Errorf("%s exists and is not a bundle: remove it, or name another file", options.Path)
		}
	}
	return run(ctx, store, options.Path, options.DryRun, options.Progress, func(e *exporter) error {
		if err := e.files.stream(options.Path, func(w *jsonfile.Writer) error {
			return bundle{e, w, options}.write()
		}); err != nil {
			return err
		}

		for _, kind := range db.Kinds() {
			all, err := e.r.Count(kind, db.Filter{})
			if err != nil {
				return err
			}
			if left := all - e.report.Kinds[kind].Added; left > 0 {
				e.report.count(kind, func(c *Counts) { c.Skipped += left })
			}
		}

		return nil
	})
}

type bundle struct {
	*exporter
	w       *jsonfile.Writer
	options BundleOptions
}

func (b bundle) write() error {
	text := func(key, value string) { b.w.Add(jsonfile.Text(value).Named(key)) }
	b.w.Begin("", jsonfile.Object)
	b.w.Add(jsonfile.Int(jsonstore.BundleVersion).Named("schemaVersion"))
	text("format", jsonstore.BundleFormat)
	text("kernelVersion", b.options.Version)
	text("exportedAt", db.TimeOf(b.options.Now).String())
	text("scope", b.options.Scope())
	text("redactionMode", b.options.RedactionMode())
	b.w.Begin("exclusions", jsonfile.Array)
	for _, left := range []string{"secrets", "private spans", "inbox", "settings"} {
		text("", left)
	}

	b.w.End()
	b.w.Begin("data", jsonfile.Object)
	all := !b.options.OnlyApproved

	return errors.Join(
		b.memories("memories", false, true),
		b.memories("superseded", true, all),
		b.config("policies", db.ConfigPolicies, true, `{}`),
		b.list("failures", db.KindLesson, all),
		b.list("episodes", db.KindEpisode, all),
		b.registry(b.w, "agents", db.KindAgent),
		b.registry(b.w, "projects", db.KindProject),
		b.list("sessions", db.KindSession, all && !b.options.NoSessions),
		b.observations(all && b.options.Observations),
		b.config("commitLinks", jsonstore.ConfigCommitLinks, all, `{"version":1,"commits":{}}`),
	)
}

func (b bundle) list(key string, kind db.Kind, wanted bool) error {
	b.w.Begin(key, jsonfile.Array)
	defer b.w.End()
	if !wanted {
		return nil
	}
	return b.r.Each(kind, db.Filter{}, b.into(b.w))
}

func (b bundle) memories(key string, superseded, wanted bool) error {
	buckets, err := b.buckets(superseded)
	if err != nil || !wanted || len(buckets) == 0 {
		return err
	}

	b.w.Begin(key, jsonfile.Object)
	defer b.w.End()

	for _, bucket := range buckets {
		name := bucketName(bucket, buckets)
		b.w.Begin(name, jsonfile.Array)
		if err := b.bucket(b.w, bucket, name, superseded, b.options.OnlyApproved); err != nil {
			return err
		}
		b.w.End()
	}

	if superseded {
		return nil
	}
	return b.list("skills", db.KindSkill, true)
}

func (b bundle) config(key, id string, wanted bool, otherwise string) error {
	v, _ := jsonfile.Parse(otherwise)
	record, err := b.r.Get(db.KindConfig, id)
	if errors.Is(err, db.ErrNotFound) {
		err = nil
	} else if err == nil && wanted {
		v, err = b.encode(record)
	}
	b.w.Add(v.Named(key))
	return err
}

func (b bundle) observations(wanted bool) error {
	b.w.Begin("observations", jsonfile.Object)
	defer b.w.End()

	sessions, err := b.r.ObservedSessions()
	if err != nil || !wanted {
		return err
	}

	for _, session := range sessions {
		b.w.Begin(jsonstore.FileName(session), jsonfile.Array)
		if err := b.r.EachObservation(session, b.into(b.w)); err != nil {
			return err
		}
		b.w.End()
	}
	return nil
}

func isBundle(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 4096))
	return bytes.Contains(head, []byte(jsonstore.BundleFormat))
}
