package errorlog

import (
	"math/bits"
	"slices"
)

const (
	maxAligned = 64 // words of a line that are compared: one for each bit of commonWords' row
	longPart   = 6  // words that make a quotation distinctive, whatever it leaves out
)

// An agreement is how two lines relate.
type agreement uint8

const (
	unrelated agreement = iota
	conflicts           // the same sentence with a word replaced: the same kind of error about something else
	agrees              // the same words, or one line is a telling part of the other
)

// An alignment is the result of laying one line against another.
type alignment struct {
	agreement  agreement
	similarity float64 // 0 to 1
	with       *line
	ours       string // for a conflict, the first word of each line that the other lacks
	theirs     string
}

func (a alignment) betterThan(b alignment) bool {
	return a.agreement > b.agreement || (a.agreement == b.agreement && a.similarity > b.similarity)
}

// bestAlignment lays l against each of the lines that accept lets through.
func bestAlignment(l *line, lines []line, accept func(*line) bool) alignment {
	var best alignment
	for i := range lines {
		other := &lines[i]
		shared := bits.OnesCount64(l.mask & other.mask)
		if shared == 0 || 2*shared < min(bits.OnesCount64(l.mask), bits.OnesCount64(other.mask)) || !accept(other) {
			continue
		}
		if l.hash == other.hash {
			return alignment{agreement: agrees, similarity: 1, with: other}
		}
		if next := align(l, other); next.betterThan(best) {
			best = next
		}
	}

	return best
}

func align(l, other *line) alignment {
	a := l.words[:min(len(l.words), maxAligned)]
	b := other.words[:min(len(other.words), maxAligned)]

	// People leave the class out when they quote a message.
	if hasCode := l.has(code); hasCode != other.has(code) {
		a = withoutLeadingCodes(a)
		b = withoutLeadingCodes(b)
	}

	shared := commonWords(a, b)
	result := alignment{with: other, similarity: 2 * float64(shared) / float64(len(a)+len(b))}
	short := a
	long := b
	if len(a) > len(b) {
		short = b
		long = a
	}

	switch {
	case shared == len(short):
		if shared == len(long) || isTellingPart(short, long, l.kind == title && other.kind == title) {
			result.agreement = agrees
		}
	case result.similarity >= 0.5:
		result.agreement = conflicts
		result.ours = firstMissing(a, b)
		result.theirs = firstMissing(b, a)
		if result.ours == "" && result.theirs == "" && !l.has(subject) {
			result.agreement = unrelated
		}
	}

	return result
}

func withoutLeadingCodes(words []word) []word {
	for len(words) > 2 && words[0].role == code {
		words = words[1:]
	}
	return words
}

// commonWords returns the length of the longest common subsequence, computed a row at a time in the bits of a word.
func commonWords(a, b []word) int {
	row := ^uint64(0)
	for _, w := range b {
		var matches uint64
		for i := range a {
			if a[i].hash == w.hash {
				matches |= 1 << i
			}
		}
		kept := row & matches
		row = (row + kept) | (row - kept)
	}

	return bits.OnesCount64(^row)
}

// isTellingPart reports whether part, a subsequence of whole, says what whole says: it is long enough to be more
// than loose words, and leaves out neither the subject nor a negation.
func isTellingPart(part, whole []word, titles bool) bool {
	start, end := tightestSpan(part, whole)
	before := whole[:start]
	after := whole[end:]
	next := 0
	hasSubject := false

	for _, w := range whole[start:end] {
		if w.hash == part[next].hash {
			hasSubject = hasSubject || isSubject(w)
			next++
		} else if titles || w.traits&negation != 0 || isSubject(w) {
			return false
		}
	}

	if titles { // a runner may qualify a name, or add the reason, but a longer name is another test
		if hasSubject {
			return len(after) == 0 || (after[0].opens && !isSubject(after[0])) || len(part) >= longPart
		}
		return len(after) == 0 && whole[start].opens && len(part) >= 3
	}

	if len(part) < 2 || end-start > len(part)+len(part)/5 || (start > 0 && whole[start-1].traits&negation != 0) {
		return false
	}

	subjectNext := len(after) > 0 && isSubject(after[0])
	switch {
	case hasSubject:
		return (len(part) >= 3 || 2*len(part) >= len(whole)) &&
			(!subjectNext || after[0].opens || len(part) >= longPart)
	case subjectNext || (start > 0 && isSubject(whole[start-1]) && (!whole[start].opens || len(part) < longPart)):
		return false
	case slices.ContainsFunc(after, isSubject), slices.ContainsFunc(before, isSubject) && len(part) < 4:
		return len(part) >= longPart
	case len(after) > 0 && !after[0].opens:
		return len(part) >= 4 && len(after) > 1
	}

	return len(part) >= 4 || (whole[start].opens && (len(part) == 3 || len(whole) <= 4))
}

func isSubject(w word) bool { return w.role == subject }

// tightestSpan returns a shortest stretch of whole around the first occurrence of the subsequence part.
func tightestSpan(part, whole []word) (start, end int) {
	for next := 0; next < len(part); end++ {
		if whole[end].hash == part[next].hash {
			next++
		}
	}

	start = end
	for left := len(part); left > 0; {
		start--
		if whole[start].hash == part[left-1].hash {
			left--
		}
	}
	return start, end
}

// isRewrapped reports whether l differs from first only by words that were wrapped onto second.
func isRewrapped(l, first, second *line) bool {
	return firstMissing(l.words, first.words) != "" &&
		firstMissing(l.words, slices.Concat(first.words, second.words)) == ""
}

// firstMissing returns the first word of a that b lacks, or "".
func firstMissing(a, b []word) string {
	for _, w := range a {
		if !slices.ContainsFunc(b, func(other word) bool { return other.hash == w.hash }) {
			return w.text
		}
	}
	return ""
}
