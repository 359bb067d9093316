// Package upgrade applies the embedded migrations with goose. It stands alone
// so that a binary which never upgrades a store need not link goose.
package upgrade

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/pressly/goose/v3"

	"agent-kernel/migrations"
)

// Run brings a database up to the latest schema, one transaction per migration.
func Run(ctx context.Context, database *sql.DB) error {
	provider, err := goose.NewProvider(goose.DialectSQLite3, database, migrations.Files,
		goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return fmt.Errorf("read migrations: %w", err)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("apply migrations: %w", err)
	}
	return nil
}
