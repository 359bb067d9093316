package host

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
)

// commonPayload is the shape that Claude Code, Codex and Gemini CLI share.
type commonPayload struct {
	Event          string            `json:"hook_event_name"`
	Session        string            `json:"session_id"`
	Subagent       string            `json:"agent_id"`
	Transcript     string            `json:"transcript_path"`
	Cwd            string            `json:"cwd"`
	Prompt         string            `json:"prompt"`
	UserPrompt     string            `json:"user_prompt"`
	LastMessage    string            `json:"last_assistant_message"`
	PromptResponse string            `json:"prompt_response"`
	StopHookActive bool              `json:"stop_hook_active"`
	Trigger        string            `json:"trigger"`
	ToolName       string            `json:"tool_name"`
	CallID         string            `json:"tool_use_id"`
	Input          either[arguments] `json:"tool_input"`
	Response       either[response]  `json:"tool_response"`
	Error          string            `json:"error"`
	IsInterrupt    bool              `json:"is_interrupt"`

	// Claude Code sends none of these. Cursor and Copilot, which also run its hooks, do.
	CursorVersion string          `json:"cursor_version"`
	Conversation  string          `json:"conversation_id"`
	CamelSession  string          `json:"sessionId"`
	Timestamp     json.RawMessage `json:"timestamp"`
}

type response struct {
	Stdout, Stderr, Output string
	Interrupted            bool
	ExitMeaning            string
	BackgroundTaskID       string
	BackgroundOutputPath   string
	PersistedOutputPath    string
	PersistedOutputSize    int64
	ExitCode               *int
	SnakeExitCode          *int `json:"exit_code"`
	LLMContent             string
	Error                  *struct{ Message string }
}

func decodeCommon(e *Event, payload []byte) error {
	var p commonPayload
	if err := parse(payload, &p); err != nil {
		return err
	}
	if e.Host == Claude && (p.CursorVersion+p.Conversation+p.CamelSession != "" || p.Timestamp != nil) {
		return nil // that host's own registration answers, in its own dialect
	}

	e.Name = cmp.Or(p.Event, currentName(e.Name))
	e.Session = p.Session
	e.Subagent = p.Subagent
	e.Dir = p.Cwd
	e.Transcript = p.Transcript

	switch e.Name {
	case "SessionStart", "SubagentStart":
		e.Kind = Start
	case "PreCompress":
		e.Kind = Compact
		e.Compaction = MayCompact
		if p.Trigger == "manual" {
			e.Kind = Start
			e.Compaction = Compacting
		}
	case "PreCompact":
		e.Kind = Compact
		e.Compaction = Compacting
	case "UserPromptSubmit", "BeforeAgent":
		e.Kind = Prompt
		e.Text = cmp.Or(p.Prompt, p.UserPrompt)
	case "PreToolUse", "BeforeTool":
		e.Kind = BeforeTool
		e.Tool = toolOf(p.ToolName, p.CallID, p.Input)
	case "PostToolUse", "PostToolUseFailure", "AfterTool":
		e.Kind = AfterTool
		e.Tool = toolOf(p.ToolName, p.CallID, p.Input)
		switch e.Host {
		case Codex:
			codexResult(e, p.Response.text)
		case Gemini:
			geminiResult(&e.Tool, &p)
			e.JobResults = geminiJobResults(&p)
		default:
			claudeResult(e, &p)
		}
	case "Stop", "AfterAgent":
		e.Kind = TurnEnd
		e.Text = cmp.Or(p.LastMessage, p.PromptResponse)
		e.Continued = p.StopHookActive
	case "SessionEnd":
		e.Kind = SessionEnd
	case "SubagentStop", "PostCompact", "PermissionRequest", "Notification", "PostToolBatch",
		"InstructionsLoaded", "CwdChanged", "MessageDisplay", "BeforeModel", "AfterModel", "BeforeToolSelection":
	default:
		return unknownEvent(e.Name)
	}

	return nil
}

// currentName turns the npm tool's name for an event, such as pre-tool-use, into Claude Code's.
func currentName(event string) string {
	words := strings.Split(event, "-")
	for i, word := range words {
		if word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

func claudeResult(e *Event, p *commonPayload) {
	r := p.Response.object
	switch {
	case r.BackgroundTaskID != "":
		e.Tool.Job = Job{ID: r.BackgroundTaskID, Log: r.BackgroundOutputPath}
	case p.IsInterrupt || r.Interrupted || p.Input.object.inBackground():
	case e.Name == "PostToolUseFailure":
		// Without an exit code, the command was refused or never finished.
		first, output, _ := strings.Cut(p.Error, "\n")
		if code, found := numberAfter(first, "Exit code "); found {
			e.Tool.exit(code, output)
		}
		if reachesClaudesLimit(e.Tool.Output) {
			e.Tool.loseEnd()
		} else if strings.Contains(output, " characters truncated]") {
			e.Tool.Extent = MiddleMissing
		}
	case r.ExitMeaning != "":
		e.Tool.exit(1, "") // grep's "no match" and the like: no error, but no success either
	default:
		e.Tool.exit(*cmp.Or(r.ExitCode, r.SnakeExitCode, new(0)),
			strings.TrimSpace(p.Response.text+r.Stdout+"\n"+r.Stderr))
		if r.PersistedOutputPath != "" || reachesClaudesLimit(p.Response.text+r.Stdout) {
			e.Tool.loseEnd()
			e.Tool.Saved = SavedOutput{Path: r.PersistedOutputPath, Bytes: r.PersistedOutputSize, Stderr: r.Stderr}
		}
	}
}

func geminiResult(t *Tool, p *commonPayload) {
	r := p.Response.object
	if r.Error != nil {
		return
	}

	if t.Action != Shell {
		t.exit(0, "")
		return
	}

	text := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(r.LLMContent), "<untrusted_context>"),
		"</untrusted_context>")
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "Command moved to background") {
		if pid, found := numberAfter(text, "(PID: "); found {
			t.Job.ID = strconv.Itoa(pid)
		}
		return
	}
	if strings.HasPrefix(text, "Command was ") || p.Input.object.inBackground() {
		return // cancelled by the user or by the time-out
	}

	// The facts stand in lines after the output, in this order from the end.
	cutLast := func(label string) (value string, found bool) {
		at := strings.LastIndexByte(text, '\n') + 1
		value, found = strings.CutPrefix(text[at:], label)
		if found {
			text = text[:max(at-1, 0)]
		}
		return value, found
	}

	cutLast("Process Group PGID: ")
	cutLast("Background PIDs: ")
	if _, signalled := cutLast("Signal: "); signalled {
		return
	}

	code := 0
	if value, found := cutLast("Exit Code: "); found {
		code, _ = numberAfter(" "+value, " ")
	}

	text = strings.TrimPrefix(text, "Output: ")
	if text == "(empty)" {
		text = ""
	}
	t.exit(code, text)
}
