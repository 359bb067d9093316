package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/kernel"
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
	// baseline is the checkout before the work, if that is known. edited has the files that edit tools changed, which
	// git may ignore.
	baseline *worktree.Origin
	edited   []string
}

// shortfalls applies the evidence rules.
func shortfalls(ctx context.Context, k *kernel.Kernel, g *Gate, changed change) []checks.Shortfall {
	unseen := g.Progress != nil && len(worktree.Ignored(ctx, g.Root, []string{g.Progress.File})) > 0
	lacking := slices.Concat(g.LacksVisual(changed.files, time.Now()), g.LacksProgress(changed.files, unseen))
	advised := 0

	for _, name := range changed.files {
		if g.IsStateFile(name) && g.Holds(name) && fspath.Exists(g.Path(name)) {
			text, err := textfile.Read(g.Path(name), maxStateFileBytes)
			if err != nil {
				lacking = append(lacking, unreadState(name, err))
			}
			before := worktree.Committed(ctx, g.Root, changed.base, name)
			lacking = append(lacking, unprovenClaims(ctx, k, g, name, before, text)...)
		} else if checks.IsSource(name) && advised < maxAdvisedFiles {
			advised++
			lacking = append(lacking, g.untestedExports(ctx, changed.base, name)...)
		}
	}

	return lacking
}

func (g *Gate) untestedExports(ctx context.Context, base, name string) []checks.Shortfall {
	return g.UntestedExports(name, func() string { return worktree.Committed(ctx, g.Root, base, name) })
}

func unreadState(name string, err error) checks.Shortfall {
	return checks.Shortfall{
		Rule:     "state",
		Required: true,
		Message:  fmt.Sprintf("%s cannot be read, so its claims cannot be checked: %v.", name, err),
	}
}

// unprovenClaims compares two texts of a state file. An id of our own form must be a passing run's; others are taken
// at their word.
func unprovenClaims(ctx context.Context, k *kernel.Kernel, g *Gate, name, before, after string) []checks.Shortfall {
	old, _ := checks.ReadStateFile(before) // what was broken made no claims
	items, err := checks.ReadStateFile(after)
	if err != nil {
		return []checks.Shortfall{unreadState(name, err)}
	}

	return checks.UnprovenClaims(name, old, items, func(id string) bool {
		if !strings.HasPrefix(id, db.LogIDPrefix) {
			return true
		}
		// A store that cannot be read proves nothing.
		run, _ := kernel.View(ctx, k, func(r *db.Reader) (*logged[checkRecord], error) {
			return latestLogged[checkRecord](r, db.LogQuery{Root: g.Root, Kinds: []string{kernel.LogCheck}, ID: id})
		})
		return run != nil && len(run.Value.Checks) > 0 && run.Value.commandsPassed()
	})
}
