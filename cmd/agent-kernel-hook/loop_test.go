//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/host"
)

func (a *agent) failEditPass() {
	a.t.Helper()
	a.run(check)
	a.edit("app.conf", "pad = off", "pad = on")
	a.run(check)
}

func TestFixOnOneHostIsShownOnAnother(t *testing.T) {
	for i, first := range runHosts() {
		second := runHosts()[(i+1)%4]
		t.Run(fmt.Sprint(first, " then ", second), func(t *testing.T) {
			b := newSandbox(t)
			b.broken()
			a := b.agent(first)
			silent(t, a.run(check))
			a.edit("app.conf", "pad = off", "pad = on")
			a.run("cat app.conf")
			a.run("mkdir -p build && touch build/out")
			silent(t, a.run(check))
			repair := b.onlyLesson().Repair
			if repair == nil || !slices.Equal(repair.Files, []string{"app.conf"}) ||
				!slices.Equal(repair.Commands, []string{"mkdir -p build", "touch build/out"}) ||
				repair.Diff != "@@ app.conf\n-pad = off\n+pad = on" {
				t.Fatalf("repair: %+v", repair)
			}

			other := b.project("other")
			other.broken()
			silent(t, other.agent(second).run(check)) // the edit stays in its project, and the commands are no use alone
			found := other.ak("context", checkError)
			contains(t, found, "mkdir -p build", "Files were edited too.")
			lacks(t, found, "app.conf", "pad = on")

			b.sh("git checkout -q app.conf")
			contains(t, b.agent(second).run(check), checkError, "app.conf", "+pad = on", "mkdir -p build")
			b.logIsEmpty()
		})
	}
}

func TestEvidenceShowsEverywhereAndSurvivesExport(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.agent(host.Claude).failEditPass()
	lesson := b.onlyLesson()

	for _, args := range [][]string{
		{"failure", "search", checkError},
		{"failure", "show", lesson.ID},
		{"failure", "show", lesson.ID, "--markdown"},
		{"context", checkError},
	} {
		contains(t, b.ak(args...), "app.conf", "+pad = on")
	}

	folder := filepath.Join(b.home, "exported")
	bundle := filepath.Join(b.home, "bundle.json")
	b.ak("export", "json", folder)
	b.ak("export", bundle)

	for i, load := range [][]string{{"migrate", "json", folder}, {"import", bundle}} {
		fresh := *b
		fresh.store = filepath.Join(b.home, fmt.Sprint("store", i))
		fresh.ak(load...)
		want, _ := json.Marshal(lesson.Repair)
		got, _ := json.Marshal(fresh.onlyLesson().Repair)
		contains(t, string(got), string(want))
	}
}

func TestFixThatWorksAgainIsProposedOnce(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	for round, proposals := range []int{0, 1, 1, 0} {
		b.sh("rm -f ~/installed")
		if round == 3 {
			b.ak("reject", b.inbox()[0].ID)
		}

		a := b.agent(runHosts()[round])
		answer := a.run(check)
		a.run("touch ~/installed")
		a.run(check)
		if isTold := answer != ""; isTold != (round == 1 || round == 2) {
			t.Errorf("round %d was told %q", round, answer)
		}

		if inbox := b.inbox(); len(inbox) != proposals {
			t.Fatalf("after round %d the inbox has %+v", round, inbox)
		} else if proposals > 0 {
			contains(t, inbox[0].Text, "Run `touch ~/installed` before `"+check+"`", checkError)
		}
	}

	if memories := stored[*db.Memory](b); len(memories) > 0 {
		t.Errorf("a hook approved %+v", memories)
	}

	var stats failure.Stats
	must(t, json.Unmarshal([]byte(b.ak("failure", "stats", "--json")), &stats))
	if stats.Occurrences != 4 || stats.Recurrences != 3 || stats.Answered != 2 || stats.Fixed != 1 ||
		len(stats.Recurring) != 1 {
		t.Errorf("stats: %+v", stats)
	}
	contains(t, b.ak("failure", "stats"), "Recurrences: 3, 2 answered", checkError)
	b.logIsEmpty()
}

