package hook

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/shell/background"
)

// BackgroundVariable is set for the commands that a hook starts. Nobody sees their output, so they must not
// carry out a pending import.
const BackgroundVariable = "AGENT_KERNEL_FROM_HOOK"

// fullProgram returns the path of agent-kernel: this program, or the one beside it. PATH is not searched, since
// another version, or the npm tool, may be first on it.
func (ex exchange) fullProgram() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil || ex.options.Upgrade != nil {
		return self, err
	}

	name := "agent-kernel"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(filepath.Dir(self), name), nil
}

// runFullProgram has the full program answer. It runs as a child rather than in our place, because a fatal error of
// the Go runtime exits with 2, which hosts would take for a denial.
func (ex exchange) runFullProgram(ctx context.Context) (answer []byte, started bool, err error) {
	program, err := ex.fullProgram()
	if err != nil {
		return nil, false, err
	}

	var stdout, stderr bytes.Buffer
	process := exec.CommandContext(ctx, program, append([]string{"hook"}, ex.options.Args...)...)
	process.Stdin = bytes.NewReader(ex.payload)
	process.Stdout = &stdout
	process.Stderr = &stderr
	process.WaitDelay = gitcmd.WaitDelay
	if err := process.Start(); err != nil {
		return nil, false, fmt.Errorf("agent-kernel must be installed beside agent-kernel-hook: %w", err)
	}
	if err := process.Wait(); err != nil {
		return nil, true, fmt.Errorf("%s hook: %w: %s", program, err, stderr.String())
	}

	return stdout.Bytes(), true, nil
}

// startFull starts a command of the full program, and does not wait for it.
func (ex exchange) startFull(args ...string) error {
	program, err := ex.fullProgram()
	if err != nil {
		return err
	}
	environment := []string{kernel.HomeVariable + "=" + ex.home, BackgroundVariable + "=1"}
	return background.Start(program, ex.home, environment, args...)
}

// syncTranscript saves the conversation as an episode once it is over. OpenCode tells only when it is idle.
func (ex exchange) syncTranscript() error {
	sync := []string{"episode", "sync", "--agent", string(ex.event.Host)}
	switch e := ex.event; e.Host {
	case host.Claude, host.Codex, host.Gemini, host.Copilot:
		if e.Kind == host.SessionEnd && e.Transcript != "" {
			return ex.startFull(append(sync, "--transcript", e.Transcript)...)
		}
	case host.OpenCode:
		if e.Kind == host.TurnEnd && e.Session != "" {
			return ex.startFull(append(sync, "--session", e.Session)...)
		}
	}

	return nil
}
