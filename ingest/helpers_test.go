package ingest_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/export"
	"agent-kernel/ingest"
	"agent-kernel/internal/dev/storetest"
)

const (
	rules   = "source/memories/rules.json"
	lessons = "source/failures/failure-lessons.json"
)

// files maps paths in a folder to their content.
type files map[string]string

func (f files) into(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	return dir
}

func (f files) folder(t testing.TB) string { return f.into(t, t.TempDir()) }

func read(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func try(t testing.TB, store *db.Store, options ingest.JSONOptions) (report ingest.Report, err error) {
	err = store.Update(t.Context(), func(tx *db.Tx) (err error) {
		report, err = ingest.JSON(t.Context(), tx, options)
		return err
	})
	return report, err
}

// load imports path, which must have the wanted outcome.
func load(t testing.TB, store *db.Store, path string, want ingest.Counts) ingest.Report {
	t.Helper()
	report, err := try(t, store, ingest.JSONOptions{Path: path})
	if err != nil || report.Counts != want {
		t.Fatalf("%+v, %v; want %+v", report, err, want)
	}
	return report
}

func save(t testing.TB, store *db.Store, dir string) string {
	t.Helper()
	if _, err := export.JSON(t.Context(), store, export.JSONOptions{Dir: dir}); err != nil {
		t.Fatal(err)
	}
	return dir
}

func all[T db.Record](t testing.TB, store *db.Store) []T {
	t.Helper()
	return storetest.Read(t, store, func(r *db.Reader) ([]T, error) { return db.List[T](r, db.Filter{}) })
}

func get[T db.Record](t testing.TB, store *db.Store, id string) T {
	t.Helper()
	return storetest.Read(t, store, func(r *db.Reader) (T, error) { return db.Get[T](r, id) })
}

func edit[T db.Record](t testing.TB, store *db.Store, id string, change func(T)) {
	t.Helper()
	record := get[T](t, store, id)
	change(record)
	storetest.Update(t, store, func(tx *db.Tx) error { return tx.Revise(record, "edit") })
}

// inForce checks the texts of the approved memories.
func inForce(t testing.TB, store *db.Store, want ...string) {
	t.Helper()
	var got []string
	for _, m := range all[*db.Memory](t, store) {
		if m.Status == db.StatusApproved {
			got = append(got, m.Text)
		}
	}

	if !slices.Equal(got, want) {
		t.Errorf("in force: %q, want %q", got, want)
	}
}

func warned(t testing.TB, report ingest.Report, words string, count int) {
	t.Helper()
	if !slices.ContainsFunc(report.Warnings, func(w ingest.Warning) bool {
		return strings.Contains(w.Message, words) && w.Count == count
	}) {
		t.Errorf("no warning of %q %d times in %+v", words, count, report.Warnings)
	}
}
