package vectors

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"

	"golang.org/x/sync/errgroup"

	"agent-kernel/db"
)

// step brings the file a little nearer to the store. Each is saved by itself, so indexing can stop at any time.
type step struct {
	to progress
	// startsOver is set if the file followed another history of the store, whose document numbers mean nothing now.
	startsOver bool
	dropsSpare bool
	removed    []int64
	added      []entry
	// backlog is what the file lacked before the step.
	backlog map[db.Kind]db.Totals
}

// entry is a document on its way into the file.
type entry struct {
	seq      int64
	kind     db.Kind
	passages []passage
	digest   []byte
	exact    exact
}

// plan starts a step that takes in what was removed from the store, and adds nothing yet.
func plan(r *db.Reader, from progress) (*step, error) {
	mark, err := r.Mark()
	if err != nil {
		return nil, err
	}

	isOurs, err := r.HasMark(from.Mark)
	if err != nil {
		return nil, err
	}

	s := &step{
		to:         progress{Mark: mark, Through: map[db.Kind]int64{}, Dimensions: from.Dimensions},
		startsOver: !isOurs && from.Mark != (db.Mark{}),
		backlog:    map[db.Kind]db.Totals{},
	}
	if isOurs {
		maps.Copy(s.to.Through, from.Through)
		if s.removed, err = r.RemovedSince(from.Mark); err != nil {
			return nil, err
		}
	}

	for _, kind := range db.SearchableKinds() {
		added, err := r.AddedSince(db.Mark{LastSeq: s.to.Through[kind]})
		if err != nil {
			return nil, err
		}

		s.backlog[kind] = added[kind]
		if added[kind].Documents == 0 {
			s.to.Through[kind] = mark.LastSeq
		}
	}
	return s, nil
}

func (s *step) waiting() db.Totals { return db.SumOf(s.backlog) }

// take adds the next documents of a kind to the step, until they pass a limit.
func (s *step) take(r *db.Reader, kind db.Kind, limit db.Totals) error {
	errEnough := errors.New("enough")

	var taken db.Totals
	err := r.EachDocument(kind, db.Mark{LastSeq: s.to.Through[kind]}, func(d db.Document) error {
		if taken.Exceeds(limit) {
			return errEnough
		}
		taken.Documents++
		taken.Length += d.Length

		s.added = append(s.added, newEntry(d))
		s.to.Through[kind] = d.Seq
		return nil
	})

	if errors.Is(err, errEnough) {
		return nil
	}
	s.to.Through[kind] = s.to.Mark.LastSeq
	return err
}

func newEntry(d db.Document) entry {
	e := entry{seq: d.Seq, kind: d.Record.Kind(), passages: passagesOf(d)}

	digest := sha256.New()
	for _, p := range e.passages {
		digest.Write([]byte(p.text + "\x00"))
	}
	e.digest = digest.Sum(nil)[:16]
	return e
}

// embed gives the step's documents their vectors, on so many threads. A passage in a language that the model does
// not know gets none, since it would be near to every other such passage.
func (s *step) embed(ctx context.Context, f *file, model Model, threads int) error {
	made := make([][][]float32, len(s.added))
	running, stopped := errgroup.WithContext(ctx)
	running.SetLimit(threads)

	for i := range s.added {
		e := &s.added[i]
		known, err := f.known(ctx, e.digest)
		if err != nil {
			return errors.Join(err, running.Wait())
		}
		if known != nil {
			e.exact = known
			continue
		}

		made[i] = make([][]float32, len(e.passages))
		for j, p := range e.passages {
			running.Go(func() (err error) {
				if err = stopped.Err(); err == nil && model.Understands(p.text) {
					made[i][j], err = model.Embed(p.text)
				}
				return err
			})
		}
	}
	if err := running.Wait(); err != nil {
		return err
	}

	for i := range s.added {
		e := &s.added[i]
		for j, vector := range made[i] {
			if vector != nil {
				e.exact = e.exact.with(e.passages[j], vector)
				s.to.Dimensions = len(vector)
			}
		}
	}
	return nil
}
