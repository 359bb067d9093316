package db

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"agent-kernel/internal/text/analysis"
	"agent-kernel/internal/text/ban"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/migrations"
)

const analyserSetting = "analyser"

// maxFormat is beyond any release, so a higher number in the header is damage and not a newer program's work.
const maxFormat = 9999

// analyserVersion names the code that terms, signatures and bans were derived with.
func analyserVersion() string {
	return fmt.Sprintf("%d.%d.%d", analysis.Version, errorlog.Version, ban.Version)
}

// schemaState is how far a store is from what this program needs.
type schemaState struct {
	version  int
	analyser string
}

func (s *Store) state(ctx context.Context) (state schemaState, err error) {
	if err = s.pool.QueryRowContext(ctx, "PRAGMA user_version").Scan(&state.version); err != nil {
		return state, err
	}
	if state.version < 0 || state.version > maxFormat {
		return state, fmt.Errorf("%w: its header states the format %d; run `agent-kernel doctor`", ErrDamaged,
			state.version)
	}

	latest := migrations.Latest()
	if state.version > latest {
		return state, fmt.Errorf("%w: it has format %d, and this program knows formats up to %d; "+
			"install a newer agent-kernel", ErrTooNew, state.version, latest)
	}
	if state.version < latest {
		return state, nil
	}

	err = s.View(ctx, func(r *Reader) (err error) {
		state.analyser, err = r.Setting(analyserSetting)
		return err
	})
	return state, err
}

// prepare leaves the store at the current schema and analyser.
func (s *Store) prepare(ctx context.Context) error {
	state, err := s.state(ctx)
	switch {
	case err != nil || state.analyser == analyserVersion():
		return err
	case s.options.Upgrade == nil:
		return ErrNeedsUpgrade
	case s.access == blank:
		return s.options.Upgrade(ctx, s.pool)
	case s.ReadOnly() && state.version == migrations.Latest():
		return nil // terms from another analyser match less well, which beats not reading at all
	case s.ReadOnly():
		return fmt.Errorf("%w, and %w: run any command where the folder is writable", ErrNeedsUpgrade, ErrReadOnly)
	}

	// SQLite's busy time-out does not cover the switch to WAL, and goose takes no lock on SQLite.
	waiting, cancel := context.WithTimeout(ctx, s.options.BusyTimeout)
	defer cancel()

	lock := flock.New(filepath.Join(s.Home(), "upgrade.lock"), flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(waiting, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return ErrBusy
	} else if err != nil {
		return fmt.Errorf("lock the store for an upgrade: %w", err)
	}
	defer lock.Close()

	// Another process may have done the work while this one waited.
	state, err = s.state(ctx)
	if err != nil || state.analyser == analyserVersion() {
		return err
	}
	if state.version < migrations.Latest() {
		if err := s.upgrade(waiting, state.version); err != nil {
			return err
		}
	}

	return s.Update(ctx, func(tx *Tx) error {
		if err := tx.Reindex(); err != nil {
			return err
		}
		return tx.levelDeletionLog()
	})
}

func (s *Store) upgrade(waiting context.Context, from int) error {
	ctx := context.WithoutCancel(waiting)
	if from > 0 {
		name := fmt.Sprintf("format-%d-%s.db", from, s.options.Now().UTC().Format("20060102-150405.000"))
		if err := s.Backup(ctx, filepath.Join(s.Home(), "backups", name)); err != nil {
			return fmt.Errorf("back up before upgrading: %w", err)
		}
		// If this process dies between the last migration and the new index, the next one must know to build it.
		if err := s.Update(ctx, func(tx *Tx) error { return tx.SetSetting(analyserSetting, "") }); err != nil {
			return err
		}
	}

	// Processes that are still reading the version hold the switch up for a moment.
	for {
		_, err := s.pool.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		if err == nil {
			return s.migrate(ctx)
		}
		if !errors.Is(classify(err), ErrBusy) || waiting.Err() != nil {
			return fmt.Errorf("switch to WAL: %w", err)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (s *Store) migrate(ctx context.Context) error {
	if err := s.options.Upgrade(ctx, s.pool); err != nil {
		return err
	}

	// If damage has lowered the header's number, no migration was due to raise it.
	_, err := s.pool.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version = %d", migrations.Latest()))
	return err
}
