package recordjson

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
)

// A layout is the JSON form of a struct, read from its tags so that the two cannot drift apart.
type layout struct {
	fields []field
	// byKey finds a field by its key, and by FoldKey of that.
	byKey   map[string]int
	carried []int
}

type field struct {
	key      string
	index    []int
	optional bool    // left out when empty
	nested   *layout // of a struct, or a pointer to one
}

var layouts sync.Map // reflect.Type to *layout

func layoutOf(t reflect.Type) *layout {
	if l, ok := layouts.Load(t); ok {
		return l.(*layout)
	}

	l := &layout{byKey: map[string]int{}}
	for _, f := range reflect.VisibleFields(t) {
		key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Name == "Carried" {
			l.carried = f.Index
		}

		// A bucket is where a record lies, and a signature is computed on every write.
		if key == "" || key == "-" || key == "bucket" || key == "signature" {
			continue
		}

		entry := field{key: key, index: f.Index, optional: options == "omitempty"}
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct {
			entry.nested = layoutOf(inner)
		}
		l.byKey[key], l.byKey[FoldKey(key)] = len(l.fields), len(l.fields)
		l.fields = append(l.fields, entry)
	}

	layouts.Store(t, l)
	return l
}

func open(record db.Record) (reflect.Value, *layout) {
	s := reflect.ValueOf(record).Elem()
	return s, layoutOf(s.Type())
}

// Carried returns a record's residual.
func Carried(record db.Record) string {
	if s, l := open(record); l.carried != nil {
		return s.FieldByIndex(l.carried).String()
	}
	return ""
}

// FoldKey makes keys and known values comparable whatever their letter case and separators.
func FoldKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

// render returns every field of s, the optional ones too, in the layout's order.
func (l *layout) render(s reflect.Value) jsonfile.Value {
	object := jsonfile.Value{Kind: jsonfile.Object, Items: make([]jsonfile.Value, len(l.fields))}
	for i, f := range l.fields {
		object.Items[i] = f.render(s.FieldByIndex(f.index)).Named(f.key)
	}
	return object
}

func (f field) render(v reflect.Value) jsonfile.Value {
	if v.Kind() == reflect.Pointer {
		if v.IsNil() {
			return jsonfile.Value{}
		}
		v = v.Elem()
	}

	if f.nested != nil {
		return f.nested.render(v)
	}

	switch from := v.Addr().Interface().(type) {
	case *string:
		return jsonfile.Text(*from)
	case *int:
		return jsonfile.Int(int64(*from))
	case *float64:
		return jsonfile.Value{Kind: jsonfile.Number, Text: strconv.FormatFloat(*from, 'f', -1, 64)}
	case *bool:
		return jsonfile.Value{Kind: jsonfile.Bool, Text: strconv.FormatBool(*from)}
	case *db.Time:
		if *from == 0 {
			return jsonfile.Value{}
		}
		return jsonfile.Text(from.String())
	case *[]string:
		list := jsonfile.Value{Kind: jsonfile.Array, Items: make([]jsonfile.Value, len(*from))}
		for i, item := range *from {
			list.Items[i] = jsonfile.Text(item)
		}
		return list
	case *json.RawMessage:
		parsed, _ := jsonfile.Parse(string(*from)) // the store holds only valid JSON
		return parsed
	}

	panic("recordjson: no JSON form for " + v.Type().String())
}

// empty reports whether a rendered value says nothing.
func (f field) empty(v jsonfile.Value) bool {
	if f.nested != nil {
		for i, member := range v.Items {
			if !f.nested.fields[i].empty(member) {
				return false
			}
		}
		return true
	}
	return len(v.Items) == 0 && (v.Text == "" || (v.Kind == jsonfile.Bool && v.Text == "false"))
}

// written reports whether a record of our own has this field's key.
func (f field) written(v jsonfile.Value) bool { return !f.optional || !f.empty(v) }
