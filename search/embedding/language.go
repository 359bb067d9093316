package embedding

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// knowsLanguageOf reports whether most of a text is words that the model has learned.
//
// To the model, all texts in a language that it does not know mean much the same, so it would rank them by chance.
// Such a language shows in the vocabulary, which has most English words whole and must spell out foreign ones.
func (t *tokenizer) knowsLanguageOf(text string) bool {
	// Jargon has to be spelled out too, so less is asked of a text that has the small words of English.
	const leastKnown, leastKnownInEnglish = .6, .3

	words, err := t.words(text)
	if err != nil {
		return false
	}

	var letters, known, inOtherScripts float64
	isEnglish := false
	for _, w := range words {
		if strings.ContainsFunc(w.text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }) {
			continue
		}

		length := float64(len(w.text)) // in bytes, since one Chinese character says as much as three letters
		letters += length
		isEnglish = isEnglish || isOnlyEnglish(w.text)
		switch {
		case len(w.text) != utf8.RuneCountInString(w.text):
			inOtherScripts += length
		case w.isKnown():
			known += length
		}
	}

	least := leastKnown
	if isEnglish {
		least = leastKnownInEnglish
	}
	return letters > 0 && known >= least*letters && inOtherScripts < letters/5
}

// isKnown reports whether a word is in the vocabulary, or is made of English parts as "retrying" and "timeouts" are.
func (w word) isKnown() bool {
	if len(w.pieces) == 1 {
		return true
	}
	if len(w.pieces) > 2 {
		return false
	}

	const shortestPart = 3
	stem, ending := w.pieces[0].Value, strings.TrimPrefix(w.pieces[1].Value, "##")
	return ending == "s" || ending == "ed" || (len(stem) >= shortestPart && len(ending) >= shortestPart)
}

// isOnlyEnglish lists small words that are common in English and in no language near it.
func isOnlyEnglish(word string) bool {
	switch word {
	case "the", "and", "with", "how", "what", "why", "when", "where", "which", "that", "this", "from", "should", "does",
		"not", "it", "you", "can", "into", "without", "never", "always":
		return true
	}
	return false
}
