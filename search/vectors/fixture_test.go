package vectors

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

// wordModel gives each word a random direction, and a text the sum of its words'. So texts that share words are near.
type wordModel struct {
	name     string
	embedded atomic.Int64
	// before, if set, is called with each text.
	before func(text string)
}

func (m *wordModel) Fingerprint() string          { return m.name }
func (m *wordModel) Understands(text string) bool { return !strings.Contains(text, "unbekannt") }

func (m *wordModel) Embed(text string) ([]float32, error) {
	m.embedded.Add(1)
	if m.before != nil {
		m.before(text)
	}

	vector := make([]float32, 384)
	for word := range strings.FieldsSeq(text) {
		seed := fnv.New64()
		seed.Write([]byte(m.name + word))
		random := rand.New(rand.NewPCG(seed.Sum64(), 1))
		for i := range vector {
			vector[i] += float32(random.NormFloat64())
		}
	}

	length := float32(math.Sqrt(dot(vector, vector)))
	for i := range vector {
		vector[i] /= length
	}
	return vector, nil
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type fixture struct {
	t     *testing.T
	store *db.Store
	model *wordModel
	index *Index
}

func newFixture(t *testing.T) *fixture {
	f := open(t, storetest.Open(t))
	must(t, f.index.SwitchOn(f.setting()))
	return f
}

func open(t *testing.T, store *db.Store) *fixture {
	f := &fixture{t: t, store: store, model: &wordModel{name: "first"}}
	f.index = New(store, func(Setting, string) (Model, error) { return f.model, nil })
	return f
}

// another opens the same home as a second process would.
func (f *fixture) another() *fixture { return open(f.t, storetest.OpenAt(f.t, f.store.Home())) }

func (f *fixture) setting() Setting {
	return Setting{Folder: f.store.Home(), Fingerprint: f.model.name}
}
func (f *fixture) path() string { return f.index.path(f.setting()) }

func (f *fixture) put(id, text string) { storetest.Put(f.t, f.store, storetest.Memory(id, text)) }

func note(i int) string { return fmt.Sprintf("alpha%d beta%d gamma%d", i, i, i) }

// putNotes saves memories that have no word in common.
func (f *fixture) putNotes(count int) {
	var records []db.Record
	for i := range count {
		records = append(records, storetest.Memory(fmt.Sprint("note", i), note(i)))
	}
	storetest.Put(f.t, f.store, records...)
}

func (f *fixture) erase(id string) {
	storetest.Update(f.t, f.store, func(tx *db.Tx) error {
		_, err := tx.Erase(db.KindMemory, id)
		return err
	})
}

func (f *fixture) catchUp() {
	f.t.Helper()
	must(f.t, f.index.CatchUp(f.t.Context(), WhileUserWaits, nil))
}

func (f *fixture) state() State {
	f.t.Helper()
	state, err := f.index.State(f.t.Context(), f.setting())
	must(f.t, err)
	return state
}

func (f *fixture) wantEmbedded(want int) {
	f.t.Helper()
	if got := f.model.embedded.Swap(0); got != int64(want) {
		f.t.Errorf("the model ran %d times, want %d", got, want)
	}
}

// near returns the ids of the memories whose vectors are close to a text's.
func (f *fixture) near(text string) (ids []string, err error) {
	const least = .7

	question, err := f.index.Ask(f.t.Context(), text, []db.Kind{db.KindMemory})
	if err != nil {
		return nil, err
	}
	defer question.Close()

	guesses, _, err := question.Nearest(db.KindMemory, least)
	if err != nil {
		return nil, err
	}

	for _, guess := range guesses {
		measured, err := question.Measure([]int64{guess.Seq})
		if err != nil {
			return nil, err
		}
		if measured[guess.Seq].Cosine < least {
			continue
		}

		for _, d := range storetest.Read(f.t, f.store, func(r *db.Reader) ([]db.Document, error) {
			return r.Documents(db.KindMemory, []int64{guess.Seq}, db.Filter{})
		}) {
			ids = append(ids, d.Record.RecordID())
		}
	}
	return ids, nil
}

func (f *fixture) wantNear(text string, want ...string) {
	f.t.Helper()
	if got, err := f.near(text); err != nil || !slices.Equal(got, want) {
		f.t.Errorf("near %q: got %v, %v; want %v", text, got, err, want)
	}
}

// count runs a query for one number on the file of vectors.
func (f *fixture) count(query string) (n int) {
	f.t.Helper()
	file, err := openFile(f.t.Context(), f.path())
	must(f.t, err)
	defer file.close()
	must(f.t, file.pool.QueryRow(query).Scan(&n))
	return n
}
