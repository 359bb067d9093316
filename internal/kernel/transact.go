package kernel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/redact"
)

// view returns what read finds in one snapshot of the store.
func view[T any](ctx context.Context, k *Kernel, read func(*db.Reader) (T, error)) (result T, err error) {
	err = k.store.View(ctx, func(r *db.Reader) (err error) {
		result, err = read(r)
		return err
	})
	return result, err
}

// write runs one transaction, and tells the user of any secrets that the store removed.
func (k *Kernel) write(ctx context.Context, change func(*db.Tx) error) error {
	var removed []string
	err := k.store.Update(ctx, func(tx *db.Tx) error {
		err := change(tx)
		removed = tx.Redacted()
		return err
	})
	if errors.Is(err, db.ErrReadOnly) {
		return fmt.Errorf("%w, so nothing was saved; run this outside the sandbox, or allow writing to that folder", err)
	} else if err != nil {
		return err
	}
	k.reportRemoved(removed)
	return nil
}

func (k *Kernel) reportRemoved(rules []string) {
	if len(rules) == 0 {
		return
	}
	what := "1 secret or private span"
	if len(rules) > 1 {
		what = fmt.Sprintf("%d secrets or private spans", len(rules))
	}
	k.notify(fmt.Sprintf("Removed %s before saving (%s).", what, strings.Join(slices.Compact(slices.Sorted(slices.Values(rules))), ", ")))
}

// clean returns text as valid UTF-8 without secrets, and the rules that removed them.
func clean(text string) (string, []string) { return cleanWith(nil, text) }

// cleanWith is clean with the user's own patterns too.
func cleanWith(patterns redact.Patterns, text string) (string, []string) {
	text, found := patterns.Text(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD"))
	var rules []string
	for _, f := range found {
		rules = append(rules, f.Rule)
	}
	return text, rules
}

// scrub cleans and trims texts in place. It comes before anything is derived
// from them or cut off them, because half a secret is no longer recognised.
func (k *Kernel) scrub(texts ...*string) {
	var removed []string
	for _, text := range texts {
		if text != nil {
			cleaned, rules := cleanWith(k.secretsIn(k.options.Dir), *text)
			*text, removed = strings.TrimSpace(cleaned), append(removed, rules...)
		}
	}
	k.reportRemoved(removed)
}

func audit(tx *db.Tx, action string, record db.Record, detail string) error {
	return tx.Audit(db.Decision{Action: action, Kind: record.Kind(), RecordID: record.RecordID(), Detail: detail})
}

// find returns the record whose id is part, or the only one whose id contains it.
func find[T db.Record](r *db.Reader, part string) (T, error) {
	var none T
	id, err := r.Resolve(none.Kind(), strings.TrimSpace(part))
	if err != nil {
		return none, withListHint(none.Kind(), err)
	}
	return db.Get[T](r, id)
}

// withListHint says where to look up an id that was not found.
func withListHint(kind db.Kind, err error) error {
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

// forget removes a record. Its last version stays in the history.
func forget[T db.Record](ctx context.Context, k *Kernel, id string) (record T, err error) {
	err = k.write(ctx, func(tx *db.Tx) error {
		if record, err = find[T](&tx.Reader, id); err != nil {
			return err
		}
		if err := tx.Forget(record.Kind(), record.RecordID()); err != nil {
			return err
		}
		return audit(tx, "forget", record, "")
	})
	return record, err
}

// revise saves a changed record, with its earlier version in the history and the decision in the audit table.
func revise(tx *db.Tx, action string, record db.Record, detail string) error {
	if err := tx.Revise(record, action); err != nil {
		return err
	}
	return audit(tx, action, record, detail)
}
