//go:build unix

package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/internal/dev/modeltest"
	"agent-kernel/internal/file/fspath"
)

// The paraphrase shares no word with the rule.
const (
	backoffRule = "Wrap outbound HTTP calls in exponential backoff."
	paraphrase  = "Should outgoing web requests be retried with a growing delay?"
)

// newSandboxWithLibrary returns a sandbox in which search by meaning can be switched on.
func newSandboxWithLibrary(t *testing.T) (*sandbox, modeltest.Real) {
	t.Helper()
	found := modeltest.Find(t)
	box := newSandbox(t)
	box.env = append(box.env, modeltest.LibraryVariable+"="+filepath.Dir(found.Library))
	return box, found
}

func newSandboxWithMeaning(t *testing.T) *sandbox {
	t.Helper()
	box, found := newSandboxWithLibrary(t)
	box.ok("semantic", "enable", "--model", found.Folder)
	return box
}

func lacks(t *testing.T, output, unwanted string) {
	t.Helper()
	if strings.Contains(output, unwanted) {
		t.Errorf("want no %q in:\n%s", unwanted, output)
	}
}

// sendHook sends an event as Claude Code does, and returns the answer.
func (b *sandbox) sendHook(event string, fields map[string]any) string {
	b.t.Helper()
	fields["session_id"] = "session"
	fields["cwd"] = b.dir
	payload, err := json.Marshal(fields)
	must(b.t, err)
	return b.piped(string(payload), "hook", event, "--host", "claude")
}

func (b *sandbox) vectorFile() string {
	b.t.Helper()
	files, _ := filepath.Glob(filepath.Join(b.store, "semantic", "vectors-*.db"))
	if len(files) != 1 {
		b.t.Fatalf("the files of vectors are %v", files)
	}
	return files[0]
}

func TestMeaningServesEveryWayOfAsking(t *testing.T) {
	t.Parallel()
	box, found := newSandboxWithLibrary(t)
	box.ok("remember", backoffRule, "--type", "project-note")
	box.ok("remember", "Prices are whole cents.", "--type", "project-note")
	lacks(t, box.ok("memory", "search", paraphrase), backoffRule)

	contains(t, box.ok("semantic", "enable", "--model", found.Folder), "2 of 2")
	explained := box.ok("memory", "search", paraphrase, "--explain")
	contains(t, explained, backoffRule)
	contains(t, explained, "found by meaning")
	lacks(t, box.ok("memory", "search", paraphrase), "cents")

	contains(t, box.ok("context", "--query", paraphrase), backoffRule)
	contains(t, box.connect("test").call("search_memory", fmt.Sprintf(`{"query":%q}`, paraphrase)), backoffRule)
	contains(t, box.sendHook("UserPromptSubmit", map[string]any{"prompt": paraphrase}), backoffRule)

	for _, unrelated := range []string{"What is a good recipe for banana bread?", "Wie wird das Wetter morgen früh?"} {
		contains(t, box.ok("search", unrelated), "No matching")
	}

	box.ok("semantic", "disable")
	lacks(t, box.ok("memory", "search", paraphrase), backoffRule)
	if fspath.Exists(filepath.Join(box.store, "semantic")) {
		t.Error("the vectors are left")
	}
}

func TestMeaningKeepsToScopesAndPrivacy(t *testing.T) {
	t.Parallel()
	box := newSandboxWithMeaning(t)
	box.ok("remember", backoffRule, "--scope", "project")
	box.ok("propose", "Repeat failed web requests with growing delays, said the heron.", "--from", "codex")
	box.ok("episode", "add", "--text", "user: Lunch was soup. <private>Our vault is hidden behind the painting.</private>")

	here := box.ok("context", "--query", paraphrase)
	contains(t, here, backoffRule)
	lacks(t, here, "heron")
	contains(t, box.connect("test").call("get_context", fmt.Sprintf(`{"query":%q}`, paraphrase)), backoffRule)
	contains(t, box.ok("search", "Where is the safe concealed, at the back of a picture?"), "No matching")

	elsewhere := *box
	elsewhere.dir = t.TempDir()
	elsewhere.git("init", "-q")
	elsewhere.ok("remember", "Prices are whole cents.", "--scope", "project")
	lacks(t, elsewhere.ok("memory", "search", paraphrase, "--project", "."), backoffRule)
	lacks(t, elsewhere.ok("context", "--query", paraphrase), backoffRule)
	lacks(t, elsewhere.connect("test").call("get_context", fmt.Sprintf(`{"query":%q}`, paraphrase)), backoffRule)
	lacks(t, elsewhere.sendHook("UserPromptSubmit", map[string]any{"prompt": paraphrase}), backoffRule)
}

