package kernel

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/cmdline"
	"agent-kernel/internal/host"
	"agent-kernel/internal/worktree"
)

// runningCommand is a command between its two events.
type runningCommand struct {
	Call, Dir string
	Since     db.Time
}

// recentEdit is an edit that has just been made.
type recentEdit struct {
	Files []string
	At    db.Time
}

const maxRunning = 16

func (h *hookRun) beforeTool() {
	switch h.event.Tool.Action {
	case host.Shell:
		h.beforeCommand()
	case host.Edit:
		h.beforeEdit()
	}
	h.state.LastResult = ""
}

func (h *hookRun) afterTool() {
	t := h.event.Tool
	result := digest(h.event.Subagent + t.CallID + t.Command + t.Output)[:16]
	if t.CallID != "" && result == h.state.LastResult {
		return
	}
	switch {
	case t.Action == host.Shell && strings.TrimSpace(t.Command) != "":
		h.afterCommand()
	case t.Action == host.Read && t.Ending == host.Exited:
		h.observeTool("file_read", "", nil)
	case t.Action == host.Edit && t.Ending == host.Exited:
		h.afterEdit()
	}
	if !h.handedOver() {
		h.noteHabits()
		h.state.Running = slices.DeleteFunc(h.state.Running, func(r runningCommand) bool { return r.Call == h.call() })
		h.state.LastResult = result
	}
}

func (h *hookRun) afterEdit() {
	h.observeTool("file_edit", "", nil)
	h.state.LastEdit = &recentEdit{h.toolFiles(), h.now}
	for _, file := range h.event.Tool.Files {
		path, _ := clean(realPath(h.absolute(file.Path)))
		h.watching(filepath.Dir(path), false, func(w *watch) {
			step := trailStep{File: path}
			if name := w.relative(path); !w.git || len(worktree.Ignored(h.ctx, w.root, []string{name})) == 0 {
				step.Diff = cutDiff(worktree.DiffOf(w.relative(path), file.Old, file.New), maxRepairDiff/2)
			}
			w.add(step)
		})
	}
}

// call identifies a tool's call across its two events, also on hosts that give no id.
func (h *hookRun) call() string {
	t := h.event.Tool
	return digest(h.event.Subagent + t.CallID + t.Command)[:12]
}

// commandLine reads the event's command, without its secrets.
func (h *hookRun) commandLine(startDir string) cmdline.Line {
	command, _ := clean(cmdline.Withhold(h.event.Tool.Command, worktree.Sensitive))
	dir, _ := clean(startDir)
	return cmdline.Parse(command, dir)
}

func (h *hookRun) beforeCommand() {
	dir, _ := clean(h.absolute(h.event.Tool.Dir))
	line := h.commandLine(dir)
	if h.offerFixes(line); h.handedOver() {
		return
	}
	h.state.Running = lastOf(append(h.state.Running, runningCommand{h.call(), dir, h.now}), maxRunning)
	h.watching(line.Dir, false, func(w *watch) { h.beforeRetry(w, line) })
}

// commandStart returns where and when the event's command started.
func (h *hookRun) commandStart() runningCommand {
	t := h.event.Tool
	// Claude Code's folder has by now followed the command's own cd, so the one from before it ran is better.
	started := runningCommand{Dir: h.absolute(t.Dir), Since: h.now}
	for _, running := range h.state.Running {
		if running.Call == h.call() {
			started.Since = running.Since
			if t.Dir == "" {
				started.Dir = running.Dir
			}
		}
	}
	return started
}

func (h *hookRun) afterCommand() {
	t, started := h.event.Tool, h.commandStart()
	line := h.commandLine(started.Dir)
	if !isFolder(line.Dir) { // the cd failed, or was followed already
		for i := range line.Steps {
			if line.Steps[i].Dir == line.Dir {
				line.Steps[i].Dir = started.Dir
			}
		}
		line.Dir = started.Dir
	}
	result := h.outcomeOf(line)
	var exitCode *int
	if t.Ending == host.Exited {
		exitCode = &t.ExitCode
	}
	if result.Outcome == cmdline.Failed {
		if h.handOver() {
			return
		}
		// The gate has captured and answered its own failures.
		if runsGate(line) {
			h.observeTool("command_run", "", exitCode)
		} else if _, known := h.failed(line, result, started.Since); known != nil {
			h.tell(known.ID, describeKnown(knownTitle, known, maxRepairDiff))
		}
	} else {
		if h.watching(line.Dir, false, func(w *watch) { h.ranInWatch(w, line, result) }); h.handedOver() {
			return
		}
		h.observeTool("command_run", "", cmp.Or(result.ExitCode, exitCode))
		h.withdraw(repeatTopic(line))
	}
}
