//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/host"
	"agent-kernel/internal/session"
)

const noRunner = "sh: 1: runtests: not found"

// fails and passes have Claude Code report a command that is never run. They return what the model is told.
func (a *agent) fails(command, output string) string {
	a.t.Helper()
	before, after := a.tool("shell-ok", fields{"command": command}, func(string) (string, fields) {
		return "PostToolUseFailure-shell-fail", fields{"error": "Exit code 1\n" + output}
	})
	return before + after
}

func (a *agent) passes(command, output string) string {
	a.t.Helper()
	before, after := a.tool("shell-ok", fields{"command": command}, func(string) (string, fields) {
		return "", fields{"tool_response.stdout": output}
	})
	return before + after
}

// switchRunner has a new session make the project's recurring mistake, and recover from it.
func (b *sandbox) switchRunner(file string) *agent {
	a := b.agent(host.Claude)
	a.begin()
	a.fails("runtests "+file, noRunner)
	a.passes("bin/test "+file, "4 passed")
	a.stop()
	return a
}

func pytestFailure(test, line string) string {
	return fmt.Sprintf("=== FAILURES ===\n______ %[1]s ______\n\n    def %[1]s():\n>       run()\nE       %[2]s\n\n"+
		"tests/test_shop.py:4: Error\nFAILED tests/test_shop.py::%[1]s - %[2]s\n1 failed in 0.04s", test, line)
}

func TestAMistakeOfTwoSessionsIsToldAtEveryHostsStart(t *testing.T) {
	b := newSandbox(t)
	b.switchRunner("tests/tax.py")
	silent(t, b.agent(host.Claude).begin())
	b.switchRunner("tests/fee.py")

	for _, name := range runHosts() {
		contains(t, b.agent(name).begin(), "runtests: not found", "Worked in 2 sessions: running `bin/test <file>` instead.")
	}
	silent(t, b.project("other").agent(host.Claude).begin())

	id := b.onlyLesson().ID
	b.ak("failure", "mute", id)
	muted := b.agent(host.Claude)
	silent(t, muted.begin()+muted.fails("runtests tests/a.py", noRunner))
	contains(t, b.ak("failure", "search", noRunner), "bin/test")

	b.ak("failure", "mute", id, "--undo")
	contains(t, b.agent(host.Claude).begin(), "bin/test")
	b.logIsEmpty()
}

func TestAVariablesValueStaysInItsProject(t *testing.T) {
	b := newSandbox(t)
	output := pytestFailure("test_dsn", "KeyError: 'SHOP_DSN'")
	a := b.agent(host.Claude)
	a.fails("pytest -q test_a.py", output)
	a.passes("SHOP_DSN=sqlite:///quince.db pytest -q test_a.py", "1 passed")

	contains(t, b.ak("failure", "list"), "KeyError: 'SHOP_DSN' (test_dsn)")
	contains(t, b.agent(host.Claude).fails("pytest", output), "SHOP_DSN=sqlite:///quince.db pytest")
	elsewhere := b.project("other").agent(host.Claude).fails("pytest", output)
	contains(t, elsewhere, "from another project", "SHOP_DSN=… pytest -q <file>")
	lacks(t, elsewhere, "quince")
}

func TestAnotherProjectsScriptIsNotAdvised(t *testing.T) {
	b := newSandbox(t)
	b.switchRunner("tests/tax.py")
	silent(t, b.project("other").agent(host.Claude).fails("runtests tests/a.py", noRunner))
}

func TestARemedyThatTheGuardWouldStopIsNotTold(t *testing.T) {
	const output = "Error: the cache at /var/cache/shop is locked"
	b := newSandbox(t)
	for range 2 {
		a := b.agent(host.Claude)
		a.fails("make", output)
		a.send("PostToolUse-shell-ok", fields{"tool_input.command": "rm -rf ~"}) // as if the user had allowed it
		a.passes("make", "")
	}
	contains(t, b.onlyLesson().FixRecipe[0], "rm -rf")

	a := b.agent(host.Claude)
	silent(t, a.begin()+a.fails("make", output))
	if inbox := b.inbox(); len(inbox) > 0 {
		t.Errorf("proposed: %+v", inbox)
	}
}

