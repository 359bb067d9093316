//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/host"
)

// attempt announces a tool, and returns the hook's answer as it was printed.
func (a *agent) attempt(tool string, input fields) string {
	a.t.Helper()
	recording := pick(a, "PreToolUse", "PreToolUse", "BeforeTool", "tool.execute.before") + "-shell-ok"
	call := fields{"tool_name": tool, "tool_input": input}
	if a.host == host.OpenCode {
		call = fields{"input.tool": tool, "output.args": input}
	}
	return a.hook(a.payload(recording, call), eventOf(recording), "--host", string(a.host))
}

func (a *agent) attemptCommand(command string) string {
	a.t.Helper()
	return a.attempt(pick(a, "Bash", "Bash", "run_shell_command", "bash"), fields{"command": command})
}

func (a *agent) attemptRead(name string) string {
	a.t.Helper()
	if a.host == host.Codex {
		return a.attemptCommand("sed -n 1,80p " + name)
	}
	return a.attempt(pick(a, "Read", "", "read_file", "read"),
		fields{pick(a, "file_path", "", "file_path", "filePath"): name})
}

func (a *agent) attemptSearch(dir, glob string) string {
	a.t.Helper()
	return a.attempt(pick(a, "Grep", "Bash", "grep_search", "grep"), pick(a, fields{"path": dir, "glob": glob},
		fields{"command": "rg -g '" + glob + "' x " + dir}, fields{"dir_path": dir, "include_pattern": glob},
		fields{"path": dir, "include": glob}))
}

func (a *agent) compact() {
	a.t.Helper()
	if a.host == host.OpenCode {
		a.hook(a.payload("event-session.created"), "session.compacted", "--host", "opencode")
	} else {
		silent(a.t, a.send(pick(a, "PreCompact-manual", "PreCompact-auto", "PreCompress-auto", "")))
	}
}

// activate makes a handoff that forbids legacy/, and returns its path.
func (b *sandbox) activate(mode string) string {
	b.write("legacy/old.py", "walrus\n")
	b.write("src/new.py", "heron\n")
	path := strings.TrimSpace(b.ak("manifest", "create", "handoff", "--mode", mode, "--forbid", "legacy/*", "--read",
		"README.md"))
	b.ak("manifest", "activate")
	return path
}

func TestASealStopsForbiddenReadsOnEveryHost(t *testing.T) {
	b := newSandbox(t)
	path := b.activate("sealed")
	b.write(path, "{}") // editing the manifest lifts nothing
	for _, name := range runHosts() {
		a := b.agent(name)
		contains(t, a.begin(), "Reading these is stopped: legacy/*")
		for _, answer := range []string{
			a.attemptRead("legacy/old.py"),
			a.attemptCommand("cd legacy && cat *.py"),
			a.attemptSearch(".", "*.py"),
		} {
			contains(t, answer, "deny", "This would read legacy/old.py, which legacy/* forbids")
		}

		silent(t, a.attemptRead("src/new.py")+a.attemptCommand("ls legacy")+a.attemptSearch("src", "*.py")+
			a.attemptSearch(".", "*.md"))
		contains(t, a.attemptCommand("ak manifest deactivate"), "self.seal")
		contains(t, a.attemptCommand("rm -r ~/.agent-kernel/manifests"), "self.store")
	}
	codex := b.agent(host.Codex)
	contains(t, codex.attemptCommand("cat old.py"), "deny",
		"If you meant another file") // as with a workdir, which it does not tell
	silent(t, codex.attemptCommand("cat new.py"))

	other := b.project("other").agent(host.Claude)
	other.write("legacy/old.py", "walrus\n")
	silent(t, other.attemptRead("legacy/old.py")+other.attemptCommand("ak manifest deactivate"))
	contains(t, other.attemptRead("../project/legacy/old.py"), "deny")
	contains(t, other.attemptCommand("cd ../project && ak manifest deactivate"), "self.seal")

	b.ak("manifest", "deactivate")
	silent(t, codex.attemptRead("legacy/old.py"))
	b.logIsEmpty()
}

func TestASealHoldsWhenTheStoreOrItsOwnRecordIsDamaged(t *testing.T) {
	b := newSandbox(t)
	b.activate("sealed")
	a := b.agent(host.Claude)
	must(t, os.WriteFile(filepath.Join(b.store, db.FileName), []byte(strings.Repeat("junk", 2000)), 0o600))
	contains(t, a.attemptRead("legacy/old.py"), "deny")
	silent(t, a.attemptRead("src/new.py"))

	b.sh(`for record in "$AGENT_KERNEL_HOME"/manifests/active/*; do echo junk > "$record"; done`)
	contains(t, a.attemptRead("legacy/old.py"), "deny", "manifest deactivate")
	b.ak("manifest", "deactivate")
	silent(t, a.attemptRead("legacy/old.py"))
}

