package recall

import (
	"context"
	"errors"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
)

// Override is a project's memory, and a global one that it sets aside there. Both are in force.
type Override struct{ Own, Global *db.Memory }

// Overrides returns every override, in all projects.
func Overrides(ctx context.Context, k *kernel.Kernel) ([]Override, error) {
	return kernel.View(ctx, k, func(r *db.Reader) (overrides []Override, err error) {
		overriding, err := db.List[*db.Memory](r, db.Filter{Live: true, Overriding: true})
		if err != nil {
			return nil, err
		}

		for _, own := range overriding {
			for _, id := range own.Overrides {
				global, err := db.Get[*db.Memory](r, id)
				if err != nil && !errors.Is(err, db.ErrNotFound) {
					return nil, err
				}
				if err == nil && global.Status == db.StatusApproved && global.ProjectID == "" {
					overrides = append(overrides, Override{own, global})
				}
			}
		}
		return overrides, nil
	})
}
