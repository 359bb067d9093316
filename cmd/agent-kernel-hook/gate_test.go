//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/host"
)

// gated commits a check that passes while app.conf says "pad = on", and trusts a gate with these further lines.
func (b *sandbox) gated(settings string) {
	b.broken()
	b.write("app.conf", "name = demo\npad = on\n")
	b.write(".agent-kernel/config.toml", "[gate]\ntest = 'echo >> \"$HOME/runs\"; "+check+"'\n"+settings)
	b.sh("git add -A && git commit -qm gate")
	b.ak("gate", "trust")
}

func (b *sandbox) runs() int {
	log, _ := os.ReadFile(filepath.Join(b.home, "runs"))
	return len(log)
}

// finish ends a turn, and returns why the agent is sent back, or "".
func (a *agent) finish(continued bool) string {
	a.t.Helper()
	recording := pick(a, "Stop-first", "Stop-first", "AfterAgent-first", "")
	var answer struct{ Decision, Reason string }
	if printed := a.hook(a.payload(recording, fields{"stop_hook_active": continued}), eventOf(recording), "--host",
		string(a.host)); printed != "" {
		must(a.t, json.Unmarshal([]byte(printed), &answer))
		contains(a.t, answer.Decision, "block")
	}
	return answer.Reason
}

func TestAnAgentIsSentBackUntilTheGatePasses(t *testing.T) {
	for _, name := range runHosts()[:3] {
		t.Run(string(name), func(t *testing.T) {
			b := newSandbox(t)
			b.gated("")
			a := b.agent(name)
			contains(t, a.begin(), "cannot end until these pass", check)
			b.write("notes.txt", "the user's own edit")
			a.prompt("What does the app do?")
			silent(t, a.finish(false))
			if b.runs() != 0 {
				t.Error("a turn that changed nothing was checked")
			}
			a.prompt("Turn the pad off.")
			a.run("sed -i.bak s/on/off/ app.conf && rm app.conf.bak && git commit -qam off")
			contains(t, a.finish(false), "Not done", checkError)
			a.edit("app.conf", "pad = off", "pad = on # needed")
			silent(t, a.finish(true))
			contains(t, strings.Join(b.onlyLesson().FixRecipe, ""), "app.conf")

			b.sh("git commit -qam needed")
			a = b.agent(name)
			a.begin()
			a.prompt("Try again.")
			a.edit("app.conf", "pad = on # needed", "pad = off")
			contains(t, a.finish(false), "(1 of 3)", "This error is known", "+pad = on # needed")
			b.logIsEmpty()
		})
	}
}

func TestTheGateGivesWayWhateverTheHostSays(t *testing.T) {
	for _, continued := range []bool{true, false} {
		t.Run(fmt.Sprint(continued), func(t *testing.T) {
			b := newSandbox(t)
			b.gated("max_failures = 2\n")
			a := b.agent(host.Gemini)
			b.write("app.conf", "pad = off\n") // with no start seen, what is not committed counts
			first := a.finish(continued)
			contains(t, first, "(1 of 2)")
			a.prompt(first) // some hosts make a prompt of the refusal
			contains(t, a.finish(continued), "lets you stop", "wrap-gap", "its profile is solo-strict")
			b.ak("gate", "wrap-gap", "The pad must be off, and the check wants it on.")
			for range 3 {
				silent(t, a.finish(continued))
			}

			contains(t, b.agent(host.Codex).begin(), "test failed: "+checkError, "The pad must be off", "solo-strict")
		})
	}
}

func TestAnInterruptedTurnAndAnotherFolderDoNotEscape(t *testing.T) {
	b := newSandbox(t)
	b.gated("")
	a := b.agent(host.Claude)
	a.prompt("Turn the pad off.")
	a.edit("app.conf", "pad = on", "pad = off")
	a.prompt("Wait, carry on.")
	moved := *b
	a.sandbox = &moved
	moved.dir = b.home
	contains(t, a.finish(false), checkError)
}

