// Package gitcmd runs git to ask questions. It takes no optional lock, starts
// no file monitor, fetches nothing and never prompts.
package gitcmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// WaitDelay bounds the wait for a process's output once it has ended. On a busy machine a shorter one fails commands
// that worked.
const WaitDelay = 2 * time.Second

// Command returns git for the repository that dir is in, whichever one the caller's environment names.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	git := exec.CommandContext(ctx, "git",
		append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)...)
	git.Dir = dir
	git.WaitDelay = WaitDelay
	git.Env = append(WithoutRepository(os.Environ()), "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	return git
}

// WithoutRepository drops the variables by which git tells its hooks which repository they are in.
func WithoutRepository(env []string) []string {
	return slices.DeleteFunc(env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{
			"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
			"GIT_NAMESPACE", "GIT_PREFIX",
		},
			name)
	})
}

// Output runs git, and puts what it said in the error.
func Output(git *exec.Cmd) (string, error) {
	out, err := git.Output()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return "", fmt.Errorf("git: %s (%w)", bytes.TrimSpace(exit.Stderr), err)
	}
	return string(out), err
}

// Fields splits output at a separator, without the empty piece at its end.
func Fields(output, separator string) []string {
	return slices.DeleteFunc(strings.Split(output, separator), func(field string) bool { return field == "" })
}
