package search

import (
	"cmp"
	"math"
	"slices"
)

// passageItems values every passage of the episodes, and returns those worth showing, best first.
func passageItems(episodes []*candidate) []item {
	if len(episodes) == 0 {
		return nil
	}
	from := episodes[0].from
	worth := passageWorth(from, episodes)
	counts := make([]float64, len(worth))
	var items []item
	best := 0.0
	for _, k := range episodes {
		own := make([]float64, len(k.passages))
		for i := range k.passages {
			own[i] = windowScore(k.passages[i:i+1], worth, counts, saturation{T("p.k1", .6), T("p.b", .3)})
		}
		at := func(i int) float64 {
			if i < 0 || i >= len(own) {
				return 0
			}
			return own[i]
		}
		for i, p := range k.passages {
			value := own[i] + T("p.prev", .4)*at(i-1) + T("p.next", .2)*at(i+1) + T("p.prev2", .15)*at(i-2) + T("p.next2", .1)*at(i+2)
			value += T("p.ep", .3) * k.score / episodes[0].score
			value *= math.Pow(float64(p.words+1), T("p.len", 0))
			best = max(best, value)
			items = append(items, item{section: sectionEpisodes, from: k, passage: i, value: value})
		}
	}
	items = slices.DeleteFunc(items, func(it item) bool { return it.value < best*T("p.cut", .1) })
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(b.value, a.value) })
	return items
}

// passageWorth weighs each concept by its rarity among the passages at hand as well as among episodes.
func passageWorth(from *collection, episodes []*candidate) []float64 {
	holding, all := make([]int, len(from.worth)), 0
	for _, k := range episodes {
		for _, p := range k.passages {
			all++
			for i, h := range p.hits {
				if !slices.ContainsFunc(p.hits[:i], func(earlier hit) bool { return earlier.concept == h.concept }) {
					holding[h.concept]++
				}
			}
		}
	}
	worth, total := make([]float64, len(holding)), 0.0
	for i, n := range holding {
		if n > 0 {
			worth[i] = T("p.mix", .5)*from.worth[i] + from.query.concepts[i].weight*rarity(n, all)
			total += worth[i]
		}
	}
	for i := range worth {
		worth[i] /= max(total, 1e-9)
	}
	return worth
}
