package vectors

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"agent-kernel/db"
)

// Reasons why a question cannot be asked, beside ErrOff and the faults of the model and the file.
var (
	errUnknownLanguage = errors.New("the model does not know the query's language")
	errNothingIndexed  = errors.New("no such record is indexed yet")
)

// Question is a query's vector, held against the index. It is safe for concurrent use.
type Question struct {
	ctx    context.Context
	index  *Index
	file   *file
	vector []float32
	covers map[db.Kind]bool
	// unsaved has the documents that were indexed for this question, if they could not be saved.
	unsaved []entry
}

// Ask prepares a search among some kinds of document. It first indexes those that are new, if they are few.
func (x *Index) Ask(ctx context.Context, text string, kinds []db.Kind) (*Question, error) {
	setting, err := x.Setting()
	if err != nil {
		return nil, err
	}

	q := &Question{ctx: ctx, index: x, covers: map[db.Kind]bool{}}
	f, s, err := x.begin(ctx, setting, func(r *db.Reader, s *step) error { return q.takeFew(r, s, kinds) })
	if err != nil {
		return nil, err
	}

	q.file = f
	if err := q.embed(text, setting, s); err != nil {
		f.close()
		return nil, x.noteDamage(err)
	}
	return q, nil
}

// takeFew decides which kinds the question covers. One with a large backlog is left to words altogether, since its
// indexed records would outrank better ones that are not indexed yet.
func (q *Question) takeFew(r *db.Reader, s *step, kinds []db.Kind) error {
	for _, kind := range kinds {
		all, err := r.Totals(kind)
		if err != nil {
			return err
		}
		if all.Documents == 0 || s.backlog[kind].Exceeds(perQuery) {
			continue
		}

		q.covers[kind] = true
		if err := s.take(r, kind, perQuery); err != nil {
			return err
		}
	}

	if len(q.covers) == 0 {
		return errNothingIndexed
	}
	return nil
}

func (q *Question) embed(text string, setting Setting, s *step) error {
	model, err := q.index.Model(setting)
	if err != nil {
		return err
	}
	if !model.Understands(text) {
		return errUnknownLanguage
	}

	if q.vector, err = model.Embed(text); err != nil {
		return err
	}
	if len(s.added) == 0 {
		return nil
	}

	if err := s.embed(q.ctx, q.file, model, WhileUserWaits.threads()); err != nil {
		return err
	}
	if q.index.store.ReadOnly() || q.file.save(q.ctx, s) != nil { // reading needs no write
		q.unsaved = s.added
		if s.startsOver {
			q.file.progress = progress{}
		}
	}
	return nil
}

// Close releases the file.
func (q *Question) Close() { q.file.close() }

// Covers reports whether all documents of a kind have their vectors.
func (q *Question) Covers(kind db.Kind) bool { return q.covers[kind] }

// Measure returns how close some documents are, by their numbers. Those that have no vector are left out.
func (q *Question) Measure(seqs []int64) (map[int64]Closeness, error) {
	measured := make(map[int64]Closeness, len(seqs))
	measure := func(seq int64, e exact) {
		if len(e) > 0 {
			measured[seq] = e.closenessTo(q.vector)
		}
	}

	for _, e := range q.unsaved {
		if slices.Contains(seqs, e.seq) {
			measure(e.seq, e.exact)
		}
	}
	err := q.file.eachExact(q.ctx, seqs, measure)
	return measured, q.index.noteDamage(err)
}

// Guess is a document with a guess at its cosine, which is seldom more than GuessError too low.
type Guess struct {
	Seq    int64
	Cosine float32
}

// GuessError is about three standard deviations of a guess.
const GuessError = .11

// Nearest returns the documents of a kind whose cosine may reach least, the likeliest first. It also counts the
// passages that they were chosen from.
func (q *Question) Nearest(kind db.Kind, least float64) (nearest []Guess, passages int, err error) {
	estimate := newEstimator(q.vector)
	threshold := float32(least - GuessError)

	// Another process may have saved the unsaved documents meanwhile, and they must not count twice.
	firstUnsaved := int64(math.MaxInt64)
	if i := slices.IndexFunc(q.unsaved, func(e entry) bool { return e.kind == kind }); i >= 0 {
		firstUnsaved = q.unsaved[i].seq
	}

	visit := func(block int64, s sketches, before int64) {
		for sketch := range slices.Chunk(s, sketchSize(len(q.vector))) {
			guess := Guess{block*blockSize + int64(sketch[0]), estimate.cosine(sketch[1:])}
			if guess.Seq >= before {
				return
			}
			passages++
			last := len(nearest) - 1

			switch {
			case guess.Cosine < threshold:
			case last >= 0 && nearest[last].Seq == guess.Seq: // another passage of the same document
				nearest[last].Cosine = max(nearest[last].Cosine, guess.Cosine)
			default:
				nearest = append(nearest, guess)
			}
		}
	}

	err = q.file.eachBlock(q.ctx, kind, func(block int64, s sketches) { visit(block, s, firstUnsaved) })
	if err != nil {
		return nil, 0, q.index.noteDamage(err)
	}
	for _, e := range q.unsaved {
		if e.kind == kind {
			visit(e.seq/blockSize, sketches{}.with(e.seq, e.exact, len(q.vector)), math.MaxInt64)
		}
	}

	slices.SortFunc(nearest, func(a, b Guess) int { return cmp.Or(cmp.Compare(b.Cosine, a.Cosine), cmp.Compare(b.Seq, a.Seq)) })
	return nearest, passages, nil
}
