package kernel

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/config"
	"agent-kernel/internal/text/redact"
)

// The store removes what the user's secret_patterns match from all that it saves. This file does so
// earlier, for text that is shortened first or that goes to the hooks' journal.

// folderSecrets is the patterns that hold in a folder.
type folderSecrets struct {
	dir      string
	patterns redact.Patterns
}

// SecretsIn returns the patterns of the policy pack and of a folder's project.
func (k *Kernel) SecretsIn(dir string) redact.Patterns {
	if known := k.lastSecrets; known != nil && known.dir == dir {
		return known.patterns
	}

	// If the pack cannot be read, the write that follows fails for the same reason, and reports it.
	var own []string
	if k.Store != nil { // the architecture commands work without one
		own, _ = View(context.Background(), k, (*db.Reader).SecretPatterns)
	}

	k.lastSecrets = &folderSecrets{dir, redact.Compile(slices.Concat(own, config.SecretPatterns(dir)))}
	return k.lastSecrets.patterns
}

// Redact removes secrets from texts, and trims them, in place. It comes before anything is derived
// from them or cut off them, because half a secret is no longer recognised.
func (k *Kernel) Redact(texts ...*string) {
	var removed []string
	for _, text := range texts {
		if text != nil {
			redacted, rules := redact.StorableWith(k.SecretsIn(k.Options.Dir), *text)
			*text = strings.TrimSpace(redacted)
			removed = append(removed, rules...)
		}
	}
	k.ReportRemoved(removed)
}

// ReportRemoved tells the user of secrets that were removed. rules names, for each secret, the rule that found it.
func (k *Kernel) ReportRemoved(rules []string) {
	if len(rules) == 0 {
		return
	}

	what := "1 secret or private span"
	if len(rules) > 1 {
		what = fmt.Sprintf("%d secrets or private spans", len(rules))
	}
	names := slices.Compact(slices.Sorted(slices.Values(rules)))
	k.Notify(fmt.Sprintf("Removed %s before saving (%s).", what, strings.Join(names, ", ")))
}
