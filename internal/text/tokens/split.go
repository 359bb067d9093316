package tokens

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A class is a set of the character classes in o200k_base's splitting pattern.
type class uint8

const (
	capital class = 1 << iota // may open a word: upper-case and caseless letters, marks
	small                     // may continue one: lower-case and caseless letters, marks
	number
	space
	lineBreak
	symbol // neither space, letter nor number
	leader // may stand before a word: neither line break, letter nor number
)

// classAt returns the classes and the size of the character at i; none at the end.
func classAt(text string, i int) (class, int) {
	if i >= len(text) {
		return 0, 0
	}

	switch c := text[i]; {
	case 'a' <= c && c <= 'z':
		return small, 1
	case 'A' <= c && c <= 'Z':
		return capital, 1
	case '0' <= c && c <= '9':
		return number, 1
	case c == '\n', c == '\r':
		return space | lineBreak, 1
	case c == ' ', c == '\t', c == '\v', c == '\f':
		return space | leader, 1
	case c == 0x7f:
		return 0, 1 // the library's generated matcher has DEL in no class, and drops it
	case c < utf8.RuneSelf:
		return symbol | leader, 1
	}

	r, size := utf8.DecodeRuneInString(text[i:])
	switch {
	case unicode.IsLower(r):
		return small, size
	case unicode.IsUpper(r), unicode.IsTitle(r):
		return capital, size
	case unicode.IsLetter(r):
		return capital | small, size
	case unicode.IsMark(r):
		return capital | small | symbol | leader, size
	case unicode.IsNumber(r):
		return number, size
	case unicode.IsSpace(r):
		return space | leader, size
	}

	return symbol | leader, size
}

func skip(text string, i int, wanted class) int {
	for {
		c, size := classAt(text, i)
		if c&wanted == 0 {
			return i
		}
		i += size
	}
}

// pieceLen returns the length of the first piece of text, or 0 if its first byte
// belongs to none. No token spans two pieces. A piece is the first of these to fit:
//
//	leader? capital* small+ contraction?
//	leader? capital+ small* contraction?
//	one to three numbers
//	" "? symbol+ (line break or "/")*
//	white space
func pieceLen(text string) int {
	first, size := classAt(text, 0)
	start := 0
	if first&leader != 0 {
		start = size
	}

	end, hasSmall := wordEnd(text, start)
	if !hasSmall && start > 0 && first&small != 0 {
		end = size // a mark fits the first form alone, which beats leading capitals
	} else if end == start {
		return otherPieceLen(text, first, size)
	}
	return end + contractionLen(text[end:])
}

// wordEnd matches capital* small+ at i, or failing that capital*.
func wordEnd(text string, i int) (end int, hasSmall bool) {
	lastCaseless := 0
	for {
		c, size := classAt(text, i)
		switch {
		case c&capital != 0:
			i += size
			if c&small != 0 {
				lastCaseless = i
			}
		case c&small != 0:
			return skip(text, i, small), true
		case lastCaseless > 0:
			return lastCaseless, true
		default:
			return i, false
		}
	}
}

func contractionLen(text string) int {
	if !strings.HasPrefix(text, "'") {
		return 0
	}

	// The long s is listed because it folds to s but is a byte longer.
	for _, ending := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d", "'ſ"} {
		if len(text) >= len(ending) && strings.EqualFold(text[:len(ending)], ending) {
			return len(ending)
		}
	}
	return 0
}

// otherPieceLen is pieceLen for a text that starts with no word.
func otherPieceLen(text string, first class, end int) int {
	if first&number != 0 {
		for range 2 {
			if c, size := classAt(text, end); c&number != 0 {
				end += size
			}
		}
		return end
	}

	if second, _ := classAt(text, end); first&symbol != 0 || (text[0] == ' ' && second&symbol != 0) {
		return len(text) - len(strings.TrimLeft(text[skip(text, end, symbol):], "\r\n/"))
	}
	return spaceLen(text)
}

// spaceLen matches white space through its first run of line breaks. (The pattern
// says the last run, but the library's generated matcher stops at the first.)
// Without a line break, it leaves the last space to lead whatever follows.
func spaceLen(text string) int {
	last := 0
	end := 0
	for {
		c, size := classAt(text, end)
		switch {
		case c&lineBreak != 0:
			return skip(text, end, lineBreak)
		case c&space != 0:
			last = end
			end = end + size
		case end == len(text) || last == 0:
			return end
		default:
			return last
		}
	}
}
