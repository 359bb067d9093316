package rules

import (
	"slices"
	"strings"

	"agent-kernel/internal/guard/rules/gitstate"
	"agent-kernel/internal/shell"
)

var gitRules = []rule{
	{
		id:      "git.reset-hard",
		level:   Ask,
		reason:  "Throws away uncommitted changes, or commits that are on no other branch.",
		instead: "Keep the changes with `git stash push`, or move the branch alone with `git reset --soft HEAD~1`.",
	},
	{
		id:      "git.discard",
		level:   Ask,
		reason:  "Throws away uncommitted changes to files.",
		instead: "Use `git stash push -- PATH`, which has the same effect and can be undone.",
	},
	{
		id:      "git.switch-force",
		level:   Ask,
		reason:  "Changes branch and throws away uncommitted changes.",
		instead: "Run `git stash push` first, and then `git switch BRANCH`.",
	},
	{
		id:      "git.clean",
		level:   Ask,
		reason:  "Deletes files that were never committed.",
		instead: "List them with `git clean -nd` and remove them by name, or use `git stash push --include-untracked`.",
	},
	{
		id:      "git.stash-drop",
		level:   Ask,
		reason:  "Deletes stashed work.",
		instead: "Leave it, or turn it into a branch with `git stash branch NAME`.",
	},
	{
		id:     "git.branch-force",
		level:  Ask,
		reason: "Deletes or moves a branch whose commits may be on no other.",
		instead: "Use `git branch -d NAME`, which refuses to lose commits, " +
			"or rename it: `git branch -m NAME old/NAME`.",
	},
	{
		id:      "git.tag-delete",
		level:   Warn,
		reason:  "Deletes or moves a local tag.",
		instead: "Note where it points first: `git rev-parse TAG`.",
	},
	{
		id:     "git.push-force",
		level:  Ask,
		reason: "Overwrites history on the remote.",
		instead: "Use `git pull --rebase` and `git push`; on a branch of your own, " +
			"`git push --force-with-lease origin my-branch`.",
	},
	{
		id:      "git.push-lease",
		level:   Warn,
		reason:  "Rewrites a branch on the remote, unless somebody else has pushed to it.",
		instead: "If others use the branch, add a commit and `git push`.",
	},
	{
		id:     "git.push-delete",
		level:  Ask,
		reason: "Deletes branches or tags on the remote.",
		instead: "See what it would do with `git push --dry-run --delete origin NAME`, " +
			"and leave the deletion to the user.",
	},
	{
		id:      "git.rewrite",
		level:   Ask,
		reason:  "Rewrites the whole history.",
		instead: "Stop tracking a file with `git rm --cached PATH`, or undo a commit with `git revert COMMIT`.",
	},
	{
		id:      "git.expire",
		level:   Ask,
		reason:  "Erases what git keeps for recovering lost work.",
		instead: "Run plain `git gc`, which keeps recent work.",
	},
	{
		id:      "git.worktree-force",
		level:   Ask,
		reason:  "Removes a worktree or a submodule's checkout with its uncommitted changes.",
		instead: "Leave out the force, as in `git worktree remove PATH`: git then refuses to lose changes.",
	},
}

// A gitCall is a call of git, past its global options. Its scope is in the folder that -C names.
type gitCall struct {
	call
	options
	elsewhere bool // the repository is not the one in the working folder
}

func (c call) git() string {
	global := parseLeading(c.args, "-C -c --git-dir --work-tree --namespace --config-env")
	verb := global.operand(0)
	args := after(global.operands, 1)
	c.Scope = c.Subshell()
	for _, dir := range global.values("-C") {
		c.Scope.Dir = c.Abs(dir)
	}

	for _, setting := range global.values("-c --config-env") {
		key, value, _ := strings.Cut(setting, "=")
		key = strings.ToLower(key)
		switch {
		case key == "alias."+verb && strings.HasPrefix(value, "!"):
			return c.script(c.Scope, value[1:]+" "+quoteAll(args))
		case key == "alias."+verb:
			return c.run(c.Scope, slices.Concat([]string{"git"}, strings.Fields(value), args))
		case key == "clean.requireforce" && verb == "clean":
			args = append([]string{"-f"}, args...)
		case key == "core.hookspath" && oneOf(verb, "commit push merge"):
			c.report("self.skip-hooks")
		}
	}

	c.args = args
	g := gitCall{
		c,
		parse(args, gitValued(verb)),
		global.has("--git-dir --work-tree") || shell.Emptied(c.Get("GIT_DIR")+c.Get("GIT_WORK_TREE")) != "",
	}
	if global.has("--help -h") || g.has("--help -h") {
		return shell.Output
	}

	g.protectHooks(verb)
	out := g.judgeVerb(verb)
	c.gitMoved = c.gitMoved || oneOf(verb, "reset apply am commit merge rebase cherry-pick revert pull") ||
		(verb == "branch" && g.has("-d -D --delete"))
	c.added = c.added || verb == "add"
	c.switched = c.switched || (oneOf(verb, "checkout switch") && g.dashes < 0)
	return out
}

