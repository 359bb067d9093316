package background

import (
	"context"
	"os/exec"
	"path/filepath"
)

// Shell returns the process that runs a line with a POSIX shell.
func Shell(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, findShell(), "-c", line)
}

// findShell falls back on the shell of Git for Windows, which puts only git on the PATH.
func findShell() string {
	if _, err := exec.LookPath("sh"); err == nil {
		return "sh"
	}
	if git, err := exec.LookPath("git"); err == nil {
		if sh, err := exec.LookPath(filepath.Join(git, "..", "..", "bin", "sh")); err == nil {
			return sh
		}
	}
	return "sh"
}
