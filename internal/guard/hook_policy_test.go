package guard_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/setup"
)

func (g *guarded) setPack(pack string) {
	storetest.Put(g.t, g.k.Store, &db.Config{ID: db.ConfigPolicies, Body: json.RawMessage(pack)})
}

func (g *guarded) write(name, text string) string {
	g.t.Helper()
	path := filepath.Join(g.options.Dir, name)
	if err := kernel.FirstError(os.MkdirAll(filepath.Dir(path), 0o700),
		os.WriteFile(path, []byte(text), 0o600)); err != nil {
		g.t.Fatal(err)
	}
	return path
}

func (g *guarded) expect(stops map[string]bool) {
	g.t.Helper()
	for command, stopped := range stops {
		if got := g.ask(shell(command)) != ""; got != stopped {
			g.t.Errorf("%s: stopped is %v", command, got)
		}
	}
}

func TestPatternsTellCommandsFromMentions(t *testing.T) {
	g := newGuarded(t)
	g.setPack(`{"denyCommands":[{"pattern":"deploy\\s.*prod"},{"pattern":"git commit.*WIP"},{"pattern":"dump.*\\| *nc"},{"pattern":"^MODE=live "}]}`)
	g.expect(map[string]bool{
		"deploy to prod": true, "sudo deploy 'to' prod | tee log": true,
		"git commit -m 'WIP on it'": true, "dump all | nc": true,
		"sh -c 'dump all | nc'": true,
		"MODE=live make":        true, "git commit -m 'how to' && deploy to prod": true,
		`git log | grep "deploy to prod"`: false, `git commit -m "never deploy to prod"`: false,
		`deploy test | tail -5; echo "not prod"`:                    false,
		"git commit -m \"$(cat <<'X'\nNever deploy to prod\nX\n)\"": false,
	})
}

func TestALessonsRuleBlocksItsOwnCommand(t *testing.T) {
	g := newGuarded(t)
	for _, command := range []string{
		"NODE_ENV=production npm run seed",
		"cp a.conf ~/x.conf",
		`deploy "$TARGET"  --now`,
		"make a \\\n b > log",
	} {
		pattern, err := failure.GuardPattern("", command)
		pack, _ := json.Marshal(policy.Pack{DenyCommands: []policy.CommandRule{{Pattern: pattern}}})
		g.setPack(string(pack))
		if err != nil || g.ask(shell(command)) == "" || g.ask(shell("npm run seed")) != "" {
			t.Errorf("%s: the pattern %s, %v", command, pattern, err)
		}
	}

	for _, command := range []string{"make && make test", "grep x y"} {
		if _, err := failure.GuardPattern("", command); err == nil {
			t.Errorf("%s got a rule that cannot hold", command)
		}
	}
}

func TestTextAndPathsInShellCommandsAreGuarded(t *testing.T) {
	g := newGuarded(t)
	secret := "ghp_" + strings.Repeat("Zq7x", 9)
	g.setPack(`{"denyWritePaths":["/lib/**","**/gen","lock.txt","/*.cfg"],"secretPatterns":["SHOP-\\d{6}"],"forbiddenContentPatterns":[{"pattern":"eval\\("}]}`)

	g.expect(map[string]bool{
		"cat > src/k.ts <<'X'\n" + secret + "\nX": true, "echo " + secret + " > local.env": false,
		"echo 'eval(x)' >> src/a.txt":   true,
		"echo 'eval(x)' | tee src/b.js": true,
		"echo SHOP-123456 > src/c.txt":  true, "echo fine > src/c.txt": false,
		"echo a > lib/x":     true,
		"echo a > src/lib/x": false, "echo a > src/gen/x/y": true, "echo a > src/lock.txt": true,
		"echo a > a.cfg": true, "echo a > src/a.cfg": false,
		`printf '%s' '-----BEGIN PRIVATE KEY-----\nXXXX\nXXXX\n-----END PRIVATE KEY-----' > manual.md`: false,
	})

	g.ask(host.Tool{Action: host.Edit, Files: []host.File{{Path: "src/c.txt", New: "SHOP-123456"}}})
	if log, err := guard.Log(t.Context(), g.k, 0); err != nil || strings.Contains(fmt.Sprint(log), "SHOP-123456") {
		t.Errorf("the log holds the policy's secret: %v, %v", log, err)
	}
}

func TestEditsAreJudgedByTheirEffect(t *testing.T) {
	g := newGuarded(t)
	g.setPack(`{"forbiddenContentPatterns":[{"pattern":"parseFloat\\(.*price"}]}`)
	g.write("src/m.ts", "x = parseInt(a.price)\ny = parseInt(b.size)\n")
	if err := os.Symlink(g.write("notes.md", "x"),
		filepath.Join(filepath.Dir(g.write(".agents/rules/r.md", "x")), "link.md")); err != nil {
		t.Fatal(err)
	}

	for _, c := range []struct {
		stopped bool
		files   []host.File
	}{
		{true, []host.File{{Path: "src/m.ts", Old: "x = parseInt", New: "x = parseFloat"}}},
		{false, []host.File{{Path: "src/m.ts", Old: "y = parseInt", New: "y = parseFloat"}}},
		{true, []host.File{{Path: ".agents/rules/link.md", New: "x"}}},
		{true, []host.File{{Path: "src/a.txt", Wiped: true}}},
		{false, []host.File{{Path: "src/a.txt", Wiped: true}, {Path: "src/a.txt", New: "x"}}},
		{false, []host.File{{Path: ".gitignore", Wiped: true}, {Path: "src/__init__.py", Wiped: true}}},
	} {
		if got := g.ask(host.Tool{Action: host.Edit, Files: c.files}) != ""; got != c.stopped {
			t.Errorf("%+v: stopped is %v", c.files, got)
		}
	}
}

func TestEachProjectKeepsItsOwnPolicy(t *testing.T) {
	other := newGuarded(t)
	g := newGuarded(t)
	other.write(policy.ProjectFile, "[guard]\ndeny_write_paths = ['vendor/**']\ndeny_commands = [{ pattern = 'go get' }]")
	g.write(policy.ProjectFile, "[guard]\nexempt = ['git.reset-hard']")
	if _, err := setup.TrustProject(t.Context(), g.k, g.options.Dir, false); err != nil {
		t.Fatal(err)
	}

	there := other.options.Dir
	t.Setenv("HOME", filepath.Dir(there)) // a repository in a temporary folder would be a throwaway
	g.expect(map[string]bool{
		"git reset --hard":                     false,
		"git -C " + there + " reset --hard":    true,
		"cd " + there + " && git reset --hard": true,
		"go get x":                             false,
		"cd " + there + " && go get x":         true,
		"echo a > " + there + "/vendor/x":      true,
		"echo a > vendor/x":                    false,
	})
}
