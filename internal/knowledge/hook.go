package knowledge

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/export/guidance"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge/agentsdir"
	"agent-kernel/internal/session"
)

const (
	// maxPulledBytes bounds what a session's start adds to the guidance files.
	maxPulledBytes       = 4000
	maxGuidanceFileBytes = 1 << 20
)

// RefreshForHook is the step that brings the store level with the checkout's .agents/ folder.
func RefreshForHook(call *session.Call) {
	here, known := call.Workspace()
	if !known {
		return
	}

	here, err := mirrorCheckout(call.Ctx, call.Kernel(), here, false)
	call.OK(err)
	call.Here = &here
}

// HasChanged reports whether the checkout's .agents/ folder has changed since the store last read it.
// Where there is no such folder, it costs one look at the disk.
func HasChanged(call *session.Call) bool {
	if !agentsdir.Present(call.CheckoutAt(call.Absolute("")).Repository.Root) {
		return false
	}
	here, known := call.Workspace()
	if !known {
		return false
	}

	state, err := stateOf(call.Ctx, call.Kernel(), here)
	return call.OK(err) && state.stale
}

// OfferPulled is the step that tells the model the repository's knowledge that the guidance files lack. So a pull
// takes effect with no further step, and no hook has to rewrite a tracked file. What is about certain files comes
// before their edit.
func OfferPulled(call *session.Call) {
	here, known := call.Workspace()
	if !known || here.Root == "" {
		return
	}

	k := call.Kernel()
	memories, err := kernel.View(call.Ctx, k, func(r *db.Reader) ([]*db.Memory, error) {
		if stamp, err := r.MirrorStamp(here.Root); err != nil || stamp == "" {
			return nil, err
		}
		return db.List[*db.Memory](r, db.Filter{
			Live:         true,
			InScope:      true,
			ScopeProject: here.ProjectID(),
			Checkout:     here.Root,
			Agents:       []string{repositoryChannel},
		})
	})
	if !call.OK(err) || len(memories) == 0 {
		return
	}

	pulled := guidance.Source{Memories: memories}.Where(func(m *db.Memory) bool {
		return strings.HasPrefix(m.ID, db.RepositoryPrefix) && len(m.Files) == 0 && !slices.Contains(call.Shown(), m.ID)
	})
	pulled = pulled.MissingFrom(writtenGuidance(here.Root))
	page := pulled.Render(guidance.Page{
		Title: "# From this repository's .agents/ folder\n",
		Limit: min(call.RoomLeft(), maxPulledBytes),
	})

	untold := pulled.MissingFrom(page.Text).Memories
	if len(untold) == len(pulled.Memories) {
		return
	}

	for _, m := range pulled.Memories {
		if !slices.Contains(untold, m) {
			call.MarkShown(m.ID)
		}
	}
	call.Tell("", page.Text)
}

// writtenGuidance returns the text of a checkout's guidance files. One that cannot be read says nothing.
func writtenGuidance(root string) string {
	var written strings.Builder
	for _, name := range []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"} {
		text, _ := textfile.Read(filepath.Join(root, name), maxGuidanceFileBytes)
		written.WriteString(textfile.PlainLines(text) + "\n")
	}
	return written.String()
}
