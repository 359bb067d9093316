package architecture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"agent-kernel/internal/git/gitcmd"
)

// git reads the index that a commit in progress shows to its hook, as `git commit -a` does.
func (p Project) git(ctx context.Context, args ...string) *exec.Cmd {
	git := gitcmd.Command(ctx, string(p), args...)
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		git.Env = append(git.Env, "GIT_INDEX_FILE="+index)
	}
	return git
}

// names runs git commands that list files, and returns them all.
func (p Project) names(ctx context.Context, commands ...[]string) (all []string, err error) {
	for _, args := range commands {
		output, err := gitcmd.Output(p.git(ctx, args...))
		if err != nil {
			return nil, err
		}
		all = append(all, gitcmd.Fields(output, "\x00")...)
	}
	return sortedSet(all), nil
}

// A renamed file counts under both its names.
func differing(args ...string) []string {
	return append([]string{"diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--ignore-submodules=dirty"},
		args...)
}

func untracked() []string { return []string{"ls-files", "-z", "--others", "--exclude-standard"} }

// Changed lists the files that differ from the last commit, and those committed since the branch left base, if that
// is given.
func (p Project) Changed(ctx context.Context, base string) ([]string, error) {
	commands := [][]string{differing(), differing("--cached"), untracked()}
	if base != "" {
		fork, err := gitcmd.Output(p.git(ctx, "merge-base", "--end-of-options", base, "HEAD"))
		if err != nil {
			return nil, fmt.Errorf("find where HEAD left %q: %w; name a commit that has been fetched, with its history",
				base, err)
		}
		commands = append(commands, differing(strings.TrimSpace(fork), "HEAD", "--"))
	}

	return p.names(ctx, commands...)
}

// Staged lists the files that the next commit changes.
func (p Project) Staged(ctx context.Context) ([]string, error) {
	return p.names(ctx, differing("--cached"))
}

// FilesBelow lists what git sees in a folder.
func (p Project) FilesBelow(ctx context.Context, folder string) ([]string, error) {
	return p.names(ctx, append(untracked(), "--cached", "--", ":(literal)"+folder))
}

// StagedTree returns a folder that holds what the next commit would: the project itself, or a copy that remove deletes.
func (p Project) StagedTree(ctx context.Context) (root string, remove func(), err error) {
	edited, err := p.names(ctx, differing())
	if err != nil {
		return "", nil, err
	}

	extra, err := p.names(ctx, untracked())
	if err != nil || len(judgeable(edited))+len(judgeable(extra)) == 0 {
		return string(p), func() {}, err
	}
	if root, err = os.MkdirTemp("", "agent-kernel-staged-"); err != nil {
		return "", nil, err
	}

	remove = func() { os.RemoveAll(root) }
	if err = p.copyStaged(ctx, root, edited); err != nil {
		remove()
		return "", nil, fmt.Errorf("read the staged files: %w", err)
	}
	return root, remove, nil
}

// copyStaged asks git only for the edited files, since a filter may make it slow or need the network.
func (p Project) copyStaged(ctx context.Context, to string, edited []string) error {
	checkout := p.git(ctx, "checkout-index", "-z", "--stdin", "--prefix="+filepath.ToSlash(to)+"/")
	checkout.Stdin = strings.NewReader(strings.Join(edited, "\x00"))
	if _, err := gitcmd.Output(checkout); err != nil {
		return err
	}

	tracked, err := p.names(ctx, []string{"ls-files", "-z"})
	for _, name := range tracked {
		from := filepath.Join(string(p), name)
		target := filepath.Join(to, name)
		info, missing := os.Lstat(from)
		if _, done := os.Lstat(target); missing != nil || !info.Mode().IsRegular() || !errors.Is(done, fs.ErrNotExist) {
			continue
		}

		// A large file is not scanned, but an import may name it.
		const largest = 4 << 20
		var content []byte
		if info.Size() <= largest {
			content, err = os.ReadFile(from)
		}
		if err = errors.Join(err, ctx.Err(), os.MkdirAll(filepath.Dir(target), 0o700),
			os.WriteFile(target, content, 0o600)); err != nil {
			break
		}
	}

	return err
}
