//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent-kernel/internal/host"
	"agent-kernel/internal/session"
)

func TestKnowledgeThatArrivesMidSessionReachesTheNextEdit(t *testing.T) {
	b := newSandbox(t)
	b.ak("project", "trust")
	a := b.agent(host.Claude)
	a.begin()
	b.write(".agents/knowledge/lessons/readme.md", "ignored")
	b.write(".agents/knowledge/lessons/wrap.md", "---\nrefs: [README.md]\n---\nWrap lines at eighty.\n")
	b.sh("git add -A && git commit -qm lesson")
	before, after := a.edit("README.md", "project", "Project")
	contains(t, before+after, "Wrap lines at eighty.")
	b.logIsEmpty()
}

const outboxAnswer = `{"items": [{"type": "architecture", "text": "Orders are written only through the outbox.", "files": ["new.go", "gone.go"], "level": "critical"}]}`

// capturing turns capture on with a command that keeps its prompt, and then runs a script that the test can change.
func (b *sandbox) capturing(script string, flags ...string) {
	b.write("../model.sh", script)
	b.ak(append([]string{"capture", "enable", "--command", `cat > "$HOME/prompt"; sh "$HOME/model.sh"`}, flags...)...)
}

func (a *agent) end() {
	a.hook(`{"hook_event_name":"SessionEnd","session_id":"` + a.session + `"}`)
}

// awaitCapture waits until the background process has dealt with the session, and has let go of the home.
func (a *agent) awaitCapture() {
	a.t.Helper()
	for start := time.Now(); strings.Contains(a.sh("ps -A -o args="),
		"--session session_claude_"+a.session+"\n"); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			a.t.Fatal("the capture does not end")
		}
	}
}

func TestASessionsChangesBecomeProposals(t *testing.T) {
	b := newSandbox(t)
	b.ak("mode", "set", "bypass")
	// The command goes on only once the hook has returned.
	b.capturing(`until [ -e "$HOME/go" ]; do sleep 0.05; done; echo 'Here you are: ` + outboxAnswer + `'`)
	b.write("earlier.txt", "from before the session\n")
	a := b.agent(host.Claude)
	a.begin()
	b.sh("echo committed > a.txt && git add a.txt && git commit -qm a && echo uncommitted >> README.md && echo PASS=plum > .env")
	a.run(`echo 'untracked <private>plum</private>' > new.go`)
	b.write("diary.txt", "the user's own\n")
	a.begin() // as after a compaction
	a.end()
	b.write("../go", "")
	a.awaitCapture()
	prompt := b.sh(`cat "$HOME/prompt"`)
	contains(t, prompt, "+committed", "+uncommitted", "+untracked")
	lacks(t, prompt, "plum", "from before", "diary", "the user's own")
	b.neverStored("plum")

	again := b.agent(host.Claude)
	again.begin()
	again.run("echo more > b.txt")
	again.end()
	again.awaitCapture()
	inbox := b.inbox()
	if len(inbox) != 1 || inbox[0].Level != "standard" || inbox[0].Scope != "project" ||
		strings.Join(inbox[0].Files, " ") != "new.go" {
		t.Errorf("the inbox holds %+v", inbox)
	}
	b.logIsEmpty()
}

func TestAFailedCaptureIsLoggedAndKept(t *testing.T) {
	for script, logged := range map[string]string{
		"sleep 99":                "timed out",
		"echo Sorry.":             "no JSON",
		"echo no key >&2; exit 3": "no key",
		`echo '[{"type": "lesson", "text": "x"}]'`: "no item of the answer is valid",
	} {
		t.Run(logged, func(t *testing.T) {
			b := newSandbox(t)
			b.capturing(script, "--timeout", "3")
			a := b.agent(host.Claude)
			a.begin()
			a.run("echo outbox > new.go")
			a.end()
			a.awaitCapture()
			contains(t, b.ak("capture", "status"), logged, "1 session")
			b.write("../model.sh", "echo '"+outboxAnswer+"'")
			b.sh("rm new.go")
			contains(t, b.ak("capture", "retry"), "1 new proposal")
			contains(t, b.sh(`cat "$HOME/prompt"`), "+outbox")
			contains(t, b.ak("capture", "status", "--json"), `"waiting": 0`)
		})
	}
}

func TestSomeSessionsAreNotCaptured(t *testing.T) {
	for name, session := range map[string]func(*agent){
		"off": func(a *agent) {
			a.ak("capture", "disable")
			a.begin()
		},
		"excluded": func(a *agent) {
			a.begin()
			a.prompt(session.ExclusionMarker)
		},
		"its own": func(a *agent) {
			a.hookProgram = []string{"env", "AGENT_KERNEL_CAPTURE=1", a.hookProgram[0]}
			a.begin()
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newSandbox(t)
			b.capturing("echo '" + outboxAnswer + "'")
			b.write(".agents/config.yaml", "auto_capture: true\n")
			a := b.agent(host.Claude)
			session(a)
			b.write("new.go", "outbox\n")
			a.end()
			a.awaitCapture()
			if _, err := os.Stat(filepath.Join(b.home, "prompt")); err == nil {
				t.Error("the command was run")
			}
		})
	}
}
