// Package gitstate asks git what a checkout could lose. It changes nothing, takes no lock,
// and keeps git from starting any program that the repository's configuration names.
package gitstate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/git/project"
)

// narrowListings is how many paths are listed one by one before the whole checkout is listed once instead.
const narrowListings = 3

// A Repo is one checkout. It remembers git's answers, so it serves one judgement only.
type Repo struct {
	Root string // with forward slashes

	ctx      context.Context
	deadline time.Time
	gitDir   string
	listings map[string][]File
	changed  []string
	unfilter []string
}

// A File is one that git does not ignore.
type File struct {
	Path    string // absolute
	Tracked bool
}

// Open finds the checkout that holds dir, without starting git. No question is answered after the deadline.
func Open(ctx context.Context, dir string, deadline time.Time) (*Repo, bool) {
	checkout, ok := project.Locate(dir)
	if !ok {
		return nil, false
	}

	return &Repo{
		Root:     filepath.ToSlash(checkout.Root),
		gitDir:   checkout.GitDir,
		ctx:      ctx,
		deadline: deadline,
		listings: map[string][]File{},
	}, true
}

// Branch returns the current branch, or "" if there is none.
func (r *Repo) Branch() string {
	head, _ := os.ReadFile(filepath.Join(r.gitDir, "HEAD")) // unreadable counts as detached
	ref := strings.TrimPrefix(strings.TrimSpace(string(head)), "ref: ")
	if ref == "refs/heads/.invalid" { // the file is a dummy where the refs are in a reftable
		ref, _ = r.git(r.Root, nil, "symbolic-ref", "--quiet", "HEAD")
	}

	if branch, ok := strings.CutPrefix(strings.TrimSpace(ref), "refs/heads/"); ok {
		return branch
	}
	return ""
}

// IsMerging reports whether a merge, a cherry-pick or a revert waits to be finished.
func (r *Repo) IsMerging() bool {
	return slices.ContainsFunc([]string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"}, func(ref string) bool {
		isThere, _ := r.Resolves(ref) // without an answer, there is none
		return isThere
	})
}

// IsLate reports whether the deadline has passed.
func (r *Repo) IsLate() bool { return time.Now().After(r.deadline) }

// Content returns what a revision, or with "" the index, holds for a file given by its absolute path.
func (r *Repo) Content(revision, file string) (content string, isThere bool, err error) {
	name := revision + ":./" + strings.TrimPrefix(file, r.Root+"/")
	content, err = r.git(r.Root, nil, "cat-file", "blob", name)
	if _, hasEnded := errors.AsType[*exec.ExitError](err); hasEnded && !r.IsLate() {
		return "", false, nil
	}
	return content, err == nil, err
}

// Files lists the files at or below an absolute path that git does not ignore.
func (r *Repo) Files(under string) ([]File, error) {
	scope := under
	if _, whole := r.listings[r.Root]; whole || len(r.listings) >= narrowListings {
		scope = r.Root
	}

	files, listed := r.listings[scope]
	if !listed {
		out, err := r.git(r.Root, nil, "--literal-pathspecs", "ls-files", "-z", "-t", "--cached", "--others",
			"--exclude-standard", "--", scope)
		if err != nil {
			return nil, err
		}

		for _, entry := range records(out) {
			tag, name, _ := strings.Cut(entry, " ")
			files = append(files, File{r.Root + "/" + strings.TrimSuffix(name, "/"), tag != "?"})
		}
		r.listings[scope] = files
	}

	var found []File
	for _, file := range files {
		if rest, ok := strings.CutPrefix(file.Path, under); ok && (rest == "" || rest[0] == '/') {
			found = append(found, file)
		}
	}
	return found, nil
}

// Changed lists the absolute paths of all tracked files whose content is in no commit.
func (r *Repo) Changed() ([]string, error) {
	if r.changed != nil {
		return r.changed, nil
	}

	changes, err := r.Changes(r.Root, nil)
	if err != nil {
		return nil, err
	}

	r.changed = []string{}
	for _, change := range changes {
		r.changed = append(r.changed, change.Path)
	}
	return r.changed, nil
}

// A Change is a tracked file whose content is in no commit. A deleted file is none: its content is safe.
type Change struct {
	Path     string // absolute
	Unstaged bool   // the working copy differs from the index
	Staged   bool   // the index differs from the last commit
	Unmerged bool
}

// Changes lists the changes that pathspecs select, counted from dir. It does not look inside submodules.
func (r *Repo) Changes(dir string, pathspecs []string) ([]Change, error) {
	if err := r.findFilters(); err != nil {
		return nil, err
	}

	args := []string{
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=no",
		"--ignore-submodules=dirty", "--",
	}
	out, err := r.git(dir, r.unfilter, append(args, pathspecs...)...)
	var changes []Change
	for _, entry := range records(out) {
		if len(entry) > 3 && strings.Trim(entry[:2], " D") != "" {
			changes = append(changes, Change{
				Path:     r.Root + "/" + entry[3:],
				Unstaged: entry[1] != ' ',
				Staged:   entry[0] != ' ',
				Unmerged: strings.Contains(entry[:2], "U") || entry[:2] == "AA",
			})
		}
	}

	return changes, err
}

// findFilters notes the settings that name a content filter, which `git status` would run on a changed file.
func (r *Repo) findFilters() error {
	if r.unfilter != nil {
		return nil
	}

	out, err := r.git(r.Root, nil, "config", "-z", "--name-only", "--list")
	if err != nil {
		return err
	}

	r.unfilter = []string{}
	for _, key := range records(out) {
		if strings.HasPrefix(key, "filter.") {
			r.unfilter = append(r.unfilter, key)
		}
	}
	return nil
}

// Tracks reports whether each pathspec, counted from dir, selects a tracked file.
func (r *Repo) Tracks(dir string, pathspecs []string) bool {
	_, err := r.git(dir, nil, append([]string{"ls-files", "--error-unmatch", "--"}, pathspecs...)...)
	return err == nil
}

// Untracked lists the absolute paths of the untracked, unignored files that pathspecs select, counted from dir.
func (r *Repo) Untracked(dir string, pathspecs []string) ([]string, error) {
	out, err := r.git(dir, nil, append([]string{
		"ls-files", "-z", "--full-name", "--others", "--exclude-standard", "--",
	},
		pathspecs...)...)
	names := records(out)
	for i, name := range names {
		names[i] = r.Root + "/" + name
	}
	return names, err
}

// Resolves reports whether a revision names a commit.
func (r *Repo) Resolves(revision string) (bool, error) {
	_, err := r.git(r.Root, nil, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return false, nil
	}
	return err == nil, err
}

// HasCommits reports whether `git rev-list` lists any commit for these arguments.
func (r *Repo) HasCommits(revisions []string) (bool, error) {
	out, err := r.git(r.Root, nil, slices.Concat([]string{"rev-list", "--max-count=1"}, revisions, []string{"--"})...)
	return out != "", err
}

// git runs git in dir, with the settings named by blanked set to nothing.
func (r *Repo) git(dir string, blanked []string, args ...string) (string, error) {
	ctx, cancel := context.WithDeadline(r.ctx, r.deadline)
	defer cancel()

	safe := []string{
		"--no-optional-locks", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c",
		"protocol.allow=never",
	}
	cmd := exec.CommandContext(ctx, "git", append(safe, args...)...)
	cmd.Dir = dir
	cmd.WaitDelay = gitcmd.WaitDelay
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=",
		fmt.Sprint("GIT_CONFIG_COUNT=", len(blanked)))
	for i, key := range blanked {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", i))
	}

	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(out), nil
}

func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
