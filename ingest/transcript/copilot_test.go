package transcript

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func copilotTool(id, name, arguments, result string) []string {
	return []string{
		fmt.Sprintf(`{"type":"tool.execution_start","data":{"toolCallId":%q,"toolName":%q,"arguments":%s}}`, id, name, arguments),
		fmt.Sprintf(`{"type":"tool.execution_complete","data":{"toolCallId":%q,"success":%t,"result":{"content":%s}}}`,
			id, result != "", quoted(result)),
	}
}

func TestCopilotsLogIsReadAlikeWholeAndAsItGrows(t *testing.T) {
	const hookNote = "\n\nTool \"read_bash\" succeeded. Additional guidance from postToolUse hooks:\nA rule."
	var lines []string
	for _, part := range [][]string{
		{`{"type":"session.start","data":{"sessionId":"s1","context":{"cwd":"/shop"}}}`},
		{`{"type":"system.message","data":{"content":"You are an agent."}}`},
		{`{"type":"user.message","data":{"content":"Fix the cart.","transformedContent":"Fix the cart. A rule."}}`},
		copilotTool("1", "bash", `{"command":"make test"}`, "<command started in background with shellId: 0>"),
		{`{"type":"assistant.message","data":{"content":"Waiting."}}`},
		{`{"type":"user.message","data":{"content":"A shell has exited.","source":"system"}}`},
		copilotTool("2", "read_bash", `{"shellId":"0"}`, "Error: boom\n<shellId: 0 completed with exit code 2>"+hookNote),
		copilotTool("3", "read_bash", `{"shellId":"0"}`, "\n<shellId: 0 completed with exit code 2>"),
		{`{"type":"user.message","agentId":"a1","data":{"content":"Round once.","source":"agent-s1"}}`},
		copilotTool("4", "edit", `{"path":"/shop/gone.go"}`, ""),
		copilotTool("5", "apply_patch", quoted("*** Update File: /shop/cart.go\n-a\n+b\n"), "Done."),
		{`{"type":"assistant.message","data":{"content":"Fixed."}}`},
		{`{"type":"hook.end","data":{"hookType":"agentStop","output":{"decision":"block","reason":"Lint it."}}}`},
		{`{"type":"hook.end","data":{"hookType":"userPromptSubmitted"}}`},
		{`{"type":"user.message","data":{"content":"Lint it.","delivery":"queued"}}`},
		{`{"type":"assistant.message","data":{"content":"Clean."}}`},
		{`{"type":"user.message","data":{"content":"Lint it.","delivery":"queued"}}`},
	} {
		lines = append(lines, part...)
	}
	const want = "user: Fix the cart.\ntool: failed with exit 2: make test\nassistant: Waiting.\n" +
		"assistant: Round once.\ntool: edited cart.go\nassistant: Fixed.\nassistant: Clean.\nuser: Lint it."

	source := Source{Path: filepath.Join(t.TempDir(), "events.jsonl")}
	var earlier Earlier
	for n := range lines {
		if err := os.WriteFile(source.Path, []byte(strings.Join(lines[:n+1], "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := Read(t.Context(), source, earlier, nil)
		if err != nil {
			t.Fatal(err)
		}
		earlier = Earlier{Bookmark: c.Bookmark, Title: c.Title, Text: c.Text}
	}

	source.WantsActions = true
	whole, err := Read(t.Context(), source, Earlier{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if whole.Text != want || earlier.Text != want {
		t.Errorf("whole:\n%s\nas it grew:\n%s", whole.Text, earlier.Text)
	}
	if whole.Host != Copilot || whole.Session != "s1" || whole.Unknown != 0 || len(whole.Actions) != 2 ||
		whole.Actions[0].Output != "Error: boom\n" || whole.Actions[1].New != "b\n" {
		t.Errorf("got %+v", whole)
	}
}
