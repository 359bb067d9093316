package redact

import (
	"bytes"
	"encoding/json"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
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
		found = p.findInJSON(raw)
	} else {
		found = p.findUnder("", doc)
	}

	if len(found) == 0 {
		return raw, nil
	}
	return []byte(replace(doc, found)), found
}

// findInJSON searches each string of a valid document.
func (p Patterns) findInJSON(raw []byte) []Finding {
	var found []Finding
	var key string      // the key that the next value belongs to
	var variable string // the NAME of an enclosing {"name": NAME, "value": …}
	var unquoted []byte

	// A secret must be found under a repeated key too, and beside bytes that are not UTF-8.
	tokens := jsontext.NewDecoder(bytes.NewBuffer(raw),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		if tokens.PeekKind() != '"' {
			token, err := tokens.ReadToken()
			if err != nil {
				return found // the end of the document
			}
			if token.Kind() == '}' {
				key = ""
				variable = ""
			}
			continue
		}

		quoted, _ := tokens.ReadValue()                            // the document is valid
		unquoted, _ = jsontext.AppendUnquote(unquoted[:0], quoted) // what is not UTF-8 becomes U+FFFD
		value := string(unquoted)
		literal := quoted[1 : len(quoted)-1]
		end := int(tokens.InputOffset()) - 1
		start := end - len(literal)

		container, read := tokens.StackIndex(tokens.StackDepth())
		if container == '{' && read%2 == 1 {
			key = value
			if key == "value" && variable != "" {
				key = variable
			}
			if vendor := vendorOf(value); vendor != "" {
				found = append(found, Finding{vendor, start, end})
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

		cursor := literalCursor{literal: literal, value: value}
		for _, f := range patterns.findUnder(key, value) {
			from := cursor.seek(f.Start)
			to := cursor.seek(f.End)
			found = append(found, Finding{f.Rule, start + from, start + to})
		}
	}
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

// A literalCursor maps rising offsets in a string's value to offsets in the literal that spells it.
type literalCursor struct {
	literal      []byte
	value        string
	raw, decoded int
}

func (c *literalCursor) seek(decoded int) int {
	for c.decoded < decoded {
		r, size := utf8.DecodeRuneInString(c.value[c.decoded:])
		c.decoded += size

		switch spelling := c.literal[c.raw:]; {
		case spelling[0] != '\\':
			_, size = utf8.DecodeRune(spelling)
			c.raw += size
		case spelling[1] == 'u':
			c.raw += len(`\u0000`) * utf16.RuneLen(r)
		default:
			c.raw += len(`\n`)
		}
	}
	return c.raw
}
