package kernel

import (
	"strings"

	"agent-kernel/internal/errorlog"
	"agent-kernel/internal/redact"
)

// excerptBytes is how much of a command's output a lesson keeps.
const excerptBytes = 8000

// FailureLog is a failed command's output after its one reading. All that follows is given this, not the raw text.
type FailureLog struct {
	// Excerpt is the telling part of the output, without secrets and colour codes.
	Excerpt string
	// Report is the excerpt, parsed.
	Report *errorlog.Report
	// Removed names the rule behind each secret that was taken out.
	Removed []string
}

// readLog cleans and parses a command's output. patterns are the user's own secrets.
func readLog(patterns redact.Patterns, output string) FailureLog {
	redacted, removed := cleanWith(patterns, output)

	// Colour codes can split a secret, and stripping them can drop the start of a private span, so look before and after.
	plain := errorlog.Clean(redacted)
	if plain != redacted {
		var more []string
		plain, more = cleanWith(patterns, plain)
		removed = append(removed, more...)
	}

	excerpt := errorlog.Excerpt(strings.TrimSpace(plain), excerptBytes)
	return FailureLog{Excerpt: excerpt, Report: errorlog.Parse(excerpt), Removed: removed}
}

// failureLog returns the output of the event's command, read once.
func (h *hookRun) failureLog() FailureLog {
	return once(h, "failure log", func() FailureLog { return readLog(h.ownSecrets(), h.commandOutcome().Output) })
}

// ownSecrets returns the user's patterns that hold for the event.
func (h *hookRun) ownSecrets() redact.Patterns {
	if h.secrets == nil && h.opened != nil {
		return h.opened.secretsIn(h.event.Dir)
	}
	return h.secrets
}
