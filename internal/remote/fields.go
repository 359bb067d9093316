package remote

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"agent-kernel/db"
)

// fields holds a record's fields as JSON, by name. Those that are empty are left out.
type fields map[string]string

// carriedField stands for what the record's JSON leaves out.
const carriedField = " carried"

func fieldsOf(record db.Record) fields {
	if record == nil {
		return nil
	}

	var raw map[string]json.RawMessage
	encoded, _ := json.Marshal(record) // it was read from the store, or from JSON
	_ = json.Unmarshal(encoded, &raw)
	f := fields{}
	for name, value := range raw {
		if text := string(value); !slices.Contains([]string{"null", "[]", `""`, "0"}, text) {
			f[name] = text
		}
	}

	f[carriedField] = *carriedOf(record)
	return f
}

func (f fields) record(kind db.Kind) (db.Record, error) {
	raw := map[string]json.RawMessage{}
	for name, value := range f {
		if name != carriedField && value != "" {
			raw[name] = json.RawMessage(value)
		}
	}

	record := kind.New()
	*carriedOf(record) = f[carriedField]
	encoded, err := json.Marshal(raw)
	if err != nil {
		return record, err
	}
	return record, json.Unmarshal(encoded, record)
}

func sameFields(a, b db.Record) bool { return maps.Equal(fieldsOf(a), fieldsOf(b)) }

// substance lists what a person would mind losing. All else is counts, times and labels.
var substance = []string{
	"text", "type", "level", "scope", "projectId", "title", "summary", "rootCause", "fixRecipe", "preventionRule",
}

// counters lists the fields whose increases add up.
var counters = []string{"occurrences", "answered", "flakyPasses"}

func sameSubstance(a, b fields) bool {
	return !slices.ContainsFunc(substance, func(name string) bool { return a[name] != b[name] })
}

func decoded[T any](text string) (value T) {
	_ = json.Unmarshal([]byte(text), &value) // a field that is left out is the zero value
	return value
}

func encoded[T any](value T) string {
	text, _ := json.Marshal(value) // numbers and strings always encode
	return string(text)
}

// mergeFields takes each field from the side that changed it. base is nil if the sides have no common past.
// Where both changed the substance, it takes theirs and names the field.
func mergeFields(base, ours, theirs fields) (merged fields, clashes []string) {
	merged = maps.Clone(ours)
	maps.Copy(merged, theirs)
	for _, name := range slices.Sorted(maps.Keys(merged)) {
		was := base[name]
		mine := ours[name]
		other := theirs[name]

		switch isCount := slices.Contains(counters, name); {
		case isCount && base != nil:
			merged[name] = encoded(max(decoded[int](mine)+decoded[int](other)-decoded[int](was), 0))
		case mine == other || other == was:
			merged[name] = mine
		case mine == was:
			merged[name] = other
		case isCount || name == "version":
			merged[name] = encoded(max(decoded[int](mine), decoded[int](other)))
		case name == "createdAt" || name == "firstSeenAt":
			merged[name] = min(mine, other) // these times sort as text
		case strings.HasSuffix(name, "At"):
			merged[name] = max(mine, other)
		case name == "status":
			merged[name] = furtherStatus(mine, other)
		case slices.Contains([]string{"tags", "targets", "files", "symptoms", "promoteTo"}, name):
			merged[name] = encoded(mergeSets(decoded[[]string](was), decoded[[]string](mine), decoded[[]string](other)))
		default:
			merged[name] = other
			if slices.Contains(substance, name) {
				clashes = append(clashes, name)
			}
		}
	}

	return merged, clashes
}

// furtherStatus never takes a decision back.
func furtherStatus(a, b string) string {
	order := []string{
		db.StatusPending, db.StatusCaptured, db.StatusRejected, db.StatusApproved, db.StatusSuperseded,
		db.StatusArchived,
	}
	if slices.Index(order, decoded[string](a)) > slices.Index(order, decoded[string](b)) {
		return a
	}
	return b
}

// mergeSets keeps what either side added, and drops what either removed.
func mergeSets(base, ours, theirs []string) (merged []string) {
	for _, item := range slices.Concat(theirs, ours) {
		removed := slices.Contains(base, item) && (!slices.Contains(ours, item) || !slices.Contains(theirs, item))
		if !removed && !slices.Contains(merged, item) {
			merged = append(merged, item)
		}
	}
	return merged
}
