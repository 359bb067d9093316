package manifest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"

	"agent-kernel/internal/git/gitcmd"
)

// State is a checkout as it is now.
type State struct {
	Revision
	// Changed has the files that differ from the commit or are untracked. Manifests are no part of the work, and are
	// left out.
	Changed []Change
}

// Change is a file that was created, modified or removed, as Op says in the words of a Mutation.
type Change struct {
	Path, Op  string
	Untracked bool
}

func (r Repo) git(ctx context.Context, args ...string) (string, error) {
	return gitcmd.Output(gitcmd.Command(ctx, r.Root, args...))
}

// diffArgs keeps git from starting the programs that a repository's attributes name.
func diffArgs(args ...string) []string {
	return append([]string{"diff", "--no-ext-diff", "--no-textconv", "--no-color"}, args...)
}

// IsManifest reports whether a name from the root is that of a manifest in its usual folder.
func IsManifest(name string) bool {
	return path.Ext(name) == ".json" && slices.Contains([]string{CheckpointDir, HandoffDir, RetrospectiveDir},
		path.Dir(name))
}

// Branch returns the current branch, and "" on a detached head or outside git.
func (r Repo) Branch(ctx context.Context) (string, error) {
	if !r.Git {
		return "", nil
	}
	branch, err := r.git(ctx, "branch", "--show-current")
	return strings.TrimSpace(branch), err
}

// State asks git. Outside it the state is empty. The file called own does not count as a change.
func (r Repo) State(ctx context.Context, own string) (s State, err error) {
	if !r.Git {
		return s, nil
	}
	if s.Branch, err = r.Branch(ctx); err != nil {
		return s, err
	}

	s.Commit = r.commit(ctx, "HEAD")
	status, err := r.git(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
	for _, entry := range gitcmd.Fields(status, "\x00") {
		change := Change{Path: entry[3:], Op: "modify", Untracked: entry[:2] == "??"}
		if strings.Contains(entry[:2], "D") {
			change.Op = "remove"
		} else if strings.ContainsAny(entry[:2], "A?") {
			change.Op = "create"
		}
		if change.Path != own && !IsManifest(change.Path) {
			s.Changed = append(s.Changed, change)
		}
	}

	s.Dirty = len(s.Changed) > 0
	return s, err
}

// commit returns the full id of a revision, or "" if there is none.
func (r Repo) commit(ctx context.Context, revision string) string {
	if !isRevision(revision) {
		return ""
	}
	id, _ := r.git(ctx, "rev-parse", "--verify", "--quiet", revision+"^{commit}")
	return strings.TrimSpace(id)
}

// dirtyTree hashes how the tracked files differ from a commit. Before the first one, that is what is staged.
func (r Repo) dirtyTree(ctx context.Context, commit string, pathspecs ...string) (string, error) {
	if commit == "" {
		commit = "--cached"
	}

	hash := sha256.New()
	diff := gitcmd.Command(ctx, r.Root, append(diffArgs("--binary", commit, "--"), pathspecs...)...)
	diff.Stdout = hash
	if err := diff.Run(); err != nil {
		return "", fmt.Errorf("git diff in %s: %w", r.Root, err)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// diffNames lists the files in a diff, and a renamed one by both names.
func (r Repo) diffNames(ctx context.Context, revisions string) ([]string, error) {
	names, err := r.git(ctx, diffArgs("--name-only", "-z", "--no-renames", revisions, "--")...)
	return gitcmd.Fields(names, "\x00"), err
}
