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
