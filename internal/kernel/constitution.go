package kernel

import (
	"context"

	"agent-kernel/internal/guidance"
)

// Constitution returns the working folder's guidance as Compile would write it, in at most limit bytes.
func (k *Kernel) Constitution(ctx context.Context, limit int) (string, error) {
	source, _, err := k.guidanceSource(ctx, k.options.Dir)
	return source.Render(guidance.Page{Limit: limit}).Text, err
}

// CompiledPolicy returns the working folder's policy.json as Compile would write it.
func (k *Kernel) CompiledPolicy(ctx context.Context) (string, error) {
	source, _, err := k.guidanceSource(ctx, k.options.Dir)
	if err != nil {
		return "", err
	}
	return k.compiledPolicy(ctx, source.Memories)
}
