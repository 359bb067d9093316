package session

import (
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/config"
	"agent-kernel/internal/host"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
)

// OwnSecrets returns the user's patterns that hold for the event.
func (call *Call) OwnSecrets() redact.Patterns {
	if call.Secrets == nil && call.Opened != nil {
		return call.Opened.SecretsIn(call.Event.Dir)
	}
	return call.Secrets
}

// PackSecrets is a session's copy of the policy pack's patterns. With it, the hook after a tool need not open the
// store.
type PackSecrets struct {
	Known    bool
	Patterns []string `json:",omitempty"`
}

// MaskEvent removes the user's own secrets from the event, so that nothing made from it can hold one.
// It comes after the guard, which must judge the real text.
func (call *Call) MaskEvent() {
	call.learnPackSecrets()

	sources := slices.Concat(call.State.Secrets.Patterns, config.SecretPatterns(call.Event.Dir))
	if dir := call.Absolute(call.Event.Tool.Dir); dir != call.Absolute("") {
		sources = lists.Distinct(sources, config.SecretPatterns(dir))
	}
	call.Secrets = redact.Compile(sources)
	if len(call.Secrets) == 0 {
		return
	}

	call.UnmaskedCall = call.CallText()
	call.outcome = nil // it quotes the output
	tool := &call.Event.Tool
	tool.Files = slices.Clone(tool.Files) // the caller may send its event again
	texts := []*string{&call.Event.Text, &tool.Command, &tool.Output}
	for i := range tool.Files {
		texts = append(texts, &tool.Files[i].Old, &tool.Files[i].New)
	}
	for _, text := range texts {
		*text = call.Secrets.Mask(*text)
	}
}

// learnPackSecrets renews the session's copy whenever the store is open, or is about to be.
func (call *Call) learnPackSecrets() {
	if call.PackSecrets.Known {
		call.State.Secrets = call.PackSecrets
		return
	}
	isTool := call.Event.Kind == host.BeforeTool || call.Event.Kind == host.AfterTool
	if isTool && call.State.Secrets.Known && call.Opened == nil {
		return
	}

	// This is not the hook's own opening of the store, whose patience is settled later and which may hand over.
	store, err := db.Open(call.Ctx, db.Options{Home: call.Options.Home, BusyTimeout: BusyTimeout})
	if err != nil {
		return // without a store there is no pack, and other trouble is reported by the steps that need it
	}
	defer store.Close()

	call.OK(store.View(call.Ctx, func(r *db.Reader) error {
		patterns, err := r.SecretPatterns()
		if err == nil {
			call.State.Secrets = PackSecrets{Known: true, Patterns: patterns}
		}
		return err
	}))
}
