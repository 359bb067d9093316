package bleveindex

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/index/scorch/mergeplan"
	index "github.com/blevesearch/bleve_index_api"
	"golang.org/x/sync/errgroup"

	"agent-kernel/db"
	"agent-kernel/internal/file/safefile"
	"agent-kernel/internal/text/analysis"
)

const (
	// wordsPerSegment bounds the memory that one segment takes while it is built.
	wordsPerSegment = 250_000
	// Every segment costs each query a little. Past maxSegments the small ones are
	// merged, which is quick. Past twice that, they all are.
	maxSegments           = 6
	smallSegmentDocuments = 2000
)

// job is one refresh, reading one snapshot of the store.
type job struct {
	ctx      context.Context
	reader   *db.Reader
	progress func(done, total int)
}

func (j *job) countSince(mark db.Mark) (int, error) {
	totals, err := j.reader.AllAddedSince(mark)
	return totals.Documents, err
}

// feed reads and analyses the documents after a mark on one goroutine, while add indexes them on this one.
func (j *job) feed(after db.Mark, add func(*document) error) error {
	total, err := j.countSince(after)
	if err != nil {
		return err
	}

	ctx, cancel := context.WithCancel(j.ctx)
	defer cancel()

	analysed := make(chan *document, 2000)
	var reading errgroup.Group
	reading.Go(func() error {
		defer close(analysed)

		var counter termCounter
		analyser := analysis.Get()
		defer analyser.Release()

		for _, kind := range db.SearchableKinds() {
			if err := j.reader.EachDocument(kind, after, func(d db.Document) error {
				terms, length := analyser.Stream(d.Text)
				analysed <- counter.document(db.IndexEntry{Kind: kind, Seq: d.Seq, Terms: terms, Length: length})
				return ctx.Err()
			}); err != nil {
				return err
			}
		}

		return nil
	})

	done := 0
	for d := range analysed {
		if err != nil {
			continue // drain, so that the reader can stop
		}
		if err = add(d); err != nil {
			cancel()
		}

		done++
		if j.progress != nil && (done%256 == 0 || done == total) {
			j.progress(done, total)
		}
	}

	if readErr := reading.Wait(); err == nil {
		err = readErr
	}
	return err
}

// build writes a whole index of one segment into the empty folder.
func (j *job) build(folder string) error {
	all, err := j.reader.AllAddedSince(db.Mark{})
	if err != nil {
		return err
	}
	batch := min(max(wordsPerSegment*all.Documents/max(all.Length, 1), 100), 5000)
	return buildFrom(folder, batch, func(add func(*document) error) error { return j.feed(db.Mark{}, add) })
}

// buildFrom indexes the documents that feed adds, of which there must be at least one.
func buildFrom(folder string, batch int, feed func(add func(*document) error) error) error {
	builder, err := scorch.NewBuilder(map[string]any{
		"path":            folder,
		"buildPathPrefix": folder,
		"mergeMax":        64,
		"batchSize":       batch,
	})
	if err != nil {
		return err
	}
	if err := feed(func(d *document) error { return builder.Index(d) }); err != nil {
		return err
	}

	return builder.Close()
}

// advance makes the empty folder a copy of an old generation, and applies what has changed since.
func (j *job) advance(from string, old manifest, folder string) error {
	for _, file := range old.Files {
		source := filepath.Join(from, file.Name)
		target := filepath.Join(folder, file.Name)
		// Segments never change, so they can be shared where the file system has hard links.
		if file.Name == boltName || os.Link(source, target) != nil {
			if err := safefile.CopyToNew(source, target); err != nil {
				return err
			}
		}
	}

	removed, err := j.reader.RemovedSince(old.Mark)
	if err != nil {
		return err
	}

	return shielded(folder, func() (err error) {
		queue := index.NewAnalysisQueue(1)
		defer queue.Close()

		// Bleve's own merging runs in the background, and would be cut short by Close.
		noMerging := map[string]any{"MaxSegmentsPerTier": 1 << 20}
		writer, err := openScorch(map[string]any{"path": folder, "scorchMergePlanOptions": noMerging}, queue)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, writer.Close()) }()

		// Merging comes first: Batch waits until all that went before is on disk.
		if err := j.merge(writer.(*scorch.Scorch)); err != nil {
			return err
		}

		batch := index.NewBatch()
		words := 0
		for _, seq := range removed {
			batch.Delete(documentID(seq))
		}

		if err := j.feed(old.Mark, func(d *document) error {
			batch.Update(d)
			words += d.own.length
			if words < wordsPerSegment {
				return nil
			}
			defer batch.Reset()
			words = 0
			return writer.Batch(batch)
		}); err != nil {
			return err
		}

		return writer.Batch(batch)
	})
}

func (j *job) merge(writer *scorch.Scorch) error {
	snapshot, err := snapshotOf(writer)
	if err != nil {
		return err
	}

	segments := len(snapshot.Segments())
	small := 0
	for _, segment := range snapshot.Segments() {
		if segment.LiveSize() < smallSegmentDocuments {
			small++
		}
	}

	if err := snapshot.Close(); err != nil {
		return err
	}

	plan := mergeplan.SingleSegmentMergePlanOptions
	plan.SegmentsPerMergeTask = segments
	switch {
	case segments >= 2*maxSegments:
	case small >= maxSegments:
		plan.MaxSegmentSize = 2 * smallSegmentDocuments // Bleve merges only segments below half of this
	default:
		return nil
	}

	return writer.ForceMerge(j.ctx, &plan)
}
