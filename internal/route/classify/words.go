package classify

import (
	"slices"
	"strings"
)

// words is a run of words in lower case.
type words []string

// phrases is a list of words and short phrases, with | between them.
// The lists are constants and not regular expressions, since a hook would compile those at every prompt.
type phrases string

// lengthAtStart returns how many words a phrase takes at the start of w, or 0. Its last word may be a plural.
func (w words) lengthAtStart(phrase string, allowPlural bool) (length int) {
	for ; length < len(w); length++ {
		rest, found := strings.CutPrefix(phrase, w[length])
		switch {
		case found && rest == "":
			return length + 1
		case found && rest[0] == ' ':
			phrase = rest[1:]
		case allowPlural && isPlural(w[length], phrase):
			return length + 1
		default:
			return 0
		}
	}
	return 0
}

func isPlural(word, singular string) bool {
	ending, found := strings.CutPrefix(word, singular)
	return found && (ending == "s" || (ending == "es" && len(singular) > 3))
}

// cut takes the longest of the phrases off the start of w. The phrase is "" if w starts with none.
func (w words) cut(list phrases) (phrase string, rest words) {
	rest = w
	if len(w) == 0 || !strings.Contains(string(list), w[0]) {
		return "", rest
	}

	for candidate := range strings.SplitSeq(string(list), "|") {
		if length := w.lengthAtStart(candidate, false); length > len(w)-len(rest) {
			phrase, rest = candidate, w[length:]
		}
	}
	return phrase, rest
}

func (w words) startsWith(list phrases) bool {
	phrase, _ := w.cut(list)
	return phrase != ""
}

// find returns the first of the phrases that w holds, in the singular or the plural, or "".
func (w words) find(list phrases) string {
	for phrase := range strings.SplitSeq(string(list), "|") {
		for i, word := range w {
			if word[0] == phrase[0] && w[i:].lengthAtStart(phrase, true) > 0 {
				return phrase
			}
		}
	}
	return ""
}

// findAll returns all the phrases that w holds.
func (w words) findAll(list phrases) (found []string) {
	for phrase := range strings.SplitSeq(string(list), "|") {
		if w.has(phrases(phrase)) {
			found = append(found, phrase)
		}
	}
	return found
}

func (w words) has(list phrases) bool { return w.find(list) != "" }

// before returns the words up to the first of the phrases.
func (w words) before(list phrases) words {
	for i := range w {
		if w[i:].startsWith(list) {
			return w[:i]
		}
	}
	return w
}

// without drops the phrases from the start of w, as long as there are any.
func (w words) without(list phrases) words {
	for w.startsWith(list) {
		_, w = w.cut(list)
	}
	return w
}

// Words that matter for their form alone are replaced by these.
const (
	aFile    = "FILE"
	aHost    = "HOST"
	aVersion = "VERSION"
	anAmount = "AMOUNT"
	aNumber  = "NUMBER"
	aLot     = "MANY"
)

// kindOf returns the stand-in for a word, or else the word.
func kindOf(word string) string {
	const digits = "0123456789"
	hostEndings := []string{"com", "org", "net", "io", "dev", "app", "co", "ai", "cloud", "uk", "de", "eu"}
	sourceEndings := strings.Fields("c cc cpp cs css go h html java js jsx kt md php py rb rs rst swift ts tsx vue")

	number := strings.TrimPrefix(word, "v")
	dot := strings.LastIndexByte(word, '.')
	switch {
	case strings.ContainsAny(word, "$€£") && strings.ContainsAny(word, digits):
		return anAmount
	case strings.HasPrefix(word, "rc") && strings.Trim(word, digits) == "rc":
		return "rc"
	case word == "2fa": // a name, though it starts as a number does
		return word
	case strings.HasSuffix(word, "xlarge"):
		return "xlarge"
	case strings.IndexAny(number, digits) == 0:
		unit := strings.TrimLeft(number, digits+".,")
		if number != word || (dot > 0 && unit == "") {
			return aVersion
		}
		isYear := len(word) == 4 && strings.HasPrefix(word, "20")
		if unit == "k" || unit == "m" || unit == "tb" || (unit == "" && len(word) > 3 && !isYear) {
			return aLot
		}
		return aNumber
	case dot > 0 && slices.Contains(hostEndings, word[dot+1:]):
		return aHost
	case dot > 0 && slices.Contains(sourceEndings, word[dot+1:]):
		return aFile
	}
	return word
}
