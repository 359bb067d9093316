package guard_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/db/upgrade"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/hook"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

// guarded is a repository with an uncommitted change, a stash and an unmerged branch.
type guarded struct {
	t       *testing.T
	options session.CallOptions
	k       *kernel.Kernel
	now     time.Time
	calls   int
}

func newGuarded(t *testing.T) *guarded {
	g := &guarded{t: t, now: time.Now()}
	t.Setenv("HOME", t.TempDir())
	g.options.Options = kernel.Options{
		Home:    t.TempDir(),
		Dir:     fspath.Real(t.TempDir()),
		Upgrade: upgrade.Run,
		Now:     func() time.Time { return g.now },
	}

	setUp := exec.Command("sh", "-ec", `git init -qb main; git config user.name Dev; git config user.email dev@example.com
		mkdir src; echo 1 > src/a.txt; echo '*.env' > .gitignore; git add .; git commit -qm Start
		git checkout -qb spike; git commit -q --allow-empty -m Experiment; git checkout -q main
		echo 2 > src/a.txt; git stash -q; echo 3 > src/a.txt; echo 4 > src/draft.txt`)
	setUp.Dir = g.options.Dir
	if out, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}

	var err error
	if g.k, err = kernel.Open(t.Context(), g.options.Options); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { g.k.Close() })
	return g
}

// ask returns the request's id if the tool is stopped, and otherwise "".
func (g *guarded) ask(tool host.Tool) string {
	g.t.Helper()
	g.calls++
	if tool.CallID == "" {
		tool.CallID = fmt.Sprint(g.calls)
	}

	verdict, err := hook.Answer(g.t.Context(), g.options, host.Event{
		Host:    host.Codex,
		Kind:    host.BeforeTool,
		Session: "s",
		Tool:    tool,
	}, false)

	id := regexp.MustCompile(`guard allow (\w+)`).FindStringSubmatch(verdict.Reason)
	if err != nil || (id == nil) != (verdict.Decision == host.NoObjection) {
		g.t.Fatalf("%+v: %+v, %v", tool, verdict, err)
	}
	if id == nil {
		return ""
	}
	return id[1]
}

func shell(command string) host.Tool { return host.Tool{Action: host.Shell, Command: command} }

func (g *guarded) allow(id string, agrees bool) (shown guard.Review, err error) {
	_, err = guard.AllowRequest(g.t.Context(), g.k, id, func(r guard.Review) (bool, error) {
		shown = r
		return agrees, nil
	})
	return shown, err
}

func TestAPermissionIsForOneExactCallInOneFolderForAWhile(t *testing.T) {
	g := newGuarded(t)
	reset := shell("git reset --hard")
	id := g.ask(reset)
	if _, err := g.allow(id, false); err == nil || g.ask(reset) == "" {
		t.Fatal("it passed without a yes")
	}
	if _, err := g.allow(id, true); err != nil {
		t.Fatal(err)
	}

	if g.ask(shell("git reset --hard HEAD")) == "" || g.ask(host.Tool{
		Action:  host.Shell,
		Command: reset.Command,
		Dir:     "src",
	}) == "" {
		t.Error("another command or folder passed")
	}

	once := host.Tool{Action: host.Shell, Command: reset.Command, CallID: "the-call"}
	for range 2 { // the host may run the hook twice for one call
		if g.ask(once) != "" {
			t.Error("the allowed call was stopped")
		}
	}

	again := g.ask(reset)
	if _, err := g.allow(id, true); again == "" || err == nil {
		t.Fatal("a permission was good twice")
	}
	if _, err := g.allow(again, true); err != nil {
		t.Fatal(err)
	}

	g.now = g.now.Add(guard.AllowedFor + time.Second)
	if g.ask(reset) == "" {
		t.Error("an old permission passed")
	}
}

func TestThePersonSeesWhatWouldBeLost(t *testing.T) {
	g := newGuarded(t)
	for command, want := range map[string]string{
		"git reset --hard":    "1 files would lose uncommitted changes.*src/a.txt",
		"git clean -fd":       "1 untracked.*draft.txt",
		"git branch -D spike": "1 commits would be lost.*Experiment",
		"git stash clear":     "1 stashes",
		"rm -rf src":          `2 files \(.*deleted`,
	} {
		shown, err := g.allow(g.ask(shell(command)), true)
		if got := fmt.Sprint(shown.Losses); err != nil || !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s: %s, %v", command, got, err)
		}
	}

	if _, err := os.Stat(filepath.Join(g.options.Dir, "src", "draft.txt")); err != nil {
		t.Errorf("counting changed something: %v", err)
	}
}

func TestFileToolsAreGuarded(t *testing.T) {
	g := newGuarded(t)
	secret := "key=ghp_" + strings.Repeat("Zq7x", 9)
	storetest.Put(t, g.k.Store, &db.Config{ID: db.ConfigPolicies, Body: json.RawMessage(
		`{"denyWritePaths":["vendor/**"],"forbiddenContentPatterns":[{"id":"no-eval","pattern":"eval\\("}]}`)})

	for file, stopped := range map[host.File]bool{
		{Path: "src/a.txt", New: "hello"}: false, {Path: "vendor/x/y.go", New: "hello"}: true,
		{Path: "src/a.js", New: "eval(x)"}:                       true,
		{Path: "src/a.js", Old: "eval(x)\n1", New: "eval(x)\n2"}: false,
		{Path: "src/a.txt", New: secret}:                         true, {Path: "local.env", New: secret}: false,
		{Path: ".agent-kernel/config.toml"}:                true,
		{Path: filepath.Join(g.options.Home, db.FileName)}: true,
		{Path: ".agents/knowledge/pending/x.md"}:           false,
	} {
		if got := g.ask(host.Tool{Action: host.Edit, Files: []host.File{file}}) != ""; got != stopped {
			t.Errorf("%+v: stopped is %v", file, got)
		}
	}

	if log, err := guard.Log(t.Context(), g.k, 0); err != nil || len(log) != 5 ||
		strings.Contains(fmt.Sprint(log), "Zq7x") {
		t.Errorf("the log: %v, %v", log, err)
	}
}

func TestAnAgentCannotAllowItself(t *testing.T) {
	g := newGuarded(t)
	for command, stopped := range map[string]bool{
		"ak guard allow 3fa91c": true, "script -qc 'agent-kernel guard allow 3fa91c' /dev/null": true,
		"ak mode set bypass":         true,
		"ak guard policy set p.json": true, "ak project trust": true,
		"ak approve --all": true, "ak git-hook uninstall": true,
		"ak guard log":    false,
		"ak guard policy": false, "ak mode": false, "ak propose 'Use pnpm here.'": false,
		"ak guard --command 'rm -rf ~'": false,
	} {
		if got := g.ask(shell(command)) != ""; got != stopped {
			t.Errorf("%s: stopped is %v", command, got)
		}
	}
}
