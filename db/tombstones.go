package db

import (
	"errors"
	"slices"
)

// ForgottenIDs returns the ids of a kind that have a tombstone, in the order they were forgotten.
func (r *Reader) ForgottenIDs(kind Kind) ([]string, error) {
	return values[string](r, "SELECT record_id FROM tombstones WHERE kind = ? ORDER BY at, record_id", kind)
}

// ForgottenAt returns when a record was forgotten, or 0 if it has no tombstone.
func (r *Reader) ForgottenAt(kind Kind, id string) (at Time, err error) {
	err = r.row("SELECT coalesce(max(at), 0) FROM tombstones WHERE kind = ? AND record_id = ?", kind, id).Scan(&at)
	return at, err
}

// Purged reports whether a record's text was erased for good.
func (r *Reader) Purged(kind Kind, id string) (purged bool, err error) {
	err = r.row("SELECT EXISTS (SELECT 1 FROM tombstones WHERE kind = ? AND record_id = ? AND purged)", kind,
		id).Scan(&purged)
	return purged, err
}

// MarkForgotten leaves a tombstone for a record that was forgotten elsewhere, and that this store does not hold.
func (tx *Tx) MarkForgotten(kind Kind, id string, at Time) error {
	marked, err := tx.changes("INSERT OR IGNORE INTO tombstones (kind, record_id, at) SELECT ?1, ?2, ?3 "+
		"WHERE NOT EXISTS (SELECT 1 FROM "+kind.table().name+" WHERE id = ?2)", kind, id, at)
	if marked {
		tx.noteOutcome(kind, id, outcomeForgotten, at)
	}
	return err
}

// bury leaves a tombstone: the note that a record was forgotten, which keeps imports and syncs from bringing it back.
func (tx *Tx) bury(kind Kind, id string) error {
	tx.noteOutcome(kind, id, outcomeForgotten, tx.now)
	return tx.exec("INSERT OR REPLACE INTO tombstones (kind, record_id, at) VALUES (?, ?, ?)", kind, id, tx.now)
}

// buryForGood leaves the tombstone of a purged record.
func (tx *Tx) buryForGood(kind Kind, id string) error {
	tx.noteOutcome(kind, id, outcomePurged, tx.now)
	return tx.exec("INSERT OR REPLACE INTO tombstones (kind, record_id, at, purged) VALUES (?, ?, ?, TRUE)", kind, id,
		tx.now)
}

// unbury removes a record's tombstone, if it has one.
func (tx *Tx) unbury(kind Kind, id string) error {
	wasBuried, err := tx.changes("DELETE FROM tombstones WHERE kind = ? AND record_id = ?", kind, id)
	if wasBuried {
		tx.noteOutcome(kind, id, outcomeBack, tx.now)
	}
	return err
}

func (r *Reader) tombstones() ([]deletion, error) {
	return collect(r, func(d *deletion) []any { return []any{&d.Kind, &d.ID, &d.Outcome, &d.At} },
		"SELECT kind, record_id, iif(purged, ?, ?), at FROM tombstones WHERE kind IN (SELECT value FROM json_each(?))",
		outcomePurged, outcomeForgotten, jsonList(Kinds()))
}

// changes runs a statement, and reports whether it changed any row.
func (tx *Tx) changes(query string, args ...any) (bool, error) {
	result, err := tx.conn.ExecContext(tx.ctx, query, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// ForgetAndPurge repeats a purge that was made in another state of the store, or on another machine.
// It reports whether this store had the record or a version of it, and so needs Compact.
func (tx *Tx) ForgetAndPurge(kind Kind, id string) (held bool, err error) {
	if err := tx.Forget(kind, id); err != nil && !errors.Is(err, ErrNotFound) {
		return false, err
	}

	err = tx.row("SELECT EXISTS (SELECT 1 FROM history WHERE kind = ? AND record_id = ?)", kind, id).Scan(&held)
	if err != nil {
		return false, err
	}
	if held && slices.Contains(SearchableKinds(), kind) {
		return true, tx.Purge(kind, id)
	}
	if err := tx.buryForGood(kind, id); err != nil {
		return held, err
	}
	return held, tx.eraseTraces(kind, id)
}
