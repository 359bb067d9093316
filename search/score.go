package search

import (
	"math"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/text/analysis"
	"agent-kernel/search/vectors"
)

// candidate is a document that has been read and scored.
type candidate struct {
	// view is set by shown.
	view db.Record
	db.Document
	date     db.Time
	project  string
	from     *collection
	passages []passage
	// best is the index of the passage that matches best.
	best int
	// found is how often each concept occurs.
	found []float64
	// closeness is zero unless meaning counts too.
	closeness vectors.Closeness
	hasVector bool
	parts     scoreParts
	// score is the sum of parts, after any adjustments.
	score       float64
	adjustments []adjustment
	// penalty is the share of its score that it loses beside other kinds.
	penalty float64

	match   Match
	verdict string
	stale   bool
	// weighedFor has a rule's reasons beyond the query's words, if an explanation was asked for.
	weighedFor []string
	// isAskedFor is set for a rule that something in the task points at.
	isAskedFor bool
}

// scoreParts are in units of what the whole query is worth, so that kinds can be compared.
type scoreParts struct {
	whole, passage, pairs, phrases, date, meaning, file, failure float64
	// need is set for a rule in a context, and then takes the place of the others.
	need float64
}

func (p scoreParts) sum() float64 {
	if p.need > 0 {
		return p.need
	}
	return p.words() + p.meaning + p.file + p.failure
}

// words is the part of the score that the query's text earned.
func (p scoreParts) words() float64 { return p.whole + p.passage + p.pairs + p.phrases + p.date }

// saturate is BM25's term frequency factor. relativeLength is 1 for a text of average length.
func (s saturation) saturate(count, relativeLength float64) float64 {
	return count * (s.k1 + 1) / (count + s.k1*(1-s.b+s.b*relativeLength))
}

func (c *collection) totalWorth() (total float64) {
	for _, worth := range c.worth {
		total += worth
	}
	return max(total, 1e-9)
}

func (c *collection) score(d db.Document) *candidate {
	cand := &candidate{Document: d, from: c, passages: c.matcher.passages(d.Text), found: make([]float64, len(c.worth))}
	cand.date, cand.project = origin(d.Record)
	for _, p := range cand.passages {
		for _, h := range p.hits {
			cand.found[h.concept] += h.share
		}
	}

	total := c.totalWorth()
	length := float64(d.Length) / c.averageLength()
	for i, count := range cand.found {
		if count > 0 {
			cand.parts.whole += c.worth[i] * c.settings.whole.saturate(count, length) / total
		}
	}

	var best float64
	best, cand.best = c.bestPassage(cand.passages)
	cand.parts.passage = c.settings.passageWeight * best / total
	cand.parts.pairs = c.settings.pairWeight * c.pairWorth(cand.passages, length) / total

	if len(c.query.phrases) > 0 && cand.parts.whole > 0 {
		folded := analysis.Fold(d.Text)
		for _, phrase := range c.query.phrases {
			if strings.Contains(folded, phrase) {
				cand.parts.phrases += phraseWeight / float64(len(c.query.phrases))
			}
		}
	}

	for _, p := range c.query.periods {
		cand.parts.date = max(cand.parts.date, c.settings.dateWeight*p.closeness(cand.date))
	}
	cand.score = cand.parts.sum()
	return cand
}

// bestPassage returns the highest score of a passage, and its index. Half of the
// score is the passage's own, and half is that of it and its two neighbours together.
func (c *collection) bestPassage(passages []passage) (best float64, at int) {
	const usualWords = 15

	counts := make([]float64, len(c.worth))
	for i := range passages {
		p := &passages[i]
		if len(p.hits) == 0 {
			continue
		}

		score := windowScore(passages[i:i+1], c.worth, counts) +
			windowScore(passages[max(i-1, 0):min(i+2, len(passages))], c.worth, counts)

		// A full sentence says more about a word than a short remark that has it.
		score *= p.emphasis() * math.Pow(float64(p.words+1)/usualWords, .1) / 2
		if score > best {
			best = score
			at = i
		}
	}

	return best, at
}

// windowScore is BM25 over a few passages. counts is scratch space, zero before and after.
func windowScore(window []passage, worth, counts []float64) (score float64) {
	for i := range window {
		for _, h := range window[i].hits {
			counts[h.concept] += h.share
		}
	}

	for i := range window {
		for _, h := range window[i].hits {
			if count := counts[h.concept]; count > 0 {
				score += worth[h.concept] * saturation{k1: passageK1}.saturate(count, 1)
				counts[h.concept] = 0
			}
		}
	}
	return score
}

// pairWorth rewards neighbours in the query that are neighbours in the text too.
func (c *collection) pairWorth(passages []passage, relativeLength float64) (worth float64) {
	type seen struct {
		pair  [2]int
		count float64
	}
	var pairs []seen
	for _, p := range passages {
		for i, second := range p.hits {
			for j := i - 1; j >= 0 && second.position-p.hits[j].position <= maxPairGap; j-- {
				first := p.hits[j]
				pair := [2]int{first.concept, second.concept}
				count := first.share * second.share
				if !c.query.pairs[pair] {
					pair = [2]int{second.concept, first.concept}
					count *= reversedPairShare
				}

				if !c.query.pairs[pair] || first.position == second.position {
					continue
				}

				count /= float64(second.position - first.position)
				if at := slices.IndexFunc(pairs, func(s seen) bool { return s.pair == pair }); at >= 0 {
					pairs[at].count += count
				} else {
					pairs = append(pairs, seen{pair, count})
				}
			}
		}
	}

	for _, s := range pairs {
		worth += math.Sqrt(c.worth[s.pair[0]]*c.worth[s.pair[1]]) * c.settings.whole.saturate(s.count, relativeLength)
	}
	return worth
}

// coverage is the share of the query that a candidate holds. No record holds all
// of a long query, so it is measured against the query's most telling words.
func (cand *candidate) coverage() float64 {
	var held, wanted float64
	for i, count := range cand.found {
		held += cand.from.salience[i] * min(count, 1)
	}

	sorted := slices.Sorted(slices.Values(cand.from.salience))
	telling := min(max(len(sorted)/3, 4), 10)
	for _, salience := range sorted[max(len(sorted)-telling, 0):] {
		wanted += salience
	}
	return min(held/max(wanted, 1e-9), 1)
}

// origin returns a record's date and project.
func origin(record db.Record) (db.Time, string) {
	switch r := record.(type) {
	case *db.Memory:
		return r.CreatedAt, r.ProjectID
	case *db.Proposal:
		return r.CreatedAt, r.ProjectID
	case *db.Lesson:
		return r.LastSeenAt, r.ProjectID
	case *db.Episode:
		return r.CreatedAt, r.ProjectID
	}
	return 0, ""
}
