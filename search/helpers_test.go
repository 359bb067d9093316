package search_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/search"
	"agent-kernel/search/bleveindex"
)

var (
	now = time.Date(2026, time.June, 15, 12, 0, 0, 0, time.UTC)
	// cacheDir is shared, so that the token table is built once.
	cacheDir string
)

func TestMain(m *testing.M) {
	var err error
	if cacheDir, err = os.MkdirTemp("", "tokens"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(cacheDir)
	m.Run()
}

// world is a store with its index and engine.
type world struct {
	t      testing.TB
	store  *db.Store
	index  *bleveindex.Index
	engine *search.Engine
}

func newWorld(t testing.TB) *world {
	store := storetest.Open(t)
	index := bleveindex.New(filepath.Join(store.Home(), "bleve"))
	return &world{t, store, index, search.New(store, search.Options{
		Index:    index,
		CacheDir: cacheDir,
		Now:      func() time.Time { return now },
	})}
}

func (w *world) put(records ...db.Record) { storetest.Put(w.t, w.store, records...) }

func (w *world) refresh() {
	w.t.Helper()
	if done, err := w.index.Refresh(w.t.Context(), w.store, false, nil); !done || err != nil {
		w.t.Fatalf("refresh: %v, %v", done, err)
	}
}

// inEveryIndexState runs check with the records in FTS5 alone, in Bleve, and saved since Bleve was built.
func inEveryIndexState(t *testing.T, records []db.Record, check func(*testing.T, *world)) {
	for _, state := range []string{"fts5", "bleve", "recent"} {
		t.Run(state, func(t *testing.T) {
			w := newWorld(t)
			if state == "recent" {
				w.put(storetest.Memory("earlier", "Zebra crossing."))
				w.refresh()
			}

			w.put(records...)
			if state == "bleve" {
				w.refresh()
			}
			check(t, w)
		})
	}
}

func (w *world) search(q search.Query) []search.Result {
	w.t.Helper()
	answer, err := w.engine.Search(w.t.Context(), q)
	if err != nil {
		w.t.Fatalf("search %q: %v", q.Text, err)
	}
	return answer.Results
}

func (w *world) find(text string) string { return ids(w.search(search.Query{Text: text})) }

func (w *world) context(q search.ContextQuery) *search.Context {
	w.t.Helper()
	c, err := w.engine.Context(w.t.Context(), q)
	if err != nil {
		w.t.Fatalf("context %q: %v", q.Text, err)
	}
	return c
}

func ids(results []search.Result) string {
	var all []string
	for _, r := range results {
		all = append(all, r.Record.RecordID())
	}
	return strings.Join(all, " ")
}

func memory(id, text string, change ...func(*db.Memory)) *db.Memory {
	m := storetest.Memory(id, text)
	for _, apply := range change {
		apply(m)
	}
	return m
}

func inProject(id string) func(*db.Memory) {
	return func(m *db.Memory) { m.Scope, m.ProjectID = db.ScopeProject, id }
}

func naming(files ...string) func(*db.Memory) { return func(m *db.Memory) { m.Files = files } }

func critical(m *db.Memory) { m.Level = db.LevelCritical }

func episode(id, day, text string) *db.Episode {
	when, _ := time.Parse(time.DateOnly, day)
	return &db.Episode{ID: id, Text: text, CreatedAt: db.TimeOf(when)}
}
