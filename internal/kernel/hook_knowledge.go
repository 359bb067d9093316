package kernel

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/guidance"
	"agent-kernel/internal/textfile"
)

const (
	// maxPulledBytes bounds what a session's start adds to the guidance files.
	maxPulledBytes       = 4000
	maxGuidanceFileBytes = 1 << 20
)

// offerPulled tells the model the repository's knowledge that the guidance files lack. So a pull takes effect with
// no further step, and no hook has to rewrite a tracked file. What is about certain files comes before their edit.
func (h *hookRun) offerPulled(k *Kernel, here Workspace, maxBytes int) {
	if here.Root == "" {
		return
	}
	memories, err := view(h.ctx, k, func(r *db.Reader) ([]*db.Memory, error) {
		if stamp, err := r.MirrorStamp(here.Root); err != nil || stamp == "" {
			return nil, err
		}
		return db.List[*db.Memory](r, db.Filter{Live: true, InScope: true, ScopeProject: here.ProjectID(), Checkout: here.Root, Agents: []string{repositoryChannel}})
	})
	if !h.ok(err) || len(memories) == 0 {
		return
	}
	var written strings.Builder
	for _, name := range []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"} {
		text, _ := textfile.Read(filepath.Join(here.Root, name), maxGuidanceFileBytes) // one that cannot be read says nothing
		written.WriteString(textfile.PlainLines(text) + "\n")
	}
	pulled := guidance.Source{Memories: memories}.Where(func(m *db.Memory) bool {
		return strings.HasPrefix(m.ID, db.RepositoryPrefix) && len(m.Files) == 0 && !slices.Contains(h.shown(), m.ID)
	}).MissingFrom(written.String())
	page := pulled.Render(guidance.Page{Title: "# From this repository's .agents/ folder\n", Limit: min(maxBytes, maxPulledBytes)})
	untold := pulled.MissingFrom(page.Text).Memories
	if len(untold) == len(pulled.Memories) {
		return
	}
	for _, m := range pulled.Memories {
		if !slices.Contains(untold, m) {
			h.markShown(m.ID)
		}
	}
	h.tell("", page.Text)
}
