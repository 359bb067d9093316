package search

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"agent-kernel/db"
)

// A long query nominates with its most telling terms only, up to these bounds.
const (
	maxNominatingTerms = 64
	maxPostings        = 50_000
)

// nominee is a document with its score from the indexes alone.
type nominee struct {
	score float32
	slot  int32 // in the generation, or -1
	seq   int64 // 0 until it is looked up
}

// nominator is one form of one concept.
type nominator struct {
	form
	concept int
}

func (c *collection) nominators() []nominator {
	var all []nominator
	for i, concept := range c.query.concepts {
		for _, f := range concept.forms {
			if c.frequencies[termKey{c.kind, f.term}] > 0 {
				all = append(all, nominator{f, i})
			}
		}
	}

	slices.SortStableFunc(all, func(a, b nominator) int {
		return cmp.Compare(c.worth[b.concept]*b.share, c.worth[a.concept]*a.share)
	})
	const atLeast = 3

	postings := 0
	for i, n := range all {
		postings += c.frequencies[termKey{c.kind, n.term}]
		if i == maxNominatingTerms || (i >= atLeast && postings > maxPostings) {
			return all[:i]
		}
	}
	return all
}

// nominate scores by BM25 every document that holds a nominating term. Only here
// are a term's counts at hand, so this also completes each concept's worth.
func (c *collection) nominate() error {
	type slotPosting struct{ slot, count, length int32 }
	var bulk []slotPosting
	var bulkScores []float32
	if c.generation != nil {
		bulkScores = make([]float32, c.generation.Slots())
	}

	recentScores := map[int64]float64{}
	average := c.averageLength()
	for _, n := range c.nominators() {
		recent, err := c.recentPostings(c.kind, n.term)
		if err != nil {
			return err
		}

		occurrences := 0
		documents := len(recent)
		if c.generation == nil {
			for _, p := range recent {
				occurrences += p.Count
			}
		} else {
			bulk = slices.Grow(bulk[:0], c.frequencies[termKey{c.kind, n.term}])
			err := c.generation.Postings(c.kind, n.term, func(slot, count, length int) {
				bulk = append(bulk, slotPosting{int32(slot), int32(count), int32(length)})
				occurrences += count
			})
			if err != nil {
				return fromIndex(err)
			}
			documents = len(bulk)
		}
		if n.origin == "" {
			c.worth[n.concept] *= math.Pow(float64(occurrences+1)/float64(documents+1), c.settings.topicPower)
		}

		worth := c.worth[n.concept] * n.share
		for _, p := range bulk {
			relativeLength := float64(p.length) / average
			bulkScores[p.slot] += float32(worth * c.settings.whole.saturate(float64(p.count), relativeLength))
		}
		for _, p := range recent {
			if c.generation != nil {
				p.Count = 2 // FTS5 did not count, and a recent record should rather be read than missed
			}
			recentScores[p.Seq] += worth * c.settings.whole.saturate(float64(p.Count), float64(p.Length)/average)
		}
	}

	scored := len(recentScores)
	for _, score := range bulkScores {
		if score > 0 {
			scored++
		}
	}

	c.waiting = make(nomineeHeap, 0, scored)
	for slot, score := range bulkScores {
		if score > 0 {
			c.waiting = append(c.waiting, nominee{score: score, slot: int32(slot)})
		}
	}

	for seq, score := range recentScores {
		c.waiting = append(c.waiting, nominee{float32(score), -1, seq})
	}
	heap.Init(&c.waiting)
	return nil
}

// nominatePhrase asks FTS5 for the query's words in a row, and puts short documents first.
func (c *collection) nominatePhrase() error {
	if len(c.query.words) == 0 {
		return nil
	}
	postings, err := c.reader.RecentPostings(c.kind, db.Mark{}, c.query.words...)
	for _, p := range postings {
		c.waiting = append(c.waiting, nominee{-float32(p.Length), -1, p.Seq})
	}
	heap.Init(&c.waiting)
	return err
}

type nomineeHeap []nominee

func (h nomineeHeap) Len() int      { return len(h) }
func (h nomineeHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *nomineeHeap) Push(n any)   { *h = append(*h, n.(nominee)) }

func (h nomineeHeap) Less(i, j int) bool {
	a := &h[i]
	b := &h[j]
	switch {
	case a.score != b.score:
		return a.score > b.score
	case a.seq != b.seq:
		return a.seq > b.seq
	}
	return a.slot > b.slot
}

func (h *nomineeHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
