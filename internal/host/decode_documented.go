package host

import (
	"cmp"
	"strings"
)

// The adapters in this file follow the vendors' documentation. They have not been run against the real hosts.

type cursorPayload struct {
	Event        string            `json:"hook_event_name"`
	Conversation string            `json:"conversation_id"`
	Roots        []string          `json:"workspace_roots"`
	Transcript   string            `json:"transcript_path"`
	ToolName     string            `json:"tool_name"`
	CallID       string            `json:"tool_use_id"`
	Input        either[arguments] `json:"tool_input"`
	Output       either[response]  `json:"tool_output"`
	ErrorMessage string            `json:"error_message"`
	FailureType  string            `json:"failure_type"`
	IsInterrupt  bool              `json:"is_interrupt"`
	LoopCount    int               `json:"loop_count"`
	FilePath     string            `json:"file_path"`

	Cwd, Command, Prompt, Status string
}

func decodeCursor(e *Event, payload []byte) error {
	var p cursorPayload
	if err := parse(payload, &p); err != nil {
		return err
	}

	e.Name = cmp.Or(p.Event, e.Name)
	e.Session = p.Conversation
	e.Dir = cmp.Or(p.Cwd, cmp.Or(p.Roots...))
	e.Transcript = p.Transcript

	switch e.Name {
	case "sessionStart":
		e.Kind = Start
	case "preCompact":
		e.Kind = Start
		e.Compaction = Compacting
	case "beforeSubmitPrompt":
		e.Kind = Prompt
		e.Text = p.Prompt
	case "beforeShellExecution":
		e.Kind = BeforeTool
		e.Tool = Tool{Action: Shell, Name: "Shell", Command: p.Command}
	case "beforeReadFile":
		e.Kind = BeforeTool
		e.Tool = Tool{Action: Read, Name: "Read", Files: []File{{Path: p.FilePath}}}
	case "preToolUse":
		e.Kind = BeforeTool
		e.Tool = toolOf(p.ToolName, p.CallID, p.Input)
	case "postToolUse":
		e.Kind = AfterTool
		e.Tool = toolOf(p.ToolName, p.CallID, p.Input)
		r := p.Output.object

		if e.Tool.Action != Shell {
			e.Tool.exit(0, "")
		} else if r.ExitCode != nil {
			e.Tool.exit(*r.ExitCode, strings.TrimSpace(cmp.Or(r.Stdout, r.Output)+"\n"+r.Stderr))
		} else {
			e.Tool.Ending = Unreported
			e.Tool.Output = p.Output.text
		}
	case "postToolUseFailure":
		e.Kind = AfterTool
		e.Tool = toolOf(p.ToolName, p.CallID, p.Input)
		if e.Tool.Action == Shell && p.FailureType == "error" && !p.IsInterrupt {
			e.Tool.exit(exitCodeIn(p.ErrorMessage, 1), p.ErrorMessage)
		}
	case "stop":
		e.Kind = TurnEnd
		e.Continued = p.LoopCount > 0
		e.Aborted = p.Status == "aborted"
	case "sessionEnd":
		e.Kind = SessionEnd
	case "afterShellExecution", "afterFileEdit", "beforeMCPExecution", "afterMCPExecution", "subagentStart",
		"subagentStop":
	default:
		return unknownEvent(e.Name)
	}

	return nil
}

// exitCodeIn finds an exit code that is told in words.
func exitCodeIn(message string, otherwise int) int {
	for _, label := range []string{"exit code ", "exit code: ", "exit status ", "exited with code "} {
		if code, found := numberAfter(strings.ToLower(message), label); found {
			return code
		}
	}
	return otherwise
}

type antigravityPayload struct {
	ConversationID, TranscriptPath, Error string
	WorkspacePaths                        []string
	ToolCall                              struct {
		Name string
		Args either[arguments]
	}
}

func decodeAntigravity(e *Event, payload []byte) error {
	var p antigravityPayload
	if err := parse(payload, &p); err != nil {
		return err
	}

	e.Session = p.ConversationID
	e.Dir = cmp.Or(p.WorkspacePaths...)
	e.Transcript = p.TranscriptPath

	switch e.Name {
	case "PreInvocation":
		e.Kind = BeforeModel
	case "PreToolUse":
		e.Kind = BeforeTool
		e.Tool = toolOf(p.ToolCall.Name, "", p.ToolCall.Args)
	case "PostToolUse":
		e.Kind = AfterTool
		e.Tool = toolOf(p.ToolCall.Name, "", p.ToolCall.Args)
		// The payload has no output, so a failure is known by its command alone.
		if code := exitCodeIn(p.Error, 0); code != 0 || p.Error == "" {
			e.Tool.exit(code, "")
		}
	case "Stop":
		e.Kind = TurnEnd
	case "PostInvocation":
	default:
		return unknownEvent(e.Name)
	}

	return nil
}
