package semantic

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
)

const tokenizerText, weightsText = "the tokenizer", "the weights, which are longer"

func smallModel() published {
	pin := func(path, content string) pinnedFile {
		return pinnedFile{path, len(content), fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
	}
	return published{"maker/small", []pinnedFile{pin("tokenizer.json", tokenizerText), pin("onnx/model.onnx", weightsText)}}
}

func soundWeights(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, weightsText) }

// serve starts a mirror that has the tokenizer, and leaves the weights to a handler. It counts the requests for them.
func serve(t *testing.T, weights http.HandlerFunc) *atomic.Int64 {
	requests := new(atomic.Int64)
	routes := http.NewServeMux()
	routes.HandleFunc("/hub/maker/small/resolve/main/tokenizer.json", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, tokenizerText)
	})
	routes.HandleFunc("/hub/maker/small/resolve/main/onnx/model.onnx", func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		weights(w, r)
	})
	routes.HandleFunc("/storage", soundWeights)

	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL+"/hub/")
	return requests
}

func TestDownloadFollowsARedirectAndReportsProgress(t *testing.T) {
	serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/storage", http.StatusFound) })
	folder := filepath.Join(t.TempDir(), "models", "small")

	var done, total int
	err := smallModel().download(t.Context(), folder, func(d, t int) { done, total = d, t })
	weights, _ := os.ReadFile(filepath.Join(folder, "onnx", "model.onnx"))
	if err != nil || string(weights) != weightsText || done != total || total != len(tokenizerText+weightsText) {
		t.Errorf("%v: got %q, and %d of %d bytes", err, weights, done, total)
	}
}

func TestAModelIsDownloadedOnceUnlessItIsDamaged(t *testing.T) {
	requests := serve(t, soundWeights)
	folder := filepath.Join(t.TempDir(), "small")

	var several errgroup.Group
	for range 3 {
		several.Go(func() error { return smallModel().download(t.Context(), folder, nil) })
	}
	if err := several.Wait(); err != nil || requests.Load() != 1 {
		t.Fatalf("%v after %d requests", err, requests.Load())
	}

	if err := os.WriteFile(filepath.Join(folder, "tokenizer.json"), []byte("garbage"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := smallModel().download(t.Context(), folder, nil); err != nil || !smallModel().isIn(folder) {
		t.Errorf("the damaged model was kept: %v", err)
	}
}

func TestABrokenDownloadInstallsNothing(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()

	for _, broken := range []struct {
		cause   string
		weights http.HandlerFunc
	}{
		{"404 Not Found", http.NotFound},
		{"checksum", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, strings.ToUpper(weightsText)) }},
		{"checksum", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, weightsText+" and more") }},
		{"unexpected EOF", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(weightsText)))
			_, _ = io.WriteString(w, weightsText[:5])
		}},
		{"canceled", func(_ http.ResponseWriter, r *http.Request) {
			interrupt()
			<-r.Context().Done()
		}},
	} {
		serve(t, broken.weights)
		models := t.TempDir()

		err := smallModel().download(ctx, filepath.Join(models, "small"), nil)
		left, _ := filepath.Glob(filepath.Join(models, "small*"))
		if err == nil || !strings.Contains(err.Error(), broken.cause) || len(left) > 0 {
			t.Errorf("want %q, got %v; left %v", broken.cause, err, left)
		}
	}
}
