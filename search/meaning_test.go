package search_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/search"
	"agent-kernel/search/vectors"
)

// cosines is a model that is told how near each text is to the query: a text that holds a key has that cosine.
// The query has the key with the cosine 1, and any other text is unrelated.
type cosines map[string]float64

func (cosines) Fingerprint() string          { return "told" }
func (cosines) Understands(text string) bool { return !strings.Contains(text, "niemals") }

func (m cosines) Embed(text string) ([]float32, error) {
	const dimensions = 384

	var cosine float64
	for key, told := range m {
		if strings.Contains(text, key) {
			cosine = max(cosine, told)
		}
	}

	// The index guesses from signs, so the two directions are spread over all dimensions.
	vector := make([]float32, dimensions)
	random := rand.New(rand.NewPCG(1, 2))
	along, across := cosine/math.Sqrt(dimensions/2), math.Sqrt((1-cosine*cosine)/(dimensions/2))
	for i := 0; i < dimensions; i += 2 {
		a, b := random.NormFloat64(), random.NormFloat64()
		length := math.Hypot(a, b)
		vector[i] = float32((along*a - across*b) / length)
		vector[i+1] = float32((along*b + across*a) / length)
	}
	return vector, nil
}

// newWorldWith switches search by meaning on. A nil model fails to load.
func newWorldWith(t *testing.T, model cosines, records ...db.Record) *world {
	w := newWorld(t)
	w.put(records...)

	index := vectors.New(w.store, func(vectors.Setting, string) (vectors.Model, error) {
		if model == nil {
			return nil, vectors.ErrNoRuntime
		}
		return model, nil
	})
	if err := index.SwitchOn(vectors.Setting{Folder: w.store.Home(), Fingerprint: model.Fingerprint()}); err != nil {
		t.Fatal(err)
	}
	if err := index.CatchUp(t.Context(), vectors.WhileUserWaits, nil); err != nil && model != nil {
		t.Fatal(err)
	}

	w.engine = search.New(w.store, search.Options{Index: w.index, Vectors: index, CacheDir: cacheDir})
	return w
}

func (w *world) wantByMeaning(q search.Query, want string) {
	w.t.Helper()
	q.ByMeaning = true
	if got := ids(w.search(q)); got != want {
		w.t.Errorf("%q finds %q, want %q", q.Text, got, want)
	}
}

func TestMeaningFindsAParaphraseAndNothingUnrelated(t *testing.T) {
	w := newWorldWith(t, cosines{"retrying": 1, "backoff": .6, "timeout": .4, "cents": .2},
		memory("far", "Store money as cents."),
		memory("near", "Give each call a timeout.", naming("client.go")),
		memory("nearest", "Wrap calls in backoff."))

	w.wantByMeaning(search.Query{Text: "retrying requests"}, "nearest near")
	w.wantByMeaning(search.Query{Text: "retrying requests", Filter: db.Filter{Files: []string{"client.go"}}}, "near")
	w.wantByMeaning(search.Query{Text: `"retrying requests"`}, "")
	w.wantByMeaning(search.Query{Text: "retrying niemals"}, "")
	if got := w.find("retrying requests"); got != "" {
		t.Errorf("words alone find %q", got)
	}
}

func TestTheFloorRisesWithTheStore(t *testing.T) {
	records := []db.Record{memory("faint", "Give each call a timeout."), memory("clear", "Wrap calls in backoff.")}
	model := cosines{"retrying": 1, "backoff": .6, "timeout": .28}
	newWorldWith(t, model, records...).wantByMeaning(search.Query{Text: "retrying requests"}, "clear faint")

	for i := range 600 {
		records = append(records, memory(fmt.Sprint("note", i), fmt.Sprint("Shelf number ", i)))
	}
	newWorldWith(t, model, records...).wantByMeaning(search.Query{Text: "retrying requests"}, "clear")
}

func TestTheVeryNameBeatsATwinThatIsNearerInMeaning(t *testing.T) {
	for _, c := range []struct{ query, exact, twin string }{
		{"why TS2345", "TS2345 is expected here.", "TS2354 is a twin."},
		{"why TS2345 in build.ts", "TS2345 is expected here.", "TS2354 is a twin."},
		{"why 5433", "5433 is expected here.", "5432 is a twin."},
		{"why parseConfig", "parseConfig is expected here.", "parseConfigFile is a twin."},
	} {
		w := newWorldWith(t, cosines{"why": 1, "twin": .9, "expected": .2}, memory("exact", c.exact), memory("twin", c.twin))
		w.wantByMeaning(search.Query{Text: c.query}, "exact twin")
	}
}

func TestATextInAnotherLanguageKeepsItsLeadInWords(t *testing.T) {
	w := newWorldWith(t, cosines{"why": 1, "vault": .8},
		memory("german", "Stripe Webhook niemals wiederholen."),
		memory("english", "Stripe keys live in the vault."))

	w.wantByMeaning(search.Query{Text: "why stripe webhook"}, "german english")
}

func TestWordsServeWhenTheModelDoesNotLoad(t *testing.T) {
	w := newWorldWith(t, nil, memory("rule", "Wrap calls in backoff."))

	answer, err := w.engine.Search(t.Context(), search.Query{Text: "backoff", ByMeaning: true, Explain: true})
	if err != nil {
		t.Fatal(err)
	}

	saysWhy := func(note string) bool { return strings.Contains(note, vectors.ErrNoRuntime.Error()) }
	if ids(answer.Results) != "rule" || !slices.ContainsFunc(answer.Explanation.Notes, saysWhy) {
		t.Errorf("found %q, with the notes %q", ids(answer.Results), answer.Explanation.Notes)
	}
}
