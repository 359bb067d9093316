package rules

import (
	"slices"
	"strings"

	"agent-kernel/internal/shell"
)

// scaffolder handles the programs that start a project from a template. Told to force it, they empty their folder or
// write over what is there.
func (c call) scaffolder() bool {
	isScaffolder := strings.HasPrefix(c.name, "create-") || oneOf(c.name, "degit tiged giget cookiecutter") ||
		slices.ContainsFunc([]string{
			"npm|pnpm|yarn|bun|vue|flutter|dart|sv|expo create", "npm init *", "nuxi|nuxt|quasar init",
			"rails|ng|nest|dotnet|laravel|symfony new", "copier copy",
		}, c.matches)
	if !isScaffolder {
		return false
	}
	if c.rehearses() || c.Machine != shell.Local ||
		!c.hasFlag("--overwrite|--force|-f|--overwrite-if-exists|--no-dir-check") {
		return true
	}

	// A template's name is no folder here, so any operand that is one is where it goes.
	o := parse(c.args, "-t -o --template --output --output-dir --directory --dir")
	folders := slices.Concat(o.operands, o.values("-o --output --output-dir --directory --dir"))
	if c.name == "dotnet" && !o.has("-o --output -n --name") {
		folders = append(folders, ".")
	}

	for _, word := range folders {
		if folder := shell.Plain(c.resolve(word, true)); isDir(folder) && !c.inTemporary(folder) {
			c.scaffoldInto(folder)
		}
	}
	return true
}

func (c call) scaffoldInto(folder string) {
	if !c.inProject(folder) || c.where().repo == nil {
		if len(children(folder)) > 0 && !c.isOwn(folder, false) {
			c.report("fs.scaffold", Effect{Kind: Deletes, Paths: []string{folder}})
		}
		return
	}

	uncommitted, isKnown := c.uncommittedIn(folder)
	everything := selection{root: folder, picks: func(e entry) bool { return e.Path != folder }}
	data := c.irreplaceable(everything, strings.TrimPrefix(folder[len(c.where().project):], "/"), true)

	if lost := slices.Concat(c.othersWork(uncommitted, false), data); len(lost) > 0 || !isKnown {
		c.report("fs.scaffold", Effect{Kind: Deletes, Paths: lost})
	}
}
