//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"agent-kernel/db"
	"agent-kernel/migrations"
)

// firstStoredFormat is the first that users have had. Stores of earlier ones are made from its fixture.
const firstStoredFormat = 7

func formatFixture(format int) string { return fmt.Sprintf("../../fixtures/formats/%d.db.gz", format) }

func openRaw(t *testing.T, path string) *sql.DB {
	raw, err := sql.Open("sqlite3", path)
	must(t, err)
	raw.SetMaxOpenConns(1)
	t.Cleanup(func() { raw.Close() })
	return raw
}

func column(t *testing.T, raw *sql.DB, query string) (values []string) {
	t.Helper()
	rows, err := raw.Query(query)
	must(t, err)
	defer rows.Close()

	for rows.Next() {
		var value string
		must(t, rows.Scan(&value))
		values = append(values, value)
	}
	must(t, rows.Err())
	return values
}

// keptTables returns the columns of each table that is not derived from the others.
func keptTables(t *testing.T, raw *sql.DB) map[string][]string {
	tables := map[string][]string{}
	for _, name := range column(t, raw, `SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'
		AND name NOT IN ('documents', 'document_totals', 'marks', 'removed_documents', 'record_files', 'bans', 'goose_db_version')`) {
		tables[name] = column(t, raw, "SELECT name FROM pragma_table_info('"+name+"')")
	}
	return tables
}

// writeOldStore puts a database of a format at path.
func writeOldStore(t *testing.T, format int, path string) {
	packed, err := os.ReadFile(formatFixture(max(format, firstStoredFormat)))
	if err != nil {
		t.Fatalf("%v: NEW_FORMAT=1 go test -tags sqlite_fts5 -run NewFormat ./cmd/agent-kernel makes that of the latest format",
			err)
	}

	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	must(t, err)
	content, err := io.ReadAll(unpacked)
	must(t, err)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))

	if format >= firstStoredFormat {
		must(t, os.WriteFile(path, content, 0o600))
		raw := openRaw(t, path)
		column(t, raw, "PRAGMA journal_mode = WAL")
		must(t, raw.Close())
		return
	}

	source := filepath.Join(t.TempDir(), "source.db")
	raw := openRaw(t, path)
	must(t, os.WriteFile(source, content, 0o600))
	provider, err := goose.NewProvider(goose.DialectSQLite3, raw, migrations.Files,
		goose.WithDisableGlobalRegistry(true))
	must(t, err)
	_, err = provider.UpTo(t.Context(), int64(format))
	must(t, err)
	script := "ATTACH '" + source + "' AS source;"
	for table, columns := range keptTables(t, raw) {
		script += fmt.Sprintf("INSERT INTO main.%s SELECT %s FROM source.%[1]s;", table, strings.Join(columns, ", "))
	}

	_, err = raw.Exec(script)
	must(t, err)
	must(t, raw.Close())
	must(t, os.Chmod(path, 0o600))
}

// rowsOf spells every row, less what follows from the version of the analyser.
func rowsOf(t *testing.T, raw *sql.DB, tables map[string][]string) (rows []string) {
	for table, columns := range tables {
		columns = slices.DeleteFunc(slices.Clone(columns), func(name string) bool {
			return name == "signature" || name == "text_key"
		})
		rows = append(rows, column(t, raw,
			fmt.Sprintf("SELECT '%s ' || json_array(%s) FROM %[1]s", table, strings.Join(columns, ", ")))...)
	}
	return slices.DeleteFunc(rows, func(row string) bool { return strings.HasPrefix(row, `settings ["analyser"`) })
}

func TestEveryFormatOpensWhole(t *testing.T) {
	const schema = "SELECT name || ' ' || coalesce(sql, '') FROM sqlite_schema ORDER BY name"

	fresh := newSandbox(t)
	fresh.ok("status")
	freshSchema := column(t, openRaw(t, filepath.Join(fresh.store, db.FileName)), schema)

	for format := 1; format <= migrations.Latest(); format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			t.Parallel()
			b := newSandbox(t)
			path := filepath.Join(b.store, db.FileName)
			writeOldStore(t, format, path)
			raw := openRaw(t, path)
			tables := keptTables(t, raw)
			before := rowsOf(t, raw, tables)
			must(t, raw.Close())

			contains(t, b.ok("memory", "search", "prices"), "Prices are whole cents.")
			contains(t, b.ok("failure", "search", "Error: connect ECONNREFUSED 127.0.0.1:6379"), "same error")
			contains(t, b.ok("episode", "search", "猫"), "Redis for carts")
			contains(t, b.ok("doctor"), "agrees with the records")
			raw = openRaw(t, path)
			after := rowsOf(t, raw, tables)
			for _, row := range before {
				if !slices.Contains(after, row) {
					t.Errorf("lost or changed: %s", row)
				}
			}
			if len(before) < 100 || !slices.Equal(column(t, raw, schema), freshSchema) {
				t.Errorf("it had %d rows, or its schema is not that of a new store", len(before))
			}
		})
	}
}

// TestNewFormat stores the fixture of a new format, once. It is never made again.
func TestNewFormat(t *testing.T) {
	if os.Getenv("NEW_FORMAT") == "" {
		t.Skip("set NEW_FORMAT after adding a migration")
	}

	const home = "/tmp/sample-home" // the store records its folders

	b := &sandbox{
		t:     t,
		store: home + "/.agent-kernel",
		dir:   home + "/shop",
		env:   append(scratchEnv(home), "PATH="+os.Getenv("PATH")),
	}

	must(t, os.Mkdir(home, 0o700))
	t.Cleanup(func() { os.RemoveAll(home) })
	must(t, os.Mkdir(b.dir, 0o700))
	b.tour()
	b.ok("backup", home+"/store.db")
	content, err := os.ReadFile(home + "/store.db")
	must(t, err)
	file, err := os.OpenFile(formatFixture(migrations.Latest()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	must(t, err)
	packer, _ := gzip.NewWriterLevel(file, gzip.BestCompression)
	_, err = packer.Write(content)
	must(t, err)
	must(t, packer.Close())
	must(t, file.Close())
}
