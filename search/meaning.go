package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/search/vectors"
)

// This file gets candidates by their meaning. blend.go scores them.

// inquiry is one query's use of the vectors. It is safe for concurrent use. A nil one stands for words alone.
type inquiry struct {
	// question waits for the model, which loads while the words are looked up.
	question func() (*vectors.Question, error)

	mutex sync.Mutex
	// skipped says, for the explanation, why a kind was left to words.
	skipped map[db.Kind]string
}

// inquire starts to work out a text's meaning, if the user has switched that on. Call finish after the query.
func (e *Engine) inquire(ctx context.Context, text string, kinds ...db.Kind) *inquiry {
	if e.options.Vectors == nil || strings.TrimSpace(text) == "" {
		return nil
	}
	if _, err := e.options.Vectors.Setting(); errors.Is(err, vectors.ErrOff) {
		return nil
	}

	in := &inquiry{skipped: map[db.Kind]string{}}
	in.question = sync.OnceValues(func() (question *vectors.Question, err error) {
		if isLiteral(text) {
			return nil, errors.New("the query is an exact name or phrase")
		}
		err = fault.RecoverPanic(func() (err error) {
			question, err = e.options.Vectors.Ask(ctx, text, kinds)
			return err
		})
		return question, err
	})

	go func() { _, _ = in.question() }() // whoever needs the answer gets it from the same call
	return in
}

// about returns the question if it can be asked of a kind, or else nil.
func (in *inquiry) about(kind db.Kind) *vectors.Question {
	if in == nil {
		return nil
	}

	question, err := in.question()
	if err != nil {
		return nil
	}
	if !question.Covers(kind) {
		in.skip(kind, "they are still being indexed")
		return nil
	}
	return question
}

func (in *inquiry) skip(kind db.Kind, reason string) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.skipped[kind] = reason
}

// finish releases the question, and adds to an explanation, which may be nil, how it was used.
func (in *inquiry) finish(explanation *Explanation) {
	if in == nil {
		return
	}

	question, err := in.question()
	notes := []string{fmt.Sprintf("Meaning was not used: %v.", err)}
	if err == nil {
		question.Close()
		notes = []string{"Candidates also came by meaning."}
	}

	for _, kind := range db.SearchableKinds() {
		if reason := in.skipped[kind]; reason != "" {
			notes = append(notes, fmt.Sprintf("Meaning was not used for %s records: %s.", kind, reason))
		}
	}
	if explanation != nil {
		explanation.Notes = append(explanation.Notes, notes...)
	}
}

// addByMeaning adds to the candidates that words found those of up to want records that are near in meaning, and
// scores them all by both. If the vectors fail, it leaves the candidates as they are.
func (c *collection) addByMeaning(found []*candidate, filter db.Filter, want int) ([]*candidate, error) {
	if c.totals.Documents == 0 {
		return found, nil
	}
	question := c.inquiry.about(c.kind)
	if question == nil {
		return found, nil
	}

	near, err := c.nearest(question, filter, want)
	if err == nil {
		all := union(slices.Clone(found), near)
		if err = c.measure(question, all); err == nil {
			c.blend(all)
			return all, nil
		}
	}

	if failure, ok := errors.AsType[vectorError](err); ok {
		c.inquiry.skip(c.kind, failure.Error())
		return found, nil
	}
	return nil, err
}

// vectorError is a failure of the vectors, which the query survives.
type vectorError struct{ error }

// nearest returns the documents that reach the floor and pass the filter, until it has those of want records.
func (c *collection) nearest(question *vectors.Question, filter db.Filter, want int) ([]*candidate, error) {
	// Guesses are rough, so several times as many are measured as are wanted.
	const measuredAtOnce = 300

	guesses, passages, err := question.Nearest(c.kind, c.floorAmong(c.totals.Documents))
	if err != nil {
		return nil, vectorError{err}
	}
	c.floor = c.floorAmong(passages)

	var found []*candidate
	records := map[string]bool{}
	for batch := range slices.Chunk(guesses, measuredAtOnce) {
		seqs, err := c.reachingFloor(question, batch)
		if err != nil {
			return nil, err
		}

		for few := range slices.Chunk(seqs, want) {
			passed, err := c.load(few, filter)
			if err != nil {
				return nil, err
			}

			found = append(found, passed...)
			for _, cand := range passed {
				records[cand.Record.RecordID()] = true
			}
			if len(records) >= want {
				return found, nil
			}
		}

		if float64(batch[len(batch)-1].Cosine)+vectors.GuessError < c.floor {
			break
		}
	}
	return found, nil
}

// reachingFloor measures some guesses, and returns the documents that hold up, the nearest first.
func (c *collection) reachingFloor(question *vectors.Question, guesses []vectors.Guess) ([]int64, error) {
	seqs := make([]int64, len(guesses))
	for i, guess := range guesses {
		seqs[i] = guess.Seq
	}

	measured, err := question.Measure(seqs)
	if err != nil {
		return nil, vectorError{err}
	}

	seqs = slices.DeleteFunc(seqs, func(seq int64) bool { return measured[seq].Cosine < c.floor })
	slices.SortStableFunc(seqs, func(a, b int64) int { return cmp.Compare(measured[b].Cosine, measured[a].Cosine) })
	return seqs, nil
}

func (c *collection) measure(question *vectors.Question, candidates []*candidate) error {
	seqs := make([]int64, len(candidates))
	for i, cand := range candidates {
		seqs[i] = cand.Seq
	}

	measured, err := question.Measure(seqs)
	if err != nil {
		return vectorError{err}
	}
	for _, cand := range candidates {
		cand.closeness, cand.hasVector = measured[cand.Seq]
	}
	return nil
}
