package project

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/gitcmd"
)

const gitTimeout = 3 * time.Second

// HasCommits reports whether the repository has a commit on any ref, without
// starting git. When it cannot tell, as with a reftable, it says true.
func (c Checkout) HasCommits() bool {
	if c.CommonDir == "" {
		return false
	}
	if isObjectID(firstLine(filepath.Join(c.GitDir, "HEAD"))) ||
		fspath.IsFolder(filepath.Join(c.CommonDir, "reftable")) {
		return true
	}

	for line := range strings.Lines(readStart(filepath.Join(c.CommonDir, "packed-refs"), 1024)) {
		if id, _, _ := strings.Cut(line, " "); isObjectID(id) {
			return true
		}
	}

	found := false
	_ = fs.WalkDir(os.DirFS(filepath.Join(c.CommonDir, "refs")), ".",
		func(_ string, entry fs.DirEntry, err error) error {
			found = err != nil || !entry.IsDir()
			if found {
				return fs.SkipAll
			}
			return nil
		})

	return found
}

// HeadStamp changes whenever the commit that is checked out does, and seldom otherwise. It starts no git.
func (c Checkout) HeadStamp() string {
	head := firstLine(filepath.Join(c.GitDir, "HEAD"))
	ref, symbolic := strings.CutPrefix(head, "ref: ")
	if !symbolic {
		return head
	}
	if id := firstLine(filepath.Join(c.CommonDir, filepath.FromSlash(ref))); isObjectID(id) {
		return id
	}
	if info, err := os.Stat(filepath.Join(c.CommonDir, "packed-refs")); err == nil {
		head += fmt.Sprint(" ", info.Size(), info.ModTime().UnixNano())
	}
	for _, dir := range []string{c.GitDir, c.CommonDir} {
		head += readStart(filepath.Join(dir, "reftable", "tables.list"), 64<<10)
	}

	return head
}

// Branch returns the ref that HEAD names, or its commit if it is detached. It is "" outside git.
// It starts git only where the refs are in a reftable, and the file HEAD is a dummy.
func (c Checkout) Branch() string {
	if c.GitDir == "" {
		return ""
	}

	ref := strings.TrimPrefix(firstLine(filepath.Join(c.GitDir, "HEAD")), "ref: ")
	if ref == "refs/heads/.invalid" {
		return cmp.Or(c.ask(context.Background(), "symbolic-ref", "--quiet", "HEAD"),
			c.ask(context.Background(), "rev-parse", "HEAD"))
	}
	return ref
}

// RootCommit returns the commit that HEAD's first parents lead back to, which clones
// share. It is "" without commits, in a shallow clone, whose oldest commit is not
// the root, and when git is missing or takes more than a few seconds.
func (c Checkout) RootCommit(ctx context.Context) string {
	if !c.HasCommits() || firstLine(filepath.Join(c.CommonDir, "shallow")) != "" {
		return ""
	}

	if id := c.ask(ctx, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"); isObjectID(id) {
		return id
	}
	return ""
}

// ask returns git's answer, or "" if it has none within a few seconds.
func (c Checkout) ask(ctx context.Context, args ...string) string {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()

	git := exec.CommandContext(ctx, "git", append([]string{"--git-dir", c.GitDir, "--no-replace-objects"}, args...)...)
	git.Dir = c.Root
	git.Env = gitEnvironment()
	git.WaitDelay = gitcmd.WaitDelay
	out, err := git.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

// gitEnvironment drops the variables with which a git hook points at its own
// repository. It also forbids fetching: a partial clone would fetch a missing
// object, through a command that its config chooses.
func gitEnvironment() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(strings.ToUpper(entry), "GIT_")
	})
	return append(env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
}
