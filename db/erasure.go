package db

import "strings"

// erasurePrefix starts the id of a tombstone that stands for no record, but for words that were erased from many.
// As a purged tombstone it is repeated in the deletion log, and so outlasts a restore and a rescue.
const erasurePrefix = "erased/"

// Erasure names something that was erased, without holding its text.
type Erasure struct {
	Name string
	At   Time
}

// NoteErasure remembers for good that something was erased.
func (tx *Tx) NoteErasure(topic, name string) error {
	return tx.buryForGood(KindConfig, erasurePrefix+topic+"/"+name)
}

// Erasures returns what NoteErasure has been told about a topic.
func (r *Reader) Erasures(topic string) ([]Erasure, error) {
	prefix := erasurePrefix + topic + "/"

	erasures, err := collect(r, func(e *Erasure) []any { return []any{&e.Name, &e.At} },
		"SELECT record_id, at FROM tombstones WHERE kind = ? AND record_id GLOB ? ORDER BY at", KindConfig, prefix+"*")
	for i := range erasures {
		erasures[i].Name = strings.TrimPrefix(erasures[i].Name, prefix)
	}
	return erasures, err
}
