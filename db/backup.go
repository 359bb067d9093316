package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/mattn/go-sqlite3"

	"agent-kernel/internal/file/safefile"
	"agent-kernel/internal/file/sqlitefile"
)

// Backup writes a consistent copy of the database to path, also while others write.
func (s *Store) Backup(ctx context.Context, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}

	partial, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())

	_, err = s.pool.ExecContext(ctx, "VACUUM INTO ?", partial.Name())
	syncErr := partial.Sync()
	closeErr := partial.Close()
	if err := errors.Join(classify(err), syncErr, closeErr); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

// scratch is a store in a folder of its own below the home, in which a replacement is got ready.
type scratch struct{ *Store }

func newScratchHome(options Options) (Options, error) {
	err := os.MkdirAll(options.Home, 0o700)
	if err == nil {
		options.Home, err = os.MkdirTemp(options.Home, ".partial-")
	}
	return options, err
}

func (s scratch) discard() {
	s.Close()
	os.RemoveAll(s.Home())
}

// openCopy opens a copy of a database file at the current schema, or a new store if path is "". It refuses one that
// is not sound.
func openCopy(ctx context.Context, options Options, path string) (s scratch, err error) {
	if options, err = newScratchHome(options); err != nil {
		return s, err
	}

	if path != "" {
		err = copyDatabase(path, filepath.Join(options.Home, FileName))
		if err == nil {
			err = checkIsStore(ctx, options)
		}
	}

	if err == nil {
		s.Store, err = Open(ctx, options)
	}

	if err != nil {
		os.RemoveAll(options.Home)
		return s, err
	}

	if err = s.requireSound(ctx); err != nil {
		s.discard()
	}
	return s, err
}

// checkIsStore keeps an empty file, or another program's database, from being upgraded into an empty store.
func checkIsStore(ctx context.Context, options Options) error {
	pool := openFile(filepath.Join(options.Home, FileName), "mode=rw")
	defer pool.Close()

	const query = "SELECT count(*) FROM sqlite_schema WHERE name IN ('memories', 'proposals', 'tombstones')"
	var tables int
	err := pool.QueryRowContext(ctx, query).Scan(&tables)
	if err == nil && tables < 3 {
		return errors.New("it is no store of agent-kernel")
	}
	return classify(err)
}

func (s *Store) requireSound(ctx context.Context) error {
	return s.View(ctx, func(r *Reader) error {
		health, err := r.Check()
		if err == nil && len(health.Damage) > 0 {
			return fmt.Errorf("%w: %s", ErrDamaged, health.Damage[0])
		}
		return err
	})
}

// copyDatabase takes the write-ahead log along, if there is one.
func copyDatabase(from, to string) error {
	err := safefile.Copy(from, to)
	logErr := safefile.Copy(from+"-wal", to+"-wal")
	if err == nil && !errors.Is(logErr, fs.ErrNotExist) {
		return logErr
	}
	return err
}

// Restore replaces the store in options.Home by a backup, which it checks and upgrades first. What the store held
// goes to keepAs. Others may use the store meanwhile: each of their writes is either in keepAs or on top of the
// backup. What was purged since the backup stays purged.
func Restore(ctx context.Context, options Options, backup, keepAs string) error {
	_, err := RestoreCounting(ctx, options, backup, keepAs)
	return err
}

// RestoreCounting is Restore, and returns how many of the backup's records it left out because they were purged.
func RestoreCounting(ctx context.Context, options Options, backup, keepAs string) (purged int, err error) {
	if err := claimHome(options.Home); err != nil {
		return 0, err
	}
	replacement, err := openCopy(ctx, options, backup)
	if err != nil {
		return 0, fmt.Errorf("%s cannot be restored, and nothing was changed: %w", backup, err)
	}
	defer replacement.discard()

	// A store that still works makes up for a log that was deleted. One that does not is why there is a log.
	_ = levelDeletionLogIn(ctx, options)
	logged, err := readDeletions(options.Home)
	if err != nil {
		return 0, err
	}
	if purged, err = replacement.repeatPurges(ctx, slices.Collect(maps.Values(logged))); err != nil {
		return 0, err
	}

	if err := replacement.replace(ctx, options, keepAs); err != nil {
		return 0, err
	}
	return purged, levelDeletionLogIn(ctx, options)
}

