package search

import (
	"slices"
	"strings"

	"agent-kernel/db"
)

const (
	// A quote takes whole sentences up to answerBytes, or up to promptBytes of a prompt whose reply follows.
	answerBytes, promptBytes = 360, 160
	// maxSentenceBytes is where a single sentence is too long to quote whole.
	maxSentenceBytes = 440

	// asideShare is what is left of the score of a sentence that matches but tells the reader little:
	// the title shows it already, it only announces work, or it is a line of code.
	asideShare = .5
)

// quoter chooses what to show of an episode that was found.
type quoter struct {
	cand      *candidate
	sentences []sentence
	scores    []float64
}

// quote returns the stretches of an episode that answer the query: the sentences around the best match and,
// if that is something the user said, the reply to it. What the title shows is quoted only if there is nothing else.
func (cand *candidate) quote(episode *db.Episode) []stretch {
	body := len(cand.Text) - len(episode.Text)
	titleEnd := body + episode.TitleEnd(episode.Text)

	q := quoter{cand: cand, sentences: cand.sentences(body, titleEnd)}
	if len(q.sentences) == 0 {
		return nil
	}
	q.score()

	best := slices.Index(q.scores, slices.Max(q.scores))
	reply, replied := q.replyTo(best)
	switch {
	case replied && q.sentences[best].inTitle:
		return []stretch{q.around(reply, answerBytes)}
	case replied:
		prompt := q.around(best, promptBytes)
		if prompt.start < titleEnd && titleEnd < prompt.end {
			prompt.start = wordBoundary(cand.Text, titleEnd, prompt.start)
			prompt.cutBefore = true
		}
		return []stretch{prompt, q.around(reply, answerBytes)}
	case q.sentences[best].inTitle:
		best = q.bestPastTitle(best)
	}

	return []stretch{q.around(best, answerBytes)}
}

// score values each sentence that matches by itself, by its line and by its two neighbours.
func (q *quoter) score() {
	passages := make([]passage, len(q.sentences))
	for i, s := range q.sentences {
		passages[i] = s.passage
	}

	worth := passageWorth([]*candidate{q.cand})
	counts := make([]float64, len(worth))
	q.scores = make([]float64, len(passages))

	for first, end := 0, 0; first < len(passages); first = end {
		for end < len(passages) && q.sentences[end].line == q.sentences[first].line {
			end++
		}
		line := windowScore(passages[first:end], worth, counts)

		for i := first; i < end; i++ {
			own := windowScore(passages[i:i+1], worth, counts)
			if own > 0 {
				near := windowScore(passages[max(i-1, 0):min(i+2, len(passages))], worth, counts)
				q.scores[i] = own + line + near
			}

			// The stretch that is nearest in meaning owes most of that to its longest sentences.
			if q.cand.isNearest(passages[i]) {
				q.scores[i] += q.cand.closeness.Cosine * q.cand.shareOfNearest(passages[i])
			}

			q.scores[i] *= passages[i].emphasis()
			if s := q.sentences[i]; s.inTitle || s.fences%2 == 1 || q.announces(i) {
				q.scores[i] *= asideShare
			}
		}
	}
}

// announces reports whether the assistant only says what it is about to do, which echoes the prompt's words.
func (q *quoter) announces(i int) bool {
	s := q.sentences[i]
	text := strings.TrimPrefix(strings.ToLower(q.cand.Text[s.start:s.end]), "now ")
	openings := []string{"i'll ", "i’ll ", "i will ", "let me ", "let's ", "let’s "}

	return s.turn.role == roleAssistant &&
		slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(text, opening) })
}

// replyTo finds the assistant's answer to a sentence of the user's: its best match before the user speaks again,
// or else the start of its last turn, where an agent reports.
func (q *quoter) replyTo(prompt int) (reply int, ok bool) {
	if q.sentences[prompt].turn.role != roleUser {
		return 0, false
	}

	for i := prompt + 1; i < len(q.sentences); i++ {
		s := q.sentences[i]
		if s.turn.role == roleUser && ok {
			break
		}
		if s.turn.role != roleAssistant {
			continue
		}

		switch {
		case !ok, q.announces(reply) && !q.announces(i):
			reply = i
		case q.announces(i):
		case q.scores[i] > q.scores[reply], q.scores[reply] == 0 && s.turn != q.sentences[reply].turn:
			reply = i
		}
		ok = true
	}

	return reply, ok
}

// bestPastTitle returns the best sentence after the title's, or the first if none matches.
// If the title shows all, it returns the sentence given.
func (q *quoter) bestPastTitle(inTitle int) int {
	best := inTitle
	for i := inTitle + 1; i < len(q.sentences); i++ {
		if !q.sentences[i].inTitle && (best == inTitle || q.scores[i] > q.scores[best]) {
			best = i
		}
	}
	return best
}

// around returns a sentence with as many neighbours as fit in size: the rest of its line, then the lines after it.
func (q *quoter) around(at, size int) stretch {
	match := q.sentences[at]
	if match.end-match.start > maxSentenceBytes {
		cut := q.cand.cutToSize([]passage{match.passage})
		cut.turn = match.turn
		return cut
	}

	first, last := at, at
	fits := func(i, size int) bool {
		if i < 0 || i == len(q.sentences) {
			return false
		}
		s := q.sentences[i]
		length := max(s.end, q.sentences[last].end) - min(s.start, q.sentences[first].start)
		return s.turn == match.turn && s.fences == match.fences && s.inTitle == match.inTitle && length <= size
	}

	// Where no label says who replies, a question's answer is what follows it.
	if match.question && match.turn.role == roleNone && fits(last+1, size+maxSentenceBytes) {
		last++
	}
	for fits(last+1, size) && q.sentences[last+1].line == q.sentences[last].line {
		last++
	}
	for fits(first-1, size) && q.sentences[first-1].line == match.line {
		first--
	}
	for fits(last+1, size) {
		last++
	}

	for last > at && q.leadsOn(last) {
		last--
	}

	quoted := stretch{start: q.sentences[first].start, end: q.sentences[last].end, turn: match.turn}
	for _, s := range q.sentences[first : last+1] {
		quoted.hits = append(quoted.hits, s.hits...)
	}
	return quoted
}

// leadsOn reports whether a sentence is a heading or ends in a colon, and so says nothing at the end of a quote.
func (q *quoter) leadsOn(i int) bool {
	text := q.cand.Text[q.sentences[i].start:q.sentences[i].end]
	return strings.HasPrefix(text, "##") || strings.HasSuffix(strings.TrimRight(text, "*"), ":")
}
