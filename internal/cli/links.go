package cli

import (
	"path/filepath"
	"slices"
	"strings"
)

// links maps the npm tool's helper programs to the commands that they stand for. `make install` creates each as a link.
func links() map[string][]string {
	claudeHook := []string{"hook", "--host", "claude"}
	return map[string][]string{
		"search": {"search"}, "context": {"context"}, "failure": {"failure"}, "session": {"session"},
		"agent-propose": {"propose"}, "agent-write": {"propose"}, "mode": {"mode"},
		"safe-link": {"link"}, "safe-git-hook": {"git-hook", "install"},
		"failure-hook": claudeHook, "claude-context-hook": claudeHook,
		"daemon": {"daemon"}, "runtime-doctor": {"doctor", "--runtime"},
		"architecture": {"architecture"}, "architecture-hook": claudeHook,
	}
}

// Arguments returns the command line that a process was started with, without
// the program's name. A link such as agent-kernel-safe-link adds its command.
func Arguments(argv []string) []string {
	name := strings.TrimPrefix(strings.TrimSuffix(filepath.Base(argv[0]), ".exe"), program+"-")
	command := links()[name]
	args := argv[1:]
	// The npm tool's helpers also took their own command as a first word.
	if len(command) == 1 && len(args) > 1 && args[0] == command[0] {
		args = args[1:]
	}
	return slices.Concat(command, args)
}
