package main

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"

	"agent-kernel/db"
	"agent-kernel/search/embedding"
	"agent-kernel/search/vectors"
)

// mixer indexes a large store in a minute instead of most of an hour. It runs the model on a sample of the passages,
// and gives each of the others a mix of two sampled vectors. The index has its true size, and its vectors lie closer
// together than true ones, so a query has no less to do.
type mixer struct {
	*embedding.Model
	oneIn int

	mutex   sync.Mutex
	seen    int
	sampled [][]float32
}

// Understands is always true, since a store of real prose gets a vector for every passage.
func (m *mixer) Understands(string) bool { return true }

func (m *mixer) Embed(text string) ([]float32, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()

	m.seen++
	if len(m.sampled) > 0 && m.seen%m.oneIn != 0 {
		return mix(m.sampled[rand.N(len(m.sampled))], m.sampled[rand.N(len(m.sampled))]), nil
	}

	vector, err := m.Model.Embed(text)
	if err == nil {
		m.sampled = append(m.sampled, vector)
	}
	return vector, err
}

func mix(a, b []float32) []float32 {
	sum := make([]float32, len(a))
	squares := 0.0
	for i := range sum {
		sum[i] = a[i] + b[i]/2
		squares += float64(sum[i] * sum[i])
	}

	for i := range sum {
		sum[i] /= float32(math.Sqrt(squares))
	}
	return sum
}

// indexWith switches search by meaning on for the model in a folder, but makes the vectors with a stand-in.
func (s *sandbox) indexWith(standIn vectors.Model, folder string) error {
	ctx := context.Background()
	store, err := db.Open(ctx, db.Options{Home: s.store})
	if err != nil {
		return err
	}
	defer store.Close()

	index := vectors.New(store, func(vectors.Setting, string) (vectors.Model, error) { return standIn, nil })
	if err := index.SwitchOn(vectors.Setting{Folder: folder, Fingerprint: standIn.Fingerprint()}); err != nil {
		return err
	}
	return index.CatchUp(ctx, vectors.WhileUserWaits, nil)
}
