package db

import (
	"database/sql"
	"encoding/json"
	"fmt"
)

// Revision is a version of a record that an action replaced or removed.
type Revision struct {
	Action string `json:"action"`
	Actor  string `json:"actor"`
	At     Time   `json:"at"`
	Record Record `json:"record"`
}

// Decision is one row of the audit table.
type Decision struct {
	At       Time   `json:"at"`
	Actor    string `json:"actor"`
	Action   string `json:"action"`
	Kind     Kind   `json:"kind"`
	RecordID string `json:"id"`
	Detail   string `json:"detail,omitempty"`
}

// carriedField returns where a record keeps what its JSON form leaves out.
func carriedField(record Record) *string {
	for _, c := range record.columns() {
		if f, ok := c.field.(carried); ok {
			return f.to
		}
	}
	return new(string)
}

func (tx *Tx) keepVersion(kind Kind, id, action string) error {
	record, err := tx.Get(kind, id)
	if err != nil {
		return err
	}

	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return tx.exec("INSERT INTO history (kind, record_id, action, actor, at, record, carried) "+
		"VALUES (?, ?, ?, ?, ?, ?, ?)",
		kind, id, action, new(redactor).text(tx.Actor), tx.now, string(encoded), *carriedField(record))
}

// History returns the earlier versions of a record, oldest first. To put one
// back, pass its ProjectID through CurrentProjectID first.
func (r *Reader) History(kind Kind, id string) ([]Revision, error) {
	revisions := []Revision{}
	err := r.eachRow("SELECT action, actor, at, record, carried "+
		"FROM history WHERE kind = ? AND record_id = ? ORDER BY pk", []any{kind, id}, func(rows *sql.Rows) error {
		v := Revision{Record: kind.New()}
		var encoded []byte
		if err := rows.Scan(&v.Action, &v.Actor, &v.At, &encoded, carriedField(v.Record)); err != nil {
			return err
		}
		if err := json.Unmarshal(encoded, v.Record); err != nil {
			return fmt.Errorf("read the history of %s %s: %w", kind, id, err)
		}
		revisions = append(revisions, v)
		return nil
	})

	return revisions, err
}

// Audit records a decision. At and Actor default to the transaction's.
func (tx *Tx) Audit(d Decision) error {
	if d.At == 0 {
		d.At = tx.now
	}
	if d.Actor == "" {
		d.Actor = tx.Actor
	}

	s, err := tx.redactor()
	if err != nil {
		return err
	}
	return tx.exec("INSERT INTO audit (at, actor, action, kind, record_id, detail) VALUES (?, ?, ?, ?, ?, ?)",
		d.At, s.text(d.Actor), d.Action, d.Kind, d.RecordID, s.text(d.Detail))
}

// Decisions returns what the audit table holds on a record id, oldest first.
func (r *Reader) Decisions(id string) ([]Decision, error) {
	return collect(r, func(d *Decision) []any {
		return []any{&d.At, &d.Actor, &d.Action, &d.Kind, &d.RecordID, &d.Detail}
	}, "SELECT at, actor, action, kind, record_id, detail FROM audit WHERE record_id = ? ORDER BY pk", id)
}
