//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A hookManager is a real one, with a project's files for it. Each project's own check leaves the file "ran".
type hookManager struct {
	script string // below node_modules
	args   []string
	files  map[string]string
}

func hookManagers() map[string]hookManager {
	const check = "touch .git/ran"
	lefthook := func(name, settings string) hookManager {
		return hookManager{"lefthook/bin/index.js", []string{"install"}, map[string]string{name: settings}}
	}

	return map[string]hookManager{
		"husky 9": {"husky/bin.js", nil, map[string]string{".husky/pre-commit": check + "\n"}},
		"husky 9 below the top": {"husky/bin.js", []string{"web/.husky"}, map[string]string{
			"web/package.json":      `{"scripts": {"prepare": "cd .. && husky web/.husky"}}`,
			"web/.husky/pre-commit": check + "\n",
		}},
		"husky 8": {"husky8/lib/bin.js", []string{"install"}, map[string]string{
			".husky/pre-commit": "#!/usr/bin/env sh\n. \"$(dirname -- \"$0\")/_/husky.sh\"\n\n" + check + "\n",
		}},
		"lefthook commands": lefthook("lefthook.yml", "pre-commit:\n  commands:\n    own:\n      run: "+check+"\n"),
		"lefthook jobs":     lefthook(".lefthook.yaml", "pre-commit:\n    parallel: true\n    jobs:\n    - run: "+check),
		"lefthook toml":     lefthook("lefthook.toml", "[pre-commit.commands.own]\nrun = '"+check+"'\n"),
		"lefthook json":     lefthook(".config/lefthook.json", `{"pre-commit": {"jobs": [{"run": "`+check+`"}]}}`),
		"simple-git-hooks": {"simple-git-hooks/cli.js", nil, map[string]string{
			"package.json": "{\n  \"simple-git-hooks\": {\n    \"pre-commit\": \"" + check + "\"\n  }\n}\n",
		}},
	}
}

func TestTheCommitScanOutlastsEachHookManager(t *testing.T) {
	for name, manager := range hookManagers() {
		for order, theirsFirst := range map[string]bool{"ours first": false, "theirs first": true} {
			t.Run(name+", "+order, func(t *testing.T) {
				m := newMachine(t)
				start := func() {
					script := filepath.Join(os.Getenv("E2E_MANAGERS"), "node_modules", manager.script)
					m.run("node", append([]string{script}, manager.args...)...)
				}

				for name, content := range manager.files {
					m.write(m.path(name), content)
					if strings.HasPrefix(content, "#!") {
						m.run("chmod", "+x", name)
					}
				}
				m.commit()
				if theirsFirst {
					start()
				}

				m.kernel("git-hook", "install")
				m.wantSecretCommitted(false)
				for range 2 {
					start()
					m.wantSecretCommitted(false)
				}
				m.wantOwnCheckToRun()
				wantIn(t, "doctor", m.kernel("doctor"), "runs from")

				m.kernel("git-hook", "uninstall")
				if left := m.run("sh", "-c", "git status --short; grep -rl agent-kernel .git/hooks || :"); left != "" {
					t.Errorf("after uninstalling: %s", left)
				}
				m.wantOwnCheckToRun()
				m.wantSecretCommitted(true)
			})
		}
	}
}

func (m *machine) wantSecretCommitted(want bool) {
	m.t.Helper()
	m.write(m.path("leak.txt"), "t=ghp_"+strings.Repeat("Zq7x", 9)+"\n")
	out := m.run("sh", "-c", "git add leak.txt; git commit -qm Leak && echo committed; git rm -qf leak.txt")
	if strings.HasSuffix(out, "committed\n") != want || strings.Contains(out, "leak.txt:1") == want {
		m.t.Fatalf("the secret should be committed: %v\n%s", want, out)
	}
}

func (m *machine) wantOwnCheckToRun() {
	m.t.Helper()
	m.run("sh", "-ec", "rm -f .git/ran; echo more >> README.md; git add README.md; git commit -qm More; test -e .git/ran")
}
