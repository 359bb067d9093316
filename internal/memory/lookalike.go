package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/jsonstore/recordjson"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory/likeness"
	"agent-kernel/search"
)

// Lookalike is an approved memory or a pending proposal that repeats or contradicts another.
type Lookalike struct {
	ID       string            `json:"id"`
	Kind     db.Kind           `json:"kind"`
	Text     string            `json:"text"`
	Relation likeness.Relation `json:"relation"`
	Why      string            `json:"why"`
	// Record is the memory or the proposal itself.
	Record db.Record `json:"-"`
}

func withLookalikes(ctx context.Context, k *kernel.Kernel, saved Saved) Saved {
	saved.Similar = []Lookalike{}
	if saved.Outcome == OutcomeSaved {
		saved.Similar = Lookalikes(ctx, k, saved.Statement())
	}
	return saved
}

// Lookalikes returns a few records that repeat or contradict a statement. They are only advice, and the statement is
// saved by then, so a failure to find them is reported and is no error.
func Lookalikes(ctx context.Context, k *kernel.Kernel, s *db.Statement) []Lookalike {
	const candidates, shown = 12, 3

	found := []Lookalike{}
	answer, err := k.Engine.Search(ctx, search.Query{
		Text:   strings.ReplaceAll(s.Text, `"`, " "), // quotes would ask for the exact phrase
		Kinds:  []db.Kind{db.KindMemory, db.KindProposal},
		Filter: db.Filter{Live: true, InScope: s.ProjectID != "", ScopeProject: s.ProjectID, Checkout: checkoutOf(s)},
		Limit:  candidates,
	})
	if err != nil {
		k.Notify(fmt.Sprintf("Similar memories could not be looked for: %v", err))
		return found
	}

	for _, result := range answer.Results {
		other := recordjson.StatementOf(result.Record)
		if other.ID == s.ID || (other.ID == s.Supersedes && s.Status == db.StatusPending) {
			continue
		}

		if relation, why := likeness.Compare(s.Text, other.Text); relation != likeness.Unrelated {
			found = append(found, Lookalike{
				ID:       other.ID,
				Kind:     result.Kind,
				Text:     other.Text,
				Relation: relation,
				Why:      why,
				Record:   result.Record,
			})
		}
	}

	// Conflicts sort before duplicates, and matter more.
	slices.SortStableFunc(found, func(a, b Lookalike) int {
		return strings.Compare(string(a.Relation), string(b.Relation))
	})
	return found[:min(len(found), shown)]
}
