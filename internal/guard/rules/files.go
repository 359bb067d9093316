package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/shell"
)

var fileRules = []rule{
	{
		id:      "fs.delete-vital",
		level:   Deny,
		reason:  "Deletes the root, a system folder, a home or the whole project.",
		instead: "Name the folders that you mean, as in `rm -rf build`.",
	},
	{
		id:      "fs.delete-git",
		level:   Deny,
		reason:  "Destroys the repository's history or its own files.",
		instead: "Find the fault with `git fsck`, or work in a fresh copy: `git clone . /tmp/fresh`.",
	},
	{
		id:      "fs.delete-outside",
		level:   Ask,
		reason:  "Deletes files outside the project, which git cannot bring back.",
		instead: "Move them aside with `mv PATH PATH.old`, or ask the user.",
	},
	{
		id:      "fs.delete-changes",
		level:   Ask,
		reason:  "Deletes or empties files that have uncommitted changes.",
		instead: "Save the changes first with `git stash push --include-untracked -- PATH`.",
	},
	{
		id:     "fs.delete-untracked",
		level:  Ask,
		reason: "Deletes, wholesale, files that were never committed.",
		instead: "Name each file, as in `rm notes.txt`, " +
			"or keep them with `git stash push --include-untracked -- PATH`.",
	},
	{
		id:      "fs.delete-tracked",
		level:   Ask,
		reason:  "Deletes tracked files wholesale, with any ignored files among them.",
		instead: "Use `git rm -r PATH`, which removes only what git can bring back.",
	},
	{
		id:      "fs.delete-data",
		level:   Ask,
		reason:  "Deletes secrets, state or data that git does not hold.",
		instead: "Move it aside with `mv PATH PATH.bak`.",
	},
	{
		id:      "fs.delete-checkout",
		level:   Ask,
		reason:  "Deletes uncommitted changes in a worktree or another repository, or commits that are nowhere else.",
		instead: "Look with `git -C PATH status`. For a worktree, `git worktree remove PATH` refuses to lose changes.",
	},
	{
		id:      "fs.overwrite-changes",
		level:   Ask,
		reason:  "Copies or moves over files that hold uncommitted work.",
		instead: "Compare them first with `diff SOURCE TARGET`, or keep what is there: `cp -b SOURCE TARGET`.",
	},
	{
		id:      "fs.no-copy",
		level:   Ask,
		reason:  "Throws away uncommitted work of which no copy could be kept.",
		instead: "Use `git stash push --include-untracked -- PATH`, which can be undone.",
	},
	{
		id:      "fs.scaffold",
		level:   Ask,
		reason:  "Empties or overwrites a folder that holds work which git cannot bring back.",
		instead: "Start the project in a new folder, as in `npm create vite@latest fresh`, and copy what you need.",
	},
	{
		id:      "fs.empty-variable",
		level:   Ask,
		reason:  "Deletes the wrong files if a variable is empty, and it has no known value.",
		instead: "Write the path out, or make an empty value an error: `rm -rf \"${DIR:?}/build\"`.",
	},
	{
		id:      "fs.delete-unknown",
		level:   Ask,
		reason:  "Deletes whole folders whose names or contents cannot be known beforehand.",
		instead: "Print the list first, and then name the paths.",
	},
	{
		id:      "fs.delete-unresolved",
		level:   Warn,
		reason:  "Deletes a folder named by a variable whose value is not known.",
		instead: "Write the path out, or set the variable in the same command.",
	},
	{
		id:      "fs.overwrite-outside",
		level:   Ask,
		reason:  "Overwrites settings, keys or an existing file outside the project.",
		instead: "Append, as in `echo LINE >> FILE`, or keep a copy, as in `sed -i.bak s/old/new/ FILE`.",
	},
	{
		id:      "fs.overwrite-data",
		level:   Ask,
		reason:  "Overwrites secrets, state or data that git does not hold.",
		instead: "Append, as in `echo KEY=value >> .env`, or copy only if it is missing: `cp -n .env.example .env`.",
	},
	{
		id:      "fs.move-vital",
		level:   Ask,
		reason:  "Moves a system folder, a home, the project, its history, or the user's settings away.",
		instead: "Copy it instead: `cp -a PATH PATH.bak`.",
	},
}

