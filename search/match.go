package search

import (
	"strings"
	"unicode/utf8"

	"agent-kernel/internal/text/analysis"
)

// A passage is a line of a text, or a sentence or two of a long line.
type passage struct {
	start, end int
	words      int
	hits       []hit
	turn       turn
	question   bool
}

// hit is one token that counts as a concept of the query.
type hit struct {
	concept    int
	share      float64
	position   int // among the text's words that carry meaning
	start, end int
}

// matcher finds a query's concepts in texts.
type matcher struct {
	analyser *analysis.Analyser
	query    *query
	// opening has a bit for the first two bytes of each term. Most tokens stop here, unstemmed.
	opening [1 << 16 / 64]uint64
	// meanings remembers what each token that got further counts as.
	meanings map[string][]meaning
}

type meaning struct {
	concept int
	share   float64
}

func openingOf[T string | []byte](word T) uint16 {
	if len(word) < 2 || word[1] == '_' {
		return uint16(word[0]) << 8
	}
	if word[1] == 'y' { // the stem of "dying" is "die"
		return uint16(word[0])<<8 | 'i'
	}
	return uint16(word[0])<<8 | uint16(word[1])
}

func newMatcher(analyser *analysis.Analyser, q *query) *matcher {
	m := &matcher{analyser: analyser, query: q, meanings: map[string][]meaning{}}
	for _, c := range q.concepts {
		for _, f := range c.forms {
			o := openingOf(f.term)
			m.opening[o/64] |= 1 << (o % 64)
		}
	}
	return m
}

func (m *matcher) meaningsOf(t analysis.Token) []meaning {
	o := openingOf(t.Folded)
	mayMatch := m.opening[o/64]&(1<<(o%64)) != 0
	if !mayMatch || (t.Role == analysis.Stop) != m.query.onlyStopWords {
		return nil
	}

	found, ok := m.meanings[string(t.Folded)]
	if ok {
		return found
	}

	term := m.analyser.Term(t)
	for i := range m.query.concepts {
		c := &m.query.concepts[i]
		share := 0.0
		for _, f := range c.forms {
			if f.term == term {
				share = f.share
			}
		}

		if share == 0 && !c.joined && t.Role == analysis.Word && sameFamily(c.forms[0].term, term) {
			share = familyShare
		}
		if share > 0 {
			found = append(found, meaning{i, share})
		}
	}

	m.meanings[string(t.Folded)] = found
	return found
}

// sameFamily catches the kin that stemming leaves apart: config and configure, paint and painter.
func sameFamily(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	shared := 0
	for shared < len(a) && a[shared] == b[shared] {
		shared++
	}
	const shortestWord, shortestOpening = 4, 6
	return a[0] > '9' && ((shared == len(a) && shared >= shortestWord) || shared >= shortestOpening)
}

// passages cuts text into passages and finds the hits in each.
func (m *matcher) passages(text string) []passage {
	passages := make([]passage, 0, len(text)/96+2)
	position := 0
	var p passage
	var speaking turn

	visit := func(t analysis.Token) {
		if t.Role == analysis.Word || (t.Role == analysis.Stop && m.query.onlyStopWords) {
			p.words++
			position++
		}

		for _, found := range m.meaningsOf(t) {
			p.hits = append(p.hits, hit{found.concept, found.share, position, p.start + t.Start, p.start + t.End})
		}
	}

	for start := 0; start < len(text); {
		end := start + passageLength(text[start:])
		line := strings.TrimRight(text[start:end], " \t\r\n")
		p = passage{start: start, end: start + len(line)}

		if line != "" {
			m.analyser.Scan(line, visit)
			if start == 0 || text[start-1] == '\n' {
				speaking = speaking.next(line, start)
			}
			p.turn = speaking
			p.question = strings.HasSuffix(line, "?")
			passages = append(passages, p)
		}

		start = end
	}

	return passages
}

const maxPassageBytes = 560

// passageLength returns the length of the passage that text starts with.
func passageLength(text string) int {
	window := text[:min(len(text), maxPassageBytes)]
	if i := strings.IndexByte(window, '\n'); i >= 0 {
		return i + 1
	}
	if len(window) == len(text) {
		return len(text)
	}

	const earliest = maxPassageBytes / 4

	for _, ends := range [][]string{{". ", "? ", "! ", "。"}, {"; ", ", "}, {" "}} {
		cut := 0
		for _, end := range ends {
			if i := strings.LastIndex(window, end); i >= earliest {
				cut = max(cut, i+len(end))
			}
		}
		if cut > 0 {
			return cut
		}
	}

	cut := len(window)
	for cut > earliest && !utf8.RuneStart(text[cut]) {
		cut--
	}
	return cut
}
