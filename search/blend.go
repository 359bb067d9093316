package search

import (
	"math"
	"slices"
)

// How meaning counts beside words. docs/figures.md names the data on which these were chosen.
const (
	// Unrelated texts reach about this cosine, so only what lies above it counts.
	chanceCosine = .1
	// A cosine is worth at least this many times as much as a score for words, so that a poor match of words
	// does not count as a perfect one just for being the best.
	leastWordsPerCosine = 2
)

// floorAmong is the cosine that makes a document a hit by its meaning alone. The more passages there are,
// the closer the nearest one comes by chance.
func (c *collection) floorAmong(passages int) float64 {
	const fewPassages, risePerTenfold, mostRise = 100, .09, .27
	return c.leastCosine + min(risePerTenfold*math.Log10(max(float64(passages)/fewPassages, 1)), mostRise)
}

// meaningWeight is lower for a long query, whose many words say more than one vector can.
func (c *collection) meaningWeight() float64 {
	const shortQueryWords, leastShare = 10, .4

	share := math.Sqrt(shortQueryWords / float64(max(len(c.query.concepts), shortQueryWords)))
	return c.settings.meaningWeight * max(share, leastShare)
}

// isNear reports whether a candidate is a hit by its meaning alone.
func (cand *candidate) isNear() bool {
	return cand.from.floor > 0 && cand.closeness.Cosine >= cand.from.floor
}

// blend adds to each candidate's score what its meaning earns. It goes by scores and not by ranks, which would let
// a slight lead in meaning overturn a clear one in words.
func (c *collection) blend(candidates []*candidate) {
	var bestWords, bestCosine float64
	for _, cand := range candidates {
		bestWords = max(bestWords, cand.parts.words())
		bestCosine = max(bestCosine, cand.closeness.Cosine)
	}

	unit := max(bestWords, leastWordsPerCosine*bestCosine)
	earned := func(cosine float64) float64 { return unit * c.meaningWeight() * max(cosine-chanceCosine, 0) }
	c.bestCosine = max(c.bestCosine, bestCosine)
	c.inflation = earned(bestCosine) / max(unit, 1e-9)

	named := holdingMost(candidates, literalsIn(c.query.text))
	for _, cand := range candidates {
		switch {
		case named[cand]:
			cand.parts.meaning = earned(bestCosine)
		case cand.hasVector:
			cand.parts.meaning = earned(cand.closeness.Cosine)
		case bestWords > 0: // a text in another language must not fall behind for that
			cand.parts.meaning = earned(bestCosine) * cand.parts.words() / bestWords
		}

		cand.score = cand.parts.sum()
		if cand.isNear() && cand.parts.words() == 0 {
			cand.best = max(slices.IndexFunc(cand.passages, cand.isNearest), 0)
		}
	}
}

// holdingMost returns the candidates that have the most of the very names that were asked for. Nothing can be nearer
// than that. They need not have all, since a query may name a file or a line that no record knows.
func holdingMost(candidates []*candidate, literals []string) map[*candidate]bool {
	holders := map[*candidate]bool{}
	if len(literals) == 0 {
		return holders
	}

	most := 1
	for _, cand := range candidates {
		if cand.parts.whole == 0 {
			continue
		}

		held := countHeld(cand.Text, literals)
		if held > most {
			most = held
			clear(holders)
		}
		if held == most {
			holders[cand] = true
		}
	}
	return holders
}

// isNearest reports whether a passage lies in the stretch of text whose meaning is nearest to the query's.
func (cand *candidate) isNearest(p passage) bool {
	return cand.isNear() && p.start < cand.closeness.End && cand.closeness.Start < p.end
}

// shareOfNearest says, from a half to 1, how much of that stretch a passage makes up.
func (cand *candidate) shareOfNearest(p passage) float64 {
	within := min(p.end, cand.closeness.End) - max(p.start, cand.closeness.Start)
	return .5 + .5*float64(within)/float64(max(cand.closeness.End-cand.closeness.Start, 1))
}
