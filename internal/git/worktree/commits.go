package worktree

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/internal/git/gitcmd"
)

// Uncommitted returns the files that differ from the last commit or are new, in order. Without git it knows of none.
func Uncommitted(ctx context.Context, root string) (names []string, err error) {
	if !isRepository(root) {
		return nil, nil
	}

	status, err := gitcmd.Output(gitcmd.Command(ctx, root, "status", "--porcelain=v2", "-z", "--untracked-files=all",
		"--no-renames"))
	for record := range strings.SplitSeq(status, "\x00") {
		if name := pathIn(record); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}

// Committed returns a file's text in a commit, or "" if it has none there.
func Committed(ctx context.Context, root, commit, name string) string {
	text, _ := git(ctx, root, "", "cat-file", "blob", commit+":"+name)
	return string(text)
}

// FilesOf returns the files that commits changed.
func FilesOf(ctx context.Context, root string, commits ...string) []string {
	if !isRepository(root) || len(commits) == 0 {
		return nil
	}
	listed, _ := git(ctx, root, strings.Join(commits, "\n")+"\n", "log", "--no-walk", "--stdin",
		"--no-show-signature", "--format=", "--name-only", "--no-renames", "-z")
	names := gitcmd.Fields(string(listed), "\x00")
	slices.Sort(names)
	return slices.Compact(names)
}

// Moves counts the entries of HEAD's reflog, as a mark for CommitsMade. It is 0 without one.
func Moves(ctx context.Context, root string) int {
	if !isRepository(root) {
		return 0
	}
	count, _ := git(ctx, root, "", "rev-list", "--walk-reflogs", "--count", "HEAD", "--")
	moves, _ := strconv.Atoi(strings.TrimSpace(string(count)))
	return moves
}

// CommitsMade returns the commits written in this checkout since a mark, oldest first. Those that a pull, a merge
// or a switch of branches brought are not among them.
func CommitsMade(ctx context.Context, root string, mark int) (commits []string) {
	moves := Moves(ctx, root) - mark
	if moves <= 0 {
		return nil
	}

	log, _ := git(ctx, root, "", "log", "--walk-reflogs", "--no-show-signature", "-n", strconv.Itoa(moves),
		"--format=%H %gs", "HEAD", "--")
	for _, entry := range slices.Backward(gitcmd.Fields(string(log), "\n")) {
		if id, how, _ := strings.Cut(entry, " "); strings.HasPrefix(how, "commit") &&
			!strings.HasPrefix(how, "commit (merge)") {
			commits = append(commits, id)
		}
	}
	return commits
}
