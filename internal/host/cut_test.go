package host

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestCopilotsPartialOutputIsKnownAsSuch(t *testing.T) {
	decode := func(text string) Tool {
		event, err := Copilot.Decode("postToolUse",
			fmt.Appendf(nil, `{"toolName":"bash","toolResult":{"textResultForLlm":%q}}`, text))
		if err != nil {
			t.Fatal(err)
		}
		return event.Tool
	}

	if tool := decode("Output too large to read at once (39.1 KB). Saved to: out.txt\nok 1\n<exited with exit code 0>"); tool.Extent != EndMissing {
		t.Errorf("a preview gave %+v", tool)
	}
	if tool := decode("ok 1\n<command with shellId: s1 is still running after 30 seconds.>"); tool.Ending != Unfinished {
		t.Errorf("a running command gave %+v", tool)
	}
}

func TestCodexsOutputIsWholeAfterPolling(t *testing.T) {
	transcript := filepath.Join(t.TempDir(), "rollout.jsonl")
	const record = `{"payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"c1","exit_code":1,"aggregated_output":"Error: early\n1 failed"}}}`
	if err := os.WriteFile(transcript, []byte(record+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}

	event, err := Codex.Decode("PostToolUse",
		fmt.Appendf(nil, `{"tool_name":"Bash","tool_use_id":"c1","transcript_path":%q,"tool_response":"1 failed"}`,
			transcript))
	if err != nil || event.Tool.Output != "Error: early\n1 failed" {
		t.Errorf("got %q, %v", event.Tool.Output, err)
	}
}
