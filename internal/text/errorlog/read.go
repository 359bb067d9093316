package errorlog

import (
	"strings"

	"agent-kernel/internal/text/redact"
)

// ExcerptBytes is how much of a command's output a lesson keeps.
const ExcerptBytes = 8000

// Log is a failed command's output after its one reading. All that follows is given this, not the raw text.
type Log struct {
	// Excerpt is the telling part of the output, without secrets and colour codes.
	Excerpt string
	// Report is the excerpt, parsed.
	Report *Report
	// Removed names the rule behind each secret that was taken out.
	Removed []string
}

// Read cleans and parses a command's output. patterns are the user's own secrets.
func Read(patterns redact.Patterns, output string) Log {
	redacted, removed := redact.StorableWith(patterns, output)

	// Colour codes can split a secret, and stripping them can drop the start of a private span, so look before and
	// after.
	plain := StripANSI(redacted)
	if plain != redacted {
		var more []string
		plain, more = redact.StorableWith(patterns, plain)
		removed = append(removed, more...)
	}

	excerpt := Excerpt(strings.TrimSpace(plain), ExcerptBytes)
	return Log{Excerpt: excerpt, Report: Parse(excerpt), Removed: removed}
}