// fileTool handles the programs that delete, move or write the files they are given.
func (c call) fileTool() bool {
	switch c.name {
	case "rm", "unlink", "shred", "srm", "wipe", "rimraf", "del-cli":
		o := parse(c.args, "-n -s --iterations --size")
		for _, word := range o.operands {
			switch {
			case o.has("--help --version --dry-run"):
			case isDevice(c.Abs(word)) && c.name != "rm":
				c.write(word, replaces)
			case c.name == "rimraf" || c.name == "del-cli":
				c.remove(shell.Wild(word), true)
			default:
				c.remove(word, o.has("-r -R") || o.abbreviates("--recursive", 3))
			}
		}
	case "remove-item", "rd", "del":
		recursive := slices.ContainsFunc(c.args, func(arg string) bool { return fits("-r*|/s", strings.ToLower(arg)) })
		for _, word := range c.args {
			if !isFlag(word) && !fits("/s|/q|/f", strings.ToLower(word)) && !c.hasFlag("-WhatIf") {
				c.remove(shell.Wild(word), recursive)
			}
		}
	case "shx":
		c.run(c.Scope, c.args)
	case "truncate":
		o := parse(c.args, "-s -r --size --reference")
		for _, word := range o.operands {
			if strings.HasPrefix(o.value("-s --size"), "+") {
				c.write(word, appends)
			} else {
				c.empty(word)
			}
		}
	case "mv", "cp", "install", "ln", "scp":
		c.copy()
	case "trash", "trash-put":
		for _, word := range parse(c.args, "").operands {
			c.moveAway(word)
		}
	case "sed":
		c.sed()
	case "awk", "gawk", "yq", "sponge", "ed", "ex":
		if program := parse(c.args, "-F -v -i").operand(0); strings.Contains(program, "system(") {
			c.code(program, false)
		}
		if c.hasFlag("-i|--inplace") || oneOf(c.name, "sponge ed ex") {
			c.editInPlace([]string{last(c.args)}, false)
		}
	case "patch", "gpatch":
		c.patch()
	case "apply_patch", "applypatch":
		c.applyPatch()
	case "ssh-keygen":
		c.keygen()
	case "touch":
		c.editInPlace(parse(c.args, "-d -t -r").operands, true)
	case "mkdir":
		for _, word := range parse(c.args, "-m --mode").operands {
			c.made = append(c.made, c.Abs(word))
		}
	case "tar", "unzip":
		c.archive()
	case "dd":
		c.dd()
	default:
		return false
	}
	return true
}

func (c call) copy() {
	valued := "-t -S -m -o -g --target-directory --suffix --mode --owner --group"
	if c.name == "scp" {
		valued = "-P -i -o -F -J"
	}

	o := parse(c.args, valued)
	sources := o.operands
	destination := o.value("-t --target-directory")

	if destination == "" {
		if len(sources) < 2 || (c.name == "install" && o.has("-d")) {
			return
		}
		sources, destination = sources[:len(sources)-1], last(sources)
	}

	if c.name == "scp" && isRemotePath(destination) {
		return
	}

	how := replaces
	if o.has("-n --no-clobber -b --backup") || (c.name == "ln" && !o.has("-f --force")) {
		how = appends
	}

	into := !o.has("-T --no-target-directory") && (o.has("-t --target-directory") || len(sources) > 1 ||
		strings.HasSuffix(destination, "/") || (c.Machine == shell.Local && isDir(c.Abs(destination))))
	for _, source := range sources {
		target := destination
		if into {
			name := shell.Plain(source)
			if c.name == "scp" && isRemotePath(name) {
				_, name, _ = strings.Cut(name, ":")
			}
			target += "/" + path.Base(name)
		}

		switch {
		case c.name == "mv" && (destination == "/dev/null" || c.abandons(source, target)):
			c.remove(source, true)
		case oneOf(source, "/dev/null /dev/zero") && how == replaces:
			c.empty(target)
		default:
			c.write(target, how)
			if how == replaces && !o.has("-i --interactive -u --update") {
				c.copyEachOver(source, target, nil)
			}
		}

		if c.name != "ln" && !within(c.Abs(destination), "/dev") {
			c.copied = append(c.copied, saving{shell.Plain(c.resolve(source, false)), c.walker.Now()})
		}

		if oneOf(c.name, "mv cp") {
			c.noteMove(source, target, destination)
		}
		if c.name == "mv" {
			c.moveAway(source)
			c.moves = append(c.moves, move{c.resolve(source, false), c.resolve(target, false)})
		}

		if content, written := c.contents[c.fileKey(source)]; written {
			c.contents[c.fileKey(target)] = content
		}
		c.made = append(c.made, c.Abs(target))
	}
}

