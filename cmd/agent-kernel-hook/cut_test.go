//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/internal/host"
)

const (
	pipedTests  = "make test 2>&1 | tee test.log"
	widgetError = "Error: widget broke in frob\n1 failed\n"
)

func progress(lines int) string { return strings.Repeat("compiling unit 0\n", lines) }

// reports has a command end with the fields of a result.
func (a *agent) reports(command, recording string, result fields) {
	a.t.Helper()
	a.tool("shell-ok", fields{"command": command}, func(string) (string, fields) { return recording, result })
}

// savedByClaude is the result of a command whose output Claude Code cut, and saved in a file.
func (a *agent) savedByClaude(output string) fields {
	path := filepath.Join(a.home, "tool-result.txt")
	must(a.t, os.WriteFile(path, []byte(output), 0o600))
	return fields{
		"tool_response.stdout":              output[:30_000],
		"tool_response.persistedOutputPath": path,
		"tool_response.persistedOutputSize": len(output),
	}
}

func TestCutOutputIsNotTakenForAPass(t *testing.T) {
	for name, c := range map[string]struct {
		command string
		result  func(*agent) fields
		passes  bool
	}{
		"the error is in the file": {pipedTests, func(a *agent) fields {
			return a.savedByClaude(progress(6000) + widgetError)
		}, false},
		"the file shows a pass": {pipedTests, func(a *agent) fields {
			return a.savedByClaude(progress(6000) + "12 passed\n")
		}, true},
		"the file is too long to read": {pipedTests, func(a *agent) fields {
			return a.savedByClaude(progress(6000) + widgetError + progress(300_000))
		}, false},
		"the exit code shows a pass": {"make test", func(a *agent) fields {
			return a.savedByClaude(progress(6000))
		}, true},
		"no file is named": {pipedTests, func(*agent) fields {
			return fields{"tool_response.stdout": progress(6000)[:30_000]}
		}, false},
		"the echoed exit code is cut": {"make test; echo $?", func(*agent) fields {
			return fields{"tool_response.stdout": progress(6000)[:30_000]}
		}, false},
		"the middle is left out": {pipedTests, func(*agent) fields {
			return fields{"tool_response.stdout": "start…812 tokens truncated…end"}
		}, false},
		"the file is gone": {pipedTests, func(*agent) fields {
			return fields{"tool_response.stdout": progress(100), "tool_response.persistedOutputPath": "gone.txt"}
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			a := newSandbox(t).agent(host.Claude)
			a.reports(pipedTests, "", fields{"tool_response.stdout": widgetError})
			a.edit("widget.c", "", "more logging")

			a.reports(c.command, "", c.result(a))

			if lesson := a.onlyLesson(); (lesson.Repair != nil) != c.passes {
				t.Errorf("the lesson's repair is %+v", lesson.Repair)
			}
		})
	}
}

func TestAFailureWhoseErrorWasCutMakesNoLesson(t *testing.T) {
	a := newSandbox(t).agent(host.Claude)
	end := strings.Repeat("ok test 1\n", 500)
	cut := "\n\n... [20000 characters truncated] ...\n\n"

	a.reports("make test", "PostToolUseFailure-shell-fail", fields{"error": "Exit code 1\n" + end + cut + end})
	if lessons := a.lessons(); len(lessons) > 0 {
		t.Fatalf("got %+v", lessons)
	}

	a.reports("make test", "PostToolUseFailure-shell-fail",
		fields{"error": "Exit code 1\n" + widgetError + end + cut + end})
	contains(t, a.onlyLesson().ErrorSignature, "widget broke")
}
