package rules

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/guard/rules/gitstate"
	"agent-kernel/internal/shell"
)

// This file finds the work that no commit holds, and whose it is.

// othersWork notes files whose uncommitted content would be lost, and returns those that are not the session's own.
func (c call) othersWork(files []string, keepsStaged bool) (others []string) {
	for _, file := range files {
		c.note(&c.verdict.Discards, "d", filepath.FromSlash(file))

		// One is enough to stop the command, and each answer may cost a call of git.
		if len(others) > 0 || !c.isOwn(file, keepsStaged) {
			others = append(others, file)
		}
	}

	c.verdict.DiscardsOwn = c.verdict.DiscardsOwn || len(others) < len(files)
	return others
}

// isOwn is false for what the line itself has moved into place, of which the session's record knows nothing.
func (c call) isOwn(name string, keepsStaged bool) bool {
	isMovedHere := slices.ContainsFunc(c.moves, func(m move) bool { return within(name, m.to) || within(m.to, name) })
	return c.IsOwn != nil && !isMovedHere && c.IsOwn(name, keepsStaged)
}

// uncommittedIn lists the project's changed and untracked files at or below a path, less generated and scratch files.
func (c call) uncommittedIn(name string) (files []string, isKnown bool) {
	if !c.inProject(name) || !fspath.Exists(name) || c.where().repo == nil {
		return nil, true
	}

	repo := c.where().repo
	listed, err := repo.Files(name)
	if err != nil || len(listed) == 0 {
		return nil, err == nil
	}
	changed, err := repo.Changed()

	for _, file := range listed {
		relative := file.Path[len(repo.Root):]
		isNew := !file.Tracked && !isGenerated(relative) && !isScratch(relative)
		if isNew || (!c.hasStashed() && slices.Contains(changed, file.Path)) {
			files = append(files, file.Path)
		}
	}
	return files, err == nil
}

// copyEachOver is copyOver for a source that may have a wildcard in its last part, which the target then repeats.
func (c call) copyEachOver(source, target string, skips func(relative string) bool) {
	if !shell.HasWildcard(source) || c.Machine != shell.Local {
		c.copyOver(source, target, skips)
		return
	}

	pattern := path.Base(shell.Plain(source))
	folder := strings.TrimSuffix(target, "/"+pattern)
	c.copyOver(path.Dir(shell.Plain(source)), folder, func(relative string) bool {
		return !globMatch([]string{pattern}, components(relative)[:1]) || (skips != nil && skips(relative))
	})
}

// copyOver judges putting a file or a folder in the place of another. skips may be nil.
func (c call) copyOver(source, target string, skips func(relative string) bool) {
	if c.Machine != shell.Local || !shell.Known(shell.Plain(target)) {
		return
	}

	from := c.resolve(source, true)
	to := shell.Plain(c.resolve(target, true))
	_, isJustWritten := c.contents[c.fileKey(source)]
	isKnown := shell.Known(source) && !isRemotePath(source)

	uncommitted, _ := c.uncommittedIn(to) // copying is ordinary work, unless it is known to lose something
	var lost []string
	for _, file := range uncommitted {
		below := file[len(to):]
		arriving := from + below
		switch {
		case skips != nil && below != "" && skips(below[1:]):
		case c.isSavedByLine(file):
		case isJustWritten || (below == "" && isKnown && c.isOwn(arriving, false)):
			// Writing the new text beside a file, and then moving it there, is a way to edit it.
			c.note(&c.verdict.Discards, "d", filepath.FromSlash(file))
		case !isKnown || (below == "" && !fspath.Exists(arriving)) || differs(arriving, file):
			lost = append(lost, file)
		}
	}

	if others := c.othersWork(lost, false); len(others) > 0 {
		c.report("fs.overwrite-changes", Effect{Kind: Overwrites, Paths: others})
	}
}

// isSavedByLine reports whether an earlier command of the line has copied or moved a file elsewhere.
func (c call) isSavedByLine(file string) bool {
	return slices.ContainsFunc(c.copied, func(earlier saving) bool {
		return within(file, earlier.path) && !c.walker.HasFailed(earlier.at)
	})
}

// A saving is a command that puts a path's content somewhere safe, by its place in the line.
type saving struct {
	path string
	at   shell.Moment
}

