package jsonfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The limits on one value that is read whole, such as a record.
const (
	MaxBytes = 64 << 20
	MaxDepth = 100
	MaxItems = 1_000_000
)

// errShort means that the text ended before the value did.
var errShort = errors.New("the file is cut off: it ends in the middle of a value")

// parser reads from a window on the file. After an error, at is where it lies.
type parser struct {
	src   string
	at    int
	final bool // nothing follows src

	items    int
	repaired bool
	stack    []Value
	scratch  []byte
}

// next skips spacing and comments, and returns the byte after them.
func (p *parser) next() (byte, error) {
	for p.at < len(p.src) {
		switch c := p.src[p.at]; c {
		case ' ', '\n', '\r', '\t', 0x1a: // DOS tools end a file with 0x1a
			p.at++
		case '/', '#', 0xc2, 0xef:
			size, err := p.filler(p.src[p.at:])
			if size == 0 {
				return c, err
			}
			p.at += size
		default:
			return c, nil
		}
	}
	return 0, errShort
}

// filler measures the comment, no-break space or stray byte-order mark that rest starts with.
func (p *parser) filler(rest string) (int, error) {
	switch {
	case len(rest) < 3 && !p.final:
		return 0, errShort
	case strings.HasPrefix(rest, "\u00a0"):
		return 2, nil
	case strings.HasPrefix(rest, "\ufeff"):
		return 3, nil
	case strings.HasPrefix(rest, "/*"):
		if end := strings.Index(rest[2:], "*/"); end >= 0 {
			return end + 4, nil
		} else if p.final {
			return 0, errors.New("this comment is never closed")
		}
		return 0, errShort
	case rest[0] == '#' || strings.HasPrefix(rest, "//"):
		if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
			return end, nil
		} else if p.final {
			return len(rest), nil
		}
		return 0, errShort
	}
	return 0, nil
}

