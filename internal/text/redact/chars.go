package redact

import "strings"

// A charset is a set of kinds of ASCII characters.
type charset uint16

const (
	digit charset = 1 << iota
	lowerHex
	lowerRest
	upperHex
	upperRest
	underscore
	dash
	dot
	slash
	plus
	equals
	tilde
	blank
	newline
	other

	lower     = lowerHex | lowerRest
	upper     = upperHex | upperRest
	letter    = lower | upper
	alnum     = letter | digit
	hex       = digit | lowerHex | upperHex
	word      = alnum | underscore
	base64URL = word | dash
	base64Std = alnum | plus | slash | equals
	nameChars = word | dash | dot
	space     = blank | newline
	// token68 is what HTTP allows in a credential.
	token68 = nameChars | base64Std | tilde
)

func kindOf(c byte) charset {
	switch {
	case 'a' <= c && c <= 'z':
		if c <= 'f' {
			return lowerHex
		}
		return lowerRest
	case 'A' <= c && c <= 'Z':
		if c <= 'F' {
			return upperHex
		}
		return upperRest
	case '0' <= c && c <= '9':
		return digit
	}

	switch c {
	case '_':
		return underscore
	case '-':
		return dash
	case '.':
		return dot
	case '/':
		return slash
	case '+':
		return plus
	case '=':
		return equals
	case '~':
		return tilde
	case ' ', '\t':
		return blank
	case '\n', '\r':
		return newline
	}

	return other
}

func (set charset) has(c byte) bool { return set&kindOf(c) != 0 }

// skip returns where the run of the set's characters that starts at i ends.
func (set charset) skip(text string, i int) int {
	for i < len(text) && set.has(text[i]) {
		i++
	}
	return i
}

// skipBack returns where the run that ends at i starts, looking at most one window back.
func (set charset) skipBack(text string, i int) int {
	for stop := max(0, i-window); i > stop && set.has(text[i-1]); {
		i--
	}
	return i
}

// covers reports whether text has only characters of the set.
func (set charset) covers(text string) bool { return set.skip(text, 0) == len(text) }

// kindsIn returns the kinds of character that text has.
func kindsIn(text string) (kinds charset) {
	for i := range len(text) {
		kinds |= kindOf(text[i])
	}
	return kinds
}

// at returns text[i]. Beyond either end it returns a line break, which is how an end reads.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return '\n'
	}
	return text[i]
}

// clip cuts text one window after i.
func clip(text string, i int) string { return text[:min(len(text), i+window)] }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}

func containsFold(text, part string) bool {
	for i := range len(text) {
		if text[i]|0x20 == part[0]|0x20 && hasPrefixFold(text[i:], part) {
			return true
		}
	}
	return false
}

// listed reports whether w, in any letter case, is in a list of lower-case words
// that has a space before and after each.
func listed(w, list string) bool {
	var padded [32]byte
	if w == "" || len(w) > len(padded)-2 {
		return false
	}

	padded[0], padded[len(w)+1] = ' ', ' '
	for i := range len(w) {
		padded[i+1] = w[i]
		if upper.has(w[i]) {
			padded[i+1] |= 0x20
		}
	}
	return strings.Contains(list, string(padded[:len(w)+2]))
}