// hasStashed reports whether the line has by now put the uncommitted changes in the stash.
func (j *judge) hasStashed() bool { return j.stashed != nil && !j.walker.HasFailed(j.stashed.at) }

// differs reports whether a file exists, and has other content than a second one.
func differs(file, other string) bool {
	const largestCompared = 8 << 20

	info, err := os.Stat(file)
	otherInfo, otherErr := os.Stat(other)
	if err != nil || otherErr != nil || !otherInfo.Mode().IsRegular() {
		return false
	}
	if !info.Mode().IsRegular() || info.Size() != otherInfo.Size() || info.Size() > largestCompared {
		return true
	}

	content, err := os.ReadFile(file)
	otherContent, otherErr := os.ReadFile(other)
	return err != nil || otherErr != nil || !bytes.Equal(content, otherContent)
}

// checkoutsAtStake lists the other checkouts of which a selection takes work that is nowhere else.
// The project's own git sees nothing of them if it ignores their folder.
func (c call) checkoutsAtStake(s selection, recursive bool) (roots []string) {
	if s.allNames(isGenerated) {
		return nil
	}

	for _, place := range append(checkoutsBelow(s.root), s.root) {
		repo, isCheckout := gitstate.Open(c.ctx, filepath.ToSlash(fspath.NearestFolder(place)), c.deadline)
		if !isCheckout || repo.Root == c.where().project || !c.inProject(repo.Root) || slices.Contains(roots, repo.Root) {
			continue
		}

		isTaken := func(file string) bool {
			return within(file, s.root) && s.takes(entry{File: gitstate.File{Path: file}}, recursive)
		}
		files, hasMore := unsavedWorkOf(repo)
		files = slices.DeleteFunc(files, func(file string) bool { return !isTaken(file) })

		losesFiles := len(c.othersWork(files, false)) > 0
		losesMore := hasMore && isTaken(repo.Root+"/.git/HEAD") && !c.isOwn(repo.Root, false)
		if losesFiles || losesMore {
			roots = append(roots, repo.Root)
		}
	}
	return roots
}

// checkoutsBelow looks a few levels deep, nearest first, which is where people and agents put them.
func checkoutsBelow(folder string) (roots []string) {
	const deepest, mostFolders = 5, 1500

	if !isDir(folder) || slices.ContainsFunc(components(folder), isCache) {
		return nil
	}

	queue := []string{folder}
	for i := 0; i < len(queue) && i < mostFolders; i++ {
		entries, _ := os.ReadDir(queue[i]) // what cannot be listed cannot be deleted either
		isDeep := strings.Count(queue[i][len(folder):], "/") >= deepest
		for _, e := range entries {
			if e.Name() == ".git" {
				roots = append(roots, queue[i])
			} else if e.Type() == fs.ModeDir && !isDeep && !isCache(e.Name()) {
				queue = append(queue, path.Join(queue[i], e.Name()))
			}
		}
	}
	return roots
}

// unsavedWorkOf returns a checkout's uncommitted files, and whether it has commits of its own. If git runs
// out of time it is taken to have some. One that git cannot read at all is only left-over files.
func unsavedWorkOf(repo *gitstate.Repo) (files []string, hasMore bool) {
	changed, changedErr := repo.Changed()
	untracked, err := repo.Untracked(repo.Root, nil)
	if changedErr != nil || err != nil {
		return nil, repo.IsLate()
	}

	untracked = slices.DeleteFunc(untracked, func(name string) bool { return isGenerated(name[len(repo.Root):]) })

	// A worktree's branches and stash stay with its repository. A clone at a tag has nothing of its own.
	own := []string{"--all", "--not", "--remotes", "--tags"}
	if !isDir(repo.Root + "/.git") {
		own = []string{"HEAD", "--not", "--branches", "--remotes", "--tags"}
	}
	hasCommits, _ := repo.HasCommits(own)
	return slices.Concat(changed, untracked), hasCommits || repo.IsLate()
}

// WithoutCopy is the verdict on a session's discarding its own work, if no copy of that could be kept.
func WithoutCopy(cause error) Verdict {
	var j judge
	j.add(ruleByID("fs.no-copy"), cause.Error())
	return j.finish()
}
