package kernel

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/gate/statefile"
	"agent-kernel/internal/textfile"
	"agent-kernel/internal/worktree"
)

const (
	maxStateFileBytes = 1 << 20
	// maxAdvisedFiles bounds the search for untested exports in one change.
	maxAdvisedFiles = 20
)

// change is what the evidence rules look at: files, and the commit that has them as they were.
type change struct {
	files []string
	base  string
}

// shortfalls applies the evidence rules.
func (k *Kernel) shortfalls(ctx context.Context, g *projectGate, changed change) []gate.Shortfall {
	unseen := g.Progress != nil && len(worktree.Ignored(ctx, g.Root, []string{g.Progress.File})) > 0
	lacking := slices.Concat(g.LacksVisual(changed.files, time.Now()), g.LacksProgress(changed.files, unseen))
	advised := 0
	for _, name := range changed.files {
		if g.IsStateFile(name) && g.Holds(name) && exists(g.Path(name)) {
			text, err := textfile.Read(g.Path(name), maxStateFileBytes)
			if err != nil {
				lacking = append(lacking, unreadState(name, err))
			}
			lacking = append(lacking, k.unprovenClaims(ctx, g, name, worktree.Committed(ctx, g.Root, changed.base, name), text)...)
		} else if gate.IsSource(name) && advised < maxAdvisedFiles {
			advised++
			lacking = append(lacking, g.untestedExports(ctx, changed.base, name)...)
		}
	}
	return lacking
}

func (g *projectGate) untestedExports(ctx context.Context, base, name string) []gate.Shortfall {
	return g.UntestedExports(name, func() string { return worktree.Committed(ctx, g.Root, base, name) })
}

func unreadState(name string, err error) gate.Shortfall {
	return gate.Shortfall{Rule: "state", Required: true, Message: fmt.Sprintf("%s cannot be read, so its claims cannot be checked: %v.", name, err)}
}

// unprovenClaims compares two texts of a state file. An id of our own form must be a passing run's; others are taken at their word.
func (k *Kernel) unprovenClaims(ctx context.Context, g *projectGate, name, before, after string) []gate.Shortfall {
	old, _ := statefile.Read(before) // what was broken made no claims
	items, err := statefile.Read(after)
	if err != nil {
		return []gate.Shortfall{unreadState(name, err)}
	}
	return gate.UnprovenClaims(name, old, items, func(id string) bool {
		if !strings.HasPrefix(id, db.LogIDPrefix) {
			return true
		}
		run, _ := view(ctx, k, func(r *db.Reader) (*logged[checkRecord], error) { // a store that cannot be read proves nothing
			return latestLogged[checkRecord](r, db.LogQuery{Root: g.Root, Kinds: []string{logCheck}, ID: id})
		})
		return run != nil && len(run.Value.Checks) > 0 && run.Value.commandsPassed()
	})
}
