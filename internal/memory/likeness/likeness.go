// Package likeness judges whether two short statements repeat or contradict each other.
//
// It goes by words, not meaning, so its verdicts are hints for a person. It
// knows negation and opposites in English only; changed words and numbers are
// noticed in any language.
package likeness

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"agent-kernel/internal/text/analysis"
)

// Relation is how one statement stands to another.
type Relation string

// The verdicts.
const (
	Unrelated Relation = ""
	Conflict  Relation = "conflict"
	Duplicate Relation = "duplicate"
)

// word is a word that carries meaning.
type word struct {
	term, spelling string
	// denied says that a negation comes before it in its clause.
	denied bool
}

// Compare returns how two statements are related, and a phrase that says why.
func Compare(a, b string) (Relation, string) {
	wordsA, frameA := read(a)
	wordsB, frameB := read(b)
	var onlyA, onlyB []word
	var shared, flipped, bothDenied int

	for _, w := range wordsA {
		i := index(wordsB, w.term)
		switch {
		case i < 0:
			onlyA = append(onlyA, w)
			continue
		case w.denied != wordsB[i].denied:
			flipped++
		case w.denied:
			bothDenied++
		}

		shared++
	}

	for _, w := range wordsB {
		if index(wordsA, w.term) < 0 {
			onlyB = append(onlyB, w)
		}
	}

	if shared == 0 {
		return Unrelated, ""
	}

	overlap := 2 * float64(shared) / float64(len(wordsA)+len(wordsB))
	contained := len(onlyA) == 0 || len(onlyB) == 0
	switch {
	case flipped > 0 && bothDenied == 0 && (overlap >= 0.7 || (contained && shared > 1 && overlap >= 0.5)):
		return Conflict, "one rules out what the other asks for"
	case flipped == 0 && !contained && swapped(onlyA, onlyB, shared,
		frameA == frameB && strings.Count(frameA, " ") > 2):
		return Conflict, fmt.Sprintf("%q against %q", spell(onlyA), spell(onlyB))
	case overlap >= 0.75:
		return Duplicate, "nearly the same words"
	}

	return Unrelated, ""
}

// swapped reports whether the words that two statements do not share are rival answers to one question.
func swapped(a, b []word, shared int, sameFrame bool) bool {
	if len(a) == 1 && len(b) == 1 && sameFrame {
		return true
	}

	for _, x := range a {
		if class := classOf(x.spelling); class != "" && slices.ContainsFunc(b, func(y word) bool {
			return classOf(y.spelling) == class
		}) {
			return shared >= len(a)+len(b)-1
		}
	}
	return false
}

// classOf names the set of mutually exclusive values that a word belongs to, if any.
func classOf(spelling string) string {
	if strings.IndexFunc(strings.TrimPrefix(spelling, "v"), unicode.IsDigit) == 0 {
		return "number"
	}

	switch strings.TrimSuffix(spelling, "s") {
	case "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve", "once", "twice":
		return "number"
	case "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "weekend":
		return "day"
	case "hourly", "daily", "nightly", "weekly", "monthly", "quarterly", "yearly":
		return "period"
	case "before", "after":
		return "order"
	case "enable", "enabled", "disable", "disabled":
		return "switch"
	case "true", "false":
		return "truth"
	case "required", "mandatory", "optional":
		return "need"
	}

	return ""
}

// read returns a statement's distinct words, and its frame: the function words, with a gap for each other word.
func read(text string) (words []word, frame string) {
	analyser := analysis.Get()
	defer analyser.Release()

	text = strings.NewReplacer("can't", "cannot", "won't", "not", "n't", " not", "n’t", " not", "N'T",
		" not").Replace(text)
	var shape strings.Builder
	denied := false
	end := 0

	analyser.Scan(text, func(t analysis.Token) {
		if t.Role == analysis.Joined {
			return
		}

		spelling := string(t.Folded)
		if gap := text[min(end, t.Start):t.Start]; strings.ContainsAny(gap, ",;:!?\n") ||
			strings.Contains(gap, ". ") || spelling == "but" {
			denied = false
		}

		end = t.End
		switch {
		case denies(spelling):
			denied = true
		case stresses(spelling):
		case t.Role == analysis.Stop && classOf(spelling) == "":
			shape.WriteString(spelling + " ")
		default:
			shape.WriteString("_ ")
			if term := analyser.Term(t); index(words, term) < 0 {
				words = append(words, word{term, spelling, denied})
			}
		}
	})

	return words, shape.String()
}

func denies(spelling string) bool {
	switch spelling {
	case "not", "no", "never", "cannot", "dont", "avoid", "without", "instead", "over", "than":
		return true
	}
	return false
}

// stresses reports whether a word only adds force.
func stresses(spelling string) bool {
	switch spelling {
	case "always", "ever", "must", "should", "please":
		return true
	}
	return false
}

func index(words []word, term string) int {
	return slices.IndexFunc(words, func(w word) bool { return w.term == term })
}

func spell(words []word) string {
	var spellings []string
	for _, w := range words[:min(len(words), 4)] {
		spellings = append(spellings, w.spelling)
	}
	return strings.Join(spellings, " ")
}
