package host

import (
	"encoding/json"
	"testing"
)

func FuzzDecode(f *testing.F) {
	f.Add(`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"},"cwd":"/a"}`)
	f.Add(`{"hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"command":"*** Begin Patch\n*** Update File: a\n@@\n-x\n+y\n*** End Patch"}}`)
	f.Add(`{"hook_event_name":"AfterTool","tool_name":"run_shell_command","tool_response":{"llmContent":"Output: no\nExit Code: 1"}}`)
	f.Add(`{"hook_event_name":"UserPromptSubmit","prompt":"<agent-kernel>a</agent-kernel> b"}`)
	f.Add(`{"toolName":"bash","toolArgs":"{\"command\":\"ls\"}","toolCall":{"name":"run_command","args":{}}}`)

	f.Fuzz(func(t *testing.T, payload string) {
		for _, name := range All() {
			for _, registered := range append(name.Registrations(), Registration{}) {
				e, err := name.Decode(registered.Event, []byte(payload))
				if err != nil && e.Kind != Ignored {
					t.Fatalf("%s acts on a payload that it refused: %v", name, err)
				}
				if answer := e.Encode(Verdict{Decision: Deny, Reason: payload}); answer != nil && !json.Valid(answer) {
					t.Fatalf("%s is answered with %q", name, answer)
				}
			}
		}
	})
}
