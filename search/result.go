package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"agent-kernel/db"
)

const (
	snippetBytes = 240
	// maxWholeEpisodeParts is the longest episode that a result carries whole.
	maxWholeEpisodeParts = 8
)

func rounded(score float64) float64 { return math.Round(score*1e4) / 1e4 }

// byScore orders candidates best first. Ties go to the newer record, then by id,
// so that the order does not depend on which index nominated them.
func byScore(a, b *candidate) int {
	if order := cmp.Compare(b.score, a.score); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(b.date, a.date), cmp.Compare(a.Record.RecordID(), b.Record.RecordID()),
		cmp.Compare(a.Part, b.Part))
}

// bestOfEachRecord keeps the first candidate of each record.
func bestOfEachRecord(sorted []*candidate) []*candidate {
	type key struct {
		kind db.Kind
		id   string
	}

	seen := map[key]bool{}
	return slices.DeleteFunc(sorted, func(c *candidate) bool {
		record := key{c.Record.Kind(), c.Record.RecordID()}
		repeated := seen[record]
		seen[record] = true
		return repeated
	})
}

// answer turns the first candidates into results.
func (r *run) answer(sorted []*candidate, limit int) (*Answer, error) {
	answer := &Answer{Results: []Result{}, Explanation: r.explanation}
	for i, c := range sorted {
		if i >= limit {
			r.leaveOut(c, fmt.Sprintf("ranked %d, past the limit of %d", i+1, limit))
			continue
		}

		result := c.result()
		if episode, ok := c.Record.(*db.Episode); ok {
			parts, err := r.reader.EpisodeParts(episode.ID)
			result.Partial = parts > maxWholeEpisodeParts
			if err == nil && parts > 1 && !result.Partial {
				result.Record, err = r.reader.Get(db.KindEpisode, episode.ID)
			}
			if err != nil {
				return nil, err
			}
		}

		answer.Results = append(answer.Results, result)
	}

	return answer, nil
}

// shown returns the record as the audience may have it. The whole record is what is matched and scored.
func (cand *candidate) shown() db.Record {
	if cand.view == nil {
		cand.view = cand.from.audience.View(cand.Record)
	}
	return cand.view
}

func (cand *candidate) result() Result {
	result := Result{
		Record: cand.shown(),
		Kind:   cand.Record.Kind(),
		Score:  rounded(cand.score),
		Match:  cand.match,
		Stale:  cand.stale,
	}

	quoted := cand
	if result.Record != cand.Record {
		// The best passage may be one that is withheld, so it is chosen again.
		quoted = cand.from.score(db.DocumentOf(result.Record))
	}

	stretches := quoted.stretches()
	result.Snippet, result.Highlights = quoted.snippet(stretches)
	for _, s := range stretches {
		result.Quotes = append(result.Quotes, quoted.Text[s.start:s.end])
	}

	if cand.from.explanation != nil {
		result.Why = cand.why()
		result.Reasons = cand.reasons()
	}
	return result
}
