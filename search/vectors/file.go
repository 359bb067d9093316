package vectors

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/mattn/go-sqlite3"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/sqlitefile"
)

// Spare vectors are those of documents that have lost their numbers, as in a restore. They save running the model
// again on a text that comes back.
const schema = `
CREATE TABLE IF NOT EXISTS progress (id INTEGER PRIMARY KEY, state BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS vectors (seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, digest BLOB NOT NULL, exact BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS vectors_by_digest ON vectors (digest);
CREATE TABLE IF NOT EXISTS spare (digest BLOB PRIMARY KEY, exact BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS sketches (kind TEXT NOT NULL, block INTEGER NOT NULL, signs BLOB NOT NULL, PRIMARY KEY (kind, block));`

// progress says how far the file has followed the store.
type progress struct {
	// Mark is the state of the store that it last saw.
	Mark db.Mark `json:"mark"`
	// Through has, for each kind, the document number up to which all are indexed.
	Through    map[db.Kind]int64 `json:"through"`
	Dimensions int               `json:"dimensions"`
	// stored is the value that this was read from, by which a writer notices that another has come between.
	stored string
}

// file is an open file of vectors. One that does not exist yet reads as empty.
type file struct {
	pool     *sql.DB
	path     string
	progress progress
}

func openFile(ctx context.Context, path string) (*file, error) {
	// A journal that is deleted after each write leaves nothing of a purged text, and needs no write to be read.
	const settings = "mode=rw&_busy_timeout=2000&_txlock=immediate&_secure_delete=on&_synchronous=NORMAL"

	pool, err := sql.Open("sqlite3", sqlitefile.URL(path, settings))
	if err != nil {
		return nil, err
	}

	f := &file{pool: pool, path: path}
	if fspath.Exists(path) {
		f.progress, err = readProgress(ctx, pool)
	}
	if err != nil {
		pool.Close()
		return nil, err
	}
	return f, nil
}

func (f *file) close() { f.pool.Close() }

func (f *file) isEmpty() bool { return f.progress.stored == "" }

// rowReader is a pool or a transaction.
type rowReader interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func readProgress(ctx context.Context, from rowReader) (p progress, err error) {
	var tables int
	if err := from.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_schema").Scan(&tables); err != nil || tables == 0 {
		return p, err
	}

	if err := from.QueryRowContext(ctx, "SELECT state FROM progress").Scan(&p.stored); err != nil {
		return p, err
	}

	state, err := unsealed([]byte(p.stored))
	if err != nil || json.Unmarshal(state, &p) != nil {
		return progress{}, errDamaged
	}
	return p, nil
}

// isDamage tells an error that a new file would end from one that passes, such as a lock or a full disk.
func isDamage(err error) bool {
	if failure, ok := errors.AsType[sqlite3.Error](err); ok {
		return failure.Code == sqlite3.ErrCorrupt || failure.Code == sqlite3.ErrNotADB || failure.Code == sqlite3.ErrError
	}
	return errors.Is(err, errDamaged) || errors.Is(err, sql.ErrNoRows)
}

// eachValue runs a query for a number and a sealed value. The value is valid only during the visit.
func eachValue(rows *sql.Rows, err error, visit func(number int64, value []byte)) error {
	if err != nil {
		return err
	}
	defer rows.Close()

	for rows.Next() {
		var number int64
		var stored sql.RawBytes
		if rows.Scan(&number, &stored) != nil {
			return errDamaged
		}

		value, err := unsealed(stored)
		if err != nil {
			return err
		}
		visit(number, value)
	}
	return rows.Err()
}

func (f *file) eachExact(ctx context.Context, seqs []int64, visit func(seq int64, e exact)) error {
	if f.isEmpty() || len(seqs) == 0 {
		return nil
	}

	list, err := json.Marshal(seqs)
	if err != nil {
		return err
	}
	rows, err := f.pool.QueryContext(ctx,
		"SELECT seq, exact FROM json_each(?) wanted CROSS JOIN vectors ON seq = wanted.value", string(list))
	return eachValue(rows, err, func(seq int64, value []byte) { visit(seq, value) })
}

func (f *file) eachBlock(ctx context.Context, kind db.Kind, visit func(block int64, s sketches)) error {
	if f.isEmpty() {
		return nil
	}
	rows, err := f.pool.QueryContext(ctx, "SELECT block, signs FROM sketches WHERE kind = ?", kind)
	return eachValue(rows, err, func(block int64, value []byte) { visit(block, value) })
}

// known returns the vectors of a text that has been indexed before, or nil.
func (f *file) known(ctx context.Context, digest []byte) (found exact, err error) {
	if f.isEmpty() {
		return nil, nil
	}

	rows, err := f.pool.QueryContext(ctx,
		"SELECT 0, exact FROM vectors WHERE digest = ?1 UNION ALL SELECT 0, exact FROM spare WHERE digest = ?1 LIMIT 1",
		digest)
	err = eachValue(rows, err, func(_ int64, value []byte) { found = append(exact{}, value...) })
	return found, err
}

// verify reads the whole file to look for damage.
func (f *file) verify(ctx context.Context) error {
	if f.isEmpty() {
		return nil
	}

	var verdict string
	if err := f.pool.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return errDamaged
	}

	rows, err := f.pool.QueryContext(ctx, "SELECT seq, exact FROM vectors UNION ALL SELECT block, signs FROM sketches")
	return eachValue(rows, err, func(int64, []byte) {})
}

// create makes the file if it is missing, for its owner alone. It does not make the folder: that is gone once search
// by meaning has been switched off.
func (f *file) create() error {
	if fspath.Exists(f.path) {
		return nil // closing a second descriptor would drop this process's locks on it
	}

	created, err := os.OpenFile(f.path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return fmt.Errorf("save vectors: %w", err)
	}
	return created.Close()
}
