//go:build unix

package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/host"
)

// Faults that users of similar tools have reported, and that no feature's own tests cover.

func TestOneFailureFiftyTimesIsOneRecordAndNoRule(t *testing.T) {
	b := newSandbox(t)
	a := b.agent(host.Claude)
	for i := range 50 {
		log := fmt.Sprintf("Exit code 1\n2026-03-04T05:%02d:07Z worker[%d] Error: connect ECONNREFUSED 127.0.0.1:6379 after %d ms",
			i, 4000+i, 17*i)
		a.send("PostToolUseFailure-shell-fail", fields{
			"tool_use_id": fmt.Sprint("call_", i),
			"tool_input":  fields{"command": "make test"},
			"error":       log,
		})
	}

	if lesson, rules := b.onlyLesson(), stored[*db.Memory](b); lesson.Occurrences != 50 || len(rules) > 0 {
		t.Errorf("seen %d times, with the rules %v", lesson.Occurrences, rules)
	}
}

func TestAWriteThatFailsInAHookShowsInTheDoctor(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.ak("init")
	raw, err := sql.Open("sqlite3", filepath.Join(b.store, db.FileName))
	must(t, err)
	_, err = raw.Exec("ALTER TABLE lessons DROP COLUMN root_cause")
	must(t, err)
	must(t, raw.Close())
	b.agent(host.Claude).run(check)
	report, _, code := b.start("", filepath.Join(bin, "agent-kernel"), "doctor")
	contains(t, report, "FAIL  hook errors", "FAIL  database", "root_cause")
	if code != 1 {
		t.Errorf("exit code %d", code)
	}
}

func TestAWindowsPathSurvives(t *testing.T) {
	const path = `D:\w\t.jsonl`

	b := newSandbox(t)
	a := b.agent(host.Claude)
	event, err := host.Claude.Decode("SessionEnd", []byte(a.payload("SessionStart-startup", fields{
		"transcript_path": path,
		"hook_event_name": "SessionEnd",
	})))
	if err != nil || event.Transcript != path {
		t.Errorf("decoded as %q: %v", event.Transcript, err)
	}

	a.send("PostToolUseFailure-shell-fail", fields{
		"transcript_path": path,
		"tool_input":      fields{"command": "node " + path},
		"error":           "Exit code 1\nError: cannot parse " + path,
	})

	if lesson := b.onlyLesson(); !strings.Contains(lesson.Evidence.Command, path) ||
		!strings.Contains(lesson.Evidence.OutputExcerpt, path) {
		t.Errorf("saved as %+v", lesson.Evidence)
	}
}

func TestANewOriginAndANewFolderKeepTheProject(t *testing.T) {
	b := newSandbox(t)
	b.sh("git remote add origin git@example.com:team/old.git")
	var saved struct{ ProjectID string }
	must(t, json.Unmarshal([]byte(b.ak("remember", "Herons are counted in pairs.", "--scope", "project", "--json")),
		&saved))
	b.sh("git remote set-url origin git@example.com:other/new.git && mv \"$PWD\" ../renamed")
	b.dir = filepath.Join(b.home, "renamed")
	contains(t, b.ak("status"), "Project: "+saved.ProjectID+"\n")
	contains(t, b.agent(host.Claude).prompt("How are herons counted?"), "in pairs")
}

func TestHooksInASubfolderLeaveNothingInTheProject(t *testing.T) {
	b := newSandbox(t)
	b.write("a/b/app.conf", "pad = off\n")
	b.sh("git add -A && git commit -qm app")
	b.dir = filepath.Join(b.dir, "a", "b")

	for _, name := range runHosts() {
		a := b.agent(name)
		a.begin()
		a.prompt("remember this: herons are counted in pairs")
		a.run("cat missing.txt; false")
		a.edit("app.conf", "off", "off")
		if name != host.OpenCode {
			a.stop()
		}
	}

	silent(t, b.sh("git status --porcelain --ignored"))
}
