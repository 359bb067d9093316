package reader

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"agent-kernel/ingest/foreign"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/jsonstore"
)

// tables is a database, or a JSON export whose lists stand for its tables.
type tables interface {
	// outline returns each table's column names, as the fields of a row.
	outline() map[string]row
	// each streams a table. One that is missing has no rows.
	each(ctx context.Context, table string, visit func(row) error) error
	// close fails if what was read cannot be relied on.
	close() error
}

const (
	sqliteMagic = "SQLite format 3\x00"
	zipMagic    = "PK\x03\x04"
	gzipMagic   = "\x1f\x8b"
)

func openTables(ctx context.Context, file string) (tables, error) {
	head, err := headOf(file)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(head, []byte(sqliteMagic)) {
		return openDatabase(ctx, file)
	}
	e := &export{file: file, head: string(head), columns: map[string]row{}}
	return e, e.survey(ctx)
}

func headOf(file string) ([]byte, error) {
	if info, err := os.Stat(file); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file: save its content to one first", file)
	}

	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, int64(len(sqliteMagic))))
}

// table pairs a table with the item that each of its rows becomes.
type table struct {
	name string
	item func(row, foreign.Sink) foreign.Item
}

func readTables(ctx context.Context, from tables, to foreign.Sink, wanted ...table) error {
	for _, t := range wanted {
		err := from.each(ctx, t.name, func(r row) error {
			item := t.item(r, to)
			item.At = r.at
			return to.Add(item)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// leaveOut says how many rows there are in tables that have no counterpart here.
func leaveOut(ctx context.Context, from tables, to foreign.Sink, names ...string) error {
	var counts []string
	for _, name := range names {
		rows := 0
		if err := from.each(ctx, name, func(row) error {
			rows++
			return nil
		}); err != nil {
			return err
		}

		if rows > 0 {
			counts = append(counts, fmt.Sprintf("%s (%d)", name, rows))
		}
	}

	if len(counts) > 0 {
		to.Warn("", "the tool's own bookkeeping is not imported: "+strings.Join(counts, ", "))
	}
	return nil
}

// export is a JSON file, perhaps compressed. It is read once for each table, so that none is held in memory.
type export struct {
	file, head string
	columns    map[string]row
	// hasNextPage is set for one page of a longer listing.
	hasNextPage bool
}

// looseRows is the table of a file that is only a list of records, or JSON Lines.
const looseRows = ""

// maxOutline bounds the outline of a file that is no export at all.
const maxOutline = 200

// ErrBundle is the error for a file that the import of bundles reads.
var ErrBundle = errors.New("it is a bundle of Agent Kernel: import it without --from")

func (e *export) outline() map[string]row { return e.columns }

func (e *export) close() error { return nil }

func (e *export) survey(ctx context.Context) error {
	return e.walk(ctx, func(table string, r row) error {
		seen, known := e.columns[table]
		if !known && len(e.columns) == maxOutline {
			return nil
		}

		for _, field := range r.fields.Items { // any one row may lack a field
			if len(seen.fields.Items) < maxOutline && !seen.has(field.Key) {
				seen.fields.Items = append(seen.fields.Items, jsonfile.Text("").Named(field.Key))
			}
		}

		seen.at = cmp.Or(seen.at, r.at)
		e.columns[table] = seen
		return nil
	})
}

func (e *export) each(ctx context.Context, table string, visit func(row) error) error {
	if e.columns[table].at == "" {
		return nil
	}
	return e.walk(ctx, func(name string, r row) error {
		if name != table || r.at == "" {
			return nil
		}
		return visit(r)
	})
}

// walk visits every row of every list. Each list, even an empty one, is announced by a row without a position.
func (e *export) walk(ctx context.Context, visit func(table string, r row) error) error {
	content, done, err := e.open()
	if err != nil {
		return fmt.Errorf("%s: %w", e.file, err)
	}
	defer func() { _ = done() }() // it was only read

	w := walker{ctx: ctx, in: jsonfile.NewReader(e.file, content), export: e, visit: visit}
	for values := 0; ; values++ {
		if more, err := w.in.More(); err != nil || (!more && values > 0) {
			return err
		} else if !more {
			return w.in.Empty()
		}
		if err := w.value(looseRows); err != nil {
			return err
		}
	}
}

func (e *export) open() (content io.Reader, done func() error, err error) {
	if strings.HasPrefix(e.head, zipMagic) {
		return openBackup(e.file)
	}

	f, err := os.Open(e.file)
	if err != nil || !strings.HasPrefix(e.head, gzipMagic) {
		return f, f.Close, err
	}
	if content, err = gzip.NewReader(f); err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return content, f.Close, nil
}

// openBackup reads the memories in an OpenMemory backup.
func openBackup(file string) (content io.Reader, done func() error, err error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, nil, err
	}

	err = errors.New("the archive has no memories.jsonl.gz or memories.json")
	for _, name := range []string{"memories.jsonl.gz", "memories.json"} {
		i := slices.IndexFunc(archive.File, func(f *zip.File) bool { return path.Base(f.Name) == name })
		if i < 0 {
			continue
		}
		content, err = archive.File[i].Open()
		if err == nil && path.Ext(name) == ".gz" {
			content, err = gzip.NewReader(content)
		}
		break
	}

	if err != nil {
		return nil, nil, errors.Join(err, archive.Close())
	}
	return content, archive.Close, nil
}

type walker struct {
	ctx    context.Context
	in     *jsonfile.Reader
	export *export
	visit  func(table string, r row) error
}

// value reads a list of rows, an object that holds such lists, or a line of JSON Lines.
func (w walker) value(key string) error {
	kind, err := w.in.Peek()
	table := strings.ToLower(key)
	switch {
	case err != nil:
		return err
	case kind == jsonfile.Array:
		if err := w.visit(table, row{}); err != nil {
			return err
		}
		return w.in.Each(func(string) error { return w.row(table) })
	case kind == jsonfile.Object && w.in.Depth() == 0 && w.atRecord():
		return w.row(looseRows)
	case kind == jsonfile.Object && w.in.Depth() < 2:
		return w.in.Each(w.value)
	}

	v, err := w.in.Value()
	switch {
	case err != nil:
		return err
	case key == "format" && v.Text == jsonstore.BundleFormat:
		return ErrBundle
	case key == "next":
		w.export.hasNextPage = v.Kind == jsonfile.String && v.Text != ""
	case v.Kind == jsonfile.Null:
		return w.visit(table, row{}) // engram writes an empty list so
	}

	return nil
}

func (w walker) atRecord() (is bool) {
	w.in.PeekMembers(func(key string, kind jsonfile.Kind) bool {
		is = is || (kind.Scalar() && (sameName(key, "id") || sameName(key, "memory") || sameName(key, "content")))
		return !is
	})
	return is
}

func (w walker) row(table string) error {
	if _, err := w.in.Peek(); err != nil {
		return err
	}

	at := w.in.Position()
	fields, err := w.in.Value()
	if err != nil {
		return err
	}
	if err := w.ctx.Err(); err != nil {
		return err
	}
	return w.visit(table, row{fields, at.String()})
}
