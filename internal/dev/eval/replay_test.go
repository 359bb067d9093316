package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-kernel/internal/file/fspath"
)

const ledgerClass = `{"id": "no-ledger", "project": "shop", "remedy": "(?<=sh )prepare-ledger\\.sh"}`

func writeRecording(t *testing.T, folder, classes string, sessions ...string) {
	t.Helper()
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{classesFile: classes, sessionsFile: strings.Join(sessions, "\n")} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSessionsAreReplayedThroughTheHooksAndNeverRun(t *testing.T) {
	home, dir := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("AGENT_KERNEL_HOME", home)
	t.Setenv("GIT_DIR", home)

	witness := filepath.Join(dir, "ran")
	touch, _ := json.Marshal("touch " + witness)
	session := `{"project": "shop", "task": "Add refunds.", "steps": [
		{"command": "sh check.sh", "exit": 3, "output": "error: the ledger has not been prepared",
			"label": "no-ledger", "recovered": true},
		{"command": "sh prepare-ledger.sh"}, {"command": "sh check.sh"}, {"command": ` + string(touch) + `}]}`
	writeRecording(t, filepath.Join(dir, "shop"), ledgerClass, session, session, session)

	for _, data := range []string{dir, filepath.Join(dir, "shop")} {
		var out strings.Builder
		if err := run(t.Context(), &out, data, nil, &indexes{bleve: true}); err != nil {
			t.Fatal(err)
		}

		// The second session is answered at its failure, and the third is told at its start.
		for _, want := range []string{"shop ", "3 sessions", "prevented 0.500", "answered 1.000", "right replies 1.000"} {
			if !strings.Contains(out.String(), want) {
				t.Errorf("no %q in %s", want, &out)
			}
		}
	}

	if fspath.Exists(witness) {
		t.Error("a recorded command was run")
	}
	if left, _ := os.ReadDir(home); len(left) > 0 || os.Getenv("HOME") != home {
		t.Errorf("the user's home holds %v, and HOME is %s", left, os.Getenv("HOME"))
	}
}

func TestRepliesAreScoredByWhenAndWhatTheyTell(t *testing.T) {
	classes := make([]class, 2)
	for i, name := range []string{"alpha", "beta"} {
		classes[i] = class{ID: name, Project: "shop", Remedy: &pattern{}}
		if err := classes[i].Remedy.UnmarshalText([]byte(name)); err != nil {
			t.Fatal(err)
		}
	}
	alpha, beta := step{Label: "alpha"}, step{Label: "beta"}
	padded := func(text string, length int) string { return strings.Repeat("é", length-len(text)) + text }

	r := recording{classes: classes}
	var replies [][]reply
	add := func(steps []step, shown ...reply) {
		r.sessions = append(r.sessions, recordedSession{Project: "shop", Steps: steps})
		replies = append(replies, shown)
	}

	add([]step{{Label: "alpha", Recovered: true}, {Label: "beta", Recovered: true}})
	// Prevented, and counted once. Text beyond one remedy's worth is not useful, nor is the same remedy again.
	add([]step{alpha, alpha}, reply{step: beforeSteps, text: padded("alpha", 800)}, reply{step: 2, text: padded("alpha", 100)})
	// Prevented by a refusal.
	add([]step{alpha}, reply{text: padded("alpha", 100), isStop: true})
	// Answered only.
	add([]step{alpha}, reply{text: padded("alpha", 100), isFailure: true})
	// Missed: the remedy is too far down, and then too late, at a step that is noisy.
	add([]step{beta, {Label: "ordinary"}}, reply{text: padded("beta", 2100), isFailure: true},
		reply{step: 1, text: padded("beta", 100)})
	// No repeat.
	add([]step{{Label: "beta", Echo: true}, {}})

	want := figures{
		{"prevented", .5}, {"answered", .75}, {"class mean", .5}, {"right replies", .5}, {"useful", 900. / 3300},
		{"noisy steps/1000", 100}, {"tokens/session", 3300. / 6 / 4},
	}
	if got := scoreReplay(r, replies); got.String() != want.String() {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestStandInFilesFollowTheRecording(t *testing.T) {
	folder := t.TempDir()
	writeRecording(t, folder, ledgerClass, `{"project": "shop", "steps": [{"command": "é <<< café", "files": [
		["write", "new/a", [6, 10]], ["append", "new/a", "!"], ["copy", "new/b", "new/a"], ["edit", "src/c", "s/x/y/"],
		["edit", "top", ""], ["edit", "tmp/d", ""], ["remove", "tmp", ""]]}]}`)
	r, err := readRecording(folder)
	if err != nil {
		t.Fatal(err)
	}
	if got := projectFiles(r.sessions); !slices.Equal(got, []string{"src/c"}) {
		t.Errorf("the project's files are %q", got)
	}

	c := checkout{t.TempDir()}
	for _, change := range r.sessions[0].Steps[0].Files {
		if err := c.apply(change); err != nil {
			t.Fatal(err)
		}
	}
	if got := c.contentOf("new/b"); got != "café!" || fspath.Exists(filepath.Join(c.dir, "tmp")) {
		t.Errorf("the copy holds %q, or the removed folder is there", got)
	}
}

func TestABadRecordingIsRefusedWithItsCause(t *testing.T) {
	changing := func(change string) string {
		return `{"project": "shop", "steps": [{"command": "ls", "files": [` + change + `]}]}`
	}

	for _, test := range []struct{ classes, session, cause string }{
		{ledgerClass, "", "at least one session"},
		{ledgerClass, `{"steps": []}`, "needs a project"},
		{`{"id": "a", "project": "shop"}`, changing(""), "a remedy"},
		{`{"id": "a", "project": "shop", "remedy": "("}`, changing(""), "classes.jsonl: record 1"},
		{ledgerClass, changing(`["write", "a"]`), "[operation, path, text]"},
		{ledgerClass, changing(`["move", "a", ""]`), "no operation"},
		{ledgerClass, changing(`["write", "a", [0, 9]]`), "not within the command"},
		{ledgerClass, changing(`["write", "../a", ""]`), "no path among"},
		{ledgerClass, changing(`["remove", ".", ""]`), "no path among"},
		{ledgerClass, changing(`["write", ".git/config", ""]`), "no path among"},
	} {
		folder := t.TempDir()
		writeRecording(t, folder, test.classes, test.session)
		if _, err := readRecording(folder); err == nil || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("%s with %s: got %v, want %q", test.session, test.classes, err, test.cause)
		}
	}
}