func TestDifferentFixesAreNotProposed(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	a := b.agent(host.Claude)
	a.failEditPass()
	b.sh("git checkout -q app.conf")
	a.run(check)
	a.run("touch ~/installed")
	a.run(check)
	contains(t, b.onlyLesson().FixRecipe[0], "touch ~/installed")
	if inbox := b.inbox(); len(inbox) > 0 {
		t.Errorf("proposed: %+v", inbox)
	}
}

func TestPassWithNothingChangedIsFlaky(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.write("check.sh", "date +%N > report.txt\n"+b.sh("cat check.sh")) // what the command writes itself is no fix
	a := b.agent(host.Claude)
	a.run(check)
	a.edit("app.conf", "demo", "trial")
	a.edit("app.conf", "trial", "demo")
	a.run("sleep 0")
	must(t, os.WriteFile(filepath.Join(b.home, "installed"), nil, 0o600))
	a.run(check)
	if lesson := b.onlyLesson(); lesson.Repair != nil || len(lesson.FixRecipe) > 0 || lesson.FlakyPasses != 1 {
		t.Errorf("lesson: %+v, repair: %+v", lesson, lesson.Repair)
	}
}

func TestWhatIsNoFailure(t *testing.T) {
	b := newSandbox(t)
	b.write("app.log", "Error: cannot find module 'x'\n")
	a := b.agent(host.Codex)
	for _, command := range []string{"grep zzz README.md", "diff README.md app.log", "test -e nothing",
		"cat app.log | grep zzz", "exit 130",
		"cat app.log | tail -1", "cd . && git diff --quiet --no-index README.md app.log"} {
		silent(t, a.run(command))
	}

	claude := b.agent(host.Claude)
	claude.send("PostToolUseFailure-shell-fail", fields{"is_interrupt": true})
	claude.send("PostToolUseFailure-shell-fail", fields{
		"error":       "Permission to use Bash has been denied.",
		"tool_use_id": "other",
	})
	claude.send("PostToolUse-shell-grep-no-match")
	claude.send("PostToolUseFailure-read-missing")
	if lessons := b.lessons(); len(lessons) > 0 {
		t.Errorf("captured: %+v", lessons)
	}
}

func TestSameCommandInOtherForms(t *testing.T) {
	for _, passing := range []string{
		"cd api && sh check.sh | tail -3",
		"cd api; sh check.sh; echo exit=$?",
		"cd api && touch stamp && sh check.sh",
	} {
		t.Run(passing, func(t *testing.T) {
			b := newSandbox(t)
			b.broken()
			b.sh("mkdir api && cp check.sh app.conf api && echo 'pad = on' > app.conf")
			a := b.agent(host.Claude)
			a.run("cd api && sh check.sh 2>&1")
			a.edit("api/app.conf", "pad = off", "pad = on")
			a.run(check)
			if b.onlyLesson().Repair != nil {
				t.Error("a pass in another folder closed the lesson")
			}

			a.run(passing)
			if repair := b.onlyLesson().Repair; repair == nil || repair.Files[0] != "api/app.conf" {
				t.Errorf("repair: %+v", repair)
			}
		})
	}
}

func TestEvidenceComesFromGitWithoutTouchingIt(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.write("earlier.txt", "changed before the failure\n")
	const token = "ghp_" + "Zq81mXw7Lk20PvRt55NcYb93HdUe46JsAo0T"

	gitState := func() string {
		return b.sh("find .git -type f | sort | xargs cksum; git --no-optional-locks status --porcelain")
	}
	a := b.agent(host.Gemini)
	b.sh("touch app.conf") // a plain `git status` would now refresh the index
	untouched := gitState()
	a.run(check)
	if gitState() != untouched {
		t.Error("the hook changed the repository")
	}

	a.run("printf 'pad = on\\ntoken = " + token +
		"\\n' | sort > app.conf && git commit -qam fix") // the guard would stop a plain redirection
	b.write(".env", "COLOUR=vermilion\n")
	b.write("build/out.txt", "ignored output\n")
	untouched = gitState()
	a.run(check + " --verbose")
	b.neverStored(token, "vermilion", "ignored output")
	repair := b.onlyLesson().Repair
	if repair == nil || !slices.Equal(repair.Files, []string{"app.conf"}) || gitState() != untouched {
		t.Fatalf("repair: %+v", repair)
	}

	contains(t, repair.Diff, "-pad = off", "+pad = on", "[REDACTED_SECRET]")
	b.neverStored(token, "vermilion", "ignored output", "changed before")
}

