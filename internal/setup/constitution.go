package setup

import (
	"context"

	"agent-kernel/export/guidance"
	"agent-kernel/internal/kernel"
)

// Constitution returns the working folder's guidance as Compile would write it, in at most limit bytes.
func Constitution(ctx context.Context, k *kernel.Kernel, limit int) (string, error) {
	source, _, err := guidanceSource(ctx, k, k.Options.Dir)
	return source.Render(guidance.Page{Limit: limit}).Text, err
}

// CompiledPolicy returns the working folder's policy.json as Compile would write it.
func CompiledPolicy(ctx context.Context, k *kernel.Kernel) (string, error) {
	source, _, err := guidanceSource(ctx, k, k.Options.Dir)
	if err != nil {
		return "", err
	}
	return compiledPolicy(ctx, k, source.Memories)
}
