package checks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/shell/background"
)

// RunningVariable holds the project's root while one of its commands runs, so that a check cannot start the gate again.
const RunningVariable = "AGENT_KERNEL_GATE"

// Result is how a check ended.
type Result struct {
	Check
	OK bool `json:"ok"`
	// ExitCode is -1 for a command that was killed or did not start.
	ExitCode     int   `json:"exitCode"`
	TimedOut     bool  `json:"timedOut,omitempty"`
	Milliseconds int64 `json:"milliseconds"`
	// Output has both streams. Of a long one, the start and the end are kept.
	Output string `json:"output,omitempty"`
	// Shortened says that its middle was dropped.
	Shortened bool `json:"-"`
}

// Ending words how a check that did not pass ended.
func (r Result) Ending() string {
	if r.TimedOut {
		return fmt.Sprintf("timed out after %.0f s", float64(r.Milliseconds)/1000)
	}
	return fmt.Sprintf("exit code %d", r.ExitCode)
}

// Run runs a command with sh at the project's root, without input. When it ends or times out, so does all that it
// started.
func (s *Settings) Run(ctx context.Context, check Check, timeout time.Duration, env ...string) Result {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	var output boundedOutput
	process := background.Shell(ctx, check.Command)
	process.Dir = s.Root
	process.Stdout = &output
	process.Stderr = &output
	process.WaitDelay = 500 * time.Millisecond

	// In a git hook, the environment would point the tests' own git commands at this repository.
	process.Env = slices.Concat(gitcmd.WithoutRepository(os.Environ()),
		[]string{RunningVariable + "=" + s.Root, "PWD=" + s.Root}, env)
	start := time.Now()
	err := background.RunInGroup(process)

	r := Result{
		Check:        check,
		ExitCode:     process.ProcessState.ExitCode(),
		Milliseconds: time.Since(start).Milliseconds(),
		Output:       output.String(),
		Shortened:    output.dropped > 0,
	}

	r.OK = r.ExitCode == 0
	r.TimedOut = !r.OK && errors.Is(ctx.Err(), context.DeadlineExceeded)
	if process.ProcessState == nil && !r.TimedOut {
		r.Output = fmt.Sprint("it could not be started: ", err)
	}
	return r
}

// keptOutput is how many bytes are kept of each end of a command's output.
const keptOutput = 256 << 10

type boundedOutput struct {
	head, tail []byte
	dropped    int
}

func (o *boundedOutput) Write(p []byte) (int, error) {
	room := min(keptOutput-len(o.head), len(p))
	o.head = append(o.head, p[:room]...)
	o.tail = append(o.tail, p[room:]...)
	if extra := len(o.tail) - keptOutput; extra > keptOutput {
		o.tail = o.tail[:copy(o.tail, o.tail[extra:])]
		o.dropped += extra
	}
	return len(p), nil
}

func (o *boundedOutput) String() string {
	head := string(o.head)
	tail := string(o.tail)
	if o.dropped == 0 {
		return head + tail
	}
	// Whole lines only, since half a secret is not recognised.
	_, tail, _ = strings.Cut(tail, "\n")
	return fmt.Sprintf("%s[about %d KiB left out]\n%s", head[:strings.LastIndexByte(head, '\n')+1], o.dropped>>10, tail)
}
