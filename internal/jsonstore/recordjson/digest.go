package recordjson

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"sync"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
)

// These hashes are stored. Changing how they are made turns every record into a changed one.

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func hashOf(place string, v jsonfile.Value) int64 {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = appendFramed((*buffer)[:0], v.Named(place))
	sum := sha256.Sum256(*buffer)
	return int64(binary.BigEndian.Uint64(sum[:]))
}

func appendFramed(out []byte, v jsonfile.Value) []byte {
	out = append(out, byte(v.Kind))
	out = append(binary.AppendUvarint(out, uint64(len(v.Key))), v.Key...)
	out = append(binary.AppendUvarint(out, uint64(len(v.Text))), v.Text...)
	out = binary.AppendUvarint(out, uint64(len(v.Items)))
	for _, item := range v.Items {
		out = appendFramed(out, item)
	}
	return out
}

// Hash identifies an item as it is spelled, spacing aside, and where it lies.
func (item Item) Hash() int64 {
	if item.Kind == db.KindObservation {
		return hashOf("", item.Value) // the file's name only repeats a field
	}
	return hashOf(item.Place, item.Value)
}

// Digest identifies what a saved or prepared record says, however a file spelled
// it. Its id and project are left out: renaming and binding are not edits.
func Digest(record db.Record) int64 {
	return digest(record, placeOf(record), func(key string) bool { return key == "decidedAt" })
}

// SameSubstance reports whether two records differ only in their times and bookkeeping.
func SameSubstance(a, b db.Record) bool {
	statement := StatementOf(a) != nil
	bookkeeping := func(key string) bool {
		return strings.HasSuffix(key, "At") || key == "version" ||
			(statement && slices.Contains([]string{
				"source", "enforcement", "agentId", "createdBy", "trustLevel", "agentIdentity",
				"decisionReason",
			},
				key))
	}

	return digest(a, "", bookkeeping) == digest(b, "", bookkeeping)
}

func digest(record db.Record, place string, ignore func(key string) bool) int64 {
	if record.Kind() == db.KindConfig {
		body := Encode(record).Value
		body.Items = slices.DeleteFunc(body.Items, func(m jsonfile.Value) bool { return ignore(m.Key) })
		return hashOf("", body)
	}

	_, l := open(record)
	r := new(residual)
	if carried := Carried(record); strings.Contains(carried, `"unknown":`) {
		r = parseResidual(carried)
	}

	return hashOf(place, l.meaning(render(record), r, func(key string) bool {
		return key == l.fields[0].key || key == "projectId" || ignore(key)
	}))
}

// meaning returns the fields that say something, and the unknown members in a fixed order.
func (l *layout) meaning(rendered jsonfile.Value, r *residual, ignore func(key string) bool) jsonfile.Value {
	kept := rendered.Items[:0]
	for i, v := range rendered.Items {
		f := l.fields[i]
		empty := f.empty(v)
		if f.nested != nil {
			inner := r.In[f.key]
			if inner == nil {
				inner = new(residual)
			}
			v = f.nested.meaning(v, inner, func(string) bool { return false })
			empty = len(v.Items) == 0
		}

		if !empty && !ignore(f.key) {
			kept = append(kept, v)
		}
	}

	for _, key := range slices.Sorted(maps.Keys(r.Unknown)) {
		kept = append(kept, r.Unknown[key].Named(key))
	}
	rendered.Items = kept
	return rendered
}