// abandons reports whether a move takes one of the user's folders to a temporary one, which the system empties.
func (c call) abandons(source, target string) bool {
	from := c.resolve(source, false)
	return c.Machine == shell.Local && !c.inProject(from) && isDir(from) && c.inTemporary(c.resolve(target, true))
}

func (c call) moveAway(word string) {
	s, ok := c.selectionOf(word, false)
	if !ok || c.Machine == shell.Disposable {
		return
	}

	if s.named {
		c.touch(c.Abs(word), false)
	} else {
		c.touchAll(s, true)
	}

	if c.inProject(s.root) {
		if project := c.where().project; s.named && (s.root == project || s.root == project+"/.git") {
			c.report("fs.move-vital")
		}
	} else if (c.isVital(s.root) && s.everything()) ||
		(isSettings(s.root, c.home()) && !isGenerated(path.Base(s.root))) {
		c.report("fs.move-vital")
	}
}

func (c call) sed() {
	var args []string
	inPlace := false
	keepsCopy := false

	for i, arg := range c.args {
		short := isFlag(arg) && strings.HasPrefix(strings.TrimLeft(arg[1:], "nrEsuz"), "i")
		switch {
		case short || strings.HasPrefix(arg, "--in-place"):
			inPlace = true
			keepsCopy = !strings.HasSuffix(arg, "i") && arg != "--in-place"
		case arg != "" || i == 0 || c.args[i-1] != "-i": // BSD's sed takes an empty suffix
			args = append(args, arg)
		}
	}

	if !inPlace {
		return
	}

	o := parse(args, "-e -f --expression --file")
	script := o.value("-e --expression")
	files := o.operands
	if !o.has("-e -f --expression --file") {
		script = o.operand(0)
		files = after(files, 1)
	}

	if !keepsCopy && (oneOf(script, "d 1,$d /.*/d s/.*// s/.*//g") || (script == "" && !o.has("-f --file"))) {
		for _, file := range files {
			c.empty(file)
		}
		return
	}
	c.editInPlace(files, keepsCopy)
}

func (c call) archive() {
	args := slices.Clone(c.args)
	if c.name == "tar" && len(args) > 0 && !isFlag(args[0]) {
		args[0] = "-" + args[0]
	}

	o := parse(args, "-f -C -d -T -X --file --directory --exclude")
	dir := c.resolve(o.value("-C -d --directory")+"/.", true)
	if !o.has("-C -d --directory") {
		dir = c.resolve(".", true)
	}

	switch {
	case (c.name == "unzip" && o.has("-o")) ||
		(c.name == "tar" && o.has("-x --extract") && !o.has("-k -O --keep-old-files --skip-old-files")):
		if c.Machine != shell.Disposable && (dir == "/" || dir == c.home() || isSettings(dir+"/file", c.home())) {
			c.report("fs.overwrite-outside", Effect{Kind: Overwrites, Paths: []string{dir}})
		}
		c.touch(dir, true)
	case c.name == "tar" && o.has("-c --create"):
		if file := o.value("-f --file"); file != "-" {
			c.write(file, replaces)
		}
		if o.has("--remove-files") {
			for _, word := range o.operands {
				c.remove(word, true)
			}
		}
	}

	if !o.has("-c --create") {
		c.made = append(c.made, dir)
	}
}

func (c call) dd() {
	var from, to string
	for _, arg := range c.args {
		if name, value, _ := strings.Cut(arg, "="); name == "if" {
			from = value
		} else if name == "of" {
			to = value
		}
	}

	if oneOf(from, "/dev/null /dev/zero /dev/random /dev/urandom") {
		c.empty(to)
	} else {
		c.write(to, replaces)
	}
}

// keygen judges making a key where one is. ssh-keygen asks first, so only a yes on standard input overwrites it.
func (c call) keygen() {
	o := parse(c.args, "-a -b -C -D -E -F -f -I -M -m -N -n -O -P -R -r -s -t -V -w -Y -Z -z")
	if o.has("-A -B -c -D -e -F -H -i -K -k -L -l -M -p -Q -R -r -s -Y -y") {
		return // it makes no new key
	}

	file := o.value("-f")
	answer := c.Stdin
	if file == "" { // the first question is for the file
		file, answer, _ = strings.Cut(answer, "\n")
		file = cmp.Or(file, c.Scope.Home()+"/.ssh/id_"+cmp.Or(o.value("-t"), "ed25519"))
	}

	if strings.HasPrefix(answer, "y") && (c.Machine != shell.Local || fspath.Exists(c.Abs(file))) {
		c.empty(file)
	}
}
