package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
		k := key{c.Record.Kind(), c.Record.RecordID()}
		repeated := seen[k]
		seen[k] = true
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
func (k *candidate) shown() db.Record {
	if k.view == nil {
		k.view = k.from.audience.View(k.Record)
	}
	return k.view
}

func (k *candidate) result() Result {
	result := Result{Record: k.shown(), Kind: k.Record.Kind(), Score: rounded(k.score), Match: k.match, Stale: k.stale}
	if result.Record == k.Record {
		result.Snippet, result.Highlights = k.snippet()
	} else {
		// The best passage may be one that is withheld, so it is chosen again.
		result.Snippet, result.Highlights = k.from.score(db.DocumentOf(result.Record)).snippet()
	}

	if k.from.explanation != nil {
		result.Why = k.why()
	}
	return result
}

// snippet returns the best passage on one line, cut to size around its hits.
func (k *candidate) snippet() (string, [][2]int) {
	if len(k.passages) == 0 {
		return "", nil
	}
	window := k.passages[k.best:min(k.best+2, len(k.passages))]
	if len(window[len(window)-1].hits) == 0 {
		window = window[:1]
	}
	var hits []hit
	for _, p := range window {
		hits = append(hits, p.hits...)
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(a.start, b.start) })
	first := window[0].start
	last := window[len(window)-1].end
	start := first
	if last-first > snippetBytes && len(hits) > 0 {
		const lead = 40
		start = wordBoundary(k.Text, min(max(k.densest(hits)-lead, first), last-snippetBytes), first)
	}
	end := last
	if last-start > snippetBytes+snippetBytes/4 {
		end = wordBoundary(k.Text, start+snippetBytes, start)
	}

	var line strings.Builder
	var highlights [][2]int
	if start > first {
		line.WriteString("…")
	}
	at := start
	for _, h := range hits {
		if h.end <= at || h.end > end || h.start < start {
			continue
		}

		writeOneLine(&line, k.Text[at:max(h.start, at)])
		from := line.Len()
		line.WriteString(k.Text[max(h.start, at):h.end])
		if n := len(highlights); n > 0 && highlights[n-1][1] == from {
			highlights[n-1][1] = line.Len()
		} else {
			highlights = append(highlights, [2]int{from, line.Len()})
		}
		at = h.end
	}
	writeOneLine(&line, k.Text[at:end])
	if end < last {
		line.WriteString("…")
	}
	return line.String(), highlights
}

// densest returns the start of the hit after which a snippet would hold the most worth.
func (k *candidate) densest(hits []hit) (start int) {
	best := -1.0
	for i, first := range hits {
		worth := 0.0
		seen := map[int]bool{}
		for _, h := range hits[i:] {
			if h.end-first.start < snippetBytes*3/4 && !seen[h.concept] {
				seen[h.concept] = true
				worth += k.from.worth[h.concept] * h.share
			}
		}

		if worth > best {
			best = worth
			start = first.start
		}
	}

	return start
}

// wordBoundary moves back from i to just after a nearby space, or else to the start of a character.
func wordBoundary(text string, i, least int) int {
	const reach = 24

	from := max(i-reach, least)
	if space := strings.LastIndexAny(text[from:i], " \n"); space >= 0 {
		return from + space + 1
	}
	if from == least {
		return least
	}
	for !utf8.RuneStart(text[i]) {
		i--
	}

	return i
}

// writeOneLine writes text with each run of white space and control characters as one space.
func writeOneLine(to *strings.Builder, text string) {
	for _, r := range text {
		if !unicode.IsSpace(r) && !unicode.IsControl(r) {
			to.WriteRune(r)
		} else if to.Len() > 0 && !strings.HasSuffix(to.String(), " ") {
			to.WriteByte(' ')
		}
	}
}
