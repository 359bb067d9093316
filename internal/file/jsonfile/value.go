// Package jsonfile reads JSON as people and their editors save it, and writes it
// as JavaScript does.
//
// A Reader streams a file of any size through jsontext. It accepts UTF-8, UTF-16
// with a byte order mark, comments, trailing commas and several values in a row
// (JSON Lines), and reports anything else with its line and column. Values keep
// the order of their keys and the spelling of their numbers.
//
// Comments and trailing commas are blanked here, not by hujson, which neither
// streams nor reads JSON Lines: it held 202 MiB for a list of records of 10 MB.
package jsonfile

import (
	"slices"
	"strconv"
)

// Kind is the type of a JSON value.
type Kind uint8

// The kinds of value. The zero Value is null.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// Scalar reports whether values of this kind hold no others.
func (k Kind) Scalar() bool { return k < Array }

func (k Kind) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "a list", "an object"}[k]
}

// Value is a JSON value.
type Value struct {
	Kind Kind
	// Key is the value's name in the object that holds it.
	Key string
	// Text is a string's content, or a number or boolean as it was spelled.
	Text string
	// Items are the elements of an array or the members of an object.
	Items []Value
}

// Text returns a string value.
func Text(text string) Value { return Value{Kind: String, Text: text} }

// Int returns a number value.
func Int(n int64) Value { return Value{Kind: Number, Text: strconv.FormatInt(n, 10)} }

// Named returns v as the member key of an object.
func (v Value) Named(key string) Value {
	v.Key = key
	return v
}

// Get returns an object's member, or null.
func (v Value) Get(key string) (member Value, found bool) {
	for i := range v.Items {
		if v.Items[i].Key == key {
			return v.Items[i], true
		}
	}
	return Value{}, false
}

// Without returns an object less the named members.
func (v Value) Without(keys ...string) Value {
	v.Items = slices.DeleteFunc(slices.Clone(v.Items), func(member Value) bool {
		return slices.Contains(keys, member.Key)
	})
	return v
}

// Equal reports whether two values are spelled alike, whatever their own keys.
func (v Value) Equal(w Value) bool {
	return v.Kind == w.Kind && v.Text == w.Text &&
		slices.EqualFunc(v.Items, w.Items, func(a, b Value) bool { return a.Key == b.Key && a.Equal(b) })
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendCompact(nil), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = Parse(string(data))
	return err
}

// AppendCompact appends v without any spacing.
func (v Value) AppendCompact(out []byte) []byte { return v.append(out, -1) }

// AppendIndented appends v with two spaces a level, as if it stood at depth.
func (v Value) AppendIndented(out []byte, depth int) []byte { return v.append(out, depth) }

func (v Value) append(out []byte, depth int) []byte {
	switch v.Kind {
	case Null:
		return append(out, "null"...)
	case Bool, Number:
		return append(out, v.Text...)
	case String:
		return appendString(out, v.Text)
	}

	inner := depth
	if depth >= 0 {
		inner++
	}

	out = append(out, brackets(v.Kind)[0])
	for i, item := range v.Items {
		out = item.append(appendLead(out, v.Kind, item.Key, i, inner), inner)
	}
	if len(v.Items) > 0 {
		out = appendLine(out, depth)
	}
	return append(out, brackets(v.Kind)[1])
}

func brackets(k Kind) string {
	if k == Array {
		return "[]"
	}
	return "{}"
}

// appendLead appends what stands before the index-th item of a container.
func appendLead(out []byte, container Kind, key string, index, depth int) []byte {
	if index > 0 {
		out = append(out, ',')
	}

	out = appendLine(out, depth)
	if container == Object {
		out = append(appendString(out, key), ':')
		if depth >= 0 {
			out = append(out, ' ')
		}
	}
	return out
}

func appendLine(out []byte, depth int) []byte {
	if depth >= 0 {
		out = append(out, '\n')
	}
	for range depth {
		out = append(out, "  "...)
	}
	return out
}

func appendString(out []byte, text string) []byte {
	const hex, short = "0123456789abcdef", "........btn.fr.................."

	out = append(out, '"')
	start := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}

		out = append(append(out, text[start:i]...), '\\')
		start = i + 1
		switch {
		case c >= ' ':
			out = append(out, c)
		case short[c] != '.':
			out = append(out, short[c])
		default:
			out = append(out, 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}

	return append(append(out, text[start:]...), '"')
}
