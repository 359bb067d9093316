package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// sandbox is a scratch home and working folder, for tests that a script cannot express.
type sandbox struct {
	t          *testing.T
	store, dir string
	env        []string
	// prepare, if set, changes each process before it starts.
	prepare func(*exec.Cmd)
}

func newSandbox(t *testing.T) *sandbox {
	t.Helper()
	home := t.TempDir()
	box := &sandbox{
		t:     t,
		store: filepath.Join(home, ".agent-kernel"),
		dir:   filepath.Join(home, "project"),
		env:   append(scratchEnv(home), "PATH="+os.Getenv("PATH")),
	}

	must(t, os.Mkdir(box.dir, 0o755))
	box.git("init", "-q")
	return box
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type ending struct {
	code           int
	stdout, stderr string
}

func (b *sandbox) start(program, input string, args ...string) ending {
	process := exec.Command(program, args...)
	var stdout, stderr bytes.Buffer
	process.Dir = b.dir
	process.Env = b.env
	process.Stdin = strings.NewReader(input)
	process.Stdout = &stdout
	process.Stderr = &stderr
	if b.prepare != nil {
		b.prepare(process)
	}
	if err := process.Run(); process.ProcessState == nil {
		return ending{code: -1, stderr: err.Error()}
	}

	return ending{process.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (b *sandbox) git(args ...string) {
	b.t.Helper()
	if end := b.start("git", "", args...); end.code != 0 {
		b.t.Fatalf("git %v: %+v", args, end)
	}
}

// ok runs a command that must succeed, and returns its output. Any goroutine may call it.
func (b *sandbox) ok(args ...string) string {
	b.t.Helper()
	return b.piped("", args...)
}

func (b *sandbox) piped(input string, args ...string) string {
	b.t.Helper()
	end := b.start("ak", input, args...)
	if end.code != 0 {
		b.t.Errorf("%.60q: exit %d: %s", args, end.code, end.stderr)
	}
	return end.stdout
}

// refused runs a command that must exit with 1 and name a cause.
func (b *sandbox) refused(cause, input string, args ...string) {
	b.t.Helper()
	if end := b.start("ak", input, args...); end.code != 1 || !strings.Contains(end.stderr+end.stdout, cause) {
		b.t.Errorf("%.60q: want exit 1 and %q, got %+v", args, cause, end)
	}
}

// record has the fields that these tests look at, of any kind of record.
type record struct {
	ID, Text, Status string
	Occurrences      int
}

func decoded[T any](t *testing.T, output string) (value T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(output), &value))
	return value
}

func (b *sandbox) records(args ...string) []record {
	b.t.Helper()
	return decoded[[]record](b.t, b.ok(append(args, "--json")...))
}

func contains(t *testing.T, output, want string) {
	t.Helper()
	if !strings.Contains(output, want) {
		t.Errorf("want %q in:\n%s", want, output)
	}
}
