package search

import (
	"cmp"
	"slices"
	"strings"

	"agent-kernel/db"
)

const (
	// answerShare is what a passage gets in addition from a question just before it.
	answerShare = .2
	// meaningShare is what a passage gets of the cosine, if it is in the stretch that is nearest in meaning.
	meaningShare = .5
	// episodeShare is what the best episode adds to each of its passages.
	episodeShare = .6
	// minShareOfBestPassage leaves the weakest passages out even if there is room.
	minShareOfBestPassage = .25
)

// neighbourShares is what a passage gets of the scores from two before it to two after it.
// An answer often lacks the words of the question that it follows.
var neighbourShares = [...]float64{.2, .4, 1, .2, .1}

// passageItems values the passages of episodes sorted by score, and returns those worth showing, best first.
func passageItems(episodes []*candidate) []item {
	if len(episodes) == 0 {
		return nil
	}

	worth := passageWorth(episodes)
	counts := make([]float64, len(worth))
	var items []item
	best := 0.0

	for _, cand := range episodes {
		// own is padded, so that own[i:] starts two passages before passage i.
		const reach = len(neighbourShares) / 2

		own := make([]float64, len(cand.passages)+2*reach)
		for i := range cand.passages {
			own[i+reach] = windowScore(cand.passages[i:i+1], worth, counts)
		}

		for i := range cand.passages {
			value := 0.0
			for j, share := range neighbourShares {
				value += share * own[i+j]
			}
			if i > 0 && cand.passages[i-1].question {
				value += answerShare * own[i+reach-1]
			}
			if cand.isNearest(cand.passages[i]) {
				value += meaningShare * cand.closeness.Cosine
			}

			// Far from any hit, a passage is shown only for the file or the date of its episode.
			unrelated := value == 0 && cand.parts.file == 0 && cand.parts.date < cand.from.settings.dateWeight/2
			if unrelated || cand.isMetadata(i) {
				continue
			}

			value = (value + episodeShare*cand.score/episodes[0].score) * cand.passages[i].emphasis()
			best = max(best, value)
			items = append(items, item{section: sectionEpisodes, from: cand, passage: i, value: value})
		}
	}

	items = slices.DeleteFunc(items, func(it item) bool { return it.value < best*minShareOfBestPassage })
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(b.value, a.value) })
	return items
}

// isMetadata reports whether a passage is an episode's title, tags or files, which are searched but not quoted.
func (cand *candidate) isMetadata(i int) bool {
	episode := cand.Record.(*db.Episode)
	p := cand.passages[i]
	return p.start < len(cand.Text)-len(episode.Text) && !strings.Contains(episode.Summary, cand.Text[p.start:p.end])
}

// passageWorth weighs each concept mostly by its rarity among the passages at hand. The weights add up to 1.
func passageWorth(episodes []*candidate) []float64 {
	from := episodes[0].from
	holding := make([]int, len(from.worth))
	all := 0

	for _, cand := range episodes {
		all += len(cand.passages)
		for _, p := range cand.passages {
			for i, h := range p.hits {
				if !slices.ContainsFunc(p.hits[:i], func(earlier hit) bool { return earlier.concept == h.concept }) {
					holding[h.concept]++
				}
			}
		}
	}

	worth := make([]float64, len(holding))
	total := 0.0
	for i, n := range holding {
		if n > 0 {
			worth[i] = from.worth[i]/2 + from.weight(i)*rarity(n, all)
			total += worth[i]
		}
	}

	for i := range worth {
		worth[i] /= max(total, 1e-9)
	}
	return worth
}
