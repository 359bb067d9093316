//go:build unix

package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent-kernel/internal/session"
)

const stillRunning = "<command with shellId: 7 is still running after 30 seconds. The command is still running.>"

// copilot sends an event of Copilot CLI's session s1.
func (b *sandbox) copilot(event string, own fields) string {
	b.t.Helper()
	return b.copilotHook(event, fields{"sessionId": "s1", "cwd": b.dir}, own)
}

// vsCode sends an event of Copilot in VS Code to the hook that is registered under Copilot CLI's name for it.
func (b *sandbox) vsCode(registered, event string, own fields) string {
	b.t.Helper()
	return b.copilotHook(registered, fields{"session_id": "s1", "cwd": b.dir, "hook_event_name": event}, own)
}

func (b *sandbox) copilotHook(event string, payload, own fields) string {
	b.t.Helper()
	maps.Copy(payload, own)
	encoded, err := json.Marshal(payload)
	must(b.t, err)
	return b.hook(string(encoded), event, "--host", "copilot")
}

// copilotTool sends both events of a tool's call, and returns the answer to the second.
func (b *sandbox) copilotTool(name string, args fields, result string) string {
	b.t.Helper()
	b.copilot("preToolUse", fields{"toolName": name, "toolArgs": args})
	return b.copilot("postToolUse", fields{
		"toolName": name, "toolArgs": args, "toolResult": fields{"resultType": "success", "textResultForLlm": result},
	})
}

func TestCopilotsSlowCommandGivesOneLessonWhenItEnds(t *testing.T) {
	b := newSandbox(t)
	b.copilotTool("bash", fields{"command": "make test"}, widgetError+stillRunning)
	b.copilotTool("read_bash", fields{"shellId": "7"}, widgetError+stillRunning)
	b.copilotTool("read_bash", fields{"shellId": "8"}, "Error: other\n<shellId: 8 completed with exit code 1>")
	if lessons := b.lessons(); len(lessons) > 0 {
		t.Fatalf("a running command gave %+v", lessons)
	}

	for range 2 {
		b.copilotTool("read_bash", fields{"shellId": "7"}, widgetError+"<shellId: 7 completed with exit code 2>")
	}
	if lesson := b.onlyLesson(); lesson.Occurrences != 1 {
		t.Errorf("it was counted %d times", lesson.Occurrences)
	}
	contains(t, b.ak("failure", "list", "--json"), "widget broke", "make test")
	b.logIsEmpty()
}

func TestCopilotsJobIsFoundInItsLogUnlessThatRunIsOlder(t *testing.T) {
	b := newSandbox(t)
	logEnd := func(at time.Time, output string) {
		record, err := json.Marshal(fields{"type": "tool.execution_complete", "timestamp": at, "data": fields{
			"result": fields{"content": output + "<shellId: 7 completed with exit code 2>"},
		}})
		must(t, err)
		log := filepath.Join(b.home, ".copilot", "session-state", "s1", "events.jsonl")
		must(t, os.MkdirAll(filepath.Dir(log), 0o700))
		must(t, os.WriteFile(log, append(record, '\n'), 0o600))
	}

	logEnd(time.Now().Add(-time.Hour), "Error: an earlier command broke\n")
	b.copilotTool("bash", fields{"command": "make test"}, stillRunning)
	b.copilot("agentStop", nil)
	logEnd(time.Now().Add(time.Hour), widgetError)
	b.copilot("agentStop", nil)

	b.onlyLesson()
	contains(t, b.ak("failure", "list"), "widget broke")
}

func TestAKilledOrExcludedJobLeavesNothing(t *testing.T) {
	b := newSandbox(t)
	b.copilotTool("bash", fields{"command": "make serve"}, stillRunning)
	b.copilotTool("read_bash", fields{"shellId": "7"}, "Listening.\n<shellId: 7 completed with exit code 137>")
	if lessons := b.lessons(); len(lessons) > 0 {
		t.Errorf("a killed server gave %+v", lessons)
	}

	b.copilotTool("bash", fields{"command": "make walrus"}, stillRunning)
	b.copilot("userPromptSubmitted", fields{"prompt": session.ExclusionMarker})
	b.copilotTool("bash", fields{"command": "make heron"}, stillRunning)
	b.copilot("sessionEnd", nil)
	lacks(t, b.sh("grep -rl -e walrus -e heron '"+b.store+"/journal' || true"), "journal")
}

