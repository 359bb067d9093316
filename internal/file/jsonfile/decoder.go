package jsonfile

import (
	"io"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// noToken is what PeekKind returns at a fault, which the next read reports.
const noToken jsontext.Kind = 0

// decoder makes Values of jsontext's tokens.
type decoder struct {
	*jsontext.Decoder
	base int64 // the offset in the file at which it started

	items    int     // the values read, for MaxItems
	repaired bool    // half a surrogate pair became U+FFFD
	open     []Value // the items of all unfinished containers, so that each is allocated once, at its size
	unquoted []byte
}

// decodeAt returns a decoder for the text from offset on.
func (w *window) decodeAt(offset int64) *decoder {
	return newDecoder(&standardText{window: w, offset: offset}, offset)
}

func newDecoder(from io.Reader, base int64) *decoder {
	// Callers report a repeated key in their own terms, and text tells bad bytes from half a surrogate pair.
	tokens := jsontext.NewDecoder(from, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &decoder{Decoder: tokens, base: base}
}

// offset returns where the last token ended.
func (d *decoder) offset() int64 { return d.base + d.InputOffset() }

// kindOf returns the kind of value that a token starts. For any other token, reading the value will fail.
func kindOf(token jsontext.Kind) Kind {
	switch token {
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

// value reads a value that stands inside depth others.
func (d *decoder) value(depth int) (Value, error) {
	d.items++
	if d.items > MaxItems {
		return Value{}, &contentError{d.offset(), errTooMany}
	}

	v := Value{Kind: kindOf(d.PeekKind())}
	var err error
	switch v.Kind {
	case Object, Array:
		v.Items, err = d.container(v.Kind, depth)
	case String:
		v.Text, err = d.text()
	case Null:
		_, err = d.ReadToken()
	default:
		var spelling jsontext.Value
		spelling, err = d.ReadValue()
		v.Text = string(spelling)
	}
	return v, err
}

func (d *decoder) container(kind Kind, depth int) ([]Value, error) {
	first := len(d.open)
	err := d.each(kind, depth, func(key string) error {
		item, err := d.value(depth + 1)
		d.open = append(d.open, item.Named(key))
		return err
	})

	var items []Value
	if err == nil {
		items = slices.Clone(d.open[first:])
	}
	clear(d.open[first:])
	d.open = d.open[:first]
	return items, err
}

// each reads an array or object, but leaves each value in it to visit.
func (d *decoder) each(kind Kind, depth int, visit func(key string) error) error {
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	if depth >= MaxDepth {
		return &contentError{d.offset() - 1, errTooDeep}
	}

	for {
		next := d.PeekKind()
		if next == ']' || next == '}' || next == noToken {
			_, err := d.ReadToken()
			return err
		}

		var key string
		var err error
		if kind == Object {
			key, err = d.text()
		}
		if err != nil {
			return err
		}
		if err := visit(key); err != nil {
			return err
		}
	}
}

// text reads a string. Half a surrogate pair, which JavaScript leaves where it cuts one, becomes U+FFFD.
func (d *decoder) text() (string, error) {
	if d.PeekKind() != '"' {
		_, err := d.ReadToken() // only a key can be of another kind, and jsontext refuses that
		return "", err
	}
	quoted, err := d.ReadValue()
	if err != nil {
		return "", err
	}

	d.unquoted, err = jsontext.AppendUnquote(d.unquoted[:0], quoted)
	if err == nil {
		return string(d.unquoted), nil
	}

	for rest := quoted; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if r == utf8.RuneError && size == 1 {
			return "", &contentError{d.offset() - int64(len(rest)), notUTF8(rest[0])}
		}
		rest = rest[size:]
	}
	d.repaired = true
	return string(d.unquoted), nil
}
