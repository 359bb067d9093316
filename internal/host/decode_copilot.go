package host

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

type copilotPayload struct {
	SessionID, Cwd, TranscriptPath, Prompt, ToolName, Error string
	AgentID, ParentAgentID                                  string
	ToolArgs                                                either[arguments]
	ToolResult                                              struct{ ResultType, TextResultForLLM string }
	StopHookActive                                          bool `json:"stop_hook_active"`

	// Only VS Code names these events in the payload. Its first releases used the second key.
	VSCodeEvent    string `json:"hook_event_name"`
	OldVSCodeEvent string `json:"hookEventName"`
}

func decodeCopilot(e *Event, payload []byte) error {
	var p copilotPayload
	if err := parse(payload, &p); err != nil {
		return err
	}
	if name := cmp.Or(p.VSCodeEvent, p.OldVSCodeEvent); vsCodeEvents[name] != "" {
		return decodeVSCode(e, name, payload)
	}

	// A subagent's events have a session id of its own.
	e.Session = cmp.Or(p.ParentAgentID, p.SessionID)
	if p.ParentAgentID != "" {
		e.Subagent = cmp.Or(p.AgentID, p.SessionID)
	}
	e.Dir = p.Cwd
	e.Transcript = cmp.Or(p.TranscriptPath, copilotLog(e.Session))

	switch e.Name {
	case "sessionStart", "subagentStart":
		e.Kind = Start
	case "preCompact":
		e.Kind = Start
		e.Compaction = Compacting
	case "userPromptSubmitted":
		e.Kind = Prompt
		e.Text = p.Prompt
	case "preToolUse":
		e.Kind = BeforeTool
		e.Tool = toolOf(p.ToolName, "", p.ToolArgs)
	case "postToolUse", "postToolUseFailure":
		e.Kind = AfterTool
		e.Tool = toolOf(p.ToolName, "", p.ToolArgs)
		copilotResult(e, &p)
	case "agentStop":
		if e.Subagent == "" {
			e.Kind = TurnEnd
			e.Continued = p.StopHookActive
		}
	case "sessionEnd":
		if e.Subagent == "" {
			e.Kind = SessionEnd
		}
	case "subagentStop", "notification", "errorOccurred":
	default:
		return unknownEvent(e.Name)
	}

	return nil
}

// copilotLog returns where Copilot CLI logs a session, which most of its payloads do not say.
func copilotLog(session string) string {
	home, err := os.UserHomeDir()
	if err != nil || !filepath.IsLocal(session) || filepath.Base(session) != session {
		return ""
	}
	return filepath.Join(Copilot.Folder(home), "session-state", session, "events.jsonl")
}

// IsCopilotsLogClosed reports whether a session's log ends with the record of its shutdown.
func IsCopilotsLogClosed(path string) bool {
	const reach = 256 << 10

	end := strings.TrimSpace(string(fileEnd(path, reach)))
	var last struct{ Type string }
	return parse([]byte(end[strings.LastIndexByte(end, '\n')+1:]), &last) == nil && last.Type == "session.shutdown"
}

func copilotResult(e *Event, p *copilotPayload) {
	t := &e.Tool
	text := cmp.Or(p.ToolResult.TextResultForLLM, p.Error)
	worked := e.Name == "postToolUse" && cmp.Or(p.ToolResult.ResultType, "success") == "success"

	switch {
	case ReadsCopilotShell(p.ToolName):
		// Each reading has the output from its start.
		if shell, result := CopilotShellResult(text); result.Ending == Exited {
			e.JobResults = map[string]Result{shell: result}
		}
	case t.Action == Shell:
		shell, result := CopilotShellResult(text)
		if worked || result.Ending == Exited {
			t.Result = result
		}
		if result.Ending == Unfinished {
			t.Job.ID = shell
		}
	case worked:
		t.exit(0, "")
	}
}

// ReadsCopilotShell reports whether a tool of Copilot's fetches the output of a command that was left running.
func ReadsCopilotShell(tool string) bool { return tool == "read_bash" || tool == "read_powershell" }

// copilotShellID finds the shell's id in the line that Copilot puts after a command's output.
var copilotShellID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:shellId|with id): (.+?)(?: completed| exited| is still running|>$)`)
})

// CopilotShellResult reads what Copilot CLI tells its model of a command, and the id of the shell that runs it.
func CopilotShellResult(text string) (shell string, r Result) {
	text = strings.TrimSpace(text)
	last := strings.LastIndexByte(text, '\n') + 1
	output, status := text[:last], text[last:]
	if !strings.HasPrefix(status, "<") || !strings.HasSuffix(status, ">") {
		output, status = text, ""
	}
	if found := copilotShellID().FindStringSubmatch(status); found != nil {
		shell = found[1]
	}
	if strings.HasPrefix(status, "<detached ") {
		output = strings.TrimPrefix(output, "Output:\n")
	}

	switch code := exitCodeIn(status, -1); {
	case code >= 0:
		r.exit(code, output)
	case shell != "":
		return shell, r
	default:
		r.Ending = Unreported
		r.Output = text
	}

	if strings.HasPrefix(output, "Output too large to read at once") {
		r.keepCopilotsPreview()
	}
	return shell, r
}

// keepCopilotsPreview takes apart the notice that stands for a long output: where it was saved, and how it starts.
func (r *Result) keepCopilotsPreview() {
	notice, preview, _ := strings.Cut(r.Output, " chars):\n")
	r.Output = preview
	r.loseEnd()

	// Any command could print such a notice, so only a file with Copilot's kind of name is read.
	firstLine, _, _ := strings.Cut(notice, "\n")
	_, path, _ := strings.Cut(firstLine, "Saved to: ")
	if filepath.IsAbs(path) && strings.Contains(filepath.Base(path), "copilot-tool-output-") {
		r.Saved.Path = path
	}
}
