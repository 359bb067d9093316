package kernel

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/cmdline"
	"agent-kernel/internal/host"
	"agent-kernel/internal/worktree"
)

// outsideHooks lets a command take part in the loop from failure to fix, as a session that lasts for this call alone.
func (k *Kernel) outsideHooks(ctx context.Context, caller Caller) *hookRun {
	return &hookRun{ctx: ctx, options: HookOptions{Options: k.options}, opened: k, now: db.TimeOf(time.Now()),
		event: host.Event{Host: host.Name(cmp.Or(caller.Name, unknownAgent)), Dir: k.options.Dir}, state: &hookSession{Dir: k.options.Dir}}
}

// runsGate reports whether a line ends with one of our commands that run the gate.
func runsGate(line cmdline.Line) bool {
	words := strings.Fields(line.Steps[len(line.Steps)-1].Text)
	return len(words) > 2 && slices.Contains([]string{"ak", "agent-kernel"}, filepath.Base(words[0])) &&
		slices.Contains([]string{"gate check", "review handoff"}, words[1]+" "+words[2])
}

// learnFrom treats the gate's checks as it would the agent's own commands: a failure is captured and answered, and a pass closes its lesson.
func (h *hookRun) learnFrom(g *projectGate, report *GateReport, started db.Time) {
	for i := range report.Checks {
		check := &report.Checks[i]
		command, _ := clean(cmdline.Withhold(check.Command, worktree.Sensitive))
		line := cmdline.Parse(command, g.Root)
		if check.OK {
			h.watching(line.Dir, false, func(w *watch) { h.passed(w, commandKey(line.Core, line.Dir), false, line.Dir) })
			continue
		}
		result := cmdline.Result{Outcome: cmdline.Failed, ExitCode: &check.ExitCode, Output: check.Output}
		if check.TimedOut {
			result.ExitCode, result.Output = nil, "Error: the check ran past the gate's time limit\n"+check.Output
		}
		var known *db.Lesson
		if check.Lesson, known = h.failed(line, result, started); known != nil {
			check.Known = describeKnown(knownTitle, known, maxRepairDiff)
		}
	}
}