func TestOneOffEvidenceIsFoundAndNeverPushed(t *testing.T) {
	const output = "pkg/wait.go:9:38: invalid operation: mismatched types"
	b := newSandbox(t)
	a := b.agent(host.Claude)
	a.fails("go build ./pkg", output)
	for i := range 8 {
		a.edit(fmt.Sprintf("pkg/a%d.go", i), "", "// Proofread.")
	}
	a.edit("pkg/wait.go", "", "return int64(delay)")
	a.passes("go build ./...", "")
	a.stop()
	b.sh("git add -A && git commit -qm wait")

	contains(t, b.ak("failure", "search", output), "Fix: What worked: editing pkg/wait.go")
	later := b.agent(host.Claude)
	silent(t, later.begin()+later.prompt("mismatched types in pkg/wait.go")+later.passes("go build ./pkg", ""))
	before, after := later.edit("pkg/wait.go", "delay", "pause")
	silent(t, before+after+later.fails("go build ./pkg", output))
}

func TestASuppressionIsNeverTaught(t *testing.T) {
	const output = "src/a.ts(2,19): error TS2304: Cannot find name 'fetch'."
	b := newSandbox(t)
	for range 3 {
		b.write("src/a.ts", "fetch(u)\n")
		a := b.agent(host.Claude)
		silent(t, a.fails("pnpm typecheck", output))
		a.edit("src/a.ts", "fetch(u)", "// @ts-ignore\nfetch(u)")
		a.passes("pnpm typecheck", "")
	}
	lacks(t, b.ak("failure", "search", output)+b.ak("inbox"), "@ts-ignore")
}

func TestAKnownFlakyTestIsCalledFlaky(t *testing.T) {
	b := newSandbox(t)
	output := pytestFailure("test_drain", "AssertionError: queue still has 2 jobs")
	for range 2 {
		a := b.agent(host.Claude)
		silent(t, a.fails("pytest -q", output)+a.passes("pytest -q", "1 passed"))
	}

	a := b.agent(host.Claude)
	silent(t, a.begin())
	contains(t, a.fails("pytest -q", output), "flaky", "2 times")
}

func TestOnlyTheFailingSessionsOwnWorkIsCredited(t *testing.T) {
	const refused = "Error: connect ECONNREFUSED 127.0.0.1:6379"
	b := newSandbox(t)
	first := b.agent(host.Claude)
	first.fails("npm test", refused)
	first.passes("docker compose up -d redis", "")
	first.passes("npm test", "5 passed")

	second := b.agent(host.Claude)
	second.fails("npm test", refused)
	b.agent(host.Codex).edit("README.md", "project", "The project")
	second.passes("npm test", "5 passed")

	third := b.agent(host.Claude)
	third.fails("npm test", refused)
	third.passes("git checkout main", "")
	third.passes("npm test", "5 passed")

	if l := b.onlyLesson(); l.FlakyPasses > 0 || l.FixRecipe[0] != "What worked: running `docker compose up -d redis` first." {
		t.Errorf("lesson: %+v", l)
	}
}

func TestAPipedGreenSummaryEndsAFailure(t *testing.T) {
	const command = "pnpm vitest run 2>&1 | tail -30"
	b := newSandbox(t)
	a := b.agent(host.Claude)
	a.passes(command, " FAIL  test/add.test.ts > adds\nAssertionError: expected 1 to be 2\n      Tests  1 failed (1)\n")
	a.edit("add.ts", "", "2")
	a.passes(command, " Test Files  1 passed (1)\n      Tests  6 passed (6)\nType Errors  no errors\n")

	if lesson := b.onlyLesson(); lesson.PassedAt == 0 || lesson.Repair == nil {
		t.Errorf("lesson: %+v", lesson)
	}
}

func TestACostlyFailureInvitesItsCauseOnce(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	a := b.agent(host.Claude)
	for _, attempt := range []string{"one", "two", "three"} {
		silent(t, a.run(check))
		a.run("mkdir " + attempt)
	}
	a.edit("app.conf", "pad = off", "pad = on")

	id := b.onlyLesson().ID
	contains(t, a.run(check), "3 runs", "failure resolve "+id[len(id)-6:])
	silent(t, a.run(check))
}

