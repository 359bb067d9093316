package kernel

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/cmdline"
	"agent-kernel/internal/worktree"
)

// runsGate reports whether a line ends with one of our commands that run the gate.
func runsGate(line cmdline.Line) bool {
	words := strings.Fields(line.Steps[len(line.Steps)-1].Text)
	return len(words) > 2 && slices.Contains([]string{"ak", "agent-kernel"}, filepath.Base(words[0])) &&
		slices.Contains([]string{"gate check", "review handoff"}, words[1]+" "+words[2])
}

// learnFrom treats the gate's checks as it would the agent's own commands: a failure is captured and answered, and a pass closes its lesson.
func learnFrom(tracker Tracker, g *projectGate, report *GateReport, started db.Time) {
	for i := range report.Checks {
		check := &report.Checks[i]
		command, _ := clean(cmdline.Withhold(check.Command, worktree.Sensitive))
		line := cmdline.Parse(command, g.Root)

		switch {
		case check.OK:
			tracker.Passed(line)
		case check.TimedOut:
			check.Lesson, check.Known = tracker.Failed(line, nil, "Error: the check ran past the gate's time limit\n"+check.Output, started)
		default:
			check.Lesson, check.Known = tracker.Failed(line, &check.ExitCode, check.Output, started)
		}
	}
}
