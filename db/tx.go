package db

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Reader reads one consistent state of the store. It is valid until the
// function that received it returns, and serves one goroutine at a time.
type Reader struct {
	// ctx is never cancelled: the driver starts a goroutine per row for one that can be.
	ctx  context.Context
	conn *sql.Conn
}

// Tx is a write transaction. It reads its own writes, in the search index only after FlushIndex.
type Tx struct {
	Reader
	// Actor is who the history and the audit table name. It starts as "user".
	Actor string
	// OnIndex, if set, is given each document that the transaction adds.
	OnIndex func(IndexEntry)
	// Manner says how GiveWay lets other writers in.
	Manner Manner

	store    *Store
	now      Time
	redacted []string
	index    indexChanges
	// deletions are the lines that the commit adds to the deletion log.
	deletions []deletion

	// GiveWay keeps these: when it next looks for waiting writers, whether it has committed, and why it ended the
	// transaction.
	nextLook        time.Time
	partlyCommitted bool
	ended           error
	// secrets is nil until it is needed.
	secrets *secretPatterns
}

// View runs read against one snapshot. It may run read twice, so read should only fill variables.
func (s *Store) View(ctx context.Context, read func(*Reader) error) error {
	view := func(r Reader) error { return read(&r) }
	if s.access != frozen {
		return transact(ctx, s.pool, "BEGIN", view)
	}

	// A frozen connection takes no locks. Writers leave a WAL file behind, so
	// as long as there is none, nothing has changed underneath it.
	if !s.hasWAL() {
		err := transact(ctx, s.pool, "BEGIN", view)
		if !s.hasWAL() {
			return err
		}
	}

	pool := s.connect(readOnly)
	defer pool.Close()
	return transact(ctx, pool, "BEGIN", view)
}

// Update runs write in one transaction, which is on disk when Update returns
// nil. If write fails, or ctx is cancelled first, nothing is changed,
// unless write has chosen to commit in parts: see GiveWay.
func (s *Store) Update(ctx context.Context, write func(*Tx) error) error {
	if s.ReadOnly() {
		return fmt.Errorf("%w: %s cannot be written", ErrReadOnly, s.Home())
	}

	leaveQueue := s.joinQueue(ctx)
	defer leaveQueue()

	return transact(ctx, s.pool, "BEGIN IMMEDIATE", func(r Reader) error {
		leaveQueue()
		tx := &Tx{Reader: r, Actor: "user", store: s, now: TimeOf(s.options.Now()), nextLook: time.Now().Add(turn)}
		if err := write(tx); err != nil || tx.ended != nil {
			return cmp.Or(tx.ended, err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return tx.prepareCommit()
	})
}

// TryUpdate is Update for a change that can as well be left out: it gives
// ErrBusy at once, rather than wait for another writer.
func (s *Store) TryUpdate(ctx context.Context, write func(*Tx) error) error {
	impatient := &Store{options: s.options, access: s.access}
	impatient.options.BusyTimeout = time.Millisecond
	impatient.pool = impatient.connect(s.access)
	defer impatient.Close()
	return impatient.Update(ctx, write)
}

// prepareCommit writes what the transaction has held back.
func (tx *Tx) prepareCommit() error {
	if err := tx.FlushIndex(); err != nil {
		return err
	}
	return tx.logDeletions()
}

func transact(ctx context.Context, pool *sql.DB, begin string, work func(Reader) error) error {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return classify(err)
	}
	defer conn.Close()

	r := Reader{ctx: context.WithoutCancel(ctx), conn: conn}
	if err := r.exec(begin); err != nil {
		return classify(err)
	}

	committed := false
	defer func() {
		if !committed {
			_ = r.exec("ROLLBACK") // SQLite may have rolled back already
		}
	}()

	err = work(r)
	if err == nil {
		err = r.exec("COMMIT")
	}
	committed = err == nil
	return classify(err)
}

// Now returns the transaction's one timestamp.
func (tx *Tx) Now() Time { return tx.now }

// Redacted names the rules that removed something in this transaction, once per removal.
func (tx *Tx) Redacted() []string { return slices.Clone(tx.redacted) }

// Setting returns a named value of the store itself, or "" if it is not set.
func (r *Reader) Setting(name string) (value string, err error) {
	err = r.row("SELECT value FROM settings WHERE name = ?", name).Scan(&value)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return value, err
}

// SetSetting stores a named value.
func (tx *Tx) SetSetting(name, value string) error {
	return tx.exec("INSERT OR REPLACE INTO settings (name, value) VALUES (?, ?)", name, value)
}

func (r *Reader) exec(query string, args ...any) error {
	_, err := r.conn.ExecContext(r.ctx, query, args...)
	return err
}

// insert returns the new row's id.
func (r *Reader) insert(query string, args ...any) (int64, error) {
	result, err := r.conn.ExecContext(r.ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

func (r *Reader) row(query string, args ...any) *sql.Row {
	return r.conn.QueryRowContext(r.ctx, query, args...)
}

func (r *Reader) eachRow(query string, args []any, visit func(*sql.Rows) error) error {
	rows, err := r.conn.QueryContext(r.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()

	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// collect scans each row into a new T through the pointers that into returns.
func collect[T any](r *Reader, into func(*T) []any, query string, args ...any) ([]T, error) {
	all := []T{}
	err := r.eachRow(query, args, func(rows *sql.Rows) error {
		var zero T
		all = append(all, zero)
		return rows.Scan(into(&all[len(all)-1])...)
	})
	return all, err
}

// values reads a query of one column.
func values[T any](r *Reader, query string, args ...any) ([]T, error) {
	return collect(r, func(v *T) []any { return []any{v} }, query, args...)
}

// jsonList passes any number of values as one parameter, for json_each.
func jsonList[T ~string | ~int64](list []T) string {
	if len(list) == 0 {
		return "[]"
	}
	encoded, _ := json.Marshal(list) // strings and numbers always encode
	return string(encoded)
}
