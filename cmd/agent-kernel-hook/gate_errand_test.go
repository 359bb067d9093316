//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"agent-kernel/internal/host"
)

// openPrograms lets a user other than root start the programs.
var openPrograms = sync.OnceValue(func() error { return os.Chmod(filepath.Dir(bin), 0o755) })

// inSandbox runs one of our commands as Codex's shell does, unable to write the store, while the hooks around it can.
// It returns what the hook tells the model.
func (a *agent) inSandbox(args string) string {
	a.t.Helper()
	must(a.t, openPrograms())
	must(a.t, os.Chmod(filepath.Dir(a.home), 0o755))
	command := "'" + filepath.Join(bin, "agent-kernel") + "' " + args

	_, after := a.tool("shell-ok", fields{"command": command}, func(string) (string, fields) {
		a.sh("chmod -R a+rX ~ && chmod -R a-w ~/.agent-kernel && git config --global safe.directory '*'")
		defer a.sh("chmod -R u+w ~/.agent-kernel")

		confined := *a.sandbox
		confined.prepare = func(process *exec.Cmd) {
			process.Env = append(process.Env, "CODEX_THREAD_ID=whatever")
			if os.Getuid() == 0 {
				process.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
			}
		}
		return "", fields{"tool_response": confined.sh(command)}
	})
	return after
}

const wholeBriefing = "review handoff --task a --context b --constraints c --verify d"

func TestAReviewIsHandedOffFromASandboxOnlyOnceTheHookHasSeenThePass(t *testing.T) {
	b := newSandbox(t)
	b.gated("profile = 'dual-review'\n")
	a := b.agent(host.Codex)
	a.prompt("Work.")
	b.write("app.conf", "pad = off\n")
	contains(t, a.inSandbox("review handoff --task a"), "not done", "the briefing lacks")
	contains(t, a.inSandbox(wholeBriefing), "End your turn")
	contains(t, a.finish(false), checkError)
	contains(t, b.ak("review", "status"), "is draft")

	b.write("app.conf", "pad = on\n")
	silent(t, a.finish(true))
	contains(t, b.ak("review", "status"), "is handed-off", "by codex", "app.conf")

	contains(t, a.inSandbox("review answer --agent gemini --verdict pass --evidence app.conf:1"), "the reviewer is the author")
	contains(t, a.inSandbox("review accept --json"), "not done", "the reviewer is the author")
}

func TestAnotherAgentsWorkIsReviewedFromASandbox(t *testing.T) {
	for profile, want := range map[string]string{"dual-review": "is accepted", "governed": "only a person"} {
		t.Run(profile, func(t *testing.T) {
			b := newSandbox(t)
			b.gated("profile = '" + profile + "'\n")
			b.sh("'" + filepath.Join(bin, "agent-kernel") + "' " + wholeBriefing + " --agent claude")
			a := b.agent(host.Codex)
			a.prompt("Review it.")
			contains(t, a.inSandbox("review answer --verdict pass --evidence app.conf:1"), "is answered")
			if profile == "governed" {
				b.write("../agent-kernel-errand-1.json", `{"action": "review accept", "root": "`+b.dir+`"}`)
				contains(t, a.run("echo Errand: ~/agent-kernel-errand-1.json"), want)
				return
			}
			contains(t, a.inSandbox("review accept"), want)
		})
	}
}

func TestAGapIsReportedFromASandbox(t *testing.T) {
	b := newSandbox(t)
	b.gated("max_failures = 1\n")
	a := b.agent(host.Codex)
	a.prompt("Turn the pad off.")
	const report = "gate wrap-gap 'The pad must be off, and the check wants it on.'"
	contains(t, a.inSandbox(report), "too early to give up")

	b.write("app.conf", "pad = off\n")
	contains(t, a.finish(false), "wrap-gap")
	contains(t, a.inSandbox(report), "Your report is saved")
	contains(t, b.ak("gate", "status"), "Left unfinished by codex", "The pad must be off")
}
