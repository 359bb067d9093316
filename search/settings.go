package search

import "agent-kernel/db"

// saturation holds BM25's two constants: k1 says how long repeats of a term keep
// counting, and b how much a text's length counts against it.
type saturation struct{ k1, b float64 }

// settings is the one ranking setting of a kind of record. docs/figures.md names the data on which they were chosen.
type settings struct {
	whole saturation
	// A concept is worth its rarity to the power of rarityPower, times its mean count
	// in the documents that hold it to the power of topicPower: a subject recurs, a passing word does not.
	rarityPower, topicPower float64
	// lightWeight is what is left of a light word's worth.
	lightWeight                           float64
	passageWeight, pairWeight, dateWeight float64
	// meaningWeight is what a cosine of 1 is worth, in best matches of words. leastCosine is the floor for a hit by
	// meaning alone, in a small collection.
	meaningWeight, leastCosine float64
	// pool is how many records are read and scored, at the least.
	pool int
}

func settingsFor(kind db.Kind) settings {
	if kind == db.KindEpisode {
		return settings{
			whole:         saturation{1.6, .65},
			rarityPower:   .8,
			topicPower:    .5,
			lightWeight:   .4,
			passageWeight: 1.5,
			pairWeight:    .5,
			dateWeight:    1,
			meaningWeight: 1.5,
			leastCosine:   .3,
			pool:          40,
		}
	}
	return settings{
		whole:         saturation{1.5, .8},
		rarityPower:   1,
		topicPower:    .25,
		lightWeight:   1,
		passageWeight: .4,
		pairWeight:    .2,
		dateWeight:    .1,
		meaningWeight: 3.5,
		leastCosine:   .25,
		pool:          50,
	}
}

// What a token is worth beside the query's own word.
const (
	synonymShare = .9
	typoShare    = .5
	familyShare  = .3
)

const (
	// joinedWeight is the weight of a whole identifier or path, whose pieces count as well.
	joinedWeight = .5
	// titleWeight is the weight of a word in the first of a query's several lines.
	titleWeight  = 2
	phraseWeight = .6
	// passageK1 is BM25's k1 within a passage, where length does not count.
	passageK1 = .9
	// A pair of concepts may have one word between them, and counts half when it is the other way round.
	maxPairGap, reversedPairShare = 2, .5
)

// Factors on a passage's score.
const (
	userEmphasis     = 1.6 // the user said it, and not the assistant
	questionEmphasis = .85 // it only asks
)

// How many days it takes a record's closeness to a named period to fall to 1/e.
const daysBefore, daysAfter = 2, 7
