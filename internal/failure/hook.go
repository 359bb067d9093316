package failure

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/session/journal"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/redact"
)

// BeforeCommand is the step that offers the known fixes for a command, and warns of a retry with nothing changed.
func BeforeCommand(call *session.Call) {
	if call.Event.Tool.Action != host.Shell {
		return
	}

	line := call.CommandLine(call.Absolute(call.Event.Tool.Dir))
	offerFixes(call, line)
	watching(call, line.Dir, false, func(w *watch) { beforeRetry(call, w, line) })
}

// AfterCommand is the step that records a command. A failure is saved and answered, and a pass closes the failures
// that it ends.
func AfterCommand(call *session.Call) {
	if !call.HasCommand() {
		return
	}

	started := call.CommandStart()
	line := lineRunFrom(call, started.Dir)
	result := call.CommandOutcome()
	var exitCode *int
	if call.Event.Tool.Ending == host.Exited {
		exitCode = &call.Event.Tool.ExitCode
	}

	switch {
	case result.Outcome != cmdline.Failed:
		if !call.State.Excluded { // its commands must not become the fix of another session's failure
			watching(call, line.Dir, false, func(w *watch) { ranInWatch(call, w, line, result) })
		}
		call.ObserveTool("command_run", "", cmp.Or(result.ExitCode, exitCode))
		call.Withdraw(repeatTopic(line))
	case RunsGate(line):
		call.ObserveTool("command_run", "", exitCode) // the gate has saved and answered its own failures
	default:
		_, known := failed(call, line, result.ExitCode, call.FailureLog(), started.Since)
		if known != nil {
			call.Tell(known.ID, describeKnown(knownTitle, known, maxRepairDiff))
		}
	}
}

// lineRunFrom reads the event's command. If the folder of its `cd` is not there, the cd failed or was followed already.
func lineRunFrom(call *session.Call, startDir string) cmdline.Line {
	line := call.CommandLine(startDir)
	if fspath.IsFolder(line.Dir) {
		return line
	}

	for i := range line.Steps {
		if line.Steps[i].Dir == line.Dir {
			line.Steps[i].Dir = startDir
		}
	}
	line.Dir = startDir
	return line
}

// AfterEdit is the step that notes an edit for the commands that are failing in its checkout.
func AfterEdit(call *session.Call) {
	if call.Event.Tool.Action != host.Edit || call.Event.Tool.Ending != host.Exited || call.State.Excluded {
		return
	}

	for _, file := range call.Event.Tool.Files {
		path, _ := redact.Storable(fspath.Real(call.Absolute(file.Path)))
		watching(call, filepath.Dir(path), false, func(w *watch) {
			name := w.relative(path)
			step := trailStep{File: path}
			if !w.git || len(worktree.Ignored(call.Ctx, w.root, []string{name})) == 0 {
				step.Diff = cutDiff(worktree.DiffOf(name, file.Old, file.New), maxRepairDiff/2)
			}
			w.add(step)
		})
	}
}

// SweepWatches is the step that drops the watches of checkouts in which nothing has happened for a day.
func SweepWatches(call *session.Call) {
	if call.Event.Subagent != "" {
		return
	}

	for _, watched := range journal.List(watchJournals(call.Options.Home)) {
		if call.Now.UTC().Sub(watched.ChangedAt) <= session.AbandonedAfter {
			continue
		}
		j, err := journal.Open[watchState](call.Ctx, watched.Dir, 0)
		if err != nil {
			continue // a hook is at work there after all
		}
		j.Remove()
		call.OK(j.Close())
	}
}

// Tracker follows commands that the program runs itself, such as the gate's checks, as the hooks follow an agent's.
type Tracker struct{ run *session.Call }

// NewTracker returns a tracker for a command of the program, run by an agent.
func NewTracker(ctx context.Context, k *kernel.Kernel, agent string) Tracker {
	return Tracker{session.CommandCall(ctx, k, cmp.Or(agent, kernel.UnknownAgent))}
}

// TrackerOf returns a tracker for commands that a hook runs.
func TrackerOf(call *session.Call) Tracker { return Tracker{call} }

// Passed closes the open failures of a command.
func (t Tracker) Passed(line cmdline.Line) {
	watching(t.run, line.Dir, false, func(w *watch) {
		passed(t.run, w, commandKey(line.Core, line.Dir), false, line.Dir)
	})
}

// Failed saves a failure. It returns its lesson's id and, if the error is known, what to tell the agent.
func (t Tracker) Failed(line cmdline.Line, exitCode *int, output string, started db.Time) (lessonID, answer string) {
	lessonID, known := failed(t.run, line, exitCode, errorlog.Read(t.run.OwnSecrets(), output), started)
	if known == nil {
		return lessonID, ""
	}
	return lessonID, describeKnown(knownTitle, known, maxRepairDiff)
}

// RunsGate reports whether a line ends with one of our commands that run the gate.
func RunsGate(line cmdline.Line) bool {
	words := strings.Fields(line.Steps[len(line.Steps)-1].Text)
	return len(words) > 2 && slices.Contains([]string{"ak", "agent-kernel"}, filepath.Base(words[0])) &&
		slices.Contains([]string{"gate check", "review handoff"}, words[1]+" "+words[2])
}