func TestAnUndoneChangeLeavesNoFailureOnRecord(t *testing.T) {
	b := newSandbox(t)
	b.gated("")
	a := b.agent(host.Claude)
	a.prompt("Turn the pad off.")
	a.edit("app.conf", "pad = on", "pad = off")
	contains(t, a.finish(false), checkError)
	a.edit("app.conf", "pad = off", "pad = on")
	silent(t, a.finish(true))
	lacks(t, b.agent(host.Codex).begin(), checkError)

	// What was broken before the turn does not hold an agent that takes its own change back.
	b.write("app.conf", "pad = off\n")
	a.prompt("Add a note.")
	a.run("cp check.sh saved && echo 'echo Error: the note is wrong; exit 1' > check.sh")
	contains(t, a.finish(false), "the note is wrong")
	a.run("mv saved check.sh")
	silent(t, a.finish(true))
}

func TestCommittingHidesNothingFromTheEvidenceRules(t *testing.T) {
	b := newSandbox(t)
	b.write("project-state.yaml", "status: done\n")
	b.gated("[gate.progress]\nfile = 'log.md'\nrequired = true\n")
	a := b.agent(host.Claude)
	a.prompt("Write the app.")
	a.run("touch app.py && echo 'status: verified' > project-state.yaml && git add -A && git commit -qm app")
	contains(t, a.finish(false), "log.md did not", "without verifier_id")
	a.edit("app.py", "", "pass")
	a.run("echo Done > log.md && echo 'status: done' > project-state.yaml && git add -A && git commit -qm log")
	silent(t, a.finish(true))
}

func TestWithoutGitTheGateIsFoundFromBelow(t *testing.T) {
	b := newSandbox(t)
	b.gated("")
	b.sh("rm -rf .git && mkdir src")
	b.ak("gate", "trust")
	below := *b
	below.dir = filepath.Join(b.dir, "src")
	contains(t, below.ak("review", "handoff", "--task", "a", "--context", "b", "--constraints", "c", "--verify", "d",
		"--json"), "app.conf")
	a := below.agent(host.Claude)
	a.prompt("Turn the pad off.")
	b.write("app.conf", "pad = off\n")
	contains(t, a.finish(false), checkError)
}

func TestHooksRunOnlyTrustedCommands(t *testing.T) {
	b := newSandbox(t)
	const settings = "[gate]\ntest = 'touch ~/ran'\nlint_file = 'touch ~/ran {file}'\non_start = 'touch ~/ran'\n"
	work := func(a *agent) (atStart, atEnd string) {
		atStart = a.begin()
		a.prompt("Work.")
		a.edit("README.md", "project", "project!")
		return atStart, a.finish(false)
	}
	b.write(".agent-kernel/config.toml", settings)
	atStart, atEnd := work(b.agent(host.Claude))
	contains(t, atStart, "gate trust")
	silent(t, atEnd)

	b.gated("")
	b.write(".agent-kernel/config.toml", settings)
	a := b.agent(host.Claude)
	_, atEnd = work(a)
	contains(t, atEnd, "did not run", "unverified")
	silent(t, a.finish(true))
	if _, err := os.Stat(filepath.Join(b.home, "ran")); err == nil {
		t.Error("an untrusted command ran")
	}
}

func TestABrokenStoreLetsTheAgentGo(t *testing.T) {
	b := newSandbox(t)
	b.gated("")
	b.write("app.conf", "pad = off\n")
	must(t, os.WriteFile(filepath.Join(b.store, db.FileName), []byte(strings.Repeat("junk", 2000)), 0o600))
	silent(t, b.agent(host.Codex).finish(false))
}

func TestTheProfileRisesWithTheScopeAndThenNeedsAReview(t *testing.T) {
	b := newSandbox(t)
	b.gated("[gate.rise]\nfiles = 3\n")
	a := b.agent(host.Claude)
	b.sh("git switch -qc theirs && for n in 1 2 3 4 5 6 7; do echo >t$n.py; done && git add -A && git commit -qm theirs && git switch -q -")
	a.prompt("Merge their work, and add two files.")
	a.run("git merge -q theirs && touch a.py b.py notes.md more.md")
	silent(t, a.finish(false))
	contains(t, b.ak("gate", "status"), "Profile: solo\n")
	a.prompt("Add more.")
	a.run("touch c.py d.py e.py f.py")
	contains(t, a.finish(false), "dual-review needs a second agent's review")
	contains(t, b.ak("gate", "status"), "one session changed 6 source files")
	b.ak("review", "handoff", "--task", "Add files", "--context", "None before", "--constraints", "Empty", "--verify",
		"ls")
	silent(t, a.finish(true))
	contains(t, b.agent(host.Codex).begin(), "waits for a reviewer")
}