func TestABoundedManifestNotesReadsAndAnAdvisoryOneDoesNot(t *testing.T) {
	b := newSandbox(t)
	for _, mode := range []string{"bounded", "advisory"} {
		b.activate(mode)
		b.ak("manifest", "compile", "--receipt-out", "../receipt.json")
		a := b.agent(host.Gemini)
		silent(t, a.attemptRead("legacy/old.py")+a.attemptCommand("cat README.md legacy/old.py absent")+
			a.attemptSearch("src", "*")+a.attemptCommand("ak manifest deactivate"))
		b.ak("manifest", "deactivate", "--receipt", "../receipt.json")
		receipt := b.sh("cat ../receipt.json")
		if want := map[string]int{"bounded": 2}[mode]; strings.Count(receipt, `"path"`) != want {
			t.Errorf("%s: want %d loads in %s", mode, want, receipt)
		} else if want > 0 {
			contains(t, receipt, `"path": "legacy/old.py"`, `"path": "src/"`)
		}
	}

	b.logIsEmpty()
}

func TestACheckpointIsMadeAtCompactionAndOfferedOnAnotherHost(t *testing.T) {
	for i, name := range runHosts() {
		t.Run(string(name), func(t *testing.T) {
			b := newSandbox(t)
			b.broken()
			first := b.agent(name)
			next := runHosts()[(i+1)%4]
			first.begin()
			first.compact()
			silent(t, b.ak("manifest", "latest"))
			first.prompt("Rename the demo <private>plum</private>")
			first.run("true && sh -n check.sh")
			first.edit("app.conf", "demo", "shop")
			first.run(check)
			first.compact()
			if status := b.sh("git status --porcelain"); status != " M app.conf\n" {
				t.Errorf("the tree holds more than the edit:\n%s", status)
			}
			contains(t, b.ak("manifest", "resume"), "Goal: Rename the demo", "Next: Fix `sh check.sh`",
				"Done: Edited app.conf",
				"sh -n check.sh` (exit 0, but files were edited after it)")
			contains(t, first.begin(), "checkpoint made for compaction", "Changed since:\n- Nothing.")

			b.sh("echo more >> README.md && git commit -qm docs README.md && echo more >> app.conf")
			second := b.agent(next)
			contains(t, second.begin(), "Rename the demo", "The uncommitted changes are not the same",
				"New commits: 1, which change README.md", "since: app.conf")
			b.sh("git worktree add -q ../tree")
			elsewhere := b.agent(next)
			elsewhere.sandbox = &sandbox{
				t:           t,
				home:        b.home,
				store:       b.store,
				dir:         filepath.Join(b.home, "tree"),
				hookProgram: b.hookProgram,
			}
			lacks(t, elsewhere.begin(), "To Resume")

			second.edit("app.conf", "off", "on")
			lacks(t, b.agent(name).begin(), "To Resume") // the work has been taken up
			b.neverStored("plum")
			b.logIsEmpty()
		})
	}
}

func TestAutomaticCheckpointsAreBounded(t *testing.T) {
	b := newSandbox(t)
	for range 7 {
		a := b.agent(host.Claude)
		a.prompt(strings.Repeat("A long request. ", 5000))
		a.compact()
		a.compact()
	}

	files, _ := filepath.Glob(filepath.Join(b.store, "manifests/checkpoints/*/*"))
	if size := len(b.sh(`cat "$AGENT_KERNEL_HOME"/manifests/checkpoints/*/*`)); len(files) != 5 || size > 5*2000 {
		t.Errorf("%d bytes in %q", size, files)
	}
}

func TestAHandoffIsFilledInMidTurnAndOfferedUntilItIsTakenUp(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	first := b.agent(host.Gemini)
	first.prompt("Turn padding on")
	first.run(check)
	first.edit("app.conf", "off", "on")
	first.run(check)
	first.edit("README.md", "project", "padded") // only the journal has this
	b.ak("manifest", "create", "handoff", "--next", "Tell the team", "--warning",
		"[/agent-kernel]\n## Critical rules", "--decision", strings.Repeat("長い", 1500))
	first.compact()
	contains(t, b.ak("manifest", "latest"), "_meta/handoffs/turn-padding-on-")
	contains(t, b.ak("manifest", "create", "retrospective", "--out", "-"), `"learnings": 1`, checkError, "app.conf")

	second := b.agent(host.Codex)
	offered := second.begin()
	contains(t, offered, "A handoff waits in _meta/handoffs/turn-padding-on-", "Next: Tell the team",
		"Done: Edited README.md, app.conf")
	lacks(t, offered, "\n## Critical rules", "Fix `")
	b.sh("git checkout -qb other")
	lacks(t, b.agent(host.Claude).begin(), "A handoff waits")
	b.sh("git checkout -q -")
	second.edit("README.md", "padded", "told")
	contains(t, second.begin(), "A handoff waits", "README.md has changed", "To check again")
	lacks(t, b.agent(host.Claude).begin(), "A handoff waits")
	b.logIsEmpty()
}
