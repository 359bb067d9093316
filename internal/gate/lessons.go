package gate

import (
	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/redact"
)

// learnFrom treats the gate's checks as it would the agent's own commands: a failure is captured and answered, and a
// pass closes its lesson.
func learnFrom(tracker failure.Tracker, g *Gate, report *Report, started db.Time) {
	for i := range report.Checks {
		check := &report.Checks[i]
		command, _ := redact.Storable(cmdline.Withhold(check.Command, worktree.Sensitive))
		line := cmdline.Parse(command, g.Root)

		switch {
		case check.OK:
			tracker.Passed(line)
		case check.TimedOut:
			check.Lesson, check.Known = tracker.Failed(line, nil,
				"Error: the check ran past the gate's time limit\n"+check.Output, started)
		default:
			check.Lesson, check.Known = tracker.Failed(line, &check.ExitCode, check.Output, started)
		}
	}
}
