package manifest

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	m.Run()
}

const plan = "# Plan\nIntro.\n## Refunds\nRefund through the ledger.\n```sh\n# not a heading\n```\n### Limits\nThirty days.\n## Later\nCoupons.\n"

// fixture is a repository with one commit, beside a folder that is outside it.
type fixture struct {
	Repo
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	f := fixture{Repo{Root: filepath.Join(home, "my project"), Git: true}, t}

	for name, content := range map[string]string{
		"docs/plan.md":         plan,
		"src/pay.go":           "package pay\n\nfunc Pay() {}\n",
		"legacy/deep/old.go":   "walrus\n",
		".gitignore":           "build/\n",
		"../outside/notes.txt": "heron\n",
		"../.gitconfig":        "[user]\nname=Dev\nemail=dev@example.com\n",
	} {
		f.write(name, content)
	}

	f.sh("git init -qb main && git add -A && git commit -qm start")
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f fixture) write(name, content string) {
	f.t.Helper()
	must(f.t, os.MkdirAll(filepath.Dir(f.abs(name)), 0o700))
	must(f.t, os.WriteFile(f.abs(name), []byte(content), 0o600))
}

func (f fixture) sh(script string) string {
	f.t.Helper()
	shell := exec.Command("sh", "-c", script)
	shell.Dir = f.Root
	out, err := shell.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// sample returns the sample handoff, made at this commit, with pairs of texts replaced.
func (f fixture) sample(replacements ...string) []byte {
	f.t.Helper()
	content, err := os.ReadFile("testdata/handoff.json")
	must(f.t, err)
	text := strings.NewReplacer(replacements...).Replace(string(content))
	return []byte(strings.NewReplacer("COMMIT", f.commit(f.t.Context(), "HEAD"), "PLANHASH",
		hashOf([]byte(plan))).Replace(text))
}

func (f fixture) parse(content []byte) *Manifest {
	f.t.Helper()
	m, err := f.Parse("m.json", content)
	must(f.t, err)
	return m
}

// checkpoint makes one now, and ages the files, so that a write in the same clock tick still comes after it.
func (f fixture) checkpoint() *Manifest {
	f.t.Helper()
	f.sh("find . -type f -not -path './.git/*' -exec touch -t 202001010000 {} +")
	state, err := f.State(f.t.Context(), "")
	must(f.t, err)
	c, err := f.NewCheckpoint(f.t.Context(), Draft{
		Identity: Identity{Name: "c", Created: Stamp(time.Now().Add(-time.Minute))},
		State:    state,
		Goal:     "g",
	})

	must(f.t, err)
	return f.parse(Encode(c))
}
