package rules

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/shell"
)

// This file judges the git commands that lose uncommitted work.

func (g gitCall) reset() {
	if g.throwaway() {
		return
	}

	switch {
	case g.abbreviates("--hard", 4):
		g.discard("git.reset-hard", nil, true)
	case g.abbreviates("--merge", 4):
		g.resetMerge()
	default:
		return
	}

	if target := g.operand(0); target != "" && target != "HEAD" {
		g.abandon("git.reset-hard", "HEAD", target)
	}
}

// resetMerge judges `git reset --merge`, which drops what is staged. During a merge that is the merge's own result.
func (g gitCall) resetMerge() {
	repo := g.repo()
	if g.hasStashed() || (repo != nil && repo.IsMerging()) {
		return
	}

	if repo != nil {
		changes, err := repo.Changes(repo.Root, nil)
		var staged []string
		for _, change := range changes {
			if change.Unmerged {
				return // a stash or a squash is being merged
			}
			if change.Staged || g.added {
				staged = append(staged, change.Path)
			}
		}
		if err == nil && len(g.othersWork(staged, false)) == 0 {
			return
		}
	}
	g.report("git.reset-hard", Effect{Kind: LosesChanges, Dir: g.Scope.Dir})
}

func (g gitCall) checkout(verb string, force bool) {
	if branch := g.value("-B -C --force-create"); branch != "" {
		g.moveBranch(branch, g.operand(0))
	}

	revision := ""
	paths := g.operands
	switch {
	case verb == "switch" || g.has("-b -B --orphan --detach"):
		paths = nil
	case g.dashes >= 0:
		revision = strings.Join(paths[:g.dashes], "")
		paths = paths[g.dashes:]
	case len(paths) > 0 && !g.namesFiles(paths[0]):
		revision = paths[0]
		paths = paths[1:]
	}

	switch {
	case g.has("-p --patch --ours --theirs"): // it asks, or settles a conflict
	case len(paths) > 0 || g.has("--pathspec-from-file"):
		g.discard("git.discard", paths, revision != "")
	case force:
		g.discard("git.switch-force", nil, true)
	}
}

// namesFiles tells a path from a revision, as the first operand of checkout.
func (g gitCall) namesFiles(word string) bool {
	if _, _, _, listed := shell.CutToken(word); listed || shell.HasWildcard(word) || fits(`.*|/*|:*|*/|*\**`, word) {
		return true
	}

	extension := strings.TrimPrefix(path.Ext(word), ".")
	fileLike := len(extension) <= 5 && extension != "x" && extension != "" &&
		strings.Trim(extension, "abcdefghijklmnopqrstuvwxyz") == ""
	if !fileLike && (g.Machine != shell.Local || !shell.Known(word) || !fspath.Exists(g.Abs(word))) {
		return false
	}

	if repo := g.repo(); repo != nil {
		isRevision, _ := repo.Resolves(word) // without an answer it counts as a path
		return !isRevision
	}
	return true
}

// discard judges throwing away the changes within paths, or all of them. With staged, the index is overwritten too.
func (g gitCall) discard(id string, paths []string, staged bool) {
	g.touchPaths(paths)
	if g.throwaway() || g.hasStashed() {
		return
	}

	specs := pathspecs(paths)
	if repo := g.repo(); repo != nil {
		changes, err := repo.Changes(g.Scope.Dir, specs)
		var lost []string
		for _, change := range changes {
			if (staged || change.Unstaged) && !g.isSavedByLine(change.Path) {
				lost = append(lost, change.Path)
			}
		}

		others := g.othersWork(lost, !staged)

		// A path that is neither here nor known to git is probably meant for another folder, whose state is unknown.
		missing := slices.DeleteFunc(slices.Clone(specs), func(spec string) bool { return fspath.Exists(g.Abs(spec)) })
		if err == nil && len(others) == 0 && !g.gitMoved && (len(missing) == 0 || repo.Tracks(g.Scope.Dir, missing)) {
			return
		}
	}

	g.report(id, Effect{Kind: LosesChanges, Dir: g.Scope.Dir, Paths: specs})
}

// pathspecs spells paths for git. If any is unknown, there are none, which means all files.
func pathspecs(paths []string) []string {
	var specs []string
	for _, word := range paths {
		spec := shell.Plain(word)
		if spec == "" || strings.Contains(spec, "…") {
			return nil
		}
		specs = append(specs, spec)
	}
	return specs
}

func (g gitCall) clean() {
	if g.throwaway() {
		return
	}

	specs := pathspecs(g.operands)
	onlyOutput := len(specs) > 0 && !slices.ContainsFunc(specs, func(spec string) bool {
		return !isGenerated(spec) && !isScratch(spec)
	})
	if repo := g.repo(); repo != nil {
		untracked, err := repo.Untracked(g.Scope.Dir, specs)
		untracked = slices.DeleteFunc(untracked, func(name string) bool { return isGenerated(name[len(repo.Root):]) })
		others := g.othersWork(untracked, false)

		isHarmless := onlyOutput || (len(others) == 0 && !g.has("-x -X") && !g.gitMoved)
		if err == nil && isHarmless && !g.cleansCheckouts() {
			return
		}
	}

	dryRun := []string{"git", "clean", "-n"}
	for _, f := range g.flags {
		if oneOf(f.name, "-d -x -X") {
			dryRun = append(dryRun, f.name)
		} else if oneOf(f.name, "-e --exclude") {
			dryRun = append(dryRun, "--exclude="+shell.Plain(f.value))
		}
	}

	g.report("git.clean", Effect{
		Kind: LosesUntracked,
		Dir:  g.Scope.Dir,
		Argv: slices.Concat(dryRun, []string{"--"}, specs),
	})
}

// cleansCheckouts reports whether a clean is forced twice, and so takes another checkout with its work.
func (g gitCall) cleansCheckouts() bool {
	return len(g.values("-f --force")) > 1 && slices.ContainsFunc(g.operands, func(word string) bool {
		s, isKnown := g.selectionOf(word, false)
		return !isKnown || len(g.checkoutsAtStake(s, true)) > 0
	})
}

func (g gitCall) stash() {
	switch verb := g.operand(0); verb {
	case "drop":
		entry := strings.TrimPrefix(shell.Plain(g.operand(1)), "refs/")
		if n, err := strconv.Atoi(entry); err == nil || entry == "" || entry == "stash" {
			entry = "stash@{" + strconv.Itoa(n) + "}"
		}
		g.report("git.stash-drop", Effect{Kind: LosesStash, Dir: g.Scope.Dir, Refs: []string{entry}})
	case "clear":
		g.report("git.stash-drop", Effect{Kind: LosesStash, Dir: g.Scope.Dir})
	case "pop", "apply":
		g.stashed = nil
		g.gitMoved = true
	case "", "push", "save":
		whole := (len(g.operands) <= 1 || verb == "save") && !g.has("-p --patch -k --keep-index -S --staged")
		if whole && g.repo() != nil && !g.has("--pathspec-from-file") {
			g.stashed = &saving{at: g.walker.Now()}
		}
	}
}

func (g gitCall) worktree(force bool) {
	dir := g.resolve(g.operand(1), true)
	switch {
	case g.operand(0) == "add":
		g.made = append(g.made, g.Abs(g.operand(1)))
	case g.operand(0) == "remove" && force && !g.inTemporary(dir):
		g.report("git.worktree-force", Effect{Kind: LosesChanges, Dir: shell.Plain(dir)})
	}
}