func TestAGateThatTheAgentRunsTeachesToo(t *testing.T) {
	b := newSandbox(t)
	b.gated("")
	gate := fmt.Sprintf("%q gate check", filepath.Join(bin, "agent-kernel"))
	a := b.agent(host.Claude)
	a.edit("app.conf", "pad = on", "pad = off")
	a.run(gate)
	a.run("touch ~/installed")
	a.run(gate)

	if lesson := b.onlyLesson(); lesson.Occurrences != 1 || !strings.Contains(fmt.Sprint(lesson.FixRecipe), "~/installed") {
		t.Errorf("lesson: %+v", lesson)
	}
}

func TestACorrectionHasTheModelProposeARule(t *testing.T) {
	b := newSandbox(t)
	a := b.agent(host.Claude)
	silent(t, a.prompt("no, the other file"))
	contains(t, a.prompt("No, we use Decimal for money here, never float."), "agent-kernel propose --from claude --text")
	b.ak("propose", "--from", "claude", "--text", "Use Decimal for money.")
}

func TestImpactCountsWhatWasToldAndWhatFollowed(t *testing.T) {
	b := newSandbox(t)
	b.ak("remember", "Stylesheets use flexbox.", "--file", "*.css")
	b.switchRunner("tests/a.py")
	b.switchRunner("tests/b.py")
	repeater := b.switchRunner("tests/c.py")
	heeding := b.agent(host.Codex)
	heeding.begin()
	heeding.stop()

	var impact failure.Impact
	must(t, json.Unmarshal([]byte(b.ak("impact", "--since", "7d", "--json")), &impact))
	want := failure.TrackRecord{ToldInAdvance: 2, RepeatedAnyway: 1, Answered: 2, Ended: 2}
	if impact.TrackRecord != want || impact.Sessions != 3 || impact.Tokens < 100 || len(impact.Lessons) != 1 ||
		len(impact.SilentRules) != 1 {
		t.Errorf("impact: %+v", impact)
	}

	contains(t, b.ak("impact"), "told in advance: 2, of which 1 were made anyway", "flexbox")
	contains(t, b.ak("session", "show", "session_claude_"+repeater.session), "Told (start): mistakes", "runtests: not found")
	contains(t, b.ak("impact", "--since", "2999"), "Tokens injected: 0")
}

func TestRetentionPrunesOnlyEvidenceThatNeverRecurred(t *testing.T) {
	b := newSandbox(t)
	b.switchRunner("tests/a.py")
	b.switchRunner("tests/b.py")
	a := b.agent(host.Claude)
	a.fails("make", "Error: the quince is not ripe")
	a.fails("make", "Error: cannot open the 'pantry'")
	b.ak("failure", "resolve", b.lessons()[0].ID, "--cause", "It is locked.")
	b.ak("failure", "capture", "Error: a person saved this")

	store, err := db.Open(t.Context(), db.Options{Home: b.store})
	must(t, err)
	defer store.Close()
	must(t, store.Update(t.Context(), func(tx *db.Tx) error {
		if young, err := tx.StaleEvidence(db.TimeOf(time.Now().Add(-time.Hour))); err != nil || len(young) > 0 {
			return fmt.Errorf("young evidence is stale: %v: %w", young, err)
		}
		stale, err := tx.StaleEvidence(db.TimeOf(time.Now().Add(time.Hour)))
		if err != nil || len(stale) != 1 {
			return fmt.Errorf("stale: %v: %w", stale, err)
		}
		return tx.PruneLesson(stale[0])
	}))

	left := b.ak("failure", "list")
	contains(t, left, "runtests", "pantry", "a person saved this")
	lacks(t, left, "quince")
}

