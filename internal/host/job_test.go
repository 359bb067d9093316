package host

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestClaudesJobEndsWithItsLog(t *testing.T) {
	log := filepath.Join(t.TempDir(), "b1.output")
	e := decoded(t, Claude, "PostToolUse",
		fmt.Sprintf(`{"tool_name":"Bash","tool_response":{"backgroundTaskId":"b1","backgroundOutputPath":%q}}`, log))

	for text, want := range map[string]Ending{
		"Error: early\n":                         Unfinished,
		"Error: early\n\n[killed]\n":             Unfinished,
		"[exited with code 3]\nand more\n":       Unfinished,
		"Error: early\n\n[exited with code 3]\n": Exited,
	} {
		if err := os.WriteFile(log, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got := e.ResultOf(e.Tool.Job, time.Time{})
		output, extent := got.FullOutput()
		if got.Ending != want ||
			(want == Exited && (got.ExitCode != 3 || strings.TrimSpace(output) != "Error: early" || extent != AsGiven)) {
			t.Errorf("%q gave %+v and %q", text, got, output)
		}
	}
}

func TestGeminisJobsAreToldByItsTools(t *testing.T) {
	after := func(tool, text string) Event {
		return decoded(t, Gemini, "AfterTool",
			fmt.Sprintf(`{"tool_name":%q,"tool_input":{"pid":33},"tool_response":{"llmContent":%q}}`, tool, text))
	}
	job := after("run_shell_command", "Command moved to background (PID: 33). Output hidden.").Tool.Job

	list := after("list_background_processes", "- [PID 32] RUNNING: `serve`\n- [PID 33] EXITED: `a\nb` (Exit Code: 3)")
	if got := list.ResultOf(job, time.Time{}); got.Ending != Exited || got.ExitCode != 3 {
		t.Errorf("the list gave %+v", got)
	}
	if got := list.ResultOf(Job{ID: "32"}, time.Time{}); got.Ending != Unfinished {
		t.Errorf("a running job gave %+v", got)
	}
	if got := after("read_background_output", "Full Log Output:\nboom").ResultOf(job, time.Time{}); got.Output != "boom" ||
		got.Ending != Unreported || got.Extent != EndMissing {
		t.Errorf("a reading gave %+v", got)
	}
}

func TestOnlyCopilotsLastLineTellsHowACommandEnded(t *testing.T) {
	lines := rapid.SampledFrom([]string{
		"ok", "", "exit code 9", "<shellId: 1 completed with exit code 0>", "<command started in background with shellId: 2>",
	})
	rapid.Check(t, func(t *rapid.T) {
		output := "start\n" + strings.Join(rapid.SliceOf(lines).Draw(t, "lines"), "\n") + "\n"
		id := rapid.StringMatching(`[a-z0-9][a-z0-9_.-]{0,8}`).Draw(t, "id")
		code := rapid.IntRange(0, 255).Draw(t, "code")

		shell, got := CopilotShellResult(fmt.Sprintf("%s<shellId: %s completed with exit code %d>", output, id, code))
		if shell != id || got != (Result{Ending: Exited, ExitCode: code, Output: output}) {
			t.Errorf("an end gave %q, %+v", shell, got)
		}
		for _, notice := range []string{
			"<command with shellId: %s is still running after 30 seconds. Use stop_bash to stop it.>",
			"<command started in detached background with shellId: %s>",
		} {
			if shell, got := CopilotShellResult(output + fmt.Sprintf(notice, id)); shell != id || got != (Result{}) {
				t.Errorf("%s gave %q, %+v", notice, shell, got)
			}
		}
	})
}

func TestOnlyCopilotsOwnFileIsTakenForSavedOutput(t *testing.T) {
	for name, isRead := range map[string]bool{"1-copilot-tool-output-15-a.txt": true, ".env": false} {
		_, got := CopilotShellResult("Output too large to read at once (92.8 KB). Saved to: " +
			filepath.Join(t.TempDir(), name) + "\n\nPreview (first 500 chars):\nok 1\nok\n<shellId: 1 completed with exit code 3>")
		if (got.Saved.Path != "") != isRead || got.Output != "ok 1\n" || got.Extent != EndMissing {
			t.Errorf("%s gave %+v", name, got)
		}
	}
}

func TestCopilotsLogIsClosedUntilItsSessionResumes(t *testing.T) {
	const shutdown = `{"type":"session.shutdown"}` + "\n"
	log := filepath.Join(t.TempDir(), "events.jsonl")
	for text, want := range map[string]bool{"": false, shutdown: true, shutdown + `{"type":"session.resume"}`: false} {
		if err := os.WriteFile(log, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if IsCopilotsLogClosed(log) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestVSCodeIsSentBackInItsOwnDialect(t *testing.T) {
	e := decoded(t, Copilot, "agentStop", `{"hook_event_name":"Stop"}`)
	const want = `{"hookSpecificOutput":{"hookEventName":"Stop","decision":"block","reason":"[agent-kernel]\nNo.\n[/agent-kernel]"}}`
	if got := strings.TrimSpace(string(e.Encode(Verdict{Decision: Continue, Reason: "No."}))); got != want {
		t.Errorf("got %s", got)
	}
}
