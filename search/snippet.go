package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agent-kernel/db"
)

// stretch is a piece of a candidate's text that a snippet shows.
type stretch struct {
	start, end int
	hits       []hit
	// cutBefore and cutAfter are set where it breaks off.
	cutBefore, cutAfter bool
	// turn has the label that it is shown under, if any.
	turn turn
}

// stretches returns what a snippet shows: an episode's quote, or else the best passage.
func (cand *candidate) stretches() []stretch {
	if episode, ok := cand.Record.(*db.Episode); ok {
		return cand.quote(episode)
	}
	if len(cand.passages) == 0 {
		return nil
	}

	window := cand.passages[cand.best:min(cand.best+2, len(cand.passages))]
	if len(window[len(window)-1].hits) == 0 {
		window = window[:1]
	}
	return []stretch{cand.cutToSize(window)}
}

// cutToSize returns the stretch of some neighbouring passages that holds the most of their hits.
func (cand *candidate) cutToSize(window []passage) stretch {
	var hits []hit
	for _, p := range window {
		hits = append(hits, p.hits...)
	}
	slices.SortStableFunc(hits, byStart)

	first := window[0].start
	last := window[len(window)-1].end
	start := first
	if last-first > snippetBytes && len(hits) > 0 {
		const lead = 40
		start = wordBoundary(cand.Text, min(max(cand.densest(hits)-lead, first), last-snippetBytes), first)
	}
	end := last
	if last-start > snippetBytes+snippetBytes/4 {
		end = wordBoundary(cand.Text, start+snippetBytes, start)
	}

	return stretch{start: start, end: end, hits: hits, cutBefore: start > first, cutAfter: end < last}
}

func byStart(a, b hit) int { return cmp.Compare(a.start, b.start) }

// snippet returns stretches on one line, and the byte ranges of their hits in it.
func (cand *candidate) snippet(stretches []stretch) (string, [][2]int) {
	var line strings.Builder
	var highlights [][2]int

	for _, s := range stretches {
		writeOneLine(&line, " "+cand.Text[s.turn.start:s.turn.start+s.turn.label])
		if s.cutBefore {
			line.WriteString("…")
		}

		at := s.start
		for _, h := range slices.SortedStableFunc(slices.Values(s.hits), byStart) {
			if h.end <= at || h.end > s.end || h.start < s.start {
				continue
			}

			writeOneLine(&line, cand.Text[at:max(h.start, at)])
			from := line.Len()
			line.WriteString(cand.Text[max(h.start, at):h.end])
			if n := len(highlights); n > 0 && highlights[n-1][1] == from {
				highlights[n-1][1] = line.Len()
			} else {
				highlights = append(highlights, [2]int{from, line.Len()})
			}
			at = h.end
		}

		writeOneLine(&line, cand.Text[at:s.end])
		if s.cutAfter {
			line.WriteString("…")
		}
	}

	return line.String(), highlights
}

// densest returns the start of the hit after which a snippet would hold the most worth.
func (cand *candidate) densest(hits []hit) (start int) {
	best := -1.0
	for i, first := range hits {
		worth := 0.0
		seen := map[int]bool{}
		for _, h := range hits[i:] {
			if h.end-first.start < snippetBytes*3/4 && !seen[h.concept] {
				seen[h.concept] = true
				worth += cand.from.worth[h.concept] * h.share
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
