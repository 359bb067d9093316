package search

import (
	"cmp"
	"context"
	"slices"

	"agent-kernel/db"
)

// Search returns the records that match a query best.
func (e *Engine) Search(ctx context.Context, asked Query) (answer *Answer, err error) {
	if err := checkQuerySize(asked.Text); err != nil {
		return nil, err
	}

	kinds := asked.Kinds
	limit := cmp.Or(max(asked.Limit, 0), DefaultLimit)
	if len(kinds) == 0 {
		kinds = db.SearchableKinds()
	}

	err = e.view(ctx, asked.Audience, asked.Explain, func(r *run) error {
		if asked.ByMeaning {
			r.inquiry = e.inquire(ctx, asked.Text, kinds...)
			defer r.inquiry.finish(r.explanation)
		}

		q, err := r.understand(asked.Text, kinds)
		if err != nil {
			return err
		}

		var all []*candidate
		var collections []*collection
		for _, kind := range kinds {
			c, err := r.collect(kind, q)
			if err != nil {
				return err
			}

			found, err := c.find(asked.Filter, limit)
			if err != nil {
				return err
			}
			all = append(all, found...)
			collections = append(collections, c)
		}

		weighAcrossKinds(collections, all)
		answer, err = r.answer(ranked(all, asked.situation()), limit)
		return err
	})

	return answer, err
}

func (q Query) situation() situation { return situation{q.Project, q.Root, q.Filter.Files} }

// understand analyses a query that will be put to these kinds.
func (r *run) understand(text string, kinds []db.Kind) (*query, error) {
	q := r.parseQuery(text)
	err := r.correctTypos(q, kinds)
	r.explainQuery(q)
	return q, err
}

// find scores enough records to choose limit from. A query without words finds
// the records that name the filter's files.
func (c *collection) find(filter db.Filter, limit int) ([]*candidate, error) {
	want := max(c.settings.pool, min(limit, c.totals.Documents)*3/2)
	if len(c.query.concepts) > 0 || len(filter.Files) == 0 {
		return c.gather(filter, want)
	}
	found, err := c.passing(filter, want)
	for _, cand := range found {
		cand.parts.file = 1
	}
	return found, err
}

// ranked gives candidates their final scores, and returns the best of each record in order.
func ranked(candidates []*candidate, at situation) []*candidate {
	for _, cand := range candidates {
		cand.adjust(at)
	}
	slices.SortFunc(candidates, byScore)
	return bestOfEachRecord(candidates)
}
