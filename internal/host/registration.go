package host

import (
	"encoding/json"
	"time"
)

// Registration is one entry of a host's hook configuration.
type Registration struct {
	Event   string // in the host's own spelling
	Matcher string // empty when the event takes none, or all are wanted
	Timeout time.Duration
}

const (
	hookTimeout = 10 * time.Second
	// turnEndTimeout leaves room for checks that run before an agent may finish.
	turnEndTimeout = 10 * time.Minute
	// sessionEndTimeout is the most that Codex accepts.
	sessionEndTimeout = 3 * time.Second
)

// Registrations lists the events that the hook must be registered for. OpenCode's are those that its plugin sends.
func (n Name) Registrations() []Registration {
	on := func(event, matcher string) Registration { return Registration{event, matcher, hookTimeout} }
	turnEnd := func(event string) Registration { return Registration{event, "", turnEndTimeout} }
	sessionEnd := func(event string) Registration { return Registration{event, "", sessionEndTimeout} }

	switch n {
	case Claude:
		const tools = "Bash|PowerShell|Read|Write|Edit|MultiEdit|NotebookEdit"
		return []Registration{
			on("SessionStart", ""), on("SubagentStart", ""), on("UserPromptSubmit", ""),
			on("PreToolUse", tools+"|Grep"), on("PostToolUse", tools), on("PostToolUseFailure", tools),
			on("PreCompact", ""),
			turnEnd("Stop"), sessionEnd("SessionEnd"),
		}
	case Codex:
		const tools = "Bash|apply_patch"
		return []Registration{
			on("SessionStart", ""), on("SubagentStart", ""), on("UserPromptSubmit", ""),
			on("PreToolUse", tools), on("PostToolUse", tools), on("PreCompact", ""),
			turnEnd("Stop"), sessionEnd("SessionEnd"),
		}
	case Gemini:
		const tools, searches = "run_shell_command|read_file|write_file|replace", "|grep_search|search_file_content|read_many_files"
		return []Registration{
			on("SessionStart", ""), on("BeforeAgent", ""), on("BeforeTool", "^("+tools+searches+")$"),
			on("AfterTool", "^("+tools+"|list_background_processes|read_background_output)$"),
			on("PreCompress", ""),
			turnEnd("AfterAgent"), sessionEnd("SessionEnd"),
		}
	case OpenCode:
		return []Registration{
			on("session.created", ""), on("session.compacted", ""), on("chat.message", ""),
			on("tool.execute.before", ""), on("tool.execute.after", ""), on("session.idle", ""),
		}
	case Cursor:
		const tools = "Shell|Read|Write|Delete"
		return []Registration{
			on("sessionStart", ""), on("beforeSubmitPrompt", ""),
			// Only the shell's own event can ask the user.
			on("beforeShellExecution", ""), on("preToolUse", "Read|Write|Delete|Grep"),
			on("postToolUse", tools), on("postToolUseFailure", tools), on("preCompact", ""),
			turnEnd("stop"), sessionEnd("sessionEnd"),
		}
	case Copilot:
		const tools = "bash|powershell|view|create|edit|apply_patch"
		return []Registration{
			on("sessionStart", ""), on("subagentStart", ""), on("userPromptSubmitted", ""),
			on("preToolUse", tools+"|grep|rg"), on("postToolUse", tools+"|read_bash|read_powershell"),
			on("postToolUseFailure", ""), on("preCompact", ""),
			turnEnd("agentStop"), sessionEnd("sessionEnd"),
		}
	case Antigravity:
		const tools = "run_command|view_file|write_to_file|replace_file_content|multi_replace_file_content"
		return []Registration{
			on("PreInvocation", ""),
			on("PreToolUse", tools),
			on("PostToolUse", tools),
			turnEnd("Stop"),
		}
	}

	return nil
}

// ProbeSession is the session id of a Probe. Nothing is recorded for it.
const ProbeSession = "agent-kernel-probe"

// Probe returns a registered event and a payload for it, with which an installed hook can be tried in dir.
// A healthy hook has no objection, exits 0 and changes nothing.
func (n Name) Probe(dir string) (event string, payload []byte) {
	quoted, _ := json.Marshal(dir) // a string always encodes
	cwd := string(quoted)
	session := `"` + ProbeSession + `"`
	tool := func(event, name string) (string, []byte) {
		return event, []byte(`{"session_id":` + session + `,"cwd":` + cwd + `,"hook_event_name":"` + event +
			`","tool_name":"` + name + `","tool_input":{"command":"true"}}`)
	}

	switch n {
	case Gemini:
		return tool("BeforeTool", "run_shell_command")
	case OpenCode:
		return "tool.execute.before", []byte(`{"cwd":` + cwd + `,"input":{"tool":"bash","sessionID":` + session +
			`},"output":{"args":{"command":"true"}}}`)
	case Cursor:
		return "beforeShellExecution", []byte(`{"hook_event_name":"beforeShellExecution","conversation_id":` + session +
			`,"cwd":` + cwd + `,"command":"true"}`)
	case Copilot:
		return "preToolUse", []byte(`{"sessionId":` + session + `,"cwd":` + cwd +
			`,"toolName":"bash","toolArgs":{"command":"true"}}`)
	case Antigravity:
		return "PreToolUse", []byte(`{"conversationId":` + session + `,"workspacePaths":[` + cwd +
			`],"toolCall":{"name":"run_command","args":{"CommandLine":"true"}}}`)
	}

	return tool("PreToolUse", "Bash")
}
