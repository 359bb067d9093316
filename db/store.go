// Package db holds the records and their transactions. It is the only code
// that changes the store.
//
// Open a Store, then read inside View and write inside Update. Every write
// removes secrets first and updates the FTS5 index in the same transaction.
package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/sqlitefile"
)

// FileName is the database's name inside the home folder.
const FileName = "kernel.db"

const defaultBusyTimeout = 2 * time.Minute

// Errors that callers tell apart.
var (
	ErrNotFound     = fault.With(fault.NotFound, errors.New("not found"))
	ErrReadOnly     = fault.With(fault.Unavailable, errors.New("the store is read-only here"))
	ErrBusy         = fault.With(fault.Unavailable, errors.New("another process is writing to the store"))
	ErrDamaged      = fault.With(fault.Unavailable, errors.New("the database is damaged"))
	ErrTooNew       = fault.With(fault.Unavailable, errors.New("the store is newer than this program"))
	ErrNeedsUpgrade = fault.With(fault.Unavailable, errors.New("the store has to be created or upgraded first"))
)

// Options configures Open.
type Options struct {
	// Home is the folder that holds the store. It is created if missing.
	Home string
	// Upgrade applies the migrations. Without it, a missing or old store gives ErrNeedsUpgrade.
	Upgrade func(context.Context, *sql.DB) error
	// BusyTimeout is how long a write waits for other writers. The default is two minutes.
	BusyTimeout time.Duration
	// Now replaces the clock.
	Now func() time.Time
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	options Options
	pool    *sql.DB
	access  access
}

type access uint8

const (
	readWrite access = iota
	readOnly
	frozen // read-only, and without the WAL files that SQLite would have to create
	blank  // an empty store in memory, standing in for one that cannot be created
)

// Open opens the store in a home folder, creating or upgrading it if need be.
// In a folder that cannot be written, reading still works and Update gives ErrReadOnly.
func Open(ctx context.Context, options Options) (*Store, error) {
	if !hasFTS5 {
		return nil, errors.New("this build has no SQLite FTS5: " +
			"build it with `make build`, or pass `-tags sqlite_fts5` to go")
	}
	if options.Home == "" {
		return nil, errors.New("no home folder for the store: set AGENT_KERNEL_HOME")
	}

	home, err := filepath.Abs(options.Home)
	if err != nil {
		return nil, fmt.Errorf("find the home folder: %w", err)
	}

	options.Home = home
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.BusyTimeout == 0 {
		options.BusyTimeout = defaultBusyTimeout
	}

	s := &Store{options: options}
	if s.access, err = s.probe(); err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", home, err)
	}
	if err := claimHome(home); err != nil {
		return nil, err
	}

	s.pool = s.connect(s.access)
	if err := s.prepare(ctx); err != nil {
		s.pool.Close()
		return nil, fmt.Errorf("open %s: %w", s.Path(), classify(err))
	}
	return s, nil
}

// Close releases the store.
func (s *Store) Close() error { return s.pool.Close() }

// Home returns the folder that holds the store.
func (s *Store) Home() string { return s.options.Home }

// Path returns the database file.
func (s *Store) Path() string { return filepath.Join(s.options.Home, FileName) }

// ReadOnly reports whether Update will give ErrReadOnly.
func (s *Store) ReadOnly() bool { return s.access != readWrite }

// probe creates the folder and the file with private modes, which SQLite copies
// to its WAL files, and finds out whether they can be written. It never opens an
// existing file: closing it would drop this process's SQLite locks.
func (s *Store) probe() (access, error) {
	_, err := os.Stat(s.Path())
	if errors.Is(err, fs.ErrNotExist) {
		if s.options.Upgrade == nil {
			return 0, ErrNeedsUpgrade
		}
		err = s.create()
		if isDenied(err) {
			return blank, nil
		}
	}

	switch {
	case err != nil:
		return 0, err
	case canWrite(s.Path()) && canWrite(s.options.Home):
		return readWrite, nil
	case s.hasWAL():
		return readOnly, nil
	}
	return frozen, nil
}

func (s *Store) create() error {
	if err := os.MkdirAll(s.options.Home, 0o700); err != nil {
		return err
	}

	file, err := os.OpenFile(s.Path(), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func (s *Store) hasWAL() bool {
	_, err := os.Stat(s.Path() + "-wal")
	return err == nil
}

func (s *Store) connect(mode access) *sql.DB {
	settings := url.Values{
		"_busy_timeout":    {strconv.FormatInt(s.options.BusyTimeout.Milliseconds(), 10)},
		"_foreign_keys":    {"on"},
		"_synchronous":     {"FULL"},
		"_txlock":          {"immediate"},
		"_mutex":           {"no"}, // database/sql gives a connection to one goroutine at a time
		"_stmt_cache_size": {"64"},
	}

	switch mode {
	case readWrite:
		settings.Set("mode", "rw")
	case readOnly:
		settings.Set("mode", "ro")
	case frozen:
		settings.Set("immutable", "1")
	case blank:
		settings.Set("mode", "memory")
	}

	pool := sql.OpenDB(connector{mode, sqlitefile.URL(s.Path(), settings.Encode())})
	if mode == blank {
		pool.SetMaxOpenConns(1) // each connection to memory would be another database
	}
	return pool
}

type connector struct {
	mode   access
	source string
}

func (c connector) Connect(context.Context) (driver.Conn, error) { return c.Driver().Open(c.source) }

func (c connector) Driver() driver.Driver {
	return &sqlite3.SQLiteDriver{ConnectHook: func(conn *sqlite3.SQLiteConn) error {
		if c.mode != readWrite {
			return nil
		}

		// A reader that cannot create the WAL files can still use ones that were left
		// in place. The size limit empties the kept file at the last close.
		if err := conn.SetFileControlInt("main", sqlite3.SQLITE_FCNTL_PERSIST_WAL, 1); err != nil {
			return err
		}

		// Without fullfsync, macOS leaves a commit in the drive's cache. Other systems ignore it.
		_, err := conn.Exec("PRAGMA journal_size_limit = 8388608; PRAGMA fullfsync = ON", nil)
		return err
	}}
}

// classify gives SQLite's errors a cause that a user can act on.
func classify(err error) error {
	var failure sqlite3.Error
	if !errors.As(err, &failure) {
		return err
	}

	switch failure.Code {
	case sqlite3.ErrError:
		// SQLite has no code of its own for these, which follow from damage to the first page.
		if text := failure.Error(); strings.HasPrefix(text, "no such table") || text == "unsupported file format" {
			return fmt.Errorf("%w (%w); run `agent-kernel doctor`", ErrDamaged, err)
		}
	case sqlite3.ErrBusy, sqlite3.ErrLocked:
		return fmt.Errorf("%w; try again when it has finished", ErrBusy)
	case sqlite3.ErrReadonly:
		return fmt.Errorf("%w: %w", ErrReadOnly, err)
	case sqlite3.ErrCorrupt, sqlite3.ErrNotADB:
		return fmt.Errorf("%w (%w); run `agent-kernel doctor`", ErrDamaged, err)
	}

	return err
}
