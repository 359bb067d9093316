package checks

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/worktree"
)

const copyPrefix = "agent-kernel-copy-"

//go:embed sitecustomize.py
var pythonStartup []byte

// Copy is the project as it once was, in a private temporary folder.
type Copy struct {
	// Root is the top of the copy.
	Root string

	project *Settings
	scratch string
}

// NewCopy makes a copy of the project at an origin. The caller removes it.
func (s *Settings) NewCopy(ctx context.Context, origin worktree.Origin, now worktree.Content) (*Copy, error) {
	if _, inside := s.Name(fspath.Real(os.TempDir())); inside {
		return nil, errors.New("the temporary folder lies in the project")
	}

	removeAbandonedCopies()
	scratch, err := os.MkdirTemp("", copyPrefix)
	if err != nil {
		return nil, err
	}

	// The folder keeps its name, which some tools print.
	scratch = fspath.Real(scratch)
	c := &Copy{Root: filepath.Join(scratch, "tree", filepath.Base(s.Root)), project: s, scratch: scratch}
	err = errors.Join(
		os.WriteFile(filepath.Join(scratch, "sitecustomize.py"), pythonStartup, 0o600),
		origin.CopyTo(ctx, s.Root, c.Root, now),
	)
	if err != nil {
		c.Remove()
		return nil, err
	}
	return c, nil
}

// removeAbandonedCopies clears up after gates that were killed.
func removeAbandonedCopies() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), copyPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(os.TempDir(), entry.Name())) // it may be another user's
		}
	}
}

// Remove deletes the copy.
func (c *Copy) Remove() { _ = os.RemoveAll(c.scratch) } // what stays is removed as abandoned

// Run runs a check in the copy. It returns an error if the check reached the project itself, since the result is
// then not the copy's.
func (c *Copy) Run(ctx context.Context, check Check, timeout time.Duration) (Result, error) {
	project := worktree.Mention(c.project.Root)
	check.Command = worktree.Moved(check.Command, project, c.Root)

	env := []string{
		"AGENT_KERNEL_COPY_OF=" + c.project.Root,
		"AGENT_KERNEL_COPY=" + c.Root,
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if project.MatchString(variable) && name != "PWD" && !strings.HasPrefix(name, "GIT_") {
			env = append(env, worktree.Moved(variable, project, c.Root))
		}
	}

	pythonPath := filepath.SplitList(worktree.Moved(os.Getenv("PYTHONPATH"), project, c.Root))
	pythonPath = slices.Insert(pythonPath, 0, c.scratch)
	env = append(env,
		"PYTHONPATH="+strings.Join(pythonPath, string(os.PathListSeparator)),
		// In a folder that both share, Cargo would take the later code's build for the copy's, or replace it.
		"CARGO_TARGET_DIR="+filepath.Join(c.Root, "target"),
		// uv would install the copy into an environment that lies outside the project.
		"UV_NO_SYNC=1",
	)

	there := Settings{Root: c.Root}
	result := there.Run(ctx, check, timeout, env...)

	withoutCopy := strings.ReplaceAll(result.Output, c.Root, "")
	if project.MatchString(withoutCopy) || fspath.Exists(filepath.Join(c.scratch, "escaped")) {
		return Result{}, errors.New("the check reads the project's own folder, wherever it is run")
	}
	return result, nil
}

// RunsElsewhere reports whether a check hands its work to a container or another machine. Those have the project
// itself, or would be set up a second time for a copy.
func (s *Settings) RunsElsewhere(check Check) bool {
	launchers := []string{"docker", "docker-compose", "podman", "kubectl", "ssh", "vagrant", "sail", "ddev", "lando"}
	return slices.ContainsFunc(survey{s}.steps(check.Command, "."), func(step step) bool {
		return slices.ContainsFunc(step, func(word string) bool {
			return slices.Contains(launchers, filepath.Base(word))
		})
	})
}
