package search

import (
	"cmp"
	"slices"
	"strings"

	"agent-kernel/db"
)

// This file lays out what a packer has taken.

// inOrder sorts what was taken: by section, then records by score, and an episode's passages in their own order.
// A hook's rules stand in the order in which they were written, since one may qualify the one before.
// leader returns the candidate that stands for an item's record, which for an episode is its best part.
func (p *packer) inOrder() (items []item, leader func(item) *candidate) {
	bestPart := map[string]*candidate{}
	for _, it := range p.taken {
		id := it.from.Record.RecordID()
		if it.section == sectionEpisodes && (bestPart[id] == nil || byScore(it.from, bestPart[id]) < 0) {
			bestPart[id] = it.from
		}
	}

	leader = func(it item) *candidate {
		if it.section == sectionEpisodes {
			return bestPart[it.from.Record.RecordID()]
		}
		return it.from
	}

	items = slices.SortedFunc(slices.Values(p.taken), func(a, b item) int {
		if a.section == b.section && a.section <= sectionRules && p.asked.Focus != FocusAll {
			return cmp.Or(cmp.Compare(a.from.date, b.from.date), cmp.Compare(a.from.Seq, b.from.Seq))
		}
		return cmp.Or(
			cmp.Compare(a.section, b.section),
			byScore(leader(a), leader(b)),
			cmp.Compare(a.from.Part, b.from.Part),
			cmp.Compare(a.passage, b.passage),
		)
	})
	return items, leader
}

func (p *packer) render(s selection) *Context {
	omitted := p.omitted()
	c := &Context{
		Rules:        []Result{},
		Lessons:      []Result{},
		Episodes:     []Result{},
		Pending:      []Result{},
		Omitted:      s.unread + len(omitted),
		Untold:       s.heldBack,
		IsTooCrowded: s.isCrowded && len(s.rules) == 0,
		Explanation:  p.explanation,
	}
	for _, cand := range omitted {
		if cand.Record.Kind() == db.KindMemory {
			c.Untold++
		}
	}

	results := [sections]*[]Result{&c.Rules, &c.Rules, &c.Lessons, &c.Episodes, &c.Pending}

	items, leader := p.inOrder()

	var text strings.Builder
	var shown *db.Episode
	for i, it := range items {
		if i == 0 || it.section != items[i-1].section {
			text.WriteString(it.section.heading())
		}

		if i == 0 || leader(it) != leader(items[i-1]) {
			result := leader(it).result()
			if episode, ok := result.Record.(*db.Episode); ok {
				text.WriteString(episodeSource(episode))
				excerpt := *episode
				excerpt.Text = ""
				shown = &excerpt
				result.Record = shown
				result.Partial = true
			}

			*results[it.section] = append(*results[it.section], result)
		}

		text.WriteString(it.text)
		if it.section == sectionEpisodes {
			shown.Text += it.excerpt() + "\n"
		}
	}
	c.Text = text.String() + omissionLine(p.asked.Focus, c.Omitted, s.open)
	return c
}