func TestMeaningRelatesFailuresButNeverEquatesThem(t *testing.T) {
	t.Parallel()
	const reworded = "Error: failed connecting with the db host"
	box := newSandboxWithMeaning(t)
	box.ok("failure", "capture", "Error: could not reach the database server", "--fix", "Start Postgres first.")

	explained := box.ok("failure", "search", reworded, "--explain")
	contains(t, explained, "Start Postgres first.")
	contains(t, explained, "found by meaning")
	contains(t, box.ok("failure", "search", reworded, "--json"), `"match": "related"`)

	box.ok("failure", "capture", reworded)
	if lessons := box.records("failure", "list"); len(lessons) != 2 {
		t.Errorf("the lessons are %+v", lessons)
	}
}

// vectorBytes returns the start of the numbers of the store's only vector.
func (b *sandbox) vectorBytes() []byte {
	b.t.Helper()
	file, err := sql.Open("sqlite3", b.vectorFile())
	must(b.t, err)
	defer file.Close()

	var numbers []byte
	must(b.t, file.QueryRow("SELECT substr(exact, 13, 48) FROM vectors").Scan(&numbers))
	return numbers
}

// holders lists the files under a folder that hold some bytes.
func holders(t *testing.T, folder string, wanted []byte) (paths []string) {
	t.Helper()
	must(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(content, wanted) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestVectorsNeverLeaveAndGoWithAPurge(t *testing.T) {
	t.Parallel()
	box := newSandboxWithMeaning(t)
	home := filepath.Dir(box.store)
	rule := decoded[record](t, box.ok("remember", backoffRule, "--json"))
	contains(t, box.ok("memory", "search", paraphrase), backoffRule)
	vector := box.vectorBytes()

	box.ok("export", "json", "../out/json")
	box.ok("export", "../out/bundle.json")
	box.ok("backup")
	box.git("init", "-q", "--bare", "../remote.git")
	box.ok("remote", "add", "../remote.git")
	box.ok("remote", "sync")
	history := box.start("git", "", "-C", "../remote.git", "log", "--all", "--patch", "--text").stdout
	contains(t, history, backoffRule)
	must(t, os.WriteFile(filepath.Join(home, "out", "remote.txt"), []byte(history), 0o600))

	if found := holders(t, home, vector); len(found) != 1 || found[0] != box.vectorFile() {
		t.Errorf("the vector is in %v", found)
	}
	for _, word := range []string{"vector", "semantic", "MiniLM"} {
		if found := holders(t, filepath.Join(home, "out"), []byte(word)); len(found) > 0 {
			t.Errorf("%q is in %v", word, found)
		}
	}

	box.ok("restore", "latest")
	contains(t, box.ok("memory", "search", paraphrase), backoffRule)

	box.ok("memory", "forget", rule.ID, "--purge")
	if found := holders(t, home, vector); len(found) > 0 {
		t.Errorf("after the purge, the vector is in %v", found)
	}
}

func TestMeaningServesFromAReadOnlyHome(t *testing.T) {
	box, found := newSandboxWithLibrary(t)

	// The user who is locked out may not be able to read the checkout either.
	shared := filepath.Dir(box.store)
	must(t, os.CopyFS(filepath.Join(shared, "model"), os.DirFS(found.Folder)))
	box.useCopyOf(found.Library, shared)
	box.ok("remember", "Prices are whole cents.")
	box.ok("semantic", "enable", "--model", "../model")
	box.ok("remember", backoffRule)

	box.lockDown()
	contains(t, box.ok("memory", "search", paraphrase), backoffRule)
	contains(t, box.ok("memory", "search", "How do we represent an amount of money?"), "whole cents")
	contains(t, box.ok("semantic", "status"), "1 of 2")
	box.refused("read-only", "", "semantic", "enable")
}

// useCopyOf copies the library into a folder, has the program look there, and returns the copy.
func (b *sandbox) useCopyOf(library, folder string) string {
	b.t.Helper()
	content, err := os.ReadFile(library)
	must(b.t, err)

	copied := filepath.Join(folder, filepath.Base(library))
	must(b.t, os.WriteFile(copied, content, 0o644))
	b.env = append(b.env, modeltest.LibraryVariable+"="+folder)
	return copied
}
