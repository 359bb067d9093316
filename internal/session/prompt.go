package session

import (
	"slices"
	"strings"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/redact"
)

// Prompt returns the event's text without secrets.
func (call *Call) Prompt() string {
	return Once(call, "prompt", func() string {
		text, _ := redact.Storable(call.Event.Text)
		return text
	})
}

// RecordPrompt is the step that notes what the user said, unless the session is excluded or the prompt excludes it.
func RecordPrompt(call *Call) {
	if call.Event.Subagent != "" {
		return
	}

	call.State.InTurn = true
	k := call.Kernel()
	text := call.Prompt()
	markers := []string{ExclusionMarker}
	if k != nil {
		if configured, err := kernel.View(call.Ctx, k, ExclusionMarkers); call.OK(err) {
			markers = configured
		}
	}
	if slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(call.Event.Text, marker) }) {
		call.State.Excluded = true
		call.State.Jobs = nil
		call.OK(RemoveCheckpoints(call.Options.Home, call.State.ID))
		if k != nil {
			call.Fold(k, 0) // other sessions must not be told of it until this turn ends
		}
	}
	if !call.IsExcluded() && text != "" {
		call.Observe(JournalEntry{Type: "user_prompt", Text: text})
	}
}
