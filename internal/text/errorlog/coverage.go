package errorlog

import "slices"

// How many lines above and below a failure count as its surroundings.
const (
	nearby     = 2
	farAbove   = 40
	linesBelow = 40
)

// coverageIn returns the share of the lines around the report's failure that other has too. It counts words and pairs
// of neighbouring words, and errors more than stack frames.
func (r *Report) coverageIn(other *Report, above int) float64 {
	first := 0
	for &r.lines[first] != r.key[0] {
		first++
	}

	var shared, total float64
	for i := max(0, first-above); i < min(len(r.lines), first+linesBelow); i++ {
		l := &r.lines[i]
		have := 0
		all := 0

		for phrase := range l.phrases {
			all++
			if other.hasPhrase(phrase) {
				have++
			}
		}

		if all > 0 {
			weight := l.weight() * float64(min(all, 12))
			shared += weight * float64(have) / float64(all)
			total += weight
		}
	}

	return shared / total
}

// phrases yields a hash for each word of the line, each pair of neighbours, and the file it names.
func (l *line) phrases(yield func(uint64) bool) {
	for i, w := range l.words {
		if !yield(w.hash) || (i > 0 && !yield(chain(l.words[i-1].hash, w.hash))) {
			return
		}
	}
	if l.place != 0 {
		yield(l.place)
	}
}

func (l *line) weight() float64 {
	switch {
	case l.kind >= complaint:
		return 1
	case l.kind >= plain:
		return 0.6
	}
	return 0.15
}

// hasLeadWordsIn reports whether other has every word of the report's titles and message, on whatever lines.
func (r *Report) hasLeadWordsIn(other *Report) bool {
	for _, l := range r.key[:min(len(r.key), len(r.failure.titles)+1)] {
		if !other.hasWordsOf(l) {
			return false
		}
	}
	return true
}

func (r *Report) hasWordsOf(l *line) bool {
	return !slices.ContainsFunc(l.words, func(w word) bool { return !r.hasPhrase(w.hash) })
}

func (r *Report) hasPhrase(phrase uint64) bool {
	r.phrasesOnce.Do(func() {
		r.phrases = make(map[uint64]struct{})
		for i := range r.lines {
			for phrase := range r.lines[i].phrases {
				r.phrases[phrase] = struct{}{}
			}
		}
	})
	_, ok := r.phrases[phrase]
	return ok
}
