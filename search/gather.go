package search

import (
	"container/heap"
	"math"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/text/analysis"
)

const (
	// maxDatedNominees is how far down the nominees a search looks for records of a date that the query names.
	maxDatedNominees = 2000
)

// collection is one query's view of the documents of one kind.
type collection struct {
	*run
	kind     db.Kind
	query    *query
	settings settings
	totals   db.Totals
	// worth is each concept's weight times its rarity among these documents.
	worth []float64
	// salience is the like, for judging relevance rather than order: see salienceOf.
	salience []float64
	// holding is how many of these documents have each concept.
	holding []int
	matcher *matcher

	// leastCosine is the floor in a small collection, and floor that in this one, or 0 while meaning is not used.
	leastCosine, floor float64
	// bestCosine is that of the nearest candidate.
	bestCosine float64
	// inflation is how much meaning has added to the best score, as a share of it.
	inflation float64

	// The nominees, best first, move from the heap to the list as they are needed.
	waiting  nomineeHeap
	nominees []nominee
	// read holds the candidates scored so far, by Seq.
	read map[int64]*candidate
}

func (r *run) collect(kind db.Kind, q *query) (*collection, error) {
	totals, err := r.reader.Totals(kind)
	c := &collection{
		run:      r,
		kind:     kind,
		query:    q,
		settings: settingsFor(kind),
		totals:   totals,
		worth:    make([]float64, len(q.concepts)),
		salience: make([]float64, len(q.concepts)),
		holding:  make([]int, len(q.concepts)),
		matcher:  newMatcher(r.analyser, q),
		read:     map[int64]*candidate{},
	}
	c.leastCosine = c.settings.leastCosine
	if err != nil || totals.Documents == 0 {
		return c, err
	}

	for i, concept := range q.concepts {
		documents := 0
		for _, f := range concept.forms {
			n, err := r.frequency(kind, f.term)
			if err != nil {
				return nil, err
			}
			documents = max(documents, n)
		}

		c.worth[i] = c.weight(i) * math.Pow(rarity(documents, totals.Documents), c.settings.rarityPower)
		c.salience[i] = salienceOf(concept, documents, totals.Documents)
		c.holding[i] = documents
	}

	if q.exact {
		return c, c.nominatePhrase()
	}
	return c, c.nominate()
}

// rarity is an inverse document frequency that stays positive for the commonest term.
func rarity(holding, all int) float64 {
	holding = min(holding, all)
	return math.Log(1 + (float64(all-holding)+.5)/(float64(holding)+.5))
}

// salienceOf says how much finding a concept shows a record to be relevant. A
// word that no record has counts no more than one that a single record has, and
// a handful of records is not enough to call any word common.
func salienceOf(c concept, holding, all int) float64 {
	const assumedOthers, lightShare = 20, .3

	salience := rarity(max(holding, 1), all+assumedOthers)
	switch {
	case c.file && c.joined:
		return 0 // a mention of it is enough by itself
	case c.joined:
		return salience * joinedWeight
	case !c.isTelling():
		return salience * lightShare
	}

	return salience
}

func (c *collection) weight(concept int) float64 {
	if asked := c.query.concepts[concept]; asked.light {
		return asked.weight * c.settings.lightWeight
	}
	return c.query.concepts[concept].weight
}

func (c *collection) averageLength() float64 {
	return max(float64(c.totals.Length)/float64(max(c.totals.Documents, 1)), 1)
}

// seqs returns the documents at these ranks among the nominees.
func (c *collection) seqs(from, to int) ([]int64, error) {
	for len(c.nominees) < to && len(c.waiting) > 0 {
		n := heap.Pop(&c.waiting).(nominee)
		if n.slot >= 0 {
			var err error
			if n.seq, err = c.generation.Seq(int(n.slot)); err != nil {
				return nil, fromIndex(err)
			}
		}
		c.nominees = append(c.nominees, n)
	}

	var seqs []int64
	for _, n := range c.nominees[min(from, len(c.nominees)):min(to, len(c.nominees))] {
		seqs = append(seqs, n.seq)
	}
	return seqs, nil
}

// gather scores the best nominees that pass the filter, until it has those of
// want records. The filter comes before the cut, however far down that leads.
func (c *collection) gather(filter db.Filter, want int) ([]*candidate, error) {
	found, err := c.descend(filter, want, math.MaxInt)
	for _, p := range c.query.periods {
		if err != nil || len(c.waiting) == 0 {
			continue
		}

		dated := filter
		dated.Since = max(filter.Since, db.TimeOf(p.from))
		if until := db.TimeOf(p.until.Add(2 * day)); filter.Until == 0 || until < filter.Until {
			dated.Until = until
		}

		var more []*candidate
		more, err = c.descend(dated, want/2, maxDatedNominees)
		found = union(found, more)
	}

	if err != nil {
		return nil, err
	}
	return c.addByMeaning(found, filter, want)
}

func (c *collection) descend(filter db.Filter, want, deepest int) ([]*candidate, error) {
	var found []*candidate
	records := map[string]bool{}
	for rank := 0; len(records) < want && rank < deepest; {
		// Expect the rest to pass as often as those so far did.
		step := min(max((want-len(records))*(rank+1)/(len(records)+1), 8), 4096, deepest-rank)
		seqs, err := c.seqs(rank, rank+step)
		if err != nil || len(seqs) == 0 {
			return found, err
		}

		rank += step
		passed, err := c.load(seqs, filter)
		if err != nil {
			return nil, err
		}

		for _, candidate := range passed {
			if c.query.exact && !strings.Contains(analysis.Fold(candidate.Text), c.query.phrases[0]) {
				continue
			}
			found = append(found, candidate)
			records[candidate.Record.RecordID()] = true
		}
	}

	return found, nil
}

// load reads and scores those of the documents that pass the filter and that the audience is allowed.
// Every candidate comes through here.
func (c *collection) load(seqs []int64, filter db.Filter) ([]*candidate, error) {
	documents, err := c.reader.Documents(c.kind, seqs, filter)

	loaded := make([]*candidate, 0, len(documents))
	for _, d := range documents {
		if !c.audience.Allows(d.Record) {
			continue
		}
		if c.read[d.Seq] == nil {
			c.read[d.Seq] = c.score(d)
		}
		loaded = append(loaded, c.read[d.Seq])
	}
	return loaded, err
}

// passing scores up to limit records that pass a filter, whether or not they match the query.
func (c *collection) passing(filter db.Filter, limit int) ([]*candidate, error) {
	filter.Limit = limit
	seqs, err := c.reader.Passing(c.kind, filter)
	if err != nil || len(seqs) == 0 {
		return nil, err
	}
	return c.load(seqs, db.Filter{Checkout: filter.Checkout})
}

func union(these, those []*candidate) []*candidate {
	has := make(map[*candidate]bool, len(these))
	for _, c := range these {
		has[c] = true
	}

	for _, c := range those {
		if !has[c] {
			these = append(these, c)
		}
	}
	return these
}
