package rules

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/internal/shell"
)

// This file judges the programs that apply a patch, as far as the command line shows the patch.

// workingDiff starts what `git diff` is taken to print. The name of a pipe follows, which holds the folder and the
// arguments, a line each: git is asked what they mean only if the diff is applied.
const workingDiff = shell.Output + shell.Given + "diff:"

func (g gitCall) diff() string {
	return workingDiff + g.Pipe(strings.Join(slices.Concat([]string{g.Scope.Dir}, g.args), "\n"))
}

// saved returns what a file holds once content is written to it. Undoing a diff that was saved loses nothing.
func saved(content string) string {
	if strings.HasPrefix(content, workingDiff) {
		return shell.Output
	}
	return content
}

// revert judges a patch that takes uncommitted work back. With index, it is applied to the index too.
func (g gitCall) revert(patch string, reverse, index bool) {
	pipe, isDiff := strings.CutPrefix(strings.TrimSpace(patch), workingDiff)
	if !isDiff {
		return
	}

	lines := strings.Split(g.contents[pipe], "\n")
	g.Scope = g.Subshell()
	g.Scope.Dir = lines[0]
	g.options = parse(lines[1:], "") // from here on, g is the diff
	staged := g.has("--cached --staged")
	if reverse == g.has("-R") || (staged && !index) || g.has("--no-index") {
		return
	}

	revisions := g.dashes
	if revisions < 0 {
		revisions = slices.IndexFunc(g.operands, g.namesFiles)
		if revisions < 0 {
			revisions = len(g.operands)
		}
	}

	isRange := strings.Contains(g.operand(0), "..") && !slices.Contains(components(g.operand(0)), "..")
	if revisions <= 1 && !isRange { // between two commits, there is no uncommitted work
		g.discard("git.discard", g.operands[revisions:], staged || revisions == 1)
	}
}

func (g gitCall) apply() {
	if g.has("--cached") || (g.has("--check --stat --numstat --summary") && !g.has("--apply")) {
		return
	}

	patch := g.input(g.operands)
	g.revert(patch, g.has("-R --reverse"), g.has("--index -3 --3way"))
	root := g.Scope.Dir
	if strings.Contains(patch, "diff --git ") { // git's own format counts from the top
		if repo := g.repo(); repo != nil {
			root = repo.Root
		}
	}

	for _, name := range diffFiles(patch, cmp.Or(g.value("-p"), "1")) {
		g.write(path.Join(root, g.value("--directory"), name), edits)
	}
}

func (c call) patch() {
	o := parse(c.args, "-p -d -i -o -r -B -D -F -V -Y -z -g --strip --directory --input --output --reject-file --fuzz")
	if o.has("--dry-run --check -C --help --version") {
		return
	}

	c.Scope = c.Subshell()
	if dir := o.value("-d --directory"); dir != "" {
		c.Scope.Dir = c.Abs(dir)
	}

	patch := c.input(slices.Concat(o.values("-i --input"), after(o.operands, 1)))
	if output := o.value("-o --output"); output != "" {
		if output != "-" {
			c.write(output, replaces)
		}
		return
	}

	gitCall{call: c}.revert(patch, o.has("-R --reverse"), false)
	files := diffFiles(patch, o.value("-p --strip"))
	if len(o.operands) > 0 {
		files = o.operands[:1]
	}
	c.editInPlace(files, o.has("-b --backup"))
}

// applyPatch reads the patch format of OpenAI's models, given as an argument or on standard input.
func (c call) applyPatch() {
	for line := range strings.Lines(cmp.Or(last(c.args), c.Stdin)) {
		header, name, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if fits("Add File|Update File|Delete File|Move to", strings.TrimPrefix(header, "*** ")) &&
			strings.HasPrefix(header, "*** ") {
			c.write(strings.TrimSpace(name), edits)
		}
	}
}

// diffFiles lists the files of a unified, context or git diff, each without as many folders as strip says.
// If strip is no number, all folders go, as they do for patch without -p.
func diffFiles(patch, strip string) (files []string) {
	count, err := strconv.Atoi(strip)
	if err != nil {
		count = maxPath
	}

	add := func(name string, count int) {
		name = diffName(name)
		if name != "" && name != "/dev/null" {
			parts := strings.Split(name, "/")
			files = append(files, strings.Join(parts[max(0, min(count, len(parts)-1)):], "/"))
		}
	}

	previous := ""
	for line := range strings.Lines(patch) {
		switch {
		case strings.HasPrefix(previous, "--- ") && strings.HasPrefix(line, "+++ "),
			strings.HasPrefix(previous, "*** ") && strings.HasPrefix(line, "--- "):
			if !strings.HasSuffix(strings.TrimSpace(previous), "****") { // the range of a hunk
				add(previous[4:], count)
				add(line[4:], count)
			}
		case strings.HasPrefix(line, "diff --git "):
			// A change of mode, an empty file and a binary one have no other header. Their two names are equally long.
			names := strings.TrimSpace(line[len("diff --git "):])
			if half := len(names) / 2; half > 0 && names[half] == ' ' {
				add(names[half+1:], count)
			}
		default:
			for _, header := range []string{"rename from ", "rename to ", "copy to "} {
				if name, ok := strings.CutPrefix(line, header); ok {
					add(name, count-1) // these have no a/ or b/
				}
			}
		}
		previous = line
	}

	return files
}

// diffName takes the quotes and the time off the name in a header.
func diffName(field string) string {
	name, _, _ := strings.Cut(field, "\t")
	name = strings.TrimSpace(name)
	if unquoted, err := strconv.Unquote(name); err == nil {
		return unquoted
	}
	return name
}
