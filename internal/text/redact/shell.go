package redact

import "strings"

// maxCommand is how far a shell line is followed, which keeps a scan linear. Tokens can be a few thousand bytes long.
const maxCommand = 16 * window

// A span is a stretch of a text.
type span struct{ start, end int }

func (s span) in(text string) string { return text[s.start:s.end] }

// shellWords splits the command that goes on at i into words, and returns where it ends.
// A word that is quoted as a whole comes without its quotes. Redirections are left out.
func shellWords(text string, i int) (words []span, end int) {
	const maxWords = 32

	for range maxWords {
		i = blank.skip(text, i)
		if at(text, i) == '\\' && i+1 < len(text) && newline.has(text[i+1]) {
			i = space.skip(text, i+1)
			continue
		}

		end := shellWordEnd(text, i)
		if end == i {
			break
		}
		if !strings.HasPrefix(strings.TrimLeft(text[i:end], "12"), ">") {
			words = append(words, withoutQuotes(text, span{i, end}))
		}
		i = end
	}
	return words, i
}

// shellWordEnd returns the end of the word at i. Blanks and operators inside quotes or $(…) do not end it.
func shellWordEnd(text string, i int) int {
	for i < len(text) {
		c := text[i]
		switch {
		case space.has(c), oneOf(c, "|;)"), c == '&' && at(text, i-1) != '>':
			return i
		case c == '\\' && !isQuote(at(text, i+1)):
			i = min(i+2, len(text))
		case isQuote(c), c == '(':
			closing := c
			if c == '(' {
				closing = ')'
			}
			length := strings.IndexByte(text[i+1:], closing)
			if length < 0 {
				return i // it closes a quotation around the whole command
			}
			i += length + 2
		default:
			i++
		}
	}
	return i
}

// withoutQuotes also knows $'…', and the \"…\" of a command that is itself in quotes.
func withoutQuotes(text string, word span) span {
	for _, quotes := range [...][2]string{{`"`, `"`}, {`'`, `'`}, {`$'`, `'`}, {`\"`, `\"`}} {
		inside, opened := strings.CutPrefix(word.in(text), quotes[0])
		if opened && strings.HasSuffix(inside, quotes[1]) {
			return span{word.start + len(quotes[0]), word.end - len(quotes[1])}
		}
	}
	return word
}

// spellings returns a command's words. One that holds a command of its own, as after ssh or `sh -c`, is split again.
func spellings(text string, words []span) (spelled []string) {
	for _, word := range words {
		if inner := strings.Fields(word.in(text)); len(inner) > 1 && !isProse(inner) {
			spelled = append(spelled, inner...)
		} else {
			spelled = append(spelled, strings.TrimRight(word.in(text), ".,:`'\""))
		}
	}
	return spelled
}

// isProse reports whether quoted words lack the flag that would show them to be a command.
func isProse(words []string) bool {
	for _, word := range words {
		if word[0] == '-' {
			return false
		}
	}
	return true
}