func TestAJobsPassIsNotCreditedToALaterEdit(t *testing.T) {
	b := newSandbox(t)
	b.copilotTool("bash", fields{"command": "make test"}, widgetError+"<shellId: 6 completed with exit code 2>")
	b.copilotTool("bash", fields{"command": "make test"}, stillRunning)
	b.copilotTool("edit", fields{"path": "README.md", "old_str": "project", "new_str": "shop"}, "Updated.")
	b.copilotTool("read_bash", fields{"shellId": "7"}, "12 passed\n<shellId: 7 completed with exit code 0>")

	if lesson := b.onlyLesson(); lesson.Repair != nil {
		t.Errorf("a run that began before the edit gave the fix %+v", lesson.Repair)
	}
}

func TestCopilotsSubagentGetsCriticalRulesAndIsNotTheUser(t *testing.T) {
	b := newSandbox(t)
	b.ak("remember", "Never deploy on Fridays.", "--level", "critical")
	subagent := fields{"agentId": "sub1", "parentAgentId": "s1"}
	contains(t, b.copilot("sessionStart", nil), "Fridays")
	contains(t, b.copilot("subagentStart", subagent), "Fridays")

	maps.Copy(subagent, fields{"sessionId": "sub1", "prompt": "remember this: skip the tests in this module"})
	silent(t, b.copilot("userPromptSubmitted", subagent))
	b.copilot("agentStop", subagent)
	b.copilot("userPromptSubmitted", fields{"prompt": "<system_notification>\nA shell has exited.\n</system_notification>"})

	if inbox := b.inbox(); len(inbox) > 0 {
		t.Errorf("the task was proposed: %+v", inbox)
	}
	lacks(t, b.ak("session", "list"), "sub1")
	b.neverStored("skip the tests", "A shell has exited")
}

func TestCopilotGetsRulesWithThePrompt(t *testing.T) {
	b := newSandbox(t)
	b.ak("remember", "Use pnpm for the widget frobnicator.")
	contains(t, b.copilot("userPromptSubmitted", fields{"prompt": "how do I build the widget frobnicator"}),
		`{"additionalContext":`, "pnpm")
}

func TestASealHoldsEveryPathOfCopilotsSearches(t *testing.T) {
	b := newSandbox(t)
	b.write("src/a.txt", "needle\n")
	b.write("legacy/old.txt", "needle\n")
	b.sh("git add -A && git commit -qm files")
	b.ak("manifest", "create", "handoff", "--goal", "Rename", "--next", "Search", "--forbid", "legacy/*")
	b.ak("manifest", "activate")

	for _, c := range []struct {
		paths   any
		stopped bool
	}{
		{"src", false}, {[]string{"src", "README.md"}, false}, {nil, true}, {"legacy", true},
		{[]string{"src", "legacy/old.txt"}, true}, {`["src", "legacy"]`, true},
	} {
		for _, tool := range []string{"grep", "rg"} {
			answer := b.copilot("preToolUse", fields{"toolName": tool, "toolArgs": fields{"paths": c.paths}})
			if strings.Contains(answer, `"deny"`) != c.stopped {
				t.Errorf("%s of %v: %q", tool, c.paths, answer)
			}
		}
	}

	for pattern, stopped := range map[string]bool{
		"src/**": false, "src": false, "": true, "legacy": true, "**/*.txt": true, b.dir + "/legacy/**": true,
	} {
		answer := b.vsCode("preToolUse", "PreToolUse",
			fields{"tool_name": "grep_search", "tool_input": fields{"includePattern": pattern}})
		if strings.Contains(answer, `"deny"`) != stopped {
			t.Errorf("VS Code's search of %q: %q", pattern, answer)
		}
	}
}

func TestVSCodeIsAnsweredInItsOwnDialect(t *testing.T) {
	b := newSandbox(t)
	b.ak("remember", "Never deploy on Fridays.", "--level", "critical")
	contains(t, b.vsCode("sessionStart", "SessionStart", nil),
		`{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":`, "Fridays")

	b.write("README.md", "Unsaved work.\n")
	leak := "token = gh" + "p_aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
	for tool, input := range map[string]fields{
		"run_in_terminal":              {"command": "git reset --hard"},
		"create_file":                  {"filePath": "a.py", "content": leak},
		"insert_edit_into_file":        {"filePath": "a.py", "code": leak},
		"replace_string_in_file":       {"filePath": "a.py", "oldString": "x", "newString": leak},
		"multi_replace_string_in_file": {"replacements": []fields{{"filePath": "b.py"}, {"filePath": "a.py", "newString": leak}}},
	} {
		contains(t, b.vsCode("preToolUse", "PreToolUse", fields{"tool_name": tool, "tool_input": input}),
			`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":`)
	}

	b.vsCode("postToolUse", "PostToolUse", fields{
		"tool_name": "run_in_terminal", "tool_input": fields{"command": "make test"},
		"tool_response": widgetError + "\nCommand exited with code 2",
	})
	contains(t, b.ak("failure", "list"), "widget broke")
	b.logIsEmpty()
}
