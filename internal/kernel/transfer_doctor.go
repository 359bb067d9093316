package kernel

import "context"

// checkImport fails while an import is pending, because agents do not see those records.
func (k *Kernel) checkImport(ctx context.Context) Check {
	c := Check{Label: "JSON import"}
	switch pending, err := k.ImportPending(ctx); {
	case err != nil:
		c.Detail = err.Error()
	case pending:
		c.Detail, c.Advice = "pending: "+k.store.Home()+" holds the npm tool's JSON files", "Run `agent-kernel migrate json`."
	default:
		c.OK, c.Detail = true, "none is pending"
	}
	return c
}