func TestOutsideGitTheEditsAreTheEvidence(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.sh("rm -rf .git")
	b.agent(host.Codex).failEditPass()
	contains(t, b.ak("failure", "search", checkError), "editing app.conf", "-pad = off", "+pad = on")
	b.logIsEmpty()
}

func TestWrittenFixIsShownAtTheFailureAndKept(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.ak("failure", "capture", checkError, "--command", check, "--cause", "Padding is off.", "--fix",
		"Turn padding on.")
	a := b.agent(host.Claude)
	before, after := a.shell(check)
	silent(t, before)
	contains(t, after, "Padding is off.", "Turn padding on.")
	a.edit("app.conf", "pad = off", "pad = on")
	silent(t, a.run(check))
	if l := b.onlyLesson(); l.RootCause != "Padding is off." ||
		!slices.Equal(l.FixRecipe, []string{"Turn padding on."}) || l.Repair == nil {
		t.Errorf("lesson: %+v", l)
	}

	b.sh("git checkout -q app.conf")
	before, after = b.agent(host.Gemini).shell("true && " + check)
	silent(t, before)
	contains(t, after, "Turn padding on.", "+pad = on")
}

func TestSameErrorAmongOtherErrorsIsAnswered(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.ak("failure", "capture", checkError, "--project", "elsewhere", "--fix", "Turn padding on.")
	contains(t, b.agent(host.Claude).run(check+`; echo "TypeError: render is not a function"; exit 2`),
		"Turn padding on.")
	silent(t, b.agent(host.Claude).run(`echo "Error: cannot find module 'right-pad'"; exit 1`))
}

func TestEditDuringARunCountsAsAChange(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	a := b.agent(host.Claude)
	a.shellWhile(check, func() { a.edit("app.conf", "pad = off", "pad = on") })
	silent(t, a.run(check))
	if repair := b.onlyLesson().Repair; repair == nil || repair.Files[0] != "app.conf" {
		t.Errorf("repair: %+v", repair)
	}
}

func TestParallelCallsLoseNothing(t *testing.T) {
	b := newSandbox(t)
	a := b.agent(host.Claude)
	a.begin()
	var calls sync.WaitGroup

	for i := range 6 {
		calls.Go(func() {
			sub := *a
			sub.subagent = fmt.Sprint("agent", i%2)
			sub.run(fmt.Sprint("echo ", i))
			sub.edit(fmt.Sprint(i, ".txt"), "", "x")
		})
	}

	calls.Wait()
	a.stop()
	if sessions := stored[*db.Session](b); len(sessions) != 1 || sessions[0].ObservationCount != 13 {
		t.Errorf("sessions: %+v\n%s", sessions, b.logged())
	}
}

func TestResultThatComesTwiceCountsOnce(t *testing.T) {
	b := newSandbox(t)
	a := b.agent(host.Claude)
	a.send("PostToolUseFailure-shell-fail")
	a.send("PostToolUseFailure-shell-fail")
	if lesson := b.onlyLesson(); lesson.Occurrences != 1 {
		t.Errorf("lesson: %+v", lesson)
	}
}

func TestReadOnlyAgentIsAnsweredButNotRecorded(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.ak("failure", "capture", checkError, "--fix", "Turn padding on.")
	b.ak("agent", "set", "claude", "--trust", "read-only")
	a := b.agent(host.Claude)
	contains(t, a.run(check), "Turn padding on.")
	a.stop()
	if b.onlyLesson().Occurrences != 1 || len(stored[*db.Observation](b)) > 0 {
		t.Error("a read-only agent was recorded")
	}

	b.logIsEmpty()
}
