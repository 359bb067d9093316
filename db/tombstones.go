package db

// ForgottenIDs returns the ids of a kind that have a tombstone, in the order they were forgotten.
func (r *Reader) ForgottenIDs(kind Kind) ([]string, error) {
	return values[string](r, "SELECT record_id FROM tombstones WHERE kind = ? ORDER BY at, record_id", kind)
}