func gitValued(verb string) string {
	switch verb {
	case "commit", "merge", "stash", "tag":
		return "-m -F -C -c -t --message --file --author --date --fixup --trailer --pathspec-from-file"
	case "checkout":
		return "-b -B -U --orphan --conflict --pathspec-from-file --unified"
	case "switch":
		return "-c -C --create --force-create --orphan --conflict"
	case "restore":
		return "-s -U --source --conflict --pathspec-from-file --unified"
	case "reset", "rm":
		return "--pathspec-from-file"
	case "branch":
		return "-u --set-upstream-to --sort --format --points-at"
	case "clean":
		return "-e --exclude"
	case "apply":
		return "-p -C --directory --exclude --include --whitespace"
	case "push":
		return "-o --push-option --repo --receive-pack --exec --recurse-submodules"
	case "config":
		return "-f --file --type"
	case "clone", "worktree", "update-ref":
		return "-b -m --branch --depth"
	}
	return ""
}

func (g gitCall) judgeVerb(verb string) string {
	dry := g.has("-n --dry-run")
	force := g.has("-f") || g.abbreviates("--force", 5)
	switch verb {
	case "reset":
		g.reset()
	case "checkout", "switch":
		g.checkout(verb, force || g.has("--discard-changes"))
	case "restore":
		if (!g.has("-S --staged") || g.has("-W --worktree")) && !g.has("-p --patch --ours --theirs") {
			g.discard("git.discard", g.operands, g.has("-S --staged -s --source"))
		}
	case "rm":
		if !dry && !g.has("--cached") {
			g.touchPaths(g.operands)
			if force {
				g.discard("git.discard", g.operands, true)
			}
		}
	case "mv":
		g.touchPaths(g.operands)
		for _, source := range g.operands[:max(len(g.operands)-1, 0)] {
			g.noteMove(source, last(g.operands), last(g.operands))
		}
		if force && !dry && len(g.operands) == 2 && !isDir(g.Abs(g.operand(1))) {
			g.copyOver(g.operand(0), g.operand(1), nil)
		}
	case "checkout-index":
		if force && !g.has("--prefix") {
			g.discard("git.discard", g.operands, false)
		}
	case "read-tree":
		if g.has("--reset") && g.has("-u") && !dry {
			g.discard("git.reset-hard", nil, true)
		}
	case "clean":
		if force && !dry {
			g.clean()
		}
	case "apply":
		g.apply()
	case "stash":
		g.stash()
	case "branch":
		g.branch(force)
	case "tag":
		if g.has("-d --delete") && !shell.Known(strings.Join(g.operands, "")) {
			g.report("git.branch-force")
		} else if g.has("-d --delete") || force {
			g.report("git.tag-delete")
		}
	case "update-ref":
		g.updateRef()
	case "push":
		if !dry {
			g.push(force)
		}
	case "filter-branch", "filter-repo":
		if !g.has("--analyze --dry-run --version") && !g.throwaway() {
			g.report("git.rewrite")
		}
	case "reflog", "gc", "prune":
		now := slices.ContainsFunc(g.values("--prune"), func(when string) bool { return oneOf(when, "now all") })
		if (verb == "prune" || now || (verb == "reflog" && oneOf(g.operand(0), "expire delete drop"))) && !dry &&
			!g.throwaway() {
			g.report("git.expire")
		}
	case "worktree":
		g.worktree(force)
	case "submodule":
		if i := slices.Index(g.args, "foreach"); i >= 0 {
			g.gitMoved = true // the commands run in other repositories
			g.script(g.Scope, strings.Join(parseLeading(g.args[i+1:], "").operands, " "))
		} else if force && oneOf(g.operand(0), "deinit update") {
			g.report("git.worktree-force")
		}
	case "clone", "init":
		g.made = append(g.made, g.Abs(last(g.operands)),
			g.Abs(strings.TrimSuffix(last(components(g.operand(0))), ".git")))
	case "rev-parse":
		if !g.has("--show-toplevel") {
			return shell.Given
		}
		if repo := g.repo(); repo != nil {
			return repo.Root
		}
	case "show":
		if _, file, ok := strings.Cut(g.operand(0), ":"); ok {
			g.shown = g.Abs(file)
		}
	case "ls-files", "diff", "status":
		return g.listing(verb)
	}

	return shell.Output
}

// repo returns the repository, if its state may relax a verdict.
func (g gitCall) repo() *gitstate.Repo {
	if g.elsewhere || !g.inProject(g.resolve(".", true)) || !isDir(g.Scope.Dir) {
		return nil
	}
	repo, _ := gitstate.Open(g.ctx, g.Scope.Dir, g.deadline)
	return repo
}

// throwaway reports whether the working tree is a temporary one.
func (g gitCall) throwaway() bool {
	return !g.elsewhere && (g.Machine == shell.Disposable || g.inTemporary(g.resolve(".", true)))
}

// listing returns a word for the files that git would list.
func (g gitCall) listing(verb string) string {
	if verb == "diff" && !g.has("--name-only") {
		return g.diff()
	}
	if verb == "status" {
		return shell.Output
	}

	var patterns []string
	if verb == "ls-files" {
		for _, spec := range g.operands {
			patterns = append(patterns, shell.Plain(g.Abs(spec)), shell.Plain(g.Abs(spec))+"/*")
		}
	}

	unignored := !g.has("-o --others") || g.has("--exclude-standard")
	return g.under(".", selection{unignored: unignored, picks: func(e entry) bool {
		return !e.dir && !g.has("-i --ignored -d --deleted") && e.Tracked != g.has("-o --others") &&
			!strings.Contains(e.Path, "/.git/") && fitsAny(patterns, e.Path)
	}}) + "\n"
}

func (g gitCall) touchPaths(words []string) {
	for _, word := range words {
		if shell.Known(word) {
			g.touch(g.Abs(word), false)
		}
	}
}
