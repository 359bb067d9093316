package embedding

import (
	"strings"
	"unicode"
)

// knowsLanguageOf reports whether a text may be English, the only language that the model has learned.
//
// To the model, all texts in another language mean much the same, so it would rank them by chance. Libraries that
// name a language need whole sentences, and take "dedupe webhooks" for anything. So a text passes here unless
// something shows it to be foreign: its script, its accents, its small words, or hardly a word in the vocabulary.
func (t *tokenizer) knowsLanguageOf(text string) bool {
	const mostInOtherScripts, leastKnown, fewWords = .2, .25, 3
	// In a long text, a stray foreign word is more likely the name of a variable.
	const wordsPerSign = 15

	signs := languageSignsIn(cutShort(text))
	switch {
	case signs.letters == 0 || signs.inOtherScripts > mostInOtherScripts*signs.letters:
		return false
	case signs.foreign > signs.english && signs.foreign*wordsPerSign >= signs.words:
		return false
	case signs.english > 0:
		return true
	}
	return signs.words <= fewWords || t.knownShare(text) >= leastKnown
}

// languageSigns counts what gives a language away. Letters are counted in bytes, since one Chinese character says
// as much as three letters.
type languageSigns struct {
	letters, inOtherScripts float64
	words, english, foreign int
}

func languageSignsIn(text string) (signs languageSigns) {
	for _, r := range text {
		if unicode.IsLetter(r) {
			signs.letters += float64(len(string(r)))
		}
		if unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) {
			signs.inOtherScripts += float64(len(string(r)))
		}
	}

	for field := range strings.FieldsSeq(text) {
		signs.words++
		word := strings.Trim(field, ",.?!¿¡")
		lower := strings.ToLower(word)

		// An accent in a word with a capital may be in somebody's name.
		hasAccent := word == lower && strings.ContainsFunc(word, func(r rune) bool {
			return r > unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsMark(r))
		})
		switch {
		case isSmallEnglishWord(lower):
			signs.english++
		case hasAccent || (isSmallForeignWord(lower) && word != strings.ToUpper(word)):
			signs.foreign++
		}
	}
	return signs
}

// knownShare is the share of a text's letters that stand in words which the vocabulary has in one or two pieces.
func (t *tokenizer) knownShare(text string) float64 {
	words, _ := t.words(text) // what cannot be read is not known

	var letters, known int
	for _, w := range words {
		if !strings.ContainsFunc(w.text, unicode.IsLetter) {
			continue
		}

		letters += len(w.text)
		if len(w.pieces) <= 2 {
			known += len(w.text)
		}
	}
	return float64(known) / float64(max(letters, 1))
}

// isSmallEnglishWord lists common words of English that are not common in any language near it.
func isSmallEnglishWord(word string) bool {
	switch word {
	case "the", "and", "with", "how", "what", "why", "when", "where", "which", "that", "this", "from", "should", "does",
		"not", "it", "you", "can", "into", "without", "never", "always", "are", "be", "if", "or", "must", "use", "have":
		return true
	}
	return false
}

// isSmallForeignWord lists common words of other languages in Latin letters, less those that English or code has too.
func isSmallForeignWord(word string) bool {
	switch word {
	case "der", "das", "dem", "den", "und", "ist", "nicht", "ein", "eine", "mit", "auf", "wie", "ich", "wir", "von", "zu",
		"im", "bei", "beim", "nach", "wird", "werden", "nie", "immer", "warum", "bitte", "kein", "keine", "sich", // German
		"le", "les", "la", "de", "du", "et", "est", "une", "dans", "pas", "sur", "avec", "qui", "que", "ne", "au", "aux",
		"pourquoi", "toujours", "jamais", // French
		"el", "los", "las", "una", "para", "por", "como", "al", "en", "es", "se", "siempre", "nunca", // Spanish
		"um", "uma", "ao", "da", "na", "com", "sempre", // Portuguese
		"il", "di", "che", "gli", "della", "nel", "alla", "mai", // Italian
		"het", "een", "niet", "ik", "hoe", "voor", "op", "altijd", // Dutch
		"och", "att", "inte", "jag", "hur", "og", "ikke", "jeg", "til", // Swedish, Danish and Norwegian
		"jak", "jest", "czy", "dla", "nebo", // Polish and Czech
		"ve", "bir", "ile", "bu", // Turkish
		"yang", "dan", "tidak", "untuk", "dengan", "ke", "cara", "dari": // Indonesian and Malay
		return true
	}
	return false
}

// cutShort spares looking at more of a text than the model would read.
func cutShort(text string) string { return text[:min(len(text), maxUnbroken)] }
