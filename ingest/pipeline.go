package ingest

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/jsonstore"
	"agent-kernel/internal/jsonstore/recordjson"
)

// One goroutine parses the files into batches, workers decode and analyse them,
// and one applies them in order, so the result never depends on timing.
const (
	batchJobs     = 128
	batchBytes    = 256 << 10
	bytesInFlight = 4 << 20
	maxWorkers    = 4
)

// A job is one entry on its way in, or a fault or warning at its place in the order.
type job struct {
	jsonstore.Entry
	fault    *jsonfile.Error
	warnings []string
	isRecord bool

	fileID   string
	fileHash int64
	// syncedAs is the record's id in the store if the source held just this last
	// time. Such a job is not decoded.
	syncedAs string
	// changed says that the source held something else under this id last time.
	changed bool
	candidate
}

type batch struct {
	jobs  []job
	bytes int64
	ready chan struct{}
}

func (im *importer) run(ctx context.Context, walk func(jsonstore.Visitor) error) error {
	group, ctx := errgroup.WithContext(ctx)
	room := semaphore.NewWeighted(bytesInFlight)
	inOrder := make(chan *batch, 4*maxWorkers)
	toDecode := make(chan *batch, 4*maxWorkers)

	group.Go(func() error {
		defer close(inOrder)
		defer close(toDecode)

		return im.produce(walk, func(b *batch) error {
			b.bytes = min(b.bytes, bytesInFlight)
			if err := room.Acquire(ctx, b.bytes); err != nil {
				return err
			}

			for _, queue := range []chan *batch{inOrder, toDecode} {
				select {
				case queue <- b:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			return nil
		})
	})

	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		group.Go(func() error {
			for b := range toDecode {
				if err := im.prepare(b); err != nil {
					return err
				}
				close(b.ready)
			}
			return nil
		})
	}

	applied := make(chan struct{})
	group.Go(func() error { return im.giveWayUntil(applied) })
	group.Go(func() error {
		defer close(applied)

		for b := range inOrder {
			select {
			case <-b.ready:
			case <-ctx.Done():
				return ctx.Err()
			}
			if err := im.applyAll(b); err != nil {
				return err
			}
			room.Release(b.bytes)
		}

		im.mu.Lock()
		defer im.mu.Unlock()

		err := errors.Join(im.applyWaiting(), im.saveSynced())
		im.halted = err != nil
		return err
	})

	return group.Wait()
}

// giveWayUntil offers other writers a turn between batches, also while a long stretch of a file yields none.
func (im *importer) giveWayUntil(done <-chan struct{}) error {
	ticker := time.NewTicker(20 * time.Millisecond)
	defer ticker.Stop()

	for {
		select {
		case <-done:
			return nil
		case <-ticker.C:
			if err := im.giveWay(); err != nil {
				return err
			}
		}
	}
}

func (im *importer) giveWay() error {
	im.mu.Lock()
	defer im.mu.Unlock()

	if im.halted {
		return nil
	}
	gave, err := im.tx.GiveWay()
	im.shared = im.shared || gave
	return err
}

func (im *importer) produce(walk func(jsonstore.Visitor) error, send func(*batch) error) error {
	var b *batch
	flush := func() error {
		full := b
		b = nil
		if full == nil {
			return nil
		}
		return send(full)
	}

	add := func(j job) {
		if b == nil {
			b = &batch{jobs: make([]job, 0, batchJobs), ready: make(chan struct{})}
		}
		b.jobs = append(b.jobs, j)
		b.bytes += int64(j.Bytes)
	}

	push := func(j job) error {
		add(j)
		if len(b.jobs) < batchJobs && b.bytes < batchBytes {
			return nil
		}
		return flush()
	}

	if err := walk(jsonstore.Visitor{
		Strict: !im.options.SkipInvalid,
		Record: func(e jsonstore.Entry) error { return push(job{Entry: e, isRecord: true}) },
		Broken: func(kind db.Kind, fault *jsonfile.Error) error {
			return push(job{Entry: jsonstore.Entry{Item: recordjson.Item{Kind: kind}}, fault: fault})
		},
		Warn: func(at jsonfile.Position, message string) {
			add(job{Entry: jsonstore.Entry{At: at}, warnings: []string{message}})
		},
		Progress: im.options.Progress,
	}); err != nil {
		return err
	}

	return flush()
}

// prepare does everything for a batch that changes nothing.
func (im *importer) prepare(b *batch) error {
	for i := range b.jobs {
		if j := &b.jobs[i]; j.isRecord {
			j.fileID = j.ID()
			j.fileHash = j.Hash()
		}
	}

	if im.revisited && im.options.Mode == Merge {
		if err := im.markSynced(b); err != nil {
			return err
		}
	}

	for i := range b.jobs {
		if j := &b.jobs[i]; j.isRecord && j.syncedAs == "" {
			im.decodeJob(j)
		}
	}
	return nil
}

func (im *importer) markSynced(b *batch) error {
	im.mu.Lock()
	defer im.mu.Unlock()

	for i := range b.jobs {
		j := &b.jobs[i]
		if !j.isRecord {
			continue
		}

		versions, err := im.tx.SyncedVersions(j.Kind, j.fileID)
		if err != nil {
			return err
		}

		isUnchanged := func(v db.Synced) bool {
			return im.isLatest(v) && v.FileHash == j.fileHash
		}
		if at := slices.IndexFunc(versions, isUnchanged); at >= 0 {
			j.syncedAs = versions[at].RecordID
		} else {
			j.changed = slices.ContainsFunc(versions, im.isLatest)
		}
	}

	return nil
}

func (im *importer) decodeJob(j *job) {
	var err error
	warn := func(message string) { j.warnings = append(j.warnings, message) }
	if j.candidate, err = im.decode(j.Item, recordjson.Options{Warn: warn}, nil); err != nil {
		j.fault = &jsonfile.Error{At: j.At, Err: err}
	}
}

func (im *importer) applyAll(b *batch) (err error) {
	im.mu.Lock()
	defer im.mu.Unlock()
	defer func() { im.halted = err != nil }()

	for i := range b.jobs {
		j := &b.jobs[i]
		if im.endsWaiting(j) {
			if err := im.applyWaiting(); err != nil {
				return err
			}
		}

		// An entry that seems to be an edit may be a second record with the same id,
		// put in ahead of the first. So edits wait for the unchanged entries.
		if j.changed && j.fault == nil {
			im.waiting = append(im.waiting, *j)
			im.waitingBytes += j.Bytes
		} else if err := im.apply(j); err != nil {
			return err
		}
	}

	return im.saveSynced()
}

// endsWaiting reports whether the waiting edits must go in before a job: it is of another sort, or they are many.
func (im *importer) endsWaiting(j *job) bool {
	if len(im.waiting) == 0 {
		return false
	}
	first := &im.waiting[0]
	otherSort := j.isRecord && (j.Kind != first.Kind || j.Flat != first.Flat)
	return otherSort || len(im.waiting) >= batchJobs || im.waitingBytes >= bytesInFlight
}

func (im *importer) applyWaiting() error {
	jobs := im.waiting
	im.waiting = nil
	im.waitingBytes = 0
	for i := range jobs {
		if err := im.apply(&jobs[i]); err != nil {
			return err
		}
	}
	return nil
}

func (im *importer) apply(j *job) error {
	if j.Kind == db.KindObservation && j.Place != im.lastSession {
		im.observedSessions++
		im.lastSession = j.Place
	}

	im.hasPolicies = im.hasPolicies || (j.Kind == db.KindConfig && j.fileID == db.ConfigPolicies)
	if j.syncedAs != "" {
		if im.met.Get(j.Kind, j.syncedAs) == unmet {
			return im.passOver(j)
		}
		im.decodeJob(j) // another entry with this id came first
	}

	if j.fault != nil {
		if !im.options.SkipInvalid {
			return invalid{j.fault}
		}
		im.report.Count(j.Kind, Skipped)
		im.report.Invalid = listed(im.report.Invalid, j.fault.Error())
		return nil
	}

	for _, message := range j.warnings {
		im.report.warn(j.Kind, j.At, message)
	}
	if !j.isRecord {
		return nil
	}

	handle := im.merge
	if im.options.Mode == Propose {
		handle = im.review
	}

	outcome, err := handle(j)
	im.report.Count(j.Kind, outcome)
	return err
}
