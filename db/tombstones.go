package db

// ForgottenIDs returns the ids of a kind that have a tombstone, in the order they were forgotten.
func (r *Reader) ForgottenIDs(kind Kind) ([]string, error) {
	return values[string](r, "SELECT record_id FROM tombstones WHERE kind = ? ORDER BY at, record_id", kind)
}

// ForgottenAt returns when a record was forgotten, or 0 if it has no tombstone.
func (r *Reader) ForgottenAt(kind Kind, id string) (at Time, err error) {
	err = r.row("SELECT coalesce(max(at), 0) FROM tombstones WHERE kind = ? AND record_id = ?", kind, id).Scan(&at)
	return at, err
}

// MarkForgotten leaves a tombstone for a record that was forgotten elsewhere, and that this store does not hold.
func (tx *Tx) MarkForgotten(kind Kind, id string, at Time) error {
	return tx.exec("INSERT OR IGNORE INTO tombstones SELECT ?1, ?2, ?3 WHERE NOT EXISTS (SELECT 1 FROM "+kind.table().name+" WHERE id = ?2)", kind, id, at)
}
