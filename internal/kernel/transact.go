package kernel

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agent-kernel/db"
)

// View returns what read finds in one snapshot of the store.
func View[T any](ctx context.Context, k *Kernel, read func(*db.Reader) (T, error)) (result T, err error) {
	err = k.Store.View(ctx, func(r *db.Reader) (err error) {
		result, err = read(r)
		return err
	})
	return result, err
}

// Write runs one transaction, and tells the user of any secrets that the store removed.
func (k *Kernel) Write(ctx context.Context, change func(*db.Tx) error) error {
	var removed []string
	err := k.Store.Update(ctx, func(tx *db.Tx) error {
		err := change(tx)
		removed = tx.Redacted()
		return err
	})
	if errors.Is(err, db.ErrReadOnly) {
		return fmt.Errorf("%w, so nothing was saved; run this outside the sandbox, or allow writing to that folder",
			err)
	}
	if err != nil {
		return err
	}

	k.ReportRemoved(removed)
	return nil
}

// Audit notes an action on a record in the audit table.
func Audit(tx *db.Tx, action string, record db.Record, detail string) error {
	return tx.Audit(db.Decision{Action: action, Kind: record.Kind(), RecordID: record.RecordID(), Detail: detail})
}

// Find returns the record whose id is part, or the only one whose id contains it.
func Find[T db.Record](r *db.Reader, part string) (T, error) {
	var none T
	id, err := r.Resolve(none.Kind(), strings.TrimSpace(part))
	if err != nil {
		return none, WithListHint(none.Kind(), err)
	}
	return db.Get[T](r, id)
}

// WithListHint says where to look up an id that was not found.
func WithListHint(kind db.Kind, err error) error {
	if !errors.Is(err, db.ErrNotFound) {
		return err
	}

	command := string(kind) + " list"
	switch kind {
	case db.KindProposal:
		command = "inbox"
	case db.KindLesson:
		command = "failure list"
	}
	return fmt.Errorf("%w: `agent-kernel %s` shows the ids", err, command)
}

// Forget removes a record. Its last version stays in the history.
func Forget[T db.Record](ctx context.Context, k *Kernel, id string) (record T, err error) {
	err = k.Write(ctx, func(tx *db.Tx) error {
		if record, err = Find[T](&tx.Reader, id); err != nil {
			return err
		}
		if err := tx.Forget(record.Kind(), record.RecordID()); err != nil {
			return err
		}
		return Audit(tx, "forget", record, "")
	})
	return record, err
}

// Revise saves a changed record, with its earlier version in the history and the decision in the audit table.
func Revise(tx *db.Tx, action string, record db.Record, detail string) error {
	if err := tx.Revise(record, action); err != nil {
		return err
	}
	return Audit(tx, action, record, detail)
}
