package redact

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON redacts the string values of a JSON document: what Find finds in each
// decoded value, the whole value of a secret-named key, and a key that is a vendor's token.
// Every other byte stays
// as it is, so the result is valid JSON. Offsets are in raw, and a clean document
// is returned as it is. Input that is not valid JSON is redacted as plain text.
func JSON(raw []byte) ([]byte, []Finding) { return Patterns(nil).JSON(raw) }

// JSON redacts the string values of a JSON document.
func (p Patterns) JSON(raw []byte) ([]byte, []Finding) {
	doc := string(raw)
	var found []Finding
	if json.Valid(raw) {
		found = p.findInJSON(doc)
	} else {
		found = p.findUnder("", doc)
	}
	if len(found) == 0 {
		return raw, nil
	}
	return []byte(replace(doc, found)), found
}

func (p Patterns) findInJSON(doc string) []Finding {
	var found []Finding
	var key string      // the key that the next value belongs to
	var variable string // the NAME of an enclosing {"name": NAME, "value": …}
	for i := 0; i < len(doc); i++ {
		if doc[i] == '}' {
			key, variable = "", ""
		}
		if doc[i] != '"' {
			continue
		}
		start := i + 1
		i = stringEnd(doc, start)
		literal := doc[start:i]
		value := unescape(literal)
		if at(doc, space.skip(doc, i+1)) == ':' {
			if key = value; key == "value" && variable != "" {
				key = variable
			}
			if vendor := vendorOf(literal); vendor != "" {
				found = append(found, Finding{vendor, start, i})
			}
			continue
		}
		if (key == "name" || key == "key") && isEnvName(value) {
			variable = value
		}
		patterns := p
		if len(p) > 0 && isOwnDigest(key, value) {
			patterns = nil
		}
		cursor := literalCursor{literal: literal}
		for _, f := range patterns.findUnder(key, value) {
			found = append(found, Finding{f.Rule, start + cursor.seek(f.Start), start + cursor.seek(f.End)})
		}
	}
	return found
}

// valueOf looks at the whole text as the value of key.
func (s *scanner) valueOf(key string) {
	r := roleOf(key)
	if r == roleToken {
		r = roleSecret // in data, unlike code, a token is seldom a parser's
	}
	switch {
	case r == roleAuthorization:
		s.authorization(0)
	case r == roleCookie:
		s.cookiesEnd = 0
		s.cookies(0)
	case isSecretLiteral(r, key, s.text):
		s.addValue(ruleAssignment, 0, len(s.text))
	}
}

// stringEnd returns the offset of the quote that closes the string starting at i.
func stringEnd(doc string, i int) int {
	for ; ; i++ {
		i += strings.IndexByte(doc[i:], '"')
		escapes := 0
		for doc[i-escapes-1] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return i
		}
	}
}

// unescape decodes the inside of a valid JSON string. Unlike encoding/json it keeps
// invalid UTF-8, so that literalCursor can map offsets back.
func unescape(literal string) string {
	i := strings.IndexByte(literal, '\\')
	if i < 0 {
		return literal
	}
	var out strings.Builder
	out.Grow(len(literal))
	for ; i >= 0; i = strings.IndexByte(literal, '\\') {
		r, size := escaped(literal[i:])
		out.WriteString(literal[:i])
		out.WriteRune(r)
		literal = literal[i+size:]
	}
	out.WriteString(literal)
	return out.String()
}

// escaped decodes the escape that text starts with.
func escaped(text string) (r rune, size int) {
	if i := strings.IndexByte("bfnrt", text[1]); i >= 0 {
		return rune("\b\f\n\r\t"[i]), 2
	}
	if text[1] != 'u' {
		return rune(text[1]), 2
	}
	unit := func(digits string) rune {
		n, _ := strconv.ParseUint(digits[:4], 16, 16) // the document was validated
		return rune(n)
	}
	if r = unit(text[2:]); !utf16.IsSurrogate(r) {
		return r, 6
	}
	if strings.HasPrefix(text[6:], `\u`) {
		if pair := utf16.DecodeRune(r, unit(text[8:])); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return utf8.RuneError, 6
}

// A literalCursor maps rising offsets in a decoded string to offsets in its literal.
type literalCursor struct {
	literal      string
	raw, decoded int
}

func (c *literalCursor) seek(decoded int) int {
	for c.decoded < decoded {
		if c.literal[c.raw] != '\\' {
			c.raw, c.decoded = c.raw+1, c.decoded+1
			continue
		}
		r, size := escaped(c.literal[c.raw:])
		c.raw, c.decoded = c.raw+size, c.decoded+utf8.RuneLen(r)
	}
	return c.raw
}
