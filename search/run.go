package search

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/text/analysis"
)

// run is one query's view of the store and the index.
type run struct {
	// snapshot opens another reader, for work that is done beside this one's.
	snapshot func(func(*db.Reader) error) error
	reader   *db.Reader
	// generation holds the documents up to mark, and may be nil. FTS5 serves those in recent.
	generation Generation
	mark       db.Mark
	recent     map[db.Kind]db.Totals

	// inquiry is nil unless meaning counts too.
	inquiry *inquiry

	analyser *analysis.Analyser
	synonyms []db.Synonym
	now      time.Time
	// project is the one that a context is for.
	project  string
	audience audience.Audience
	// explanation is nil unless it was asked for.
	explanation *Explanation

	frequencies map[termKey]int
	postings    map[termKey][]db.Posting
	recentTexts map[db.Kind][]recentText
}

type termKey struct {
	kind db.Kind
	term string
}

// indexError is a failure of the Index, which the query survives.
type indexError struct{ error }

func fromIndex(err error) error {
	if err != nil {
		return indexError{err}
	}
	return nil
}

// view calls answer with the index, and again without it if the index fails.
func (e *Engine) view(ctx context.Context, to audience.Audience, explain bool, answer func(*run) error) error {
	// The index is opened first, so that it cannot be ahead of the snapshot.
	var generation Generation
	problem := errors.New("this program has none")
	if e.options.Index != nil {
		generation, problem = e.options.Index.Open()
		if problem == nil {
			defer generation.Close()
		}
	}

	analyser := analysis.Get()
	defer analyser.Release()

	snapshot := func(read func(*db.Reader) error) error { return e.store.View(ctx, read) }
	return snapshot(func(reader *db.Reader) error {
		if problem == nil {
			ours, err := reader.HasMark(generation.Mark())
			if err != nil {
				return err
			}
			if !ours {
				problem = errors.New("it was built from another state of the store")
			}
		}

		// This runs at most twice, since the second run has no index that could fail.
		for {
			r := &run{
				snapshot:    snapshot,
				reader:      reader,
				analyser:    analyser,
				now:         e.now(),
				audience:    to,
				frequencies: map[termKey]int{},
				postings:    map[termKey][]db.Posting{},
				recentTexts: map[db.Kind][]recentText{},
			}
			if explain {
				r.explanation = &Explanation{Notes: []string{}, LeftOut: []Omission{}}
			}

			if problem == nil {
				r.generation = generation
				r.mark = generation.Mark()
			}

			err := r.start(problem)
			if err == nil {
				err = answer(r)
			}

			var failure indexError
			if !errors.As(err, &failure) {
				return err
			}
			problem = failure.error
		}
	})
}

func (e *Engine) now() time.Time {
	if e.options.Now != nil {
		return e.options.Now()
	}
	return time.Now()
}

func (r *run) start(indexProblem error) (err error) {
	if r.recent, err = r.reader.AddedSince(r.mark); err != nil {
		return err
	}

	if indexProblem != nil {
		r.note("Candidates came from FTS5 alone. The Bleve index was not used: %v.", indexProblem)
	} else {
		r.note("Candidates came from Bleve, and from FTS5 for the %d texts saved since.", db.SumOf(r.recent).Documents)
	}

	r.synonyms, err = r.reader.Synonyms()
	return err
}

// together does several pieces of work, at the same time if the store is large enough to repay further connections.
// Each gets a run to itself.
func (r *run) together(first func(*run) error, others ...func(*run) error) error {
	const worthwhileDocuments = 200

	if r.mark.LastSeq < worthwhileDocuments {
		for _, work := range slices.Insert(others, 0, first) {
			if err := work(r); err != nil {
				return err
			}
		}
		return nil
	}

	twins := make([]*run, len(others))
	var working errgroup.Group
	for i, work := range others {
		twins[i] = r.twin()
		working.Go(func() error { return twins[i].doAlone(work) })
	}

	err := errors.Join(first(r), working.Wait())
	for _, twin := range twins {
		twin.analyser.Release()
		if r.explanation != nil {
			r.explanation.LeftOut = append(r.explanation.LeftOut, twin.explanation.LeftOut...)
		}
	}
	return err
}

// twin returns a copy of the run that shares nothing which changes. Release its analyser afterwards.
func (r *run) twin() *run {
	twin := *r
	twin.analyser = analysis.Get()
	twin.frequencies = maps.Clone(r.frequencies)
	twin.postings = maps.Clone(r.postings)
	twin.recentTexts = maps.Clone(r.recentTexts)
	if r.explanation != nil {
		twin.explanation = new(Explanation)
	}
	return &twin
}

// doAlone does some work on a connection of its own.
func (r *run) doAlone(work func(*run) error) error {
	// Only the caller's goroutine has a front end's guard against panics.
	return fault.RecoverPanic(func() error {
		return r.snapshot(func(reader *db.Reader) error {
			r.reader = reader
			return work(r)
		})
	})
}

func (r *run) note(format string, args ...any) {
	if r.explanation != nil {
		r.explanation.Notes = append(r.explanation.Notes, fmt.Sprintf(format, args...))
	}
}

func (r *run) leaveOut(c *candidate, reason string) {
	const most = 50
	if r.explanation != nil && len(r.explanation.LeftOut) < most {
		r.explanation.LeftOut = append(r.explanation.LeftOut,
			Omission{c.Record.Kind(), c.Record.RecordID(), rounded(c.score), reason, c.gist()})
	}
}

// recentPostings returns the documents with a term that the generation does not have.
func (r *run) recentPostings(kind db.Kind, term string) (postings []db.Posting, err error) {
	key := termKey{kind, term}
	postings, ok := r.postings[key]
	switch {
	case ok:
	case analysis.IsStopTerm(term): // Bleve has no stop words
		postings, err = r.reader.RecentPostings(kind, db.Mark{}, term)
	case r.recent[kind].Documents == 0:
	case r.generation == nil:
		postings, err = r.reader.Postings(kind, term)
	case r.recent[kind].Length <= fewRecentWords:
		postings, err = r.readRecentPostings(kind, term)
	default:
		postings, err = r.reader.RecentPostings(kind, r.mark, term)
	}

	r.postings[key] = postings
	return postings, err
}

// frequency returns how many documents of a kind hold a term.
func (r *run) frequency(kind db.Kind, term string) (int, error) {
	key := termKey{kind, term}
	if known, ok := r.frequencies[key]; ok {
		return known, nil
	}

	recent, err := r.recentPostings(kind, term)
	bulk := 0
	if err == nil && r.generation != nil {
		bulk, err = r.generation.Frequency(kind, term)
		err = fromIndex(err)
	}
	r.frequencies[key] = bulk + len(recent)
	return bulk + len(recent), err
}
