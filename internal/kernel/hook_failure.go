package kernel

import (
	"cmp"
	"context"
	"path/filepath"

	"agent-kernel/db"
	"agent-kernel/internal/cmdline"
	"agent-kernel/internal/host"
	"agent-kernel/internal/journal"
	"agent-kernel/internal/worktree"
)

// beforeCommand is the step that offers the known fixes for a command, and warns of a retry with nothing changed.
func (h *hookRun) beforeCommand() {
	if h.event.Tool.Action != host.Shell {
		return
	}

	line := h.commandLine(h.absolute(h.event.Tool.Dir))
	h.offerFixes(line)
	h.watching(line.Dir, false, func(w *watch) { h.beforeRetry(w, line) })
}

// afterCommand is the step that records a command. A failure is saved and answered, and a pass closes the failures that it ends.
func (h *hookRun) afterCommand() {
	if !h.hasCommand() {
		return
	}

	started := h.commandStart()
	line := lineRunFrom(h, started.Dir)
	result := h.commandOutcome()
	var exitCode *int
	if h.event.Tool.Ending == host.Exited {
		exitCode = &h.event.Tool.ExitCode
	}

	switch {
	case result.Outcome != cmdline.Failed:
		if !h.state.Excluded { // its commands must not become the fix of another session's failure
			h.watching(line.Dir, false, func(w *watch) { h.ranInWatch(w, line, result) })
		}
		h.observeTool("command_run", "", cmp.Or(result.ExitCode, exitCode))
		h.withdraw(repeatTopic(line))
	case runsGate(line):
		h.observeTool("command_run", "", exitCode) // the gate has saved and answered its own failures
	default:
		_, known := h.failed(line, result.ExitCode, h.failureLog(), started.Since)
		if known != nil {
			h.tell(known.ID, describeKnown(knownTitle, known, maxRepairDiff))
		}
	}
}

// lineRunFrom reads the event's command. If the folder of its `cd` is not there, the cd failed or was followed already.
func lineRunFrom(h *hookRun, startDir string) cmdline.Line {
	line := h.commandLine(startDir)
	if isFolder(line.Dir) {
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

// afterEdit is the step that notes an edit for the commands that are failing in its checkout.
func (h *hookRun) afterEdit() {
	if h.event.Tool.Action != host.Edit || h.event.Tool.Ending != host.Exited || h.state.Excluded {
		return
	}

	for _, file := range h.event.Tool.Files {
		path, _ := clean(realPath(h.absolute(file.Path)))
		h.watching(filepath.Dir(path), false, func(w *watch) {
			name := w.relative(path)
			step := trailStep{File: path}
			if !w.git || len(worktree.Ignored(h.ctx, w.root, []string{name})) == 0 {
				step.Diff = cutDiff(worktree.DiffOf(name, file.Old, file.New), maxRepairDiff/2)
			}
			w.add(step)
		})
	}
}

// sweepWatches is the step that drops the watches of checkouts in which nothing has happened for a day.
func sweepWatches(h *hookRun) {
	if h.event.Subagent != "" {
		return
	}

	for _, watched := range journal.List(watchJournals(h.options.Home)) {
		if h.now.UTC().Sub(watched.ChangedAt) <= abandonedAfter {
			continue
		}
		j, err := journal.Open[watchState](h.ctx, watched.Dir, 0)
		if err != nil {
			continue // a hook is at work there after all
		}
		j.Remove()
		h.ok(j.Close())
	}
}

// Tracker follows commands that the program runs itself, such as the gate's checks, as the hooks follow an agent's.
type Tracker struct{ run *hookRun }

// NewTracker returns a tracker for a command of the program, run by an agent.
func NewTracker(ctx context.Context, k *Kernel, agent string) Tracker {
	return Tracker{commandCall(ctx, k, cmp.Or(agent, unknownAgent))}
}

// TrackerOf returns a tracker for commands that a hook runs.
func TrackerOf(h *hookRun) Tracker { return Tracker{h} }

// Passed closes the open failures of a command.
func (t Tracker) Passed(line cmdline.Line) {
	t.run.watching(line.Dir, false, func(w *watch) { t.run.passed(w, commandKey(line.Core, line.Dir), false, line.Dir) })
}

// Failed saves a failure. It returns its lesson's id and, if the error is known, what to tell the agent.
func (t Tracker) Failed(line cmdline.Line, exitCode *int, output string, started db.Time) (lessonID, answer string) {
	lessonID, known := t.run.failed(line, exitCode, readLog(t.run.ownSecrets(), output), started)
	if known == nil {
		return lessonID, ""
	}
	return lessonID, describeKnown(knownTitle, known, maxRepairDiff)
}
