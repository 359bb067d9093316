package guard

import (
	"context"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/guard/rules"
)

const (
	previewTimeout = 10 * time.Second
	maxExamples    = 10
)

// Preview shows a person one thing that a command would destroy.
type Preview struct {
	// Heading says how much would be lost, and Examples names some of it.
	Heading  string
	Examples []string
}

// previewOf counts what an effect would destroy, and changes nothing.
func previewOf(ctx context.Context, e rules.Effect) Preview {
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()

	git := func(args ...string) ([]string, error) {
		out, err := gitcmd.Output(gitcmd.Command(ctx, e.Dir, args...))
		return gitcmd.Fields(out, "\n"), err
	}

	var heading string
	var items []string
	var err error

	switch e.Kind {
	case rules.Deletes, rules.Overwrites:
		return Preview{Heading: describeFiles(ctx, e), Examples: examplesOf(e.Paths)}
	case rules.LosesChanges:
		heading = "files would lose uncommitted changes"
		items, err = git(append([]string{"status", "--short", "--untracked-files=no", "--"}, e.Paths...)...)
	case rules.LosesUntracked:
		heading = "untracked files or folders would be deleted"
		items, err = git(e.Argv[min(1, len(e.Argv)):]...)
	case rules.LosesCommits:
		heading = "commits would be lost"
		items, err = git(slices.Concat([]string{"rev-list", "--oneline"}, e.Refs, []string{"--"})...)
	case rules.LosesStash:
		heading = "stashes would be lost"
		items, err = git("stash", "list")
		items = slices.DeleteFunc(items, func(line string) bool {
			name, _, _ := strings.Cut(line, ":")
			return len(e.Refs) > 0 && !slices.Contains(e.Refs, name)
		})
	case rules.RsyncDeletes:
		heading = "files would be deleted, by rsync's dry run"
		items, err = rsyncDeletions(ctx, e)
	}

	if err != nil {
		return Preview{Heading: fmt.Sprintf("Could not count how many %s: %v", heading, err)}
	}
	return Preview{Heading: fmt.Sprintf("%d %s", len(items), heading), Examples: examplesOf(items)}
}

func examplesOf(items []string) []string {
	if len(items) <= maxExamples {
		return items
	}
	return append(items[:maxExamples:maxExamples], fmt.Sprintf("and %d more", len(items)-maxExamples))
}

func describeFiles(ctx context.Context, e rules.Effect) string {
	files := 0
	bytes := int64(0)
	for _, path := range e.Paths {
		// What cannot be read cannot be counted, and is left out.
		_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, unreadable error) error {
			if unreadable == nil && !entry.IsDir() {
				if info, err := entry.Info(); err == nil {
					files++
					bytes += info.Size()
				}
			}
			return ctx.Err()
		})
	}

	atLeast := ""
	outcome := "deleted"
	if ctx.Err() != nil {
		atLeast = "At least "
	}
	if e.Kind == rules.Overwrites {
		outcome = "overwritten"
	}
	return fmt.Sprintf("%s%d files (%.1f MB) would be %s", atLeast, files, float64(bytes)/1e6, outcome)
}

func rsyncDeletions(ctx context.Context, e rules.Effect) ([]string, error) {
	if len(e.Argv) == 0 {
		return nil, exec.ErrNotFound
	}

	rsync := exec.CommandContext(ctx, "rsync", e.Argv[1:]...)
	rsync.Dir = e.Dir
	rsync.WaitDelay = time.Second
	out, err := rsync.Output()

	var deleted []string
	for line := range strings.Lines(string(out)) {
		if name, ok := strings.CutPrefix(strings.TrimPrefix(line, "*"), "deleting "); ok {
			deleted = append(deleted, strings.TrimSpace(name))
		}
	}

	return deleted, err
}