func TestOneRefusalSaysAllThatIsDueAndItsAdviceIsNotRepeated(t *testing.T) {
	b := newSandbox(t)
	b.gated("profile = 'dual-review'\nadvise_exports = true\n")
	a := b.agent(host.Claude)
	a.prompt("Add tax.")
	b.write("app.conf", "pad = off\n")
	b.write("cart.py", "def tax(): pass\n")
	contains(t, a.finish(false), checkError, "review handoff", "newly exports tax")
	b.write("app.conf", "pad = on\n")
	b.ak("review", "handoff", "--task", "a", "--context", "b", "--constraints", "c", "--verify", "d")
	silent(t, a.finish(true))
	lacks(t, a.prompt("Thanks."), "newly exports")
}

func TestProgressIsRequiredOfSourceOnly(t *testing.T) {
	b := newSandbox(t)
	b.write("memory/progress.md", "Started the app.\n")
	b.gated("on_start = 'echo two tasks are open'\n[gate.progress]\nrequired = true\n")
	a := b.agent(host.Codex)
	contains(t, a.begin(), "Started the app.", "two tasks are open")
	a.prompt("Write the docs.")
	a.edit("README.md", "project", "A project.")
	silent(t, a.finish(false))
	a.prompt("Write the app.")
	a.edit("app.py", "", "")
	contains(t, a.finish(false), "memory/progress.md did not")
	a.edit("memory/progress.md", "Started the app.", "Wrote the app.")
	silent(t, a.finish(true))
}

func TestLintFileAndAdviceFollowATool(t *testing.T) {
	b := newSandbox(t)
	b.write("cart.test.ts", "total()\n")
	b.gated("lint_file = '! grep -H debugger {file}'\nlint_files = ['*.ts']\nadvise_exports = true\nadvise_truncation = true\n")
	a := b.agent(host.Claude)
	written := func(name, text string) string {
		_, after := a.edit(name, "", text)
		return after
	}
	contains(t, written("$(touch x) a.ts", "debugger\n"), "lint_file on $(touch x) a.ts failed", "a.ts:debugger")
	lacks(t, b.sh("ls"), "\nx\n")
	silent(t, written("notes.md", "debugger\n"))
	silent(t, written("cart.ts", "export function total() {}\n"))
	contains(t, written("cart.ts", "export function tax() {}\n"), "newly exports tax,")
	contains(t, a.run("echo '... [812 lines truncated] ...'"), "cut short")
	silent(t, a.run("echo 'the table was truncated'"))
	b.logIsEmpty()
}

// stopped returns why a tool may not run, or "".
func (a *agent) stopped(kind string, input fields) string {
	a.t.Helper()
	printed := a.hook(a.payload("PreToolUse-"+kind, fields{"tool_input": input}), "PreToolUse", "--host",
		string(a.host))
	if !strings.Contains(printed, `"permissionDecision"`) {
		return ""
	}
	return printed
}

func (a *agent) stoppedEdit(name, from, to string) string {
	return a.stopped("edit", fields{"file_path": filepath.Join(a.dir, name), "old_string": from, "new_string": to})
}

func (a *agent) stoppedCommand(command string) string {
	return a.stopped("shell-ok", fields{"command": command})
}

func TestReadingComesBeforeEditing(t *testing.T) {
	b := newSandbox(t)
	b.gated("profile = 'solo-strict'\nrequired_reading = ['README.md', 'missing.md']\n")
	a := b.agent(host.Claude)
	contains(t, a.begin(), "Read before your first edit: README.md")
	contains(t, a.stoppedEdit("app.conf", "demo", "shop"), "gate.read-first", "README.md, app.conf")
	contains(t, a.stoppedCommand("echo a > new.txt"), "README.md")
	silent(t, a.stoppedCommand("ls > ../list.txt; mkdir -p build; echo a > build/out"))
	a.run("head README.md")
	silent(t, a.stoppedEdit("new.txt", "", "a"))
	contains(t, a.stoppedEdit("app.conf", "demo", "shop"), "app.conf")
	a.tool("read", fields{"file_path": filepath.Join(b.dir, "app.conf")}, func(string) (string, fields) {
		return "", nil
	})
	silent(t, a.stoppedEdit("app.conf", "demo", "shop"))

	codex := b.agent(host.Codex)
	codex.run("cat README.md")
	patch := func(body string) string {
		return codex.stopped("edit", fields{"command": "*** Begin Patch\n" + body + "*** End Patch\n"})
	}
	silent(t, patch("*** Delete File: app.conf\n"))
	contains(t, patch("*** Delete File: app.conf\n*** Add File: app.conf\n+a\n"), "gate.read-first")
	contains(t, b.ak("guard", "rules"), "gate.read-first")

	a.finish(false)
	contains(t, b.ak("gate", "log"), "head README.md", "guard_block")
	contains(t, b.ak("gate", "status", "--verify"), "intact")
}

