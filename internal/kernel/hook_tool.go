package kernel

import (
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

// noteToolStart is the step that remembers where and when a command starts.
func noteToolStart(h *hookRun) {
	h.state.LastResult = ""
	if h.event.Tool.Action != host.Shell {
		return
	}

	dir, _ := clean(h.absolute(h.event.Tool.Dir))
	h.state.Running = lastOf(append(h.state.Running, runningCommand{h.call(), dir, h.now}), maxRunning)
}

// skipRepeatedResult is the step that knows a result which comes twice, because the hook is registered twice.
func skipRepeatedResult(h *hookRun) {
	h.skipsRest = h.event.Tool.CallID != "" && h.resultID() == h.state.LastResult
}

// noteFiles is the step that records which files a tool has read or edited.
func noteFiles(h *hookRun) {
	if h.event.Tool.Ending != host.Exited {
		return
	}

	switch h.event.Tool.Action {
	case host.Read:
		h.observeTool("file_read", "", nil)
	case host.Edit:
		h.observeTool("file_edit", "", nil)
		h.state.LastEdit = &recentEdit{h.toolFiles(), h.now}
	}
}

// noteToolEnd is the last step after a tool.
func noteToolEnd(h *hookRun) {
	h.state.Running = slices.DeleteFunc(h.state.Running, func(r runningCommand) bool { return r.Call == h.call() })
	h.state.LastResult = h.resultID()
}

// call identifies a tool's call across its two events, also on hosts that give no id.
func (h *hookRun) call() string {
	t := h.event.Tool
	return digest(h.event.Subagent + t.CallID + t.Command)[:12]
}

func (h *hookRun) resultID() string {
	return once(h, "result", func() string {
		t := h.event.Tool
		return digest(h.event.Subagent + t.CallID + t.Command + t.Output)[:16]
	})
}

// toolFiles returns the absolute paths of the files that the event's tool names.
func (h *hookRun) toolFiles() (paths []string) {
	for _, file := range h.event.Tool.Files {
		path, _ := clean(h.absolute(file.Path))
		paths = append(paths, path)
	}
	return union(paths)
}

// hasCommand reports whether the event's tool runs a shell command.
func (h *hookRun) hasCommand() bool {
	return h.event.Tool.Action == host.Shell && strings.TrimSpace(h.event.Tool.Command) != ""
}

// commandLine reads the event's command, without its secrets.
func (h *hookRun) commandLine(startDir string) cmdline.Line {
	command, _ := clean(cmdline.Withhold(h.event.Tool.Command, worktree.Sensitive))
	dir, _ := clean(startDir)
	return cmdline.Parse(command, dir)
}

// commandStart returns where and when the event's command started.
func (h *hookRun) commandStart() runningCommand {
	t := h.event.Tool

	// Claude Code's folder has by now followed the command's own cd, so the one from before it ran is better.
	started := runningCommand{Dir: h.absolute(t.Dir), Since: h.now}
	for _, running := range h.state.Running {
		if running.Call != h.call() {
			continue
		}
		started.Since = running.Since
		if t.Dir == "" {
			started.Dir = running.Dir
		}
	}
	return started
}

// commandFailed reports whether the event is the result of a command that failed.
func (h *hookRun) commandFailed() bool {
	return h.hasCommand() && h.commandOutcome().Outcome == cmdline.Failed
}

// commandOutcome says how the event's command ended.
func (h *hookRun) commandOutcome() cmdline.Result {
	if h.outcome == nil {
		h.outcome = new(h.outcomeOf(h.commandLine(h.event.Dir)))
	}
	return *h.outcome
}
