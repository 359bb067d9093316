package rules

import (
	"slices"
	"strings"

	"agent-kernel/internal/shell"
)

// This file judges the git commands that lose commits, here or on a remote.

func (g gitCall) branch(force bool) {
	switch {
	case g.has("-r --remotes"): // a fetch brings those back
	case g.has("-D") || (g.has("-d --delete") && force):
		g.abandon("git.branch-force", "", "", g.operands...)
	case g.has("-M -C") || (g.has("-m --move") && force):
		g.moveBranch(last(g.operands), strings.Join(g.operands[:max(0, len(g.operands)-1)], ""))
	case force && len(g.operands) > 0:
		g.moveBranch(g.operand(0), g.operand(1))
	}
}

func (g gitCall) updateRef() {
	branch, isBranch := strings.CutPrefix(g.operand(0), "refs/heads/")
	switch {
	case branch == "refs/stash":
		g.report("git.stash-drop", Effect{Kind: LosesStash, Dir: g.Scope.Dir})
	case g.has("--stdin") || (branch == "HEAD" && g.has("-d")):
		g.report("git.branch-force")
	case g.has("-d") && !strings.HasPrefix(branch, "refs/remotes/"):
		g.abandon("git.branch-force", "", "", branch)
	case isBranch:
		g.moveBranch(branch, g.operand(1))
	}
}

// moveBranch judges pointing a branch, which may not exist yet, at start.
func (g gitCall) moveBranch(branch, start string) {
	if start == "" {
		start = "HEAD"
	}

	repo := g.repo()
	if repo == nil && start == "HEAD" {
		return // as in `git branch -M main` in a new repository
	}

	if repo != nil {
		if found, err := repo.Resolves("refs/heads/" + shell.Plain(branch)); err == nil && !found {
			return
		}
	}
	g.abandon("git.branch-force", "", start, branch)
}

// abandon reports a rule unless every commit of head or of the branches stays within reach of kept or of another ref.
func (g gitCall) abandon(id, head, kept string, branches ...string) {
	if g.throwaway() {
		return
	}

	repo := g.repo()
	var tips, others []string
	for _, branch := range branches {
		tips = append(tips, "refs/heads/"+shell.Plain(branch))
		others = append(others, "--exclude="+shell.Plain(branch))
	}

	if head != "" {
		tips = append(tips, head)
		if repo != nil && repo.Branch() != "" {
			others = append(others, "--exclude="+repo.Branch())
		}
	}

	revisions := slices.Concat(tips, []string{"--not"}, others, []string{"--branches", "--remotes", "--tags"})
	if kept != "" && shell.Known(kept) && !strings.HasPrefix(kept, "-") {
		revisions = append(revisions, kept)
	}

	if repo != nil && !g.gitMoved && (head == "" || !g.switched) {
		if loses, err := repo.HasCommits(revisions); err == nil && !loses {
			return
		}
	}
	g.report(id, Effect{Kind: LosesCommits, Dir: g.Scope.Dir, Refs: revisions})
}

func (g gitCall) push(force bool) {
	refspecs := after(g.operands, 1)
	has := func(prefix string) bool {
		return slices.ContainsFunc(refspecs, func(spec string) bool {
			return len(spec) > 1 && strings.HasPrefix(spec, prefix)
		})
	}

	if g.has("-d --delete --prune --mirror") || has(":") || has("+:") {
		g.report("git.push-delete")
		return
	}

	force = force || has("+")
	if !force && !g.abbreviates("--force-with-lease", 9) {
		return
	}
	if len(refspecs) == 0 {
		refspecs = []string{"HEAD"}
	}

	var effects []Effect
	for _, spec := range refspecs {
		from, to, renamed := strings.Cut(shell.Plain(strings.TrimPrefix(spec, "+")), ":")
		if !renamed {
			to = from
		}

		to = strings.TrimPrefix(to, "refs/heads/")
		if to == "HEAD" || to == "…" {
			to = ""
			if g.repo() != nil && !g.switched {
				to = g.repo().Branch()
			}
		}

		force = force || to == "" || fits("main|master|trunk|develop|dev|staging|prod|production|stable|release*", to)
		if remote := shell.Plain(g.operand(0)); to != "" && !strings.HasPrefix(from, "-") {
			if remote == "" {
				remote = "origin"
			}
			effects = append(effects, Effect{
				Kind: LosesCommits,
				Dir:  g.Scope.Dir,
				Refs: []string{"refs/remotes/" + remote + "/" + to, "--not", from},
			})
		}
	}

	if force || g.has("--all") {
		g.report("git.push-force", effects...)
	} else {
		g.report("git.push-lease", effects...)
	}
}