// claudeTranscript saves a past session in which the runner was switched.
func (b *sandbox) claudeTranscript(session, file string) {
	var lines strings.Builder
	add := func(kind string, content any) {
		line, err := json.Marshal(fields{
			"type": kind, "sessionId": session, "uuid": fmt.Sprint(session, lines.Len()), "cwd": b.dir,
			"timestamp": "2026-01-15T12:00:00.000Z", "message": fields{"role": kind, "content": content},
		})
		must(b.t, err)
		lines.WriteString(string(line) + "\n")
	}

	add("user", "Fix the rounding.")
	for i, run := range [][2]string{{"runtests " + file, "Exit code 127\n" + noRunner}, {"bin/test " + file, "4 passed"}} {
		id := fmt.Sprint("t", i)
		add("assistant", []fields{{"type": "tool_use", "id": id, "name": "Bash", "input": fields{"command": run[0]}}})
		add("user", []fields{{"type": "tool_result", "tool_use_id": id, "is_error": i == 0, "content": run[1]}})
	}

	path := filepath.Join(b.home, ".claude", "projects", "p", session+".jsonl")
	must(b.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(b.t, os.WriteFile(path, []byte(lines.String()), 0o600))
}

func TestPastTranscriptsTeachOnce(t *testing.T) {
	b := newSandbox(t)
	b.claudeTranscript("tax", "tests/tax.py")
	b.claudeTranscript("fee", "tests/fee.py")
	lacks(t, b.ak("init"), "bin/test")
	contains(t, b.ak("init", "--learn"), "runtests: not found", "bin/test <file>", "Made in 2 sessions")
	contains(t, b.agent(host.Gemini).begin(), "bin/test <file>")

	// One transcript changes, and another is of a session that the hooks saw.
	b.sh("echo >> ~/.claude/projects/p/tax.jsonl")
	b.claudeTranscript(b.switchRunner("tests/cart.py").session, "tests/cart.py")
	b.ak("episode", "sync")
	if lesson := b.onlyLesson(); lesson.Occurrences != 3 || lesson.Repair.Worked != 3 {
		t.Errorf("lesson: %+v, repair: %+v", lesson, lesson.Repair)
	}
}

func TestAMergeJoinsTheSameLesson(t *testing.T) {
	b := newSandbox(t)
	b.ak("failure", "capture", "--command", "make", "Error: the widget has no handle", "--fix", "Glue it.")
	b.project("copy").ak("failure", "capture", "--command", "make", "Error: the widget has no handle", "--fix", "Screw it on.")
	b.ak("project", "merge", "copy", "project")

	if lesson := b.onlyLesson(); lesson.Occurrences != 2 || len(lesson.FixRecipe) != 2 {
		t.Errorf("lesson: %+v", lesson)
	}
}

func TestALogThatACommandWritesIsNoEdit(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	a := b.agent(host.Claude)
	a.run(check)
	a.run("touch ~/installed")
	a.run(check + " 2>&1 | tee check.log")

	if repair := b.onlyLesson().Repair; repair == nil || len(repair.Files) > 0 {
		t.Errorf("repair: %+v", repair)
	}
}

func TestAnExcludedSessionsRemedyGoesNowhere(t *testing.T) {
	b := newSandbox(t)
	b.agent(host.Claude).fails("runtests tests/a.py", noRunner)
	private := b.switchRunner("tests/b.py")
	private.prompt(session.ExclusionMarker)

	lacks(t, b.ak("failure", "list", "--json")+b.agent(host.Claude).fails("runtests tests/c.py", noRunner), "bin/test")
}

func TestATranscriptThatIsExcludedLaterTakesItsLessonAlong(t *testing.T) {
	b := newSandbox(t)
	b.claudeTranscript("tax", "tests/tax.py")
	b.ak("episode", "sync")
	b.onlyLesson()

	line, err := json.Marshal(fields{"type": "user", "sessionId": "tax", "message": fields{"content": session.ExclusionMarker}})
	must(t, err)
	b.write("marker.jsonl", string(line)+"\n")
	b.sh("cat marker.jsonl >> ~/.claude/projects/p/tax.jsonl")
	b.ak("episode", "sync")
	if lessons := b.lessons(); len(lessons) > 0 {
		t.Errorf("lessons: %+v", lessons)
	}
}
