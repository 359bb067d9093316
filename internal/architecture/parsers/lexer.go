package parsers

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
)

// lexicon says which parts of a language's text are not code. That changes far less often than its grammar.
type lexicon struct {
	// quotes are tried in order, so a longer opening goes before a shorter one.
	quotes []quote
	// literal returns the length of a literal at an offset that no quote describes, or 0. It may be nil.
	literal func(text []byte, at int) int
}

// quote is one form of string or comment.
type quote struct {
	open, end string
	// code starts code inside a string, and ends with the bracket that holds it.
	code                         string
	escapes, multiline, comments bool
	nests                        bool
}

func lineComment(open string) quote { return quote{open: open, end: "\n", comments: true} }

func blockComment(nests bool) quote {
	return quote{open: "/*", end: "*/", multiline: true, comments: true, nests: nests}
}

func shortString(mark, code string) quote {
	return quote{open: mark, end: mark, code: code, escapes: true}
}

func longString(mark, code string) quote {
	return quote{open: mark, end: mark, code: code, escapes: true, multiline: true}
}

// lexer tells a text's code from its strings and comments, and follows its brackets.
type lexer struct {
	lexicon
	text []byte
	// code is the text with spaces for comments and for the insides of strings.
	code  []byte
	depth int
	// damage describes the first bracket, string or comment that is left open, which is at damageAt.
	damage   string
	damageAt int
}

// lex reads a whole text.
func (words lexicon) lex(text []byte) *lexer {
	l := &lexer{lexicon: words, text: text, code: bytes.Clone(text)}
	for at := l.passCode(0); at < len(text); at = l.passCode(at + 1) {
		l.noteDamage(at, fmt.Sprintf("this %c closes nothing", text[at]))
	}
	return l
}

func (l *lexer) noteDamage(at int, damage string) {
	if l.damage == "" {
		l.damage = damage
		l.damageAt = at
	}
}

// passCode returns the offset of the first closing bracket that was not opened after at, or the text's length.
func (l *lexer) passCode(at int) int {
	for at < len(l.text) {
		char := l.text[at]
		if char == ' ' || char == '\n' {
			at++
		} else if end := l.passText(at); end > at {
			at = end
		} else if char == '(' || char == '[' || char == '{' {
			at = l.passBrackets(at)
		} else if char == ')' || char == ']' || char == '}' {
			return at
		} else {
			at++
		}
	}
	return len(l.text)
}

// passBrackets returns the offset after the partner of an opening bracket.
func (l *lexer) passBrackets(open int) int {
	if l.depth >= maxDepth {
		l.noteDamage(open, "it nests too deeply")
		return len(l.text)
	}

	l.depth++
	end := l.passCode(open + 1)
	l.depth--

	partner := ")]}"[strings.IndexByte("([{", l.text[open])]
	if end == len(l.text) || l.text[end] != partner {
		l.noteDamage(open, fmt.Sprintf("this %c is not closed", l.text[open]))
	}
	return min(end+1, len(l.text))
}

// passText returns the offset after a string or comment that starts at an offset, or else that offset.
func (l *lexer) passText(at int) int {
	if l.literal != nil {
		if length := l.literal(l.text, at); length > 0 {
			erase(l.code[at : at+length])
			return at + length
		}
	}

	for _, q := range l.quotes {
		if l.text[at] == q.open[0] && startsWith(l.text[at:], q.open) {
			return l.passQuote(at, q)
		}
	}
	return at
}

func (l *lexer) passQuote(start int, q quote) int {
	open := 1
	for at := start + len(q.open); at < len(l.text); {
		rest := l.text[at:]
		step := 1

		switch {
		case q.code != "" && startsWith(rest, q.code):
			at = l.passBrackets(at + len(q.code) - 1)
			continue
		case q.escapes && rest[0] == '\\':
			step = min(2, len(rest))
		case q.nests && startsWith(rest, q.open):
			open++
			step = len(q.open)
		// Quotes just before the last three of a string belong to its content.
		case startsWith(rest, q.end) && (q.end != `"""` || q.escapes || !startsWith(rest[1:], q.end)):
			open--
			step = len(q.end)
		case rest[0] == '\n' && !q.multiline:
			// The mark was most likely prose, as in JSX, so the rest of its line is code after all.
			copy(l.code[start:at], l.text[start:at])
			return start + 1
		}

		if open == 0 {
			if q.comments {
				erase(l.code[start : at+step])
			}
			return at + step
		}
		erase(l.code[at : at+step])
		at += step
	}

	if q.multiline {
		l.noteDamage(start, "this "+q.open+" is not closed")
	}
	return len(l.text)
}

func startsWith(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// erase overwrites all but the line ends with spaces, so that every place stays true.
func erase(text []byte) {
	for at, char := range text {
		if char != '\n' {
			text[at] = ' '
		}
	}
}

// lineOf counts from 1.
func lineOf(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte{'\n'}) }

// matchLength returns the length of a match of a pattern that starts with ^, or 0.
func matchLength(pattern *regexp.Regexp, text []byte) int { return len(pattern.Find(text)) }
