package recordjson

import (
	"bytes"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strconv"

	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/text/redact"
)

// A residual is how an object in a file differed from what its fields render to.
// Stored as a record's Carried, it holds values under their own keys, so that
// secrets in it are recognised as they are anywhere else.
type residual struct {
	// Keys are the object's keys as spelled and in order, unless they are the usual ones.
	Keys []string `json:"order,omitzero"`
	// Unknown holds the members that no field takes.
	Unknown map[string]jsonfile.Value `json:"unknown,omitempty"`
	// Spelled holds the values that the file spelled in another way, by field.
	Spelled map[string]jsonfile.Value `json:"spelled,omitempty"`
	// While holds a stamp of each field that was spelled in another way or filled
	// in. Once the field changes, its own value is written.
	While map[string]string `json:"while,omitempty"`
	// In holds the residuals of nested objects.
	In map[string]*residual `json:"in,omitempty"`
	// Loose is the revision at which the record named its project only by a folder or a name.
	Loose string `json:"loose,omitempty"`
	// NoFingerprint marks a lesson whose fingerprint was computed here.
	NoFingerprint bool `json:"noFingerprint,omitempty"`
}

func set[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

func stamp(v jsonfile.Value) string {
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE(v.AppendCompact(nil))), 36)
}

func (r *residual) none() bool {
	return r.Keys == nil && len(r.Unknown)+len(r.Spelled)+len(r.In) == 0 && r.Loose == "" && !r.NoFingerprint
}

func (r *residual) String() string {
	if r.none() {
		return ""
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(r) // strings and parsed values always encode
	return string(bytes.TrimSpace(out.Bytes()))
}

func parseResidual(carried string) *residual {
	r := new(residual)
	if carried != "" && json.Unmarshal([]byte(carried), r) != nil {
		return new(residual) // the fields alone still make a whole record
	}
	return r
}

// match returns the field that each member of an object sets, or -1. The usual
// spelling of a key wins over any other.
func (l *layout) match(object jsonfile.Value) []int {
	fields := make([]int, len(object.Items))
	var taken uint64
	claim := func(member, field int) {
		if taken&(1<<field) == 0 {
			fields[member] = field
			taken = taken | 1<<field
		}
	}

	for i := range object.Items {
		fields[i] = -1
		if f, ok := l.byKey[object.Items[i].Key]; ok && l.fields[f].key == object.Items[i].Key {
			claim(i, f)
		}
	}

	for i := range object.Items {
		if fields[i] < 0 {
			if f, ok := l.byKey[FoldKey(object.Items[i].Key)]; ok {
				claim(i, f)
			}
		}
	}
	return fields
}

// compare returns what restore needs to make original from rendered. With
// complete, restore gives the usual keys and the filled-in fields too.
func (l *layout) compare(original, rendered jsonfile.Value, complete bool) *residual {
	r := new(residual)
	keys := make([]string, len(original.Items))
	fields := l.match(original)

	for i, member := range original.Items {
		keys[i] = member.Key
		if fields[i] < 0 {
			set(&r.Unknown, member.Key, member)
			continue
		}

		f := l.fields[fields[i]]
		ours := rendered.Items[fields[i]]
		if complete {
			keys[i] = f.key
		}

		if f.nested != nil && member.Kind == jsonfile.Object {
			if inner := f.nested.compare(member, ours, complete); !inner.none() {
				set(&r.In, f.key, inner)
			}
		} else if !member.Equal(ours) && !hidesSecret(member, ours) {
			set(&r.Spelled, f.key, member)
			set(&r.While, f.key, stamp(ours))
		}
	}

	usual := make([]string, 0, len(l.fields))
	for i, f := range l.fields {
		ours := rendered.Items[i]
		if f.written(ours) {
			usual = append(usual, f.key)
		}
		if !complete && !f.empty(ours) && !slices.Contains(fields, i) {
			set(&r.While, f.key, stamp(ours))
		}
	}

	if !slices.Equal(keys, usual) {
		r.Keys = keys
	}
	return r
}

// hidesSecret reports whether a text that came as a list of lines has a secret, which no single line need show.
func hidesSecret(spelled, ours jsonfile.Value) bool {
	return spelled.Kind == jsonfile.Array && len(redact.Find(ours.Text)) > 0
}

// restore shapes the rendered fields as r says. Fields in omit are left out unless the file had them.
func (l *layout) restore(rendered jsonfile.Value, r *residual, omit ...string) jsonfile.Value {
	unchanged := func(f field, v jsonfile.Value) bool {
		was, ok := r.While[f.key]
		return ok && was == stamp(v)
	}
	value := func(i int) jsonfile.Value {
		f := l.fields[i]
		v := rendered.Items[i]
		if spelled, ok := r.Spelled[f.key]; ok && unchanged(f, v) {
			return spelled
		}
		if f.nested == nil || v.Kind != jsonfile.Object {
			return v
		}
		if inner := r.In[f.key]; inner != nil {
			return f.nested.restore(v, inner)
		}

		return f.nested.restore(v, new(residual))
	}

	object := jsonfile.Value{Kind: jsonfile.Object, Items: make([]jsonfile.Value, 0, len(l.fields))}
	var done uint64
	for _, key := range r.Keys {
		if unknown, ok := r.Unknown[key]; ok {
			object.Items = append(object.Items, unknown.Named(key))
		} else if i, ok := l.byKey[FoldKey(key)]; ok {
			object.Items = append(object.Items, value(i).Named(key))
			done = done | 1<<i
		}
	}

	for i, f := range l.fields {
		v := rendered.Items[i]
		absent := r.Keys != nil && (f.empty(v) || unchanged(f, v))
		if done&(1<<i) == 0 && f.written(v) && !absent && !slices.Contains(omit, f.key) {
			object.Items = append(object.Items, value(i).Named(f.key))
		}
	}
	return object
}
