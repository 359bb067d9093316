package kernel

import (
	"context"
	"slices"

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
