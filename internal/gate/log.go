package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
)

// logged is an entry of the evidence log with its detail read.
type logged[T any] struct {
	db.LogEntry
	Value T
}

// latestLogged returns the newest entry that a query chooses, or nil.
func latestLogged[T any](r *db.Reader, q db.LogQuery) (*logged[T], error) {
	q.Limit = 1
	entries, err := allLogged[T](r, q)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	return &entries[0], nil
}

// allLogged returns the entries that a query chooses, newest first.
func allLogged[T any](r *db.Reader, q db.LogQuery) (all []logged[T], err error) {
	entries, err := r.Log(q)
	for _, entry := range entries {
		found := logged[T]{LogEntry: entry}
		if err := json.Unmarshal(found.Detail, &found.Value); err != nil {
			return nil, fmt.Errorf("read %s: %w; `agent-kernel gate status --verify` checks the log", found.ID(), err)
		}
		all = append(all, found)
	}
	return all, err
}

func (g *Gate) query(subject string, kinds ...string) db.LogQuery {
	return db.LogQuery{Root: g.Root, Kinds: kinds, Subject: subject}
}

// LoggedEvidence is an entry of the evidence log with its id.
type LoggedEvidence struct {
	ID string `json:"id"`
	db.LogEntry
}

// Log returns the latest entries of this checkout's evidence log, newest first.
func Log(ctx context.Context, k *kernel.Kernel, limit int) ([]LoggedEvidence, error) {
	entries, err := kernel.View(ctx, k, func(r *db.Reader) ([]db.LogEntry, error) {
		return r.Log(db.LogQuery{
			Root:  Configured(kernel.CheckoutAt(k.Options.Dir)).Repository.Root,
			Limit: cmp.Or(limit, 20),
		})
	})

	listed := []LoggedEvidence{}
	for _, entry := range entries {
		listed = append(listed, LoggedEvidence{entry.ID(), entry})
	}
	return listed, err
}
