// Package embedding turns a text into a vector that stands for its meaning, with a sentence model that ONNX Runtime
// runs in this process. Texts that mean much the same get vectors that point much the same way.
//
// Start at Load. The runtime is a shared library that is opened only then, so the program starts without it.
package embedding

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	onnx "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/errgroup"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/search/vectors"
)

// Model is a loaded sentence model. It is safe for concurrent use, and lives as long as the process.
type Model struct {
	session     *onnx.DynamicAdvancedSession
	tokenizer   *tokenizer
	fingerprint string
}

// files are the parts of a model's folder that are used.
type files struct{ weights, tokenizer string }

// Load opens the model in a folder that is laid out as on Hugging Face.
func Load(wanted vectors.Setting, cacheDir string) (vectors.Model, error) {
	m := new(Model)

	found, err := filesIn(wanted.Folder)

	// A query waits for this, so what can be done side by side is.
	started := make(chan error, 1)
	go func() { started <- startRuntime(found.weights, cacheDir) }()

	if err == nil {
		m.fingerprint, err = found.fingerprint()
	}
	if err == nil && wanted.Fingerprint != "" && wanted.Fingerprint != m.fingerprint {
		err = fmt.Errorf("the model in %s is damaged or has been replaced", wanted.Folder)
	}
	if err := cmp.Or(<-started, err); err != nil {
		return nil, err
	}

	var loading errgroup.Group
	loading.Go(func() (err error) {
		m.tokenizer, err = readTokenizer(found.tokenizer)
		return err
	})
	loading.Go(func() (err error) {
		m.session, err = openSession(found.weights, wanted.ForBulk)
		return err
	})
	if err := loading.Wait(); err != nil {
		return nil, err
	}
	return m, nil
}

func filesIn(folder string) (files, error) {
	if !fspath.Exists(folder) {
		return files{}, fmt.Errorf("the model's folder %s is not there", folder)
	}

	// The 8-bit file is a quarter of the size, and faster.
	weights := []string{
		filepath.Join(folder, "onnx", "model_quantized.onnx"),
		filepath.Join(folder, "onnx", "model.onnx"),
	}
	first := slices.IndexFunc(weights, fspath.Exists)
	if first < 0 {
		return files{}, fmt.Errorf("%s holds no model: it needs onnx/model_quantized.onnx or onnx/model.onnx", folder)
	}
	return files{weights[first], filepath.Join(folder, "tokenizer.json")}, nil
}

// fingerprint tells the files from damaged or other ones. It is taken at every load, so it has to be quick.
func (f files) fingerprint() (string, error) {
	sum := crc32.NewIEEE()
	var size int64

	for _, path := range []string{f.weights, f.tokenizer} {
		file, err := os.Open(path)
		if err != nil {
			return "", fmt.Errorf("read the model: %w", err)
		}

		n, err := io.Copy(sum, file)
		file.Close()
		if err != nil {
			return "", fmt.Errorf("read the model: %w", err)
		}
		size += n
	}
	return fmt.Sprintf("%x-%08x", size, sum.Sum32()), nil
}

func openSession(path string, forBulk bool) (*onnx.DynamicAdvancedSession, error) {
	options, err := onnx.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }() // the session has a copy

	// One text runs on one thread. Several texts side by side use the cores better than one text spread over them.
	err = errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1))
	if err != nil {
		return nil, err
	}

	// Preparing the model to run fast takes longer than it saves on a query.
	if !forBulk {
		err = errors.Join(options.SetGraphOptimizationLevel(onnx.GraphOptimizationLevelDisableAll),
			options.AddSessionConfigEntry("session.disable_prepacking", "1"))
		if err != nil {
			return nil, err
		}
	}

	inputs := []string{"input_ids", "attention_mask", "token_type_ids"}
	session, err := onnx.NewDynamicAdvancedSession(path, inputs, []string{"last_hidden_state"}, options)
	if err != nil {
		return nil, fmt.Errorf("%s is no model that can be run: %w", path, err)
	}
	return session, nil
}

// Fingerprint differs between two models, and between a model and a damaged copy of it.
func (m *Model) Fingerprint() string { return m.fingerprint }

// Understands reports whether a text is in a language that the model knows.
func (m *Model) Understands(text string) bool { return m.tokenizer.knowsLanguageOf(text) }

// Embed returns the vector of a text's first 256 tokens. Its length is 1.
func (m *Model) Embed(text string) ([]float32, error) {
	ids, err := m.Tokens(text)
	if err != nil {
		return nil, err
	}
	return m.Run(ids)
}

// Tokens returns the ids that the model reads for a text.
func (m *Model) Tokens(text string) ([]int64, error) { return m.tokenizer.ids(text) }

// Run is Embed for a text that has been turned into tokens.
//
// Texts are never run in batches: an 8-bit model scales each batch as a whole, so a text's vector would depend on
// its neighbours.
func (m *Model) Run(ids []int64) ([]float32, error) {
	var inputs []onnx.Value
	outputs := []onnx.Value{nil} // the runtime makes it
	defer func() {
		for _, value := range append(inputs, outputs...) {
			if value != nil {
				_ = value.Destroy() // it fails only for a value that is gone already
			}
		}
	}()

	everyToken := slices.Repeat([]int64{1}, len(ids))
	firstSentence := make([]int64, len(ids))
	for _, numbers := range [][]int64{ids, everyToken, firstSentence} {
		tensor, err := onnx.NewTensor(onnx.NewShape(1, int64(len(ids))), numbers)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, tensor)
	}

	if err := m.session.Run(inputs, outputs); err != nil {
		return nil, fmt.Errorf("run the model: %w", err)
	}
	states, ok := outputs[0].(*onnx.Tensor[float32])
	if !ok || len(states.GetShape()) != 3 || states.GetShape()[1] != int64(len(ids)) || len(states.GetData()) == 0 {
		return nil, errors.New("the model does not give a vector for each token")
	}
	return meanDirection(states.GetData(), len(ids)), nil
}

// meanDirection adds up the tokens' vectors, which lie one after another, and scales the sum to a length of 1.
func meanDirection(states []float32, tokens int) []float32 {
	sum := make([]float32, len(states)/tokens)
	for state := range slices.Chunk(states, len(sum)) {
		for i, value := range state {
			sum[i] += value
		}
	}

	squares := 0.0
	for _, value := range sum {
		squares += float64(value * value)
	}

	length := float32(max(math.Sqrt(squares), 1e-12))
	for i := range sum {
		sum[i] /= length
	}
	return sum
}
