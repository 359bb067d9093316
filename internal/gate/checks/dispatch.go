package checks

import (
	"path"
	"slices"
	"strings"
)

// Dispatch is the rule that other agents are only called through one command.
type Dispatch struct {
	Command string `toml:"command"`
	// Blocked replaces the list of agents' programs.
	Blocked []string `toml:"blocked"`
}

const (
	agentPrograms = "claude codex gemini opencode grok agy copilot cursor-agent aider amp qwen"
	// upkeep are first arguments that put no model to work.
	upkeep = "-h --help help -v -V --version version login logout auth mcp config doctor update upgrade plugin " +
		"extensions completion"
)

// DirectCall returns the first of a line's simple commands that puts another agent to work, or "".
func (s *Settings) DirectCall(commands []string) string {
	if s.Dispatch == nil {
		return ""
	}

	blocked := s.Dispatch.Blocked
	if len(blocked) == 0 {
		blocked = strings.Fields(agentPrograms)
	}

	for _, command := range commands {
		words := strings.Fields(command)
		if len(words) == 0 || command == s.Dispatch.Command || strings.HasPrefix(command, s.Dispatch.Command+" ") {
			continue
		}

		// A package runner names the program by its package, as in @openai/codex@latest.
		program, _, _ := strings.Cut(path.Base(words[0]), "@")
		program = strings.TrimSuffix(strings.TrimSuffix(program, "-cli"), "-code")
		harmless := len(words) > 1 && (slices.Contains(strings.Fields(upkeep), words[1]) ||
			(len(words) == 3 && words[2] == "--help"))
		if !harmless && (slices.Contains(blocked, program) || slices.Contains(blocked, path.Base(words[0]))) {
			return command
		}
	}

	return ""
}
