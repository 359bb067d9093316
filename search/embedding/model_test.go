package embedding

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"agent-kernel/internal/dev/modeltest"
	"agent-kernel/search/vectors"
)

func TestMain(m *testing.M) {
	ExitIfTrial()
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func findReal(t *testing.T) modeltest.Real {
	t.Helper()
	found := modeltest.Find(t)
	t.Setenv(modeltest.LibraryVariable, filepath.Dir(found.Library))
	return found
}

func loadReal(t *testing.T) *Model {
	t.Helper()
	model, err := Load(vectors.Setting{Folder: findReal(t).Folder}, t.TempDir())
	must(t, err)
	return model.(*Model)
}

// reference is what the Python libraries make of a text: see testdata/reference.py.
type reference struct {
	Text        string
	Times       int
	IDs         []int64
	Thousandths []float32
}

func readReferences(t *testing.T) (all []reference) {
	t.Helper()
	lines, err := os.ReadFile("testdata/reference.jsonl")
	must(t, err)

	for line := range bytes.Lines(lines) {
		var r reference
		must(t, json.Unmarshal(line, &r))
		r.Text = strings.Repeat(r.Text, r.Times)
		all = append(all, r)
	}
	if len(all) == 0 {
		t.Fatal("testdata/reference.jsonl is empty")
	}
	return all
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}

func TestTokensAndVectorsAreThoseOfPython(t *testing.T) {
	// The 8-bit arithmetic differs a little between processors, and between versions of the runtime.
	const leastCosine = .98

	model := loadReal(t)
	for _, want := range readReferences(t) {
		ids, err := model.Tokens(want.Text)
		must(t, err)
		if !slices.Equal(ids, want.IDs) {
			t.Errorf("%.60q:\n got %v\nwant %v", want.Text, ids, want.IDs)
		}

		vector, err := model.Embed(want.Text)
		must(t, err)
		cosine := dot(vector, want.Thousandths) / math.Sqrt(dot(want.Thousandths, want.Thousandths))
		t.Logf("%.30q: cosine %.4f", want.Text, cosine)
		if cosine < leastCosine || math.Abs(dot(vector, vector)-1) > 1e-4 {
			t.Errorf("%.60q: cosine %.4f, squared length %.4f", want.Text, cosine, dot(vector, vector))
		}
	}
}

func TestAnyBytesGiveTokens(t *testing.T) {
	model := loadReal(t)
	random := rand.New(rand.NewPCG(1, 2))

	for range 500 {
		var text []byte
		for range random.IntN(300) {
			if random.IntN(4) == 0 {
				text = append(text, byte(random.IntN(256)))
			} else {
				text = append(text, string(random.Int32N(1<<(7+random.IntN(11))))...)
			}
		}

		ids, err := model.Tokens(string(text))
		if err != nil || len(ids) > maxTokens || ids[0] != model.tokenizer.first || ids[len(ids)-1] != model.tokenizer.last {
			t.Fatalf("%q: %v, %v", text, ids, err)
		}
	}
}

func TestAVectorDoesNotDependOnWhatRunsBesideIt(t *testing.T) {
	model := loadReal(t)
	texts := []string{"Retry the request.", "Prices are whole cents.", "Freeze the clock in tests.", "Use pnpm."}

	sideBySide := make([][]float32, len(texts))
	var running errgroup.Group
	for i, text := range texts {
		running.Go(func() (err error) {
			sideBySide[i], err = model.Embed(text)
			return err
		})
	}
	must(t, running.Wait())

	for i, text := range texts {
		if alone, err := model.Embed(text); err != nil || !slices.Equal(alone, sideBySide[i]) {
			t.Errorf("%q has another vector alone: %v", text, err)
		}
	}
}

// damages are ways to spoil a file. One that returns nil removes it.
func damages() map[string]func(content []byte) []byte {
	return map[string]func([]byte) []byte{
		"missing":   func([]byte) []byte { return nil },
		"empty":     func([]byte) []byte { return []byte{} },
		"truncated": func(content []byte) []byte { return content[:len(content)/2] },
		"garbage":   func([]byte) []byte { return bytes.Repeat([]byte("garbage\x00\xff"), 1000) },
		"other":     func([]byte) []byte { return []byte("{}") },
	}
}

func writeDamaged(t *testing.T, from, to string, damage func([]byte) []byte) {
	t.Helper()
	content, err := os.ReadFile(from)
	must(t, err)
	must(t, os.RemoveAll(to))
	if content = damage(content); content != nil {
		must(t, os.WriteFile(to, content, 0o600))
	}
}

func TestADamagedModelIsRefused(t *testing.T) {
	found := findReal(t)
	for _, file := range []string{"tokenizer.json", "onnx/model_quantized.onnx"} {
		folder := found.Copy(t)
		for name, damage := range damages() {
			writeDamaged(t, filepath.Join(found.Folder, file), filepath.Join(folder, file), damage)
			if _, err := Load(vectors.Setting{Folder: folder}, t.TempDir()); err == nil || !strings.Contains(err.Error(), folder) {
				t.Errorf("%s %s: %v", name, file, err)
			}
		}
	}

	if _, err := Load(vectors.Setting{Folder: filepath.Join(t.TempDir(), "gone")}, t.TempDir()); err == nil {
		t.Error("a folder that is not there was loaded")
	}
}

func TestOneChangedWeightIsNoticed(t *testing.T) {
	setting := vectors.Setting{Folder: findReal(t).Copy(t), Fingerprint: loadReal(t).Fingerprint()}
	_, err := Load(setting, t.TempDir())
	must(t, err)

	weights := filepath.Join(setting.Folder, "onnx", "model_quantized.onnx")
	writeDamaged(t, weights, weights, func(content []byte) []byte {
		content[len(content)/2]++
		return content
	})
	if _, err := Load(setting, t.TempDir()); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}
