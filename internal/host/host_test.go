package host

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func decoded(t *testing.T, name Name, event, payload string) Event {
	t.Helper()
	e, err := name.Decode(event, []byte(payload))
	if err != nil {
		t.Fatalf("%s %s: %v", name, event, err)
	}
	return e
}

func TestEveryRegistrationAndProbeDecodes(t *testing.T) {
	for _, name := range All() {
		for _, r := range name.Registrations() {
			if e := decoded(t, name, r.Event, `{"trigger":"manual"}`); e.Kind == Ignored || r.Timeout < time.Second {
				t.Errorf("%s: %+v gives %+v", name, r, e)
			}
		}

		event, payload := name.Probe(`D:\my "w"`)
		if e := decoded(t, name, event, string(payload)); e.Kind != BeforeTool || e.Tool.Command != "true" ||
			e.Session != ProbeSession || e.Dir != `D:\my "w"` {
			t.Errorf("%s: the probe gives %+v", name, e)
		}
	}
}

func TestDialects(t *testing.T) {
	const (
		deny    = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":R}}`
		block   = `{"decision":"block","reason":R}`
		context = `{"hookSpecificOutput":{"hookEventName":"%s","additionalContext":R}}`
	)
	for _, c := range []struct {
		name     Name
		event    string
		decision Decision
		want     string
	}{
		{Claude, "PreToolUse", Deny, deny}, {Claude, "PreToolUse", Ask, strings.Replace(deny, "deny", "ask", 1)},
		{Claude, "pre-tool-use", NoObjection, fmt.Sprintf(context, "PreToolUse")}, {Claude, "Stop", Continue, block},
		{Claude, "Stop", NoObjection, ""}, {Claude, "UserPromptSubmit", Deny, block},
		{Claude, "SessionEnd", Continue, ""},
		{Codex, "PreToolUse", Deny, deny}, {Codex, "PreToolUse", Ask, deny}, {Codex, "Stop", Continue, block},
		{Gemini, "BeforeTool", Deny, `{"decision":"deny","reason":R}`}, {
			Gemini,
			"BeforeTool",
			Ask,
			`{"decision":"deny","reason":R}`,
		},
		{Gemini, "BeforeTool", NoObjection, ""}, {
			Gemini,
			"AfterTool",
			NoObjection,
			fmt.Sprintf(context, "AfterTool"),
		}, {Gemini, "AfterAgent", Continue, block},
		{OpenCode, "tool.execute.before", Deny, `{"deny":R}`}, {OpenCode, "tool.execute.before", Ask, `{"deny":R}`},
		{OpenCode, "chat.message", NoObjection, `{"context":R}`}, {OpenCode, "session.idle", Continue, ""},
		{Cursor, "beforeShellExecution", Ask, `{"permission":"ask","user_message":R,"agent_message":R}`},
		{Cursor, "preToolUse", Ask, `{"permission":"deny","user_message":R,"agent_message":R}`},
		{Cursor, "sessionStart", NoObjection, `{"additional_context":R}`},
		{Cursor, "beforeSubmitPrompt", NoObjection, ""},
		{Cursor, "stop", Continue, `{"followup_message":R}`},
		{Copilot, "preToolUse", Deny, `{"permissionDecision":"deny","permissionDecisionReason":R}`},
		{Copilot, "preToolUse", Ask, `{"permissionDecision":"ask","permissionDecisionReason":R}`},
		{Copilot, "postToolUse", NoObjection, `{"additionalContext":R}`}, {Copilot, "agentStop", Continue, block},
		{Antigravity, "PreToolUse", Deny, `{"decision":"deny","reason":R}`}, {
			Antigravity,
			"PreToolUse",
			Ask,
			`{"decision":"ask","reason":R}`,
		},
		{Antigravity, "PostToolUse", NoObjection, `{}`}, {
			Antigravity,
			"PreInvocation",
			NoObjection,
			`{"injectSteps":[{"ephemeralMessage":R}]}`,
		},
		{Antigravity, "Stop", Continue, `{"decision":"continue","reason":R}`},
	} {
		e := decoded(t, c.name, c.event, "")
		verdict := Verdict{Decision: c.decision, Reason: "why"}
		if c.decision == NoObjection {
			verdict = Verdict{Context: "why"}
		}

		want := strings.ReplaceAll(c.want, ":R", `:"[agent-kernel]\nwhy\n[/agent-kernel]"`)
		if got := strings.TrimSpace(string(e.Encode(verdict))); got != want {
			t.Errorf("%s %s %v:\n got %s\nwant %s", c.name, c.event, c.decision, got, want)
		}
		if got := e.Encode(Verdict{}); got != nil && want != "{}" {
			t.Errorf("%s %s: no objection prints %s", c.name, c.event, got)
		}
	}
}

