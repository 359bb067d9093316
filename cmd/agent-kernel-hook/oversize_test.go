//go:build unix

package main

import (
	"strings"
	"testing"
)

func TestAnOversizedCallIsStopped(t *testing.T) {
	b := newSandbox(t)
	input := `{"command":"git reset --hard # \"},` + strings.Repeat("x", 33<<20) + `"}`

	for _, c := range []struct {
		payload string
		args    []string
		want    string
	}{
		{
			`{"tool_input":` + input + `,"tool_name":"Bash","hook_event_name":"PreToolUse"}`,
			[]string{"PreToolUse"},
			`"permissionDecision":"deny"`,
		},
		{
			`{"tool_name":"write_file","tool_input":` + input + `}`,
			[]string{"BeforeTool", "--host", "gemini"},
			`"decision":"deny"`,
		},
		{
			`{"input":{"tool":"bash"},"output":{"args":` + input + `}}`,
			[]string{"tool.execute.before", "--host", "opencode"},
			`"deny":`,
		},
	} {
		contains(t, b.hook(c.payload, c.args...), c.want, "too large to be checked")
	}

	silent(t, b.hook(`{"tool_name":"Bash","tool_input":`+input+`}`, "PostToolUse"))
	contains(t, b.logged(), "larger than the limit")
}
