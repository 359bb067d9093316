package policy

import (
	"regexp"
	"strings"
	"sync"
)

// The comments by which people tell gitleaks, detect-secrets, TruffleHog, ggshield, secretlint, gosec, Bandit and Ruff
// that a line holds no secret.
var sameLineComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(git|better)leaks:allow|pragma: ?(allow|white)list[ -]secret|trufflehog:ignore|` +
		`\bggignore\b|secretlint-disable-line|\b(nosec|noqa)\b[\w:, ]*\b(G101|[BS]10[567])\b`)
})

// AllowsNextLine reports whether a line has another scanner's comment that the line below holds no secret.
func AllowsNextLine(line string) bool {
	return strings.Contains(line, "allowlist nextline secret") || strings.Contains(line, "secretlint-disable-next-line")
}
