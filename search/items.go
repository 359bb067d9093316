package search

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/text/analysis"
	"agent-kernel/internal/text/spelling"
)

// ItemQuery asks for the best among things that are not in the store, such as a project's functions.
type ItemQuery struct {
	Text  string
	Items []Item
	// Limit defaults to that of a search.
	Limit int
}

// Item is one such thing. Its Name counts for more than its Text.
type Item struct {
	Name, Text string
	// Weight scales the item's score. Zero leaves it as it is.
	Weight float64
}

// RankedItem is an item's place in the query's list, and its score.
type RankedItem struct {
	Index int
	// Score is between 0 and 1. A name that has all of the query scores about 0.75.
	Score float64
}

// RankItems returns the items that match, best first. It reads the query and scores as Search does.
func (e *Engine) RankItems(ctx context.Context, asked ItemQuery) (ranked []RankedItem, err error) {
	if err := checkQuerySize(asked.Text); err != nil {
		return nil, err
	}

	err = e.view(ctx, audience.Audience{}, false, func(r *run) error {
		q := r.parseQuery(asked.Text)
		holding := r.itemsHolding(q, asked.Items)
		if r.correctItemTypos(q, asked.Items, holding) {
			holding = r.itemsHolding(q, asked.Items)
		}
		ranked = r.scoreItems(q, asked.Items, holding)
		return ctx.Err()
	})

	slices.SortStableFunc(ranked, func(a, b RankedItem) int { return cmp.Compare(b.Score, a.Score) })
	limit := cmp.Or(max(asked.Limit, 0), DefaultLimit)
	return ranked[:min(len(ranked), limit)], err
}

func wholeText(i Item) string { return i.Name + "\n" + i.Text }

// itemCounts is what an index would know of the items.
type itemCounts struct {
	// byConcept counts the items that hold each concept, and matching lists those that hold any.
	byConcept, matching []int
	length              int
}

func (r *run) itemsHolding(q *query, items []Item) itemCounts {
	m := newMatcher(r.analyser, q)
	counts := itemCounts{byConcept: make([]int, len(q.concepts))}
	lastHolder := make([]int, len(q.concepts))

	for i, item := range items {
		matches := false
		r.analyser.Scan(wholeText(item), func(t analysis.Token) {
			if t.Role == analysis.Word {
				counts.length++
			}
			for _, found := range m.meaningsOf(t) {
				matches = true
				if lastHolder[found.concept] != i+1 && found.share > familyShare {
					lastHolder[found.concept] = i + 1
					counts.byConcept[found.concept]++
				}
			}
		})
		if matches {
			counts.matching = append(counts.matching, i)
		}
	}

	return counts
}

// correctItemTypos gives each word that no item holds the terms of names that are one edit from it.
func (r *run) correctItemTypos(q *query, items []Item, counts itemCounts) (corrected bool) {
	var terms []string
	for i := range q.concepts[:min(len(q.concepts), maxTypedConcepts)] {
		c := &q.concepts[i]
		if counts.byConcept[i] > 0 || c.joined || q.exact || utf8.RuneCountInString(c.word) < minTypoLetters {
			continue
		}
		if terms == nil {
			terms = r.nameTerms(items)
		}

		own := c.forms[0].term
		for _, term := range terms {
			if term[0] == own[0] && len(term) >= minTypoLetters-1 && spelling.Distance(own, term, 1) <= 1 {
				c.addForm(form{term, typoShare, "typo"})
				corrected = true
			}
		}
	}

	return corrected
}

func (r *run) nameTerms(items []Item) []string {
	seen := map[string]bool{}
	for _, item := range items {
		r.analyser.Scan(item.Name, func(t analysis.Token) {
			if t.Role == analysis.Word {
				seen[r.analyser.Term(t)] = true
			}
		})
	}
	return slices.Sorted(maps.Keys(seen))
}

// itemCollection scores texts by what is known of the items, as if an index held them.
func (r *run) itemCollection(q *query, items int, counts itemCounts) *collection {
	c := &collection{
		run:      r,
		query:    q,
		settings: settingsFor(db.KindMemory),
		matcher:  newMatcher(r.analyser, q),
		totals:   db.Totals{Documents: items, Length: counts.length},
		worth:    make([]float64, len(q.concepts)),
	}

	for i, holding := range counts.byConcept {
		c.worth[i] = c.weight(i) * math.Pow(rarity(max(holding, 1), items), c.settings.rarityPower)
	}
	return c
}

func (r *run) scoreItems(q *query, items []Item, counts itemCounts) (ranked []RankedItem) {
	const usualNameWords = 3

	whole := r.itemCollection(q, len(items), counts)
	names := *whole
	names.totals = db.Totals{Documents: 1, Length: usualNameWords}
	score := func(c *collection, text string) *candidate {
		_, length := r.analyser.Stream(text)
		return c.score(db.Document{Text: text, Length: length})
	}

	for _, i := range counts.matching {
		all := score(whole, wholeText(items[i]))
		if !q.exact || all.parts.phrases > 0 {
			sum := (all.score + score(&names, items[i].Name).score) * cmp.Or(items[i].Weight, 1)
			ranked = append(ranked, RankedItem{Index: i, Score: sum / (sum + 1)})
		}
	}
	return ranked
}
