//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"agent-kernel/db"
	"agent-kernel/internal/dev/modeltest"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/semantic"
)

func (b *sandbox) meaningStatus() semantic.Status {
	b.t.Helper()
	return decoded[semantic.Status](b.t, b.ok("semantic", "status", "--json"))
}

func TestEnableDownloadsThroughAProxyOrInstallsNothing(t *testing.T) {
	t.Parallel()
	box, found := newSandboxWithLibrary(t)

	var hasWeights atomic.Bool
	files := http.StripPrefix("/Xenova/all-MiniLM-L6-v2/resolve/main", http.FileServer(http.Dir(found.Folder)))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !r.URL.IsAbs():
			http.Error(w, "this was not asked as a proxy", http.StatusBadRequest)
		case strings.HasSuffix(r.URL.Path, ".onnx") && !hasWeights.Load():
			http.NotFound(w, r)
		default:
			files.ServeHTTP(w, r)
		}
	}))
	defer proxy.Close()

	// Go uses no proxy for "localhost" or a loopback address. This spelling gets one, and still names this machine.
	mirror := strings.Replace(proxy.URL, "127.0.0.1", "LocalHost", 1)
	box.env = append(box.env, "HTTP_PROXY="+proxy.URL, "HF_ENDPOINT="+mirror)

	end := box.start("ak", "", "semantic", "enable")
	contains(t, end.stderr, "404")
	left, _ := filepath.Glob(filepath.Join(box.store, "models", "all-*"))
	if end.code == 0 || len(left) > 0 || box.meaningStatus().Enabled {
		t.Fatalf("after a broken download: %+v, and %v", end, left)
	}

	hasWeights.Store(true)
	box.ok("semantic", "enable")
	box.ok("remember", backoffRule)
	contains(t, box.ok("memory", "search", paraphrase), backoffRule)
}

func TestABacklogIsIndexedInTheBackgroundWhileWordsServe(t *testing.T) {
	t.Parallel()
	box := newSandboxWithMeaning(t)
	records := []db.Record{storetest.Memory("backoff", backoffRule)}
	for i := range 150 {
		records = append(records, storetest.Memory(fmt.Sprint("shelf", i), fmt.Sprintf("Shelf %d holds the red jars.", i)))
	}
	storetest.Put(t, storetest.OpenAt(t, box.store), records...)

	// Holding the lock is what a background process does that has only just begun.
	indexing := flock.New(filepath.Join(box.store, "semantic", "indexing.lock"))
	must(t, indexing.Lock())
	box.ok("remember", "Prices are whole cents.")
	contains(t, box.ok("memory", "search", "exponential backoff"), backoffRule)
	lacks(t, box.ok("memory", "search", paraphrase), backoffRule)
	contains(t, box.ok("doctor"), "0 of 152 texts")
	must(t, indexing.Unlock())

	box.ok("remember", "Freeze the clock in tests.")
	for deadline := time.Now().Add(2 * time.Minute); box.meaningStatus().Indexed < 153; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it stays at %+v", box.meaningStatus())
		}
	}

	must(t, indexing.Lock()) // this waits for the background process to finish
	defer indexing.Close()
	contains(t, box.ok("memory", "search", paraphrase), backoffRule)
}

func TestWhatIsBrokenLeavesWordsAndDoctorSaysSo(t *testing.T) {
	t.Parallel()
	for _, part := range []struct{ name, cause string }{
		{"weights", "model"}, {"tokenizer", "model"}, {"library", "make runtime"}, {"vectors", "vectors is damaged"},
		{"setting", "model.json is damaged"},
	} {
		t.Run(part.name, func(t *testing.T) {
			box, found := newSandboxWithLibrary(t)
			if part.name == "library" && hasSystemRuntime(t, found) {
				t.Skip("the system's own ONNX Runtime would take over")
			}

			folder := found.Copy(t)
			library := box.useCopyOf(found.Library, t.TempDir())
			box.ok("remember", backoffRule)
			box.ok("semantic", "enable", "--model", folder)

			path := map[string]string{
				"weights":   filepath.Join(folder, "onnx", "model_quantized.onnx"),
				"tokenizer": filepath.Join(folder, "tokenizer.json"),
				"library":   library,
				"vectors":   box.vectorFile(),
				"setting":   filepath.Join(box.store, "semantic", "model.json"),
			}[part.name]
			sound, err := os.ReadFile(path)
			must(t, err)

			wantWords := func() {
				t.Helper()
				report := box.start("ak", "", "doctor").stdout
				contains(t, report, "only words are searched")
				contains(t, report, part.cause)
				contains(t, box.ok("memory", "search", "exponential backoff in our calls"), backoffRule)
			}

			must(t, os.WriteFile(path, sound[:len(sound)/2], 0o600))
			wantWords()
			must(t, os.WriteFile(path, []byte(strings.Repeat("garbage ", 999)), 0o600))
			wantWords()

			must(t, os.RemoveAll(path))
			if part.name != "vectors" && part.name != "setting" { // these are made anew, and mean "off"
				wantWords()
			}
			if part.name != "vectors" {
				must(t, os.WriteFile(path, sound, 0o600))
			}
			contains(t, box.ok("memory", "search", paraphrase), backoffRule)
		})
	}
}

func hasSystemRuntime(t *testing.T, found modeltest.Real) bool {
	return newSandbox(t).start("ak", "", "semantic", "enable", "--model", found.Folder).code == 0
}

func TestWritesAndHooksAroundAToolNeverLoadTheModel(t *testing.T) {
	t.Parallel()
	box := newSandboxWithMeaning(t)
	box.ok("remember", backoffRule, "--scope", "project", "--file", "client.go")
	box.ok("failure", "capture", "Error: could not reach the database server", "--fix", "Start Postgres first.")

	// Whoever loads the model first tries the library, and notes that it works.
	note := filepath.Join(box.store, "cache", "runtime-that-works")
	must(t, os.Remove(note))

	rule := decoded[record](t, box.ok("remember", "Prices are whole cents.", "--json"))
	box.ok("memory", "edit", rule.ID, "--text", "Prices are integer cents.")
	box.ok("propose", "Freeze the clock in tests.", "--from", "codex")
	box.ok("episode", "add", "--text", "user: Why were the coupons accepted?")
	box.ok("failure", "capture", "Error: the disk is full")

	for tool, input := range map[string]map[string]string{
		"Bash": {"command": "make test"},
		"Read": {"file_path": filepath.Join(box.dir, "client.go")},
		"Edit": {"file_path": filepath.Join(box.dir, "client.go"), "old_string": "a", "new_string": "retry the request"},
	} {
		box.sendHook("PreToolUse", map[string]any{"tool_name": tool, "tool_input": input})
		box.sendHook("PostToolUse", map[string]any{"tool_name": tool, "tool_input": input})
	}
	contains(t, box.sendHook("PostToolUseFailure", map[string]any{
		"tool_name": "Bash", "tool_input": map[string]string{"command": "make test"},
		"error": "Exit code 1\nError: could not reach the database server",
	}), "Start Postgres first.")

	if fspath.Exists(note) {
		t.Fatal("the model was loaded")
	}
	box.ok("memory", "search", paraphrase)
	if !fspath.Exists(note) {
		t.Error("a search leaves no note either, so this test sees nothing")
	}
}