func TestGoingInCirclesIsStoppedAndOrdinaryCyclesAreNot(t *testing.T) {
	b := newSandbox(t)
	b.write("count.sh", `echo "Error: cannot find module '$(cat step.txt)'"; exit 1`)
	b.write("step.txt", "a\n")
	b.gated("profile = 'solo-strict'\nno_progress = { edit_warn = 3, edit_stop = 4, failure_warn = 3 }\n")
	a := b.agent(host.Claude)
	a.run("cat step.txt")
	step := "a"
	told := ""
	rework := func() string {
		_, after := a.edit("step.txt", step, step+"x")
		step += "x"
		return after
	}
	for range 5 {
		told += rework() + a.run("sh count.sh")
	}
	lacks(t, told, "Step back")

	contains(t, rework()+rework()+rework(), "same lines of step.txt 3 times")
	rework()
	contains(t, a.stoppedEdit("step.txt", step, "b"), "gate.no-progress")
	a.run("sh count.sh")
	silent(t, a.stoppedEdit("step.txt", step, "b"))

	contains(t, a.run("sh count.sh")+a.run("sh count.sh"), "failed 3 times without a new error")
	contains(t, a.stoppedCommand("sh count.sh"), "same result 3 times")
	a.prompt("Try it once more.")
	silent(t, a.stoppedCommand("sh count.sh"))
}

func TestClaimsNeedEvidenceAndAgentsTheDispatcher(t *testing.T) {
	b := newSandbox(t)
	b.write("project-state.yaml", "tasks:\n  - id: T0\n    status: VERIFIED\n  - id: T1\n    status: DONE\n")
	b.gated("[gate.dispatch]\ncommand = 'council'\n")
	a := b.agent(host.Claude)
	claim := func(evidence string) string {
		return a.stoppedEdit("project-state.yaml", "DONE",
			"VERIFIED\n    verifier_id: codex\n    evidence_id: "+evidence)
	}
	var report struct{ Receipt string }
	must(t, json.Unmarshal([]byte(b.ak("gate", "check", "--json")), &report))
	contains(t, claim(""), "project-state.yaml:4: T1 is verified without evidence_id")
	contains(t, claim("evidence_0123456789ab"), "no receipt")
	silent(t, claim(report.Receipt))
	a.prompt("Finish the task.")
	a.run("sed -i.bak s/DONE/accepted/ project-state.yaml")
	contains(t, a.finish(false), "T1 is accepted without accepted_by")

	for _, direct := range []string{
		"codex exec 'review it'",
		"cd build && timeout 60 gemini -p hi",
		"npx @openai/codex@latest exec hi",
	} {
		contains(t, a.stoppedCommand(direct), "gate.dispatcher")
	}
	silent(t, a.stoppedCommand("council ask codex 'review it'; codex --version; grep -r 'codex exec' docs"))
}

func TestWorkIsCalledUnverifiedWhileATrustedGateIsGone(t *testing.T) {
	b := newSandbox(t)
	b.write(".agent-kernel/config.toml", "[gate]\ncommands = [\"false\"]\n")
	b.ak("gate", "trust")
	b.sh("git stash -qu")

	a := b.agent(host.Claude)
	a.prompt("Only look")
	silent(t, a.finish(false))
	a.prompt("Change it")
	b.write("README.md", "first")
	contains(t, a.finish(false), "unverified", "gate trust --revoke")
	silent(t, a.finish(true))

	b.ak("gate", "trust", "--revoke")
	next := b.agent(host.Claude)
	next.prompt("Change it again")
	b.write("README.md", "second")
	silent(t, next.finish(false))
}
