package vectors

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

func TestPassagesCoverTheText(t *testing.T) {
	words := []string{"a", "heron", "wades.", "why?", "42", "---", "héron", "数据库", strings.Repeat("path/", 30)}
	gaps := []string{" ", " ", " ", "\n", "\r\n\r\n", "\t", "\u00a0"}
	random := rand.New(rand.NewPCG(1, 2))

	for range 500 {
		var written strings.Builder
		for range random.IntN(400) {
			written.WriteString(gaps[random.IntN(len(gaps))] + words[random.IntN(len(words))])
		}
		text := written.String()

		end := 0
		for _, p := range cut(text, episodeWords) {
			count := len(strings.Fields(p.text))
			if p.start != end || !strings.HasPrefix(text[end:], p.text) || !utf8.ValidString(p.text) ||
				count == 0 || count > episodeWords*5/4 {
				t.Fatalf("%q: after byte %d comes %+v", text, end, p)
			}
			end += len(p.text)
		}
		if strings.ContainsFunc(text[end:], unicode.IsLetter) {
			t.Fatalf("%q is in no passage", text[end:])
		}
	}
}

func TestNearestFindsWhatAnExactScanFinds(t *testing.T) {
	const least = .35
	random := rand.New(rand.NewPCG(3, 4))
	sentence := func() string {
		words := make([]string, 5)
		for i := range words {
			words[i] = fmt.Sprint("word", random.IntN(40))
		}
		return strings.Join(words, " ")
	}

	f := newFixture(t)
	var records []db.Record
	for i := range 600 {
		records = append(records, storetest.Memory(fmt.Sprint(i), sentence()))
	}
	storetest.Put(t, f.store, records...)
	f.catchUp()

	vectorOf := map[int64][]float32{}
	must(t, f.store.View(t.Context(), func(r *db.Reader) error {
		return r.EachDocument(db.KindMemory, db.Mark{}, func(d db.Document) (err error) {
			vectorOf[d.Seq], err = f.model.Embed(d.Text)
			return err
		})
	}))

	var due, missed int
	for range 20 {
		question, err := f.index.Ask(t.Context(), sentence(), []db.Kind{db.KindMemory})
		must(t, err)
		guesses, passages, err := question.Nearest(db.KindMemory, least)
		must(t, err)
		if passages != len(records) || len(guesses) > passages/2 {
			t.Fatalf("%d guesses among %d passages", len(guesses), passages)
		}

		for seq, vector := range vectorOf {
			cosine := dot(vector, question.vector)
			if cosine < least {
				continue
			}

			due++
			if !slices.ContainsFunc(guesses, func(g Guess) bool { return g.Seq == seq }) {
				missed++
			}
			if measured, err := question.Measure([]int64{seq}); err != nil || math.Abs(measured[seq].Cosine-cosine) > .005 {
				t.Fatalf("measured %v, %v; want %.3f", measured, err, cosine)
			}
		}
		question.Close()
	}

	// A sketch is a guess, so it may miss a rare one that is just above the floor.
	if due < 500 || missed > due/200 {
		t.Errorf("missed %d of %d", missed, due)
	}
}
