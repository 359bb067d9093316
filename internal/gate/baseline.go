package gate

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

// A baseline is the checkout before an agent's work, against which failures are old or new. It moves on with each
// turn, but stays while the session has changes that the gate has not let through: a failure does not become old by
// being left for a turn.

// baselinePath is where a session keeps its baseline of a checkout.
func baselinePath(call *session.Call, g *Gate) string {
	return call.Journal.Path("baseline-" + kernel.Digest(g.Root)[:16])
}

// latestBaselineNote is a file that names the baseline of the latest turn in a checkout. It serves commands, which do
// not know their session.
func latestBaselineNote(home string, g *Gate) string {
	return filepath.Join(home, "journal", "gates", kernel.Digest(g.Root)[:16]+"-baseline")
}

// moveBaseline makes the present content the baseline, unless the session still owes a proof there.
func moveBaseline(call *session.Call, g *Gate, content worktree.Content) {
	state := stateOf(call)
	if len(g.Checks()) == 0 {
		return
	}

	note := latestBaselineNote(call.Options.Home, g)
	call.OK(os.MkdirAll(filepath.Dir(note), 0o700))
	call.OK(os.WriteFile(note, []byte(baselinePath(call, g)), 0o600))
	if slices.Contains(state.Unproved, g.Root) {
		return
	}

	origin := worktree.OriginOf(call.Ctx, g.Root, content, state.Scope, call.OwnSecrets())
	if call.IsExcluded() {
		origin.Texts = nil
	}
	encoded, err := json.Marshal(origin)
	if call.OK(err) {
		call.OK(os.WriteFile(baselinePath(call, g), encoded, 0o600))
	}
}

// readBaseline returns nil where there is none, and every failure then counts as new.
func readBaseline(path string) *worktree.Origin {
	origin := new(worktree.Origin)
	encoded, _ := os.ReadFile(path)
	if json.Unmarshal(encoded, origin) != nil {
		return nil
	}
	return origin
}

func latestBaseline(k *kernel.Kernel, g *Gate) *worktree.Origin {
	path, _ := os.ReadFile(latestBaselineNote(k.Options.Home, g))
	return readBaseline(string(path))
}
