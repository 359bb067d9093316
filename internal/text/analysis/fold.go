package analysis

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type runeClass uint8

const (
	classOther runeClass = iota
	classLower           // also letters that have no case
	classUpper
	classDigit
	classMark     // combines with the character before it
	classUnspaced // of a script whose words are not set apart by spaces
)

func (c runeClass) startsRun() bool { return c == classLower || c == classUpper || c == classDigit }

func isDigit(c byte) bool { return c-'0' < 10 }

// classAt returns the class and size of the character at i; past the end it is classOther.
func classAt(text string, i int) (runeClass, int) {
	if i >= len(text) {
		return classOther, 0
	}

	switch c := text[i]; {
	case c-'a' < 26:
		return classLower, 1
	case c-'A' < 26:
		return classUpper, 1
	case isDigit(c):
		return classDigit, 1
	case c < utf8.RuneSelf:
		return classOther, 1
	}

	r, size := utf8.DecodeRuneInString(text[i:])
	return classOf(r), size
}

func classOf(r rune) runeClass {
	const prolongedSound, halfWidthProlongedSound = 'ー', 'ｰ'
	const halfWidthVoiced, halfWidthSemiVoiced = 'ﾞ', 'ﾟ'

	switch {
	case unicode.IsMark(r), r == halfWidthVoiced, r == halfWidthSemiVoiced:
		return classMark
	case unicode.IsDigit(r):
		return classDigit
	case !unicode.IsLetter(r):
		return classOther
	case r == prolongedSound, r == halfWidthProlongedSound, r >= 0x0E00 && unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer,
		unicode.Myanmar):
		return classUnspaced
	case unicode.IsUpper(r):
		return classUpper
	}

	return classLower
}

// Fold returns text in lower case, without accents, and with each run of white
// space as one space. Exact phrases are compared in this form.
func Fold(text string) string {
	folded := make([]byte, 0, len(text))
	for field := range strings.FieldsSeq(strings.ReplaceAll(text, "’", "'")) {
		if len(folded) > 0 {
			folded = append(folded, ' ')
		}
		folded = foldInto(folded, field, true)
	}
	return string(folded)
}

// appendFolded folds a word. Punctuation that decomposing brings in is dropped,
// so that a term never holds a separator.
func appendFolded(to []byte, word string) []byte { return foldInto(to, word, false) }

func foldInto(to []byte, text string, keepPunctuation bool) []byte {
	for i := range len(text) {
		c := text[i]
		if c >= utf8.RuneSelf {
			return foldUnicode(to, text[i:], keepPunctuation)
		}
		if c-'A' < 26 {
			c |= 0x20
		}
		to = append(to, c)
	}
	return to
}

func foldUnicode(to []byte, text string, keepPunctuation bool) []byte {
	for _, r := range norm.NFKD.String(text) {
		r = unicode.ToLower(r)
		switch plain := plainLetter(r); {
		case plain != "":
			to = append(to, plain...)
		case isAccent(r):
		case keepPunctuation || unicode.In(r, unicode.L, unicode.M, unicode.Nd):
			to = utf8.AppendRune(to, r)
		}
	}
	return to
}

// appendComposed gives full-width, half-width and decomposed spellings one form.
func appendComposed(to []byte, character string) []byte {
	return append(to, norm.NFKC.String(character)...)
}

// isAccent reports marks that writers often leave out. Indic vowel signs are not among them.
func isAccent(r rune) bool {
	const latin, hebrewAndArabicEnd, variationSelectors = 0x0300, 0x06FF, 0xFE00
	return unicode.IsMark(r) && ((r >= latin && r <= hebrewAndArabicEnd) || r&^0xF == variationSelectors)
}

// plainLetter spells the letters that Unicode does not decompose.
func plainLetter(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ', 'ð':
		return "d"
	case 'þ':
		return "th"
	case 'ı':
		return "i"
	case 'ς':
		return "σ"
	}
	return ""
}
