package kernel

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/guidance"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/textfile"
)

const (
	// maxPulledBytes bounds what a session's start adds to the guidance files.
	maxPulledBytes       = 4000
	maxGuidanceFileBytes = 1 << 20
)

// refreshKnowledge is the step that brings the store level with the checkout's .agents/ folder.
func refreshKnowledge(h *hookRun) {
	here, known := h.workspace()
	if !known {
		return
	}

	here, err := h.kernel().follow(h.ctx, here, false)
	h.ok(err)
	h.here = &here
}

// hasKnowledgeToRead reports whether the checkout's .agents/ folder has changed since the store last read it.
// Where there is no such folder, it costs one look at the disk.
func hasKnowledgeToRead(h *hookRun) bool {
	if !knowledge.Present(h.site(h.absolute("")).checkout.Root) {
		return false
	}
	here, known := h.workspace()
	if !known {
		return false
	}

	state, err := h.kernel().knowledgeState(h.ctx, here)
	return h.ok(err) && state.stale
}

// offerPulled is the step that tells the model the repository's knowledge that the guidance files lack. So a pull takes effect with
// no further step, and no hook has to rewrite a tracked file. What is about certain files comes before their edit.
func offerPulled(h *hookRun) {
	here, known := h.workspace()
	if !known || here.Root == "" {
		return
	}

	k := h.kernel()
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
	page := pulled.Render(guidance.Page{Title: "# From this repository's .agents/ folder\n", Limit: min(h.roomLeft(), maxPulledBytes)})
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
