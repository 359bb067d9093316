package transcript

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/failure"
	"agent-kernel/internal/host"
)

// copilotRecord is a line of Copilot CLI's events.jsonl, which holds a session and its subagents.
type copilotRecord struct {
	Type      string
	Timestamp moment
	// AgentID is set for a subagent's records.
	AgentID string
	Data    struct {
		SessionID string
		Context   struct{ Cwd string }

		// Source is set for a message that no person typed.
		Content, Source string

		ToolCallID, ToolName string
		Arguments            json.RawMessage
		Success              bool
		Result               struct{ Content string }

		HookType string
		Output   struct{ Decision, Reason string }
	}
}

// copilotSubjects are the first parts of the types of Copilot's records. Most of those say nothing that is kept.
var copilotSubjects = []string{
	"session", "user", "assistant", "tool", "system", "hook", "subagent", "skill", "permission", "abort",
}

func copilotFolder(home string, getenv func(string) string) Folder {
	copilot := cmp.Or(getenv("COPILOT_HOME"), filepath.Join(home, ".copilot"))
	return Folder{Agent: Copilot, Path: filepath.Join(copilot, "session-state"), Glob: "*/events.jsonl"}
}

// awaitCopilotsLog gives Copilot a moment to close a log. It writes late, so the last turn is missing when it tells the
// hook that the session is over. A session that goes on is read as it stands.
func awaitCopilotsLog(ctx context.Context, path string) {
	const patience, pause = 3 * time.Second, 50 * time.Millisecond

	for deadline := time.Now().Add(patience); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(pause) {
		if host.IsCopilotsLogClosed(path) {
			return
		}
	}
}

func isCopilotsHeader(line []byte) bool {
	var r struct{ Type string }
	return decode(line, &r) && r.Type == "session.start"
}

func (b *builder) copilot(line []byte) outcome {
	var r copilotRecord
	if !decode(line, &r) {
		return unreadable
	}

	switch r.Type {
	case "session.start":
		b.date(r.Timestamp)
		b.facts.Session = cmp.Or(b.facts.Session, r.Data.SessionID)
		b.facts.Folder = cmp.Or(b.facts.Folder, r.Data.Context.Cwd)
	case "user.message":
		b.copilotPrompt(&r)
	case "hook.end":
		if r.Data.HookType == "agentStop" && r.Data.Output.Decision == "block" {
			b.stopFeedback = r.Data.Output.Reason
		}
	case "assistant.message":
		b.say(b.begin("", r.Timestamp), assistant, r.Data.Content)
	case "tool.execution_start":
		b.copilotCall(&r)
	case "tool.execution_complete":
		b.copilotResult(&r)
	default:
		if subject, _, _ := strings.Cut(r.Type, "."); !slices.Contains(copilotSubjects, subject) {
			return unknown
		}
	}

	return understood
}

// copilotPrompt keeps a message in the user's role as the user's only if a person typed it.
func (b *builder) copilotPrompt(r *copilotRecord) {
	if r.AgentID != "" {
		b.say(b.begin("", r.Timestamp), assistant, r.Data.Content) // a task, which the main agent wrote
		return
	}

	// Feedback begins no message, so the bookmark stays before the hook's record, by which the next reading knows it.
	isFeedback := b.stopFeedback != "" && r.Data.Content == b.stopFeedback
	b.stopFeedback = ""
	if !isFeedback && (r.Data.Source == "" || r.Data.Source == "user") {
		b.say(b.begin("", r.Timestamp), user, r.Data.Content)
	}
}

// copilotCall notes a command, an edit or a reading of a command's output, until its result comes.
func (b *builder) copilotCall(r *copilotRecord) {
	called := host.ToolOf(r.Data.ToolName, r.Data.Arguments)
	if called.Action != host.Shell && called.Action != host.Edit && !host.ReadsCopilotShell(called.Name) {
		return
	}

	call := awaitedCall{message: b.begin("", r.Timestamp), command: called.Command}
	for _, file := range called.Files {
		call.actions = append(call.actions, failure.PastAction{
			File:    file.Path,
			Old:     file.Old,
			New:     file.New,
			IsWhole: called.Name == "create",
		})
	}
	b.awaited[r.Data.ToolCallID] = call
}

func (b *builder) copilotResult(r *copilotRecord) {
	call, isAwaited := b.awaited[r.Data.ToolCallID]
	delete(b.awaited, r.Data.ToolCallID)
	if !isAwaited || !r.Data.Success {
		return
	}
	b.date(r.Timestamp)

	if len(call.actions) > 0 {
		var files []string
		for _, edit := range call.actions {
			files = append(files, edit.File)
			b.did(call.message, edit)
		}
		b.edited(call.message, files...)
		return
	}

	// A command that goes on in the background is awaited further, by its shell's id. It counts where it started.
	shell, result := host.CopilotShellResult(host.WithoutCopilotsHookNote(r.Data.Result.Content))
	job := "shell " + shell
	if call.command == "" {
		call = b.awaited[job]
	}
	if call.command == "" {
		return
	}
	if result.Ending != host.Exited {
		if shell != "" {
			b.awaited[job] = call
		}
		return
	}
	delete(b.awaited, job)

	b.failed(call.message, call.command, result.ExitCode)
	// The file with a long output is gone with its session, and the preview seldom shows the error.
	if result.Extent == host.AsGiven {
		b.did(call.message, failure.PastAction{Command: call.command, Output: result.Output, ExitCode: result.ExitCode})
	}
}
