package capture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/shell/background"
)

// runningVariable is set for the command. If that is an agent too, its hooks neither recall, record nor capture.
const runningVariable = "AGENT_KERNEL_CAPTURE"

// Running reports whether this process was started by a capture's command.
func Running() bool { return os.Getenv(runningVariable) != "" }

// Command is the user's setting.
type Command struct {
	// Line is run with sh.
	Line           string `json:"command"`
	TimeoutSeconds int    `json:"timeoutSeconds"`
}

// Ask gives the command a prompt, and returns what it printed. It runs in an empty folder, so that no repository's
// settings, hooks or programs come into play. When it ends or times out, so does all that it started.
func (c Command) Ask(ctx context.Context, prompt string) (string, error) {
	folder, err := os.MkdirTemp("", "agent-kernel-capture-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)

	ctx, cancel := context.WithTimeout(ctx, time.Duration(c.TimeoutSeconds)*time.Second)
	defer cancel()

	var stdout, stderr boundedText
	process := background.Shell(ctx, c.Line)
	process.Dir = folder
	process.Stdin = strings.NewReader(prompt)
	process.Stdout = &stdout
	process.Stderr = &stderr
	process.WaitDelay = 500 * time.Millisecond

	// With these, Claude Code would take itself for a part of the session that has just ended.
	process.Env = slices.DeleteFunc(gitcmd.WithoutRepository(os.Environ()), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == "CLAUDECODE" || name == "CLAUDE_PROJECT_DIR"
	})
	process.Env = append(process.Env, runningVariable+"=1", "PWD="+folder)

	err = background.RunInGroup(process)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return string(stdout), nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", fmt.Errorf("the command timed out after %d s", c.TimeoutSeconds)
	default:
		return "", fmt.Errorf("the command failed (%w): %q", err, excerpt(string(stderr)+" "+string(stdout)))
	}
}

// boundedText keeps the start of what is written to it.
type boundedText []byte

func (b *boundedText) Write(p []byte) (int, error) {
	const limit = 256 << 10
	*b = append(*b, p[:min(len(p), limit-len(*b))]...)
	return len(p), nil
}
