package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// hookPayload is an event as Claude Code sends it.
type hookPayload struct {
	Session  string            `json:"session_id"`
	Cwd      string            `json:"cwd"`
	Prompt   string            `json:"prompt,omitempty"`
	Tool     string            `json:"tool_name,omitempty"`
	Input    map[string]string `json:"tool_input,omitempty"`
	Response map[string]string `json:"tool_response,omitempty"`
	Error    string            `json:"error,omitempty"`
}

func (s *sandbox) hook(event string, payload hookPayload) call {
	payload.Session = "bench"
	payload.Cwd = s.project
	input, _ := json.Marshal(payload) // strings always encode
	return call{program: s.program + "-hook", args: []string{event, "--host", "claude"}, input: string(input)}
}

// buildEmptyProgram builds the least that a Go program can cost.
func (s *sandbox) buildEmptyProgram() (string, error) {
	source := filepath.Join(s.root, "empty.go")
	program := filepath.Join(s.root, "empty")
	if err := os.WriteFile(source, []byte("package main\n\nfunc main() {}\n"), 0o600); err != nil {
		return "", err
	}
	if output, err := exec.Command("go", "build", "-ldflags", "-s -w", "-o", program,
		source).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build an empty program: %w: %s", err, output)
	}

	// Like the hook, it is timed as a copy, which starts faster than the linker's own output.
	content, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	return program + "-copy", os.WriteFile(program+"-copy", content, 0o700)
}

// benchHooks times the hooks of one session: tool calls beside an empty Go program, and prompts beside `context`.
func (s *sandbox) benchHooks(words *writer, runs int) error {
	empty, err := s.buildEmptyProgram()
	if err != nil {
		return err
	}
	if _, err := s.time(s.hook("SessionStart", hookPayload{})); err != nil {
		return err
	}

	command := func() hookPayload {
		return hookPayload{
			Tool:     "Bash",
			Input:    map[string]string{"command": "go test ./" + words.word() + " 2>&1"},
			Response: map[string]string{"stdout": words.conversation()},
		}
	}

	edit := func() hookPayload {
		return hookPayload{
			Tool: "Edit",
			Input: map[string]string{
				"file_path":  words.word() + ".go",
				"old_string": words.sentence(),
				"new_string": words.sentence(),
			},
		}
	}

	editAgain := func() hookPayload {
		payload := edit()
		payload.Input["file_path"] = "edited.go"
		return payload
	}

	fmt.Printf("\n%-18s %10s %12s %8s\n", "hook", "ms", "empty Go", "ratio")
	for _, job := range []struct {
		name, event string
		payload     func() hookPayload
	}{
		{"before a command", "PreToolUse", command}, {"after a command", "PostToolUse", command},
		{"before first edit", "PreToolUse", edit}, {"before later edit", "PreToolUse", editAgain},
		{"after an edit", "PostToolUse", edit},
	} {
		if err := s.compare(job.name, runs, func() (ours, theirs call) {
			return s.hook(job.event, job.payload()), call{program: empty}
		}); err != nil {
			return err
		}
	}

	fmt.Printf("\n%-18s %10s %12s %8s\n", "hook", "ms", "context", "ratio")
	if err := s.compare("at a prompt", runs, func() (ours, theirs call) {
		query := words.question()
		return s.hook("UserPromptSubmit", hookPayload{Prompt: query}), s.kernel("context", "--query="+query)
	}); err != nil {
		return err
	}

	if err := s.compare("after a failure", runs, func() (ours, theirs call) {
		failure := command()
		failure.Error = "Exit code 1\n" + words.log()
		return s.hook("PostToolUseFailure", failure), call{}
	}); err != nil {
		return err
	}

	// Hooks fail open, and one that gave up early would look fast.
	if logged, _ := os.ReadFile(filepath.Join(s.store, "logs", "hooks.jsonl")); len(logged) > 0 {
		return fmt.Errorf("hooks logged errors:\n%s", logged)
	}
	return nil
}