func kindStartingWith(c byte) Kind {
	switch c {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	return Number
}

func (p *parser) value(depth int) (v Value, err error) {
	c, err := p.next()
	if err != nil {
		return v, err
	}
	if p.items++; p.items > MaxItems {
		return v, fmt.Errorf("a record holds more than the limit of %d values", MaxItems)
	}
	switch v.Kind = kindStartingWith(c); v.Kind {
	case Object, Array:
		v.Items, err = p.container(v.Kind, depth)
	case String:
		v.Text, err = p.string()
	default:
		if v.Text, err = p.word(); v.Kind == Null {
			v.Text = ""
		}
	}
	return v, err
}

func tooDeep() error {
	return fmt.Errorf("values are nested deeper than the limit of %d levels", MaxDepth)
}

func (p *parser) container(kind Kind, depth int) ([]Value, error) {
	if depth >= MaxDepth {
		return nil, tooDeep()
	}
	p.at++
	base := len(p.stack)
	defer func() {
		clear(p.stack[base:])
		p.stack = p.stack[:base]
	}()
	for {
		key, more, err := p.lead(kind, len(p.stack) == base)
		if err != nil {
			return nil, err
		} else if !more {
			return slices.Clone(p.stack[base:]), nil
		}
		item, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		p.stack = append(p.stack, item.Named(key))
	}
}

// lead reads up to a container's next item, or past its end.
func (p *parser) lead(kind Kind, first bool) (key string, more bool, err error) {
	closer := brackets(kind)[1]
	c, err := p.next()
	if err == nil && !first && c != closer {
		if c != ',' {
			return "", false, p.unexpected("a comma or " + string(closer))
		}
		p.at++
		c, err = p.next()
	}
	switch {
	case err != nil:
		return "", false, err
	case c == closer:
		p.at++
		return "", false, nil
	case kind == Array:
		return "", true, nil
	case c != '"':
		return "", false, p.unexpected("a key in double quotes")
	}
	if key, err = p.string(); err != nil {
		return "", false, err
	}
	if c, err = p.next(); err != nil {
		return "", false, err
	} else if c != ':' {
		return "", false, p.unexpected("a colon")
	}
	p.at++
	return key, true, nil
}

// word reads a number, true, false or null.
func (p *parser) word() (string, error) {
	end := p.at
	for ; end < len(p.src); end++ {
		if c := p.src[end]; (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && c != '-' && c != '+' && c != '.' {
			break
		}
	}
	word := p.src[p.at:end]
	valid := word == "true" || word == "false" || word == "null" || isNumber(word)
	switch {
	case end == len(p.src) && (!p.final || !valid && len(p.stack) > 0):
		return "", errShort
	case valid:
		p.at = end
		return word, nil
	case word == "" || strings.HasPrefix(p.src[p.at:], "PK\x03\x04"):
		return "", p.unexpected("a value")
	}
	return "", errors.New("this is not a JSON value: write text in double quotes, numbers in digits, and true, false or null in lower case")
}

func isNumber(word string) bool {
	digits := func() bool {
		rest := strings.TrimLeft(word, "0123456789")
		some := len(rest) < len(word)
		word = rest
		return some
	}
	skip := func(chars string) bool {
		found := word != "" && strings.IndexByte(chars, word[0]) >= 0
		if found {
			word = word[1:]
		}
		return found
	}
	if skip("-"); !skip("0") && !digits() || skip(".") && !digits() {
		return false
	}
	if skip("eE") {
		skip("+-")
		return digits() && word == ""
	}
	return word == ""
}

func (p *parser) unexpected(wanted string) error {
	rest := p.src[p.at:]
	if len(rest) < 8 && !p.final {
		return errShort
	}
	r, _ := utf8.DecodeRuneInString(rest)
	switch {
	case strings.HasPrefix(rest, "<<<<<<<"):
		return errors.New("this is a merge conflict marker: resolve the merge first")
	case strings.HasPrefix(rest, "```"):
		return errors.New("this is a Markdown code fence: remove the lines that start with ```")
	case strings.HasPrefix(rest, "\x1f\x8b"), strings.HasPrefix(rest, "PK\x03\x04"):
		return errors.New("the file is compressed: unpack it first")
	case strings.ContainsRune("'‘’“”„", r):
		return fmt.Errorf("found %c, but JSON puts text in straight double quotes", r)
	case r == 0:
		return errors.New("found a zero byte: the file is damaged, or is not UTF-8 or UTF-16 text")
	}
	return fmt.Errorf("expected %s, found %q", wanted, r)
}

func (p *parser) string() (string, error) {
	src, start := p.src, p.at+1
	p.scratch = p.scratch[:0]
	for i := start; i < len(src); {
		switch c := src[i]; {
		case c == '"':
			p.at = i + 1
			if len(p.scratch) == 0 {
				return src[start:i], nil
			}
			p.scratch = append(p.scratch, src[start:i]...)
			return string(p.scratch), nil
		case c == '\\':
			p.at = i
			r, size, err := p.escape(src[i:])
			if err != nil {
				return "", err
			}
			p.scratch = utf8.AppendRune(append(p.scratch, src[start:i]...), r)
			i += size
			start = i
		case c >= utf8.RuneSelf:
			_, size := utf8.DecodeRuneInString(src[i:])
			if p.at = i; size == 1 && !utf8.FullRuneInString(src[i:]) {
				return "", errShort
			} else if size == 1 {
				return "", fmt.Errorf("byte 0x%02X is not UTF-8: save the file as UTF-8", c)
			}
			i += size
		case c >= ' ' || c == '\t':
			i++
		default:
			if p.at = i; c == '\n' || c == '\r' {
				return "", errors.New(`the line ends inside a string: close the quote, or write the line break as \n`)
			}
			return "", fmt.Errorf(`a string holds the control character 0x%02X: write it as \u%04x`, c, c)
		}
	}
	return "", errShort
}

// escape decodes the escape that text starts with. Half a surrogate pair, which
// JavaScript leaves where it cuts a string, becomes U+FFFD.
func (p *parser) escape(text string) (r rune, size int, err error) {
	if len(text) < 2 || text[1] == 'u' && (len(text) < 6 || len(text) < 12 && !p.final) {
		return 0, 0, errShort
	}
	if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), 2, nil
	}
	r, ok := codeUnit(text)
	if !ok {
		return 0, 0, errors.New(`a backslash starts no valid escape: write a backslash itself, as in a Windows path, as \\`)
	}
	if !utf16.IsSurrogate(r) {
		return r, 6, nil
	}
	low, _ := codeUnit(text[6:])
	if r = utf16.DecodeRune(r, low); r != utf8.RuneError {
		return r, 12, nil
	}
	p.repaired = true
	return r, 6, nil
}

func codeUnit(text string) (rune, bool) {
	if len(text) < 6 || text[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(n), err == nil
}
