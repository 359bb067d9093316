package search

// weighAcrossKinds marks down a candidate that owes its score to words which only look telling within its own kind.
// Among three episodes every word is rare, and one that has the query's common words would beat the memory that has
// all.
func weighAcrossKinds(collections []*collection, candidates []*candidate) {
	if len(collections) < 2 {
		return
	}

	first := collections[0]
	worth := make([]float64, len(first.worth))
	documents := 0
	total := 0.0
	for _, c := range collections {
		documents += c.totals.Documents
	}

	for i := range worth {
		holding := 0
		for _, c := range collections {
			holding += c.holding[i]
		}
		worth[i] = first.weight(i) * rarity(holding, documents)
		total += worth[i]
	}

	for _, cand := range candidates {
		var own, overall float64
		ownTotal := cand.from.totalWorth()
		for i, count := range cand.found {
			if count > 0 {
				own += cand.from.worth[i] / ownTotal
				overall += worth[i] / total
			}
		}

		if overall < own {
			cand.penalty = 1 - overall/own
		}

		// Meaning adds more to a memory's score than to an episode's, which must not decide between the two.
		if cand.from.inflation > 0 {
			ofWords := cand.parts.words() / max(cand.parts.sum(), 1e-9)
			cand.penalty = 1 - (1-cand.penalty*ofWords)/(1+cand.from.inflation)
		}
	}
}
