package ingest

import (
	"slices"

	"agent-kernel/db"
)

// Outcome is what an import did with one record. The zero value comes with an error, and is not counted.
type Outcome uint8

// The outcomes. Each has its field in Counts.
const (
	Added Outcome = iota + 1
	Updated
	Unchanged
	Skipped
	Conflicted
	Removed
)

// Counts says what became of records.
type Counts struct {
	Added     int `json:"added"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	// Skipped records were invalid, forgotten, older than the store's, or not allowed in.
	Skipped int `json:"skipped"`
	// Conflicted records had changed on both sides.
	Conflicted int `json:"conflicted"`
	// Removed records were forgotten because a replacing bundle lacks them, or their tool has withdrawn them.
	Removed int `json:"removed"`
}

// Changed reports whether the import changed any record.
func (c Counts) Changed() bool { return c.Added+c.Updated+c.Conflicted+c.Removed > 0 }

// Total is the number of records that were counted.
func (c Counts) Total() int {
	return c.Added + c.Updated + c.Unchanged + c.Skipped + c.Conflicted + c.Removed
}

func (c *Counts) add(outcome Outcome) {
	switch outcome {
	case Added:
		c.Added++
	case Updated:
		c.Updated++
	case Unchanged:
		c.Unchanged++
	case Skipped:
		c.Skipped++
	case Conflicted:
		c.Conflicted++
	case Removed:
		c.Removed++
	}
}

// Tally counts the outcomes of an import, in all and for each kind of record.
type Tally struct {
	Counts
	Kinds map[db.Kind]Counts `json:"kinds"`
}

// NewTally returns a tally of nothing.
func NewTally() Tally { return Tally{Kinds: map[db.Kind]Counts{}} }

// Count notes one record's outcome. The kind is empty for input too broken to have one.
func (t *Tally) Count(kind db.Kind, outcome Outcome) {
	t.add(outcome)
	if kind == "" {
		return
	}

	counts := t.Kinds[kind]
	counts.add(outcome)
	t.Kinds[kind] = counts
}

// Warning is one oddity, however many records have it.
type Warning struct {
	Kind    db.Kind `json:"kind,omitempty"`
	Message string  `json:"message"`
	Count   int     `json:"count"`
	// First is where it was first met.
	First string `json:"first,omitempty"`
}

// CountWarning counts one more record with an oddity, and lists the oddity if this is its first.
func CountWarning(list []Warning, kind db.Kind, at, message string) []Warning {
	i := indexOfWarning(list, kind, message)
	if i < 0 {
		return append(list, Warning{Kind: kind, Message: message, Count: 1, First: at})
	}
	list[i].Count++
	return list
}

func indexOfWarning(list []Warning, kind db.Kind, message string) int {
	return slices.IndexFunc(list, func(w Warning) bool { return w.Kind == kind && w.Message == message })
}
