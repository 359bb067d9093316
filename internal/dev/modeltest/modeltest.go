// Package modeltest gives tests the real model and the real ONNX Runtime, which `make model` fetches.
// It never fetches them itself: a test that needs them is skipped, and `make test` says so.
package modeltest

import (
	"os"
	"path/filepath"
	"testing"

	"agent-kernel/internal/file/fspath"
)

// Real says where the model and the library are.
type Real struct{ Folder, Library string }

// Find skips the test unless the checkout has both. The Makefile looks in the same places.
func Find(t testing.TB) Real {
	t.Helper()
	checkout, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for !fspath.Exists(filepath.Join(checkout, "go.mod")) && checkout != filepath.Dir(checkout) {
		checkout = filepath.Dir(checkout)
	}

	folder := filepath.Join(checkout, ".tools", "model-home", "models", "all-MiniLM-L6-v2")
	for _, name := range []string{"libonnxruntime.so", "libonnxruntime.dylib", "onnxruntime.dll"} {
		library := filepath.Join(checkout, "bin", name)
		if fspath.Exists(library) && fspath.Exists(folder) {
			return Real{folder, library}
		}
	}

	t.Skip("this needs the model and ONNX Runtime: run `make model`")
	return Real{}
}

// LibraryVariable names folders in which the program looks for the library, on every system.
const LibraryVariable = "LD_LIBRARY_PATH"

// Copy returns a copy of the model's folder, which the test may damage.
func (r Real) Copy(t testing.TB) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "my model")
	if err := os.CopyFS(folder, os.DirFS(r.Folder)); err != nil {
		t.Fatal(err)
	}
	return folder
}