// replace puts this store in the place of another, whether or not that one opens.
func (s scratch) replace(ctx context.Context, options Options, keepAs string) error {
	live, err := Open(ctx, options)
	if err == nil {
		err = live.overwrite(ctx, s.Store, keepAs)
		live.Close()
	}

	if errors.Is(err, ErrOtherMachine) {
		return err
	}

	cannotOpen := err != nil && live == nil && !errors.Is(err, ErrBusy) && !errors.Is(err, ErrReadOnly)
	if cannotOpen || errors.Is(err, ErrDamaged) || errors.Is(err, ErrTooNew) {
		return s.takePlace(ctx, options.Home, keepAs)
	}
	return err
}

// overwrite copies another database's pages in one transaction, so that other connections see the old store or the new.
func (s *Store) overwrite(ctx context.Context, from *Store, keepAs string) error {
	if s.ReadOnly() {
		return ErrReadOnly
	}

	withConnection := func(store *Store, work func(*sqlite3.SQLiteConn) error) error {
		conn, err := store.pool.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		return conn.Raw(func(raw any) error { return work(raw.(*sqlite3.SQLiteConn)) })
	}

	return classify(withConnection(s, func(target *sqlite3.SQLiteConn) error {
		return withConnection(from, func(source *sqlite3.SQLiteConn) error {
			transfer, err := target.Backup("main", source, "main")
			if err != nil {
				return err
			}
			defer transfer.Close()

			// The first step takes the write lock, and keeps it. The driver reports a lock that it did not get as no
			// progress.
			if _, err := transfer.Step(1); err != nil {
				return err
			}
			if transfer.PageCount() == 0 {
				return ErrBusy
			}
			if err := s.Backup(ctx, keepAs); err != nil {
				return err
			}

			done, err := transfer.Step(-1)
			if err == nil && !done {
				return ErrBusy
			}
			return err
		})
	}))
}

// takePlace is for a store that SQLite cannot work with. Its files are kept as they are.
func (s scratch) takePlace(ctx context.Context, home, keepAs string) error {
	ready := filepath.Join(s.Home(), "ready.db")
	live := filepath.Join(home, FileName)
	if err := s.Backup(ctx, ready); err != nil {
		return err
	}

	// A copy is in rollback mode, and a store that is up to date is never switched.
	if err := switchToWAL(ctx, ready); err != nil {
		return err
	}

	folderErr := os.MkdirAll(filepath.Dir(keepAs), 0o700)
	copyErr := copyDatabase(live, keepAs)
	if err := errors.Join(folderErr, copyErr); err != nil {
		return fmt.Errorf("keep the present database as %s: %w", keepAs, err)
	}

	for _, suffix := range []string{"-wal", "-shm"} {
		if err := os.Remove(live + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return os.Rename(ready, live)
}

// HoldsTraceOf reports whether a database file has a record, or an earlier version of it. It does not change the file.
func HoldsTraceOf(ctx context.Context, path string, kind Kind, id string) (holds bool, err error) {
	pool := openFile(path, "immutable=1")
	defer pool.Close()

	query := `SELECT EXISTS (SELECT 1 FROM history WHERE record_id = ?1
		UNION ALL SELECT 1 FROM proposals WHERE id = ?1
		UNION ALL SELECT 1 FROM ` + kind.table().name + " WHERE id = ?1)"
	err = pool.QueryRowContext(ctx, query, id).Scan(&holds)
	return holds, classify(err)
}

// openFile connects to a database that is no store of this process.
func openFile(path, settings string) *sql.DB {
	return sql.OpenDB(connector{readOnly, sqlitefile.URL(path, settings)})
}

func switchToWAL(ctx context.Context, path string) error {
	pool := openFile(path, "mode=rw")
	_, err := pool.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	return errors.Join(err, pool.Close())
}

// UsedBytes returns the size that a backup would have, at most.
func (r *Reader) UsedBytes() (size int64, err error) {
	err = r.row(`SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&size)
	return size, err
}
