//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent-kernel/internal/session"
)

// claudeLog writes the log of a session that started some time ago, with one record of the user's.
func (b *sandbox) claudeLog(id string, age time.Duration, text string) {
	b.putFile(".claude/projects/shop/"+id+".jsonl", fmt.Sprintf(
		`{"type":"user","uuid":"u","sessionId":%q,"cwd":%q,"timestamp":%q,"message":{"role":"user","content":%q}}`+"\n",
		id, b.dir, time.Now().Add(-age).UTC().Format(time.RFC3339Nano), text))
}

func (b *sandbox) claudeHookSees(id string) {
	for _, event := range []string{"SessionStart", "SessionEnd"} {
		b.piped(fmt.Sprintf(`{"session_id":%q,"cwd":%q,"hook_event_name":%q}`, id, b.dir, event), "hook")
	}
}

func TestSessionsThatNoHookSawAreReported(t *testing.T) {
	const prompt = "Mend the basket's total."
	for name, c := range map[string]struct {
		happen func(*sandbox)
		alarms bool
	}{
		"unseen":             {func(b *sandbox) { b.claudeLog("one", time.Minute, prompt) }, true},
		"before the install": {func(b *sandbox) { b.claudeLog("one", 2*time.Hour, prompt) }, false},
		"excluded":           {func(b *sandbox) { b.claudeLog("one", time.Minute, session.ExclusionMarker) }, false},
		"without a prompt": {func(b *sandbox) {
			b.claudeLog("one", time.Minute, "<local-command-stdout>Bye</local-command-stdout>")
		}, false},
		"read-only": {func(b *sandbox) {
			b.ok("agent", "set", "claude", "--trust", "read-only")
			b.claudeLog("one", time.Minute, prompt)
		}, false},
		"seen and forgotten": {func(b *sandbox) {
			b.claudeHookSees("one")
			b.ok("session", "forget", "session_claude_one")
			b.claudeLog("one", time.Minute, prompt)
		}, false},
		"before one that was seen": {func(b *sandbox) {
			b.claudeLog("one", time.Minute, prompt)
			b.claudeHookSees("two")
		}, false},
		"after one that was seen": {func(b *sandbox) {
			b.claudeHookSees("one")
			b.claudeLog("one", time.Minute, prompt)
			b.claudeLog("two", -time.Second, prompt)
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			box := newSandbox(t)
			box.ok("remember", "Feed the heron.")
			box.ok("enforce", "install", "--host", "claude")
			installed := time.Now().Add(-time.Hour)
			must(t, os.Chtimes(box.at(".claude/settings.json"), installed, installed))

			c.happen(box)
			if status := box.ok("enforce", "status"); strings.Contains(status, "no hook saw") != c.alarms {
				t.Error(status)
			}
			if c.alarms {
				box.refused("FAIL  claude hooks: no hook saw", "", "doctor")
			}
		})
	}
}

func TestOnlyASessionInTheProjectClearsTheReportOnItsHooks(t *testing.T) {
	box := newSandbox(t)
	box.ok("remember", "Feed the heron.")
	box.ok("enforce", "install", "--host", "claude", "--project", ".")
	installed := time.Now().Add(-time.Hour)
	must(t, os.Chtimes(filepath.Join(box.dir, ".claude/settings.json"), installed, installed))
	box.claudeLog("one", time.Minute, "Mend the basket's total.")

	project := box.dir
	box.dir = t.TempDir()
	box.git("init", "-q")
	box.claudeHookSees("two")
	box.claudeLog("two", time.Second, "Mend the other shop.")
	box.dir = project
	box.refused("FAIL  claude hooks in this project: no hook saw", "", "doctor")

	box.claudeHookSees("three")
	if status := box.ok("enforce", "status", "--project", "."); strings.Contains(status, "no hook saw") {
		t.Error(status)
	}
}
