package kernel

import (
	"context"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/config"
	"agent-kernel/internal/host"
	"agent-kernel/internal/redact"
)

// The store removes what the user's secret_patterns match from all that it saves. This file does so
// earlier, for text that is shortened first or that goes to the hooks' journal.

// folderSecrets is the patterns that hold in a folder.
type folderSecrets struct {
	dir      string
	patterns redact.Patterns
}

// secretsIn returns the patterns of the policy pack and of a folder's project.
func (k *Kernel) secretsIn(dir string) redact.Patterns {
	if known := k.lastSecrets; known != nil && known.dir == dir {
		return known.patterns
	}

	// If the pack cannot be read, the write that follows fails for the same reason, and reports it.
	var own []string
	if k.store != nil { // the architecture commands work without one
		own, _ = view(context.Background(), k, (*db.Reader).SecretPatterns)
	}

	k.lastSecrets = &folderSecrets{dir, redact.Compile(slices.Concat(own, config.SecretPatterns(dir)))}
	return k.lastSecrets.patterns
}

// packSecrets is a session's copy of the policy pack's patterns. With it, the hook after a tool need not open the store.
type packSecrets struct {
	Known    bool
	Patterns []string `json:",omitempty"`
}

// maskEvent removes the user's own secrets from the event, so that nothing made from it can hold one.
// It comes after the guard, which must judge the real text.
func (h *hookRun) maskEvent() {
	h.learnPackSecrets()

	sources := slices.Concat(h.state.Secrets.Patterns, config.SecretPatterns(h.event.Dir))
	if dir := h.absolute(h.event.Tool.Dir); dir != h.absolute("") {
		sources = union(sources, config.SecretPatterns(dir))
	}
	h.secrets = redact.Compile(sources)
	if len(h.secrets) == 0 {
		return
	}

	h.unmaskedCall = h.callText()
	h.outcome = nil // it quotes the output
	tool := &h.event.Tool
	tool.Files = slices.Clone(tool.Files) // the caller may send its event again
	texts := []*string{&h.event.Text, &tool.Command, &tool.Output}
	for i := range tool.Files {
		texts = append(texts, &tool.Files[i].Old, &tool.Files[i].New)
	}
	for _, text := range texts {
		*text = h.secrets.Mask(*text)
	}
}

// learnPackSecrets renews the session's copy whenever the store is open, or is about to be.
func (h *hookRun) learnPackSecrets() {
	if h.packSecrets.Known {
		h.state.Secrets = h.packSecrets
		return
	}
	isTool := h.event.Kind == host.BeforeTool || h.event.Kind == host.AfterTool
	if isTool && h.state.Secrets.Known && h.opened == nil {
		return
	}

	// This is not the hook's own opening of the store, whose patience is settled later and which may hand over.
	store, err := db.Open(h.ctx, db.Options{Home: h.options.Home, BusyTimeout: hookBusyTimeout})
	if err != nil {
		return // without a store there is no pack, and other trouble is reported by the steps that need it
	}
	defer store.Close()

	h.ok(store.View(h.ctx, func(r *db.Reader) error {
		patterns, err := r.SecretPatterns()
		if err == nil {
			h.state.Secrets = packSecrets{Known: true, Patterns: patterns}
		}
		return err
	}))
}
