package doctor

import (
	"context"

	"agent-kernel/internal/kernel"
)

// checkImport fails while an import is pending, because agents do not see those records.
func checkImport(ctx context.Context, k *kernel.Kernel) Check {
	c := Check{Label: "JSON import"}
	switch pending, err := k.ImportPending(ctx); {
	case err != nil:
		c.Detail = err.Error()
	case pending:
		c.Detail = "pending: " + k.Store.Home() + " holds the npm tool's JSON files"
		c.Advice = "Run `agent-kernel migrate json`."
	default:
		c.OK = true
		c.Detail = "none is pending"
	}

	return c
}
