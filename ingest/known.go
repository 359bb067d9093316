package ingest

import (
	"agent-kernel/db"
)

// IsHeld reports whether the store has a record with an id, of any of the kinds.
func IsHeld(tx *db.Tx, id string, kinds ...db.Kind) (bool, error) {
	for _, kind := range kinds {
		if held, err := tx.Has(kind, id); err != nil || held {
			return held, err
		}
	}
	return false, nil
}

// WasForgotten reports whether a record with an id, of any of the kinds, was forgotten here.
func WasForgotten(tx *db.Tx, id string, kinds ...db.Kind) (bool, error) {
	for _, kind := range kinds {
		if forgotten, err := tx.Forgotten(kind, id); err != nil || forgotten {
			return forgotten, err
		}
	}
	return false, nil
}

// Held returns the store's record with an id, or nil if there is none.
func Held[T db.Record](tx *db.Tx, id string) (T, error) {
	var none T
	if held, err := tx.Has(none.Kind(), id); err != nil || !held {
		return none, err
	}
	return db.Get[T](&tx.Reader, id)
}

// wasEverHeld reports whether an id is taken, by a record or by its tombstone.
func wasEverHeld(tx *db.Tx, id string, kinds ...db.Kind) (bool, error) {
	if held, err := IsHeld(tx, id, kinds...); err != nil || held {
		return held, err
	}
	return WasForgotten(tx, id, kinds...)
}