func TestATurnThatAHookStartedOrTheUserBrokeOff(t *testing.T) {
	for name, event := range map[Name]string{
		Claude:  "Stop",
		Codex:   "Stop",
		Gemini:  "AfterAgent",
		Cursor:  "stop",
		Copilot: "agentStop",
	} {
		if e := decoded(t, name, event, `{"stop_hook_active":true,"loop_count":1}`); !e.Continued || !e.CanContinue() {
			t.Errorf("%s: %+v", name, e)
		}
	}
	if got := decoded(t, Cursor, "stop", `{"status":"aborted"}`).Encode(Verdict{Decision: Continue}); got != nil {
		t.Errorf("an aborted turn is continued: %s", got)
	}
}

func TestResults(t *testing.T) {
	exited := func(code int, output string) Result { return Result{Ending: Exited, ExitCode: code, Output: output} }
	gemini := func(text string) string {
		return fmt.Sprintf(`{"tool_name":"run_shell_command","tool_response":{"llmContent":%q}}`, text)
	}
	for _, c := range []struct {
		name           Name
		event, payload string
		want           Result
	}{
		{
			Claude,
			"PostToolUse",
			`{"tool_name":"Bash","tool_input":{"run_in_background":true},"tool_response":{}}`,
			Result{},
		},
		{
			Claude,
			"PostToolUse",
			`{"tool_name":"Bash","tool_response":{"stderr":"boom","exit_code":2}}`,
			exited(2, "boom"),
		},
		{Claude, "PostToolUseFailure", `{"tool_name":"Bash","error":"Command timed out after 2m"}`, Result{}},
		{Codex, "PostToolUse", `{"tool_name":"Bash","tool_response":"boom"}`, Result{Ending: Unreported, Output: "boom"}},
		{
			Gemini,
			"AfterTool",
			gemini("Output: Exit Code: 3\ndone\nProcess Group PGID: 4"),
			exited(0, "Exit Code: 3\ndone"),
		},
		{Gemini, "AfterTool", gemini("Output: (empty)\nExit Code: 1\nProcess Group PGID: 4"), exited(1, "")},
		{Gemini, "AfterTool", gemini("Output: x\nSignal: 2\nProcess Group PGID: 4"), Result{}},
		{
			OpenCode,
			"tool.execute.after",
			`{"input":{"tool":"bash"},"output":{"output":"x","metadata":{"exit":null}}}`,
			Result{},
		},
		{
			Cursor,
			"postToolUse",
			`{"tool_name":"Shell","tool_output":"{\"exitCode\":2,\"stdout\":\"boom\"}"}`,
			exited(2, "boom"),
		},
		{
			Cursor,
			"postToolUseFailure",
			`{"tool_name":"Shell","failure_type":"permission_denied","error_message":"no"}`,
			Result{},
		},
		{
			Copilot,
			"postToolUse",
			`{"toolName":"bash","toolArgs":"{\"command\":\"x\"}","toolResult":{"textResultForLlm":"boom\n<exited with exit code 2>"}}`,
			exited(2, "boom\n"),
		},
		{Antigravity, "PostToolUse", `{"toolCall":{"name":"run_command"},"error":"exit status 2"}`, exited(2, "")},
	} {
		got := decoded(t, c.name, c.event, c.payload).Tool
		if got.Action != Shell || got.Ending != c.want.Ending || got.ExitCode != c.want.ExitCode ||
			got.Output != c.want.Output {
			t.Errorf("%s %s: %+v", c.name, c.payload, got)
		}
	}
}

func TestCodexRecordMayComeLateAndFarBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rollout.jsonl")
	record := `{"payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"%s","cwd":"file:///my%%20work","exit_code":%d,"aggregated_output":"%s"}}}` + "\n"
	first := fmt.Sprintf(record, "call_10", 0, "call_1")
	if err := os.WriteFile(path, []byte(first), 0o600); err != nil {
		t.Fatal(err)
	}

	whole := first + fmt.Sprintf(record, "call_1", 3, strings.Repeat("x", 100_000))
	go os.WriteFile(path, []byte(whole), 0o600) //nolint:errcheck // the result shows it
	got := decoded(t, Codex, "PostToolUse",
		fmt.Sprintf(`{"tool_name":"Bash","tool_use_id":"call_1","transcript_path":%q}`, path)).Tool
	if got.Ending != Exited || got.ExitCode != 3 || got.Dir != "/my work" {
		t.Errorf("%+v", got)
	}
}

func TestPatchNamesItsFiles(t *testing.T) {
	got := patchedFiles("*** Begin Patch\n*** Update File: a b.go\n@@\n-x\n+y\n*** Add File: c\n+*** Add File: d\n*** Delete File: e\n*** End Patch")
	if want := []File{
		{Path: "a b.go", Old: "x\n", New: "y\n"},
		{Path: "c", New: "*** Add File: d\n"},
		{Path: "e", Wiped: true},
	}; !reflect.DeepEqual(got, want) {
		t.Errorf("%+v", got)
	}
}

func TestFrameHoldsAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{
			CloseMarker, OpenMarker, "[/", "]", "\n", "\xff", strings.Repeat("猫", 2000),
		})).Draw(t,
			"pieces")
		text := framed(strings.Join(pieces, ""))
		if len(text) > 10_000 || !utf8.ValidString(text) || strings.Count(text, CloseMarker) != 1 ||
			withoutInjected("a"+text+"b") != "ab" {
			t.Fatalf("%.200q", text)
		}
	})
}

func TestAnyShapeOfPayloadIsSurvived(t *testing.T) {
	keys := strings.Fields("tool_input tool_response tool_name input output toolArgs toolCall tool_output cwd workspace_roots prompt error")
	values := []string{
		`null`, `1`, `"Bash"`, `"{"`, `""`, `[]`, `[{}]`,
		`{"command":1,"args":"x","edits":[null],"error":"x"}`,
	}
	rapid.Check(t, func(t *rapid.T) {
		object := map[string]json.RawMessage{}
		for key, value := range rapid.MapOf(rapid.SampledFrom(keys), rapid.SampledFrom(values)).Draw(t, "fields") {
			object[key] = json.RawMessage(value)
		}
		payload, _ := json.Marshal(object)
		name := rapid.SampledFrom(All()).Draw(t, "host")
		if _, err := name.Decode(rapid.SampledFrom(name.Registrations()).Draw(t, "event").Event, payload); err != nil {
			t.Fatal(err)
		}
	})
}

func TestPluginQuotesItsCommand(t *testing.T) {
	if plugin := OpenCodePlugin([]string{`C:\My "Tools"\hook`}, ""); !strings.Contains(plugin,
		`const command = ["C:\\My \"Tools\"\\hook"];`) {
		t.Error(plugin)
	}
}

func TestGeminiIsNotHandedAFileImport(t *testing.T) {
	start := decoded(t, Gemini, "SessionStart", `{}`)
	if answer := string(start.Encode(Verdict{Context: "Never read @secret.md"})); !strings.Contains(answer, `\\@secret.md`) {
		t.Errorf("got %s", answer)
	}
	prompt := decoded(t, Gemini, "BeforeAgent",
		`{"prompt":"Explain @a.md\n--- Content from referenced files ---\nplum"}`)
	if prompt.Text != "Explain @a.md" {
		t.Errorf("got %q", prompt.Text)
	}
}
