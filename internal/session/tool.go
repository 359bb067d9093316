package session

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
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

// NoteToolStart is the step that remembers where and when a command starts.
func NoteToolStart(call *Call) {
	call.State.LastResult = ""
	if call.Event.Tool.Action != host.Shell {
		return
	}

	dir, _ := redact.Storable(call.Absolute(call.Event.Tool.Dir))
	call.State.Running = lists.Last(append(call.State.Running, runningCommand{call.ToolCallID(), dir, call.Now}),
		maxRunning)
}

// SkipRepeatedResult is the step that knows a result which comes twice, because the hook is registered twice.
func SkipRepeatedResult(call *Call) {
	call.SkipsRest = call.Event.Tool.CallID != "" && call.resultID() == call.State.LastResult
}

// NoteFiles is the step that records which files a tool has read or edited.
func NoteFiles(call *Call) {
	if call.Event.Tool.Ending != host.Exited {
		return
	}

	switch call.Event.Tool.Action {
	case host.Read:
		call.ObserveTool("file_read", "", nil)
	case host.Edit:
		call.ObserveTool("file_edit", "", nil)
		call.State.LastEdit = &recentEdit{call.ToolFiles(), call.Now}
	}
}

// NoteToolEnd is the last step after a tool.
func NoteToolEnd(call *Call) {
	call.State.Running = slices.DeleteFunc(call.State.Running, func(r runningCommand) bool {
		return r.Call == call.ToolCallID()
	})
	call.State.LastResult = call.resultID()
}

// ToolCallID identifies a tool's call across its two events, also on hosts that give no id.
func (call *Call) ToolCallID() string {
	t := call.Event.Tool
	return kernel.Digest(call.Event.Subagent + t.CallID + t.Command)[:12]
}

func (call *Call) resultID() string {
	return Once(call, "result", func() string {
		t := call.Event.Tool
		return kernel.Digest(call.Event.Subagent + t.CallID + t.Command + t.Output)[:16]
	})
}

// ToolFiles returns the absolute paths of the files that the event's tool names.
func (call *Call) ToolFiles() (paths []string) {
	for _, file := range call.Event.Tool.Files {
		path, _ := redact.Storable(call.Absolute(file.Path))
		paths = append(paths, path)
	}
	return lists.Distinct(paths)
}

// HasCommand reports whether the event's tool runs a shell command.
func (call *Call) HasCommand() bool {
	return call.Event.Tool.Action == host.Shell && strings.TrimSpace(call.Event.Tool.Command) != ""
}

// CommandLine reads the event's command, without its secrets.
func (call *Call) CommandLine(startDir string) cmdline.Line {
	command, _ := redact.Storable(cmdline.Withhold(call.Event.Tool.Command, worktree.Sensitive))
	dir, _ := redact.Storable(startDir)
	return cmdline.Parse(command, dir)
}

// CommandStart returns where and when the event's command started.
func (call *Call) CommandStart() runningCommand {
	t := call.Event.Tool
	if call.job != nil {
		return runningCommand{Dir: call.job.Dir, Since: call.job.Since}
	}

	// Claude Code's folder has by now followed the command's own cd, so the one from before it ran is better.
	started := runningCommand{Dir: call.Absolute(t.Dir), Since: call.Now}
	for _, running := range call.State.Running {
		if running.Call != call.ToolCallID() {
			continue
		}
		started.Since = running.Since
		if t.Dir == "" {
			started.Dir = running.Dir
		}
	}
	return started
}

// CommandFailed reports whether the event is the result of a command that failed.
func (call *Call) CommandFailed() bool {
	return call.HasCommand() && call.CommandOutcome().Outcome == cmdline.Failed
}

// CommandOutcome says how the event's command ended.
func (call *Call) CommandOutcome() cmdline.Result {
	if call.outcome == nil {
		call.outcome = new(call.outcomeOf(call.CommandLine(call.Event.Dir)))
	}
	return *call.outcome
}

func (call *Call) CallText() string {
	if t := call.Event.Tool; t.Action == host.Edit {
		return kernel.Digest(fmt.Sprintf("%#v", t.Files))
	}
	return call.Event.Tool.Command
}

func (call *Call) EditedPaths() (paths []string) {
	if call.Event.Tool.Action == host.Edit {
		for _, file := range call.Event.Tool.Files {
			paths = append(paths, call.Absolute(file.Path))
		}
	}
	return paths
}

// Reading is what the event's tool would read.
func (call *Call) Reading() (reading cmdline.Reading) {
	t := call.Event.Tool
	place := func(path string) string {
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
			return filepath.Join(home, path[2:])
		}
		return call.Absolute(path)
	}

	if t.Action == host.Shell {
		return cmdline.ReadingOf(t.Command, call.Absolute(t.Dir))
	}

	for _, within := range t.Within {
		if path := place(within); fspath.IsFolder(path) {
			reading.Searches = append(reading.Searches, cmdline.Search{Dir: path, All: t.AlsoIgnored}.Narrowed(t.Globs))
		} else {
			reading.Files = append(reading.Files, path)
		}
	}
	for _, file := range t.Files {
		reading.Files = append(reading.Files, place(file.Path))
	}
	return reading
}
