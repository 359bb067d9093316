//go:build e2e

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// machine is a scratch home with a git project, and the program and the clients on its PATH.
type machine struct {
	t                      *testing.T
	home, project, clients string
	bin                    string
	env                    []string
}

func newMachine(t *testing.T) *machine {
	root := t.TempDir()
	bin := os.Getenv("E2E_BIN")
	clients := os.Getenv("E2E_CLIENTS")
	node, err := exec.LookPath("node")
	if bin == "" || clients == "" || err != nil {
		t.Fatalf("run these tests through `make e2e`, with Node.js installed (%v)", err)
	}

	m := &machine{
		t:       t,
		home:    filepath.Join(root, "home"),
		project: filepath.Join(root, "my project"),
		bin:     bin,
		clients: filepath.Join(clients, "node_modules", ".bin"),
	}

	m.env = []string{"HOME=" + m.home, "PWD=" + m.project, "TMPDIR=" + root, "SHELL=/bin/bash", "LANG=C.UTF-8",
		"TERM=dumb",
		"PATH=" + strings.Join([]string{bin, m.clients, filepath.Dir(node), "/usr/bin", "/bin"}, ":")}
	m.write(filepath.Join(m.home, ".gemini", "settings.json"),
		`{"privacy": {"usageStatisticsEnabled": false}, "security": {"auth": {"selectedType": "gemini-api-key"}}}`)
	m.write(filepath.Join(m.home, ".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n")
	m.write(m.path("README.md"), "A project.\n")
	m.run("git", "init", "-q")
	m.commit()
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.project, name) }

func (m *machine) write(path, content string) {
	m.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) run(program string, args ...string) string {
	m.t.Helper()
	command := exec.Command(program, args...)
	command.Dir = m.project
	command.Env = m.env
	out, err := command.CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func (m *machine) commit() {
	m.run("git", "add", "-A")
	m.run("git", "commit", "-qm", "Work")
}

// kernel runs the program as a person would.
func (m *machine) kernel(args ...string) string {
	m.t.Helper()
	return m.run(filepath.Join(m.bin, "agent-kernel"), args...)
}

// session runs a client through a script, and returns all that the model was sent.
func (m *machine) session(c client, prompt string, script ...turn) string {
	m.t.Helper()
	_, sent := m.launch(c, append(c.args, prompt), script)
	return sent
}

func (m *machine) launch(c client, args []string, script []turn) (printed, sent string) {
	m.t.Helper()
	ctx, cancel := context.WithTimeout(m.t.Context(), 3*time.Minute)
	defer cancel()

	l := launch{
		Command: append([]string{filepath.Join(m.clients, c.name)}, args...),
		Env:     append(c.env, m.env...),
		Dir:     m.project,
		Log:     filepath.Join(m.t.TempDir(), "requests.jsonl"),
		Script:  script,
		Latency: c.latency,
	}

	command, err := isolated(ctx, l)
	if err != nil {
		m.t.Fatal(err)
	}

	out, err := command.CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", c.name, err, out)
	}

	requests, err := os.ReadFile(l.Log)
	if err != nil {
		m.t.Fatal(err)
	}
	return string(out), string(requests)
}

// wantIn reports a feature as missing if text lacks its sign.
func wantIn(t *testing.T, feature, text, sign string) {
	t.Helper()
	if !strings.Contains(text, sign) {
		t.Errorf("%s: no %q in …%s", feature, sign, text[max(len(text)-600, 0):])
	}
}
