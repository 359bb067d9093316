package reader

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/mattn/go-sqlite3" // the driver

	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/file/safefile"
	"agent-kernel/internal/file/sqlitefile"
)

// database is one snapshot of another program's SQLite file.
type database struct {
	file    string
	pool    *sql.DB
	tx      *sql.Tx
	columns map[string]row
	// stamp is the state of the files before a reading that takes no locks, and scratch the folder of a copy.
	stamp, scratch string
}

var errChanged = errors.New("it was written to while it was being read: run the import again, or close the tool first")

func openDatabase(ctx context.Context, file string) (tables, error) {
	d := &database{file: file, columns: map[string]row{}}
	if err := d.open(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("read the database %s: %w", file, err), d.close())
	}
	return d, nil
}

// open never writes beside the file. A plain read-only connection would create -wal and -shm files, and write to the
// latter.
func (d *database) open(ctx context.Context) error {
	file, err := filepath.EvalSymlinks(d.file) // the logs are beside the real file
	if err != nil {
		return err
	}

	settings := "mode=ro&readonly_shm=1&_busy_timeout=5000"
	switch stamp := stampOf(file); {
	case isFile(file+"-wal") && isFile(file+"-shm"):
	case hasContent(file+"-wal") || hasContent(file+"-journal"):
		// Replaying a log takes a write, so it is done on a copy.
		if d.scratch, err = os.MkdirTemp("", "agent-kernel-import-"); err != nil {
			return err
		}

		copied := filepath.Join(d.scratch, "source.db")
		for _, suffix := range []string{"", "-wal", "-journal"} {
			if err := safefile.CopyToNew(file+suffix, copied+suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
				return err
			}
		}

		if stampOf(file) != stamp {
			return errChanged
		}
		file = copied
		settings = "mode=rw"
	default:
		d.stamp = stamp
		settings = "mode=ro&immutable=1"
	}

	if d.pool, err = sql.Open("sqlite3", sqlitefile.URL(file, settings)); err != nil {
		return err
	}

	// The driver starts a goroutine per row for a context that can be cancelled.
	if d.tx, err = d.pool.BeginTx(context.WithoutCancel(ctx), nil); err != nil {
		return d.damaged(err)
	}

	return d.query(ctx, "", `SELECT lower(t.name) AS name, c.name AS field FROM sqlite_master t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.rootpage > 0`, func(r row) error {
		known := d.columns[r.text("name")]
		known.fields.Items = append(known.fields.Items, jsonfile.Text("").Named(r.text("field")))
		d.columns[r.text("name")] = known
		return nil
	})
}

func (d *database) outline() map[string]row { return d.columns }

func (d *database) each(ctx context.Context, table string, visit func(row) error) error {
	if _, exists := d.columns[table]; !exists {
		return nil
	}
	return d.query(ctx, table, `SELECT * FROM "`+strings.ReplaceAll(table, `"`, `""`)+`"`, visit)
}

func (d *database) query(ctx context.Context, table, query string, visit func(row) error) error {
	rows, err := d.tx.QueryContext(context.WithoutCancel(ctx), query)
	if err != nil {
		return d.damaged(err)
	}
	defer rows.Close()

	names, err := rows.Columns()
	if err != nil {
		return d.damaged(err)
	}

	cells := make([]sql.NullString, len(names))
	targets := make([]any, len(names))
	for i := range cells {
		targets[i] = &cells[i]
	}

	for number := 1; rows.Next(); number++ {
		if err := errors.Join(ctx.Err(), rows.Scan(targets...)); err != nil {
			return err
		}

		r := row{jsonfile.Value{
			Kind:  jsonfile.Object,
			Items: make([]jsonfile.Value, len(names)),
		}, fmt.Sprintf("%s, row %d", table, number)}
		for i, name := range names {
			r.fields.Items[i] = jsonfile.Text(cells[i].String).Named(name)
		}
		if err := visit(r); err != nil {
			return err
		}
	}

	return d.damaged(rows.Err())
}

func (d *database) damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; if %s is damaged, import a backup or the tool's export", err, filepath.Base(d.file))
}

func (d *database) close() (err error) {
	if d.tx != nil {
		_ = d.tx.Rollback() // it only read
	}
	if d.pool != nil {
		err = d.pool.Close()
	}
	if d.scratch != "" {
		err = errors.Join(err, os.RemoveAll(d.scratch))
	}
	if file, _ := filepath.EvalSymlinks(d.file); d.stamp != "" && stampOf(file) != d.stamp {
		return fmt.Errorf("%s: %w", d.file, errChanged)
	}

	return err
}

// stampOf changes with any write to a database's own file. What only reaches its log does not disturb a reader.
func stampOf(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return "missing"
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}
