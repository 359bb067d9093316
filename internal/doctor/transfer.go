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
		c.Detail, c.Advice = "pending: "+k.Store.Home()+" holds the npm tool's JSON files", "Run `agent-kernel migrate json`."
	default:
		c.OK, c.Detail = true, "none is pending"
	}
	return c
}
