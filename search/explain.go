package search

import (
	"fmt"

	"agent-kernel/internal/text/visible"
)

// maxExplainedWords keeps the explanation of a pasted log readable.
const maxExplainedWords = 16

func abridged(words []string) string { return visible.SomeOf(words, maxExplainedWords) }

// explainQuery notes how a query was read.
func (r *run) explainQuery(q *query) {
	if r.explanation == nil {
		return
	}

	var words []string
	for _, c := range q.concepts {
		word := c.word
		for _, f := range c.forms[1:] {
			word += fmt.Sprintf(" (or %s, %s)", f.term, f.origin)
		}
		words = append(words, word)
	}

	if len(words) > 0 {
		r.note("Looked for: %s.", abridged(words))
	}

	for _, phrase := range q.phrases {
		if q.exact {
			r.note("Required the exact phrase %q.", phrase)
		} else {
			r.note("Preferred the phrase %q.", phrase)
		}
	}

	for _, p := range q.periods {
		layout := "2 January 2006"
		if p.anyYear {
			layout = "2 January"
		}
		r.note("Preferred records from %s to %s.", p.from.Format(layout), p.until.Add(-1).Format(layout))
	}
}

// why lists what made up a candidate's score.
func (cand *candidate) why() []string {
	var reasons, held, missing []string
	if cand.verdict != "" {
		reasons = append(reasons, cand.verdict)
	}

	if cosine := cand.closeness.Cosine; cand.isNear() {
		reasons = append(reasons, fmt.Sprintf("found by meaning (similarity %.2f)", cosine))
	} else if cosine > 0 {
		reasons = append(reasons, fmt.Sprintf("not close in meaning (similarity %.2f)", cosine))
	}

	for i, count := range cand.found {
		word := cand.from.query.concepts[i].word
		if count > 0 {
			held = append(held, fmt.Sprintf("%s (%.0f%%)", word, 100*cand.from.worth[i]/cand.from.totalWorth()))
		} else {
			missing = append(missing, word)
		}
	}

	if len(held) > 0 {
		reasons = append(reasons, "has "+abridged(held))
	}
	if len(missing) > 0 {
		reasons = append(reasons, "lacks "+abridged(missing))
	}

	for _, part := range []struct {
		name  string
		score float64
	}{
		{"whole text", cand.parts.whole},
		{"best passage", cand.parts.passage},
		{"words side by side", cand.parts.pairs},
		{"quoted phrase", cand.parts.phrases},
		{"date", cand.parts.date},
		{"meaning", cand.parts.meaning},
		{"named file", cand.parts.file},
		{"same failure", cand.parts.failure},
		{"need, all told", cand.parts.need},
	} {
		if part.score >= .0005 {
			reasons = append(reasons, fmt.Sprintf("%s +%.3f", part.name, part.score))
		}
	}

	for _, a := range cand.adjustments {
		reasons = append(reasons, fmt.Sprintf("%s ×%.2f", a.reason, a.factor))
	}
	return reasons
}
