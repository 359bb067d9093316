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
func clean(text string) (string, []string) {
	text, found := redact.Text(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD"))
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
			cleaned, rules := clean(*text)
			*text, removed = strings.TrimSpace(cleaned), append(removed, rules...)
		}
	}
	k.reportRemoved(removed)
}

func audit(tx *db.Tx, action string, record db.Record, detail string) error {
	return tx.Audit(db.Decision{Action: action, Kind: record.Kind(), RecordID: record.RecordID(), Detail: detail})
}
