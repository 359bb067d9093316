package cmdline

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// HoldsFileContent reports whether a command spells out the text of a file or a program, as a here-document,
// `echo … > file`, `sed -i` and `python -c` do. When in doubt, as with one that does not parse, it says yes.
func HoldsFileContent(command string) bool {
	var found contentSigns
	found.read(command)
	return found.certain || (found.spellsText && found.writesFile)
}

// WithoutFileContent returns a command as it is, or only its first word if it holds a file's content.
func WithoutFileContent(command string) string {
	words := strings.Fields(command)
	if len(words) == 0 || !HoldsFileContent(command) {
		return command
	}

	// The first word may itself be a value, as in TEXT=secret.
	first, _, _ := strings.Cut(words[0], "=")
	return first + " …"
}

const (
	// printers print their arguments, and rewriters change their input as their arguments say.
	printers  = "echo printf"
	rewriters = "sed gsed awk gawk mawk jq yq jo dasel envsubst"
	// savers write their input to a file.
	savers = "tee sponge dd"
	// shellRunners take a command line as an argument.
	shellRunners = "sh bash zsh dash ash ksh fish ssh su eval watch"
)

// contentSigns is what a whole command line shows. Text finds its way into a file through groups, loops, functions
// and pipes, so a line that spells out text anywhere and writes a file anywhere is taken to do both at once.
type contentSigns struct {
	certain, spellsText, writesFile bool
}

func (c *contentSigns) read(command string) {
	if strings.Contains(command, "<<") {
		c.certain = true
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		c.certain = true
		return
	}

	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.ProcSubst:
			c.certain = c.certain || printsItsWords(n)
		case *syntax.Stmt:
			c.readStatement(n)
		}
		return !c.certain
	})
}

func (c *contentSigns) readStatement(stmt *syntax.Stmt) {
	c.writesFile = c.writesFile || writesFile(stmt)
	if pipe := pipeOf(stmt); pipe != nil && printsItsWords(pipe.X) {
		c.certain = true
	}

	// Any word may be the program, behind a launcher such as `uv run`, `docker exec` or `find -exec`.
	words := wordsOf(stmt)
	for i, word := range words {
		program := path.Base(word)
		args := words[i+1:]
		c.spellsText = c.spellsText || listed(printers, program) || listed(rewriters, program)
		c.writesFile = c.writesFile || listed(savers, program)

		isUnknown := i == 0 && word == "$"
		if rewritesInPlace(program, args) || bringsProgram(program, args) || (isUnknown && hasShortFlag(args, "ce")) {
			c.certain = true
			return
		}
	}

	isRunner := func(word string) bool { return listed(shellRunners, path.Base(word)) }
	if i := slices.IndexFunc(words, isRunner); i >= 0 {
		c.readInnerCommands(words[i], words[i+1:])
	}
}

func (c *contentSigns) readInnerCommands(runner string, args []string) {
	for _, arg := range args {
		switch {
		case arg == "$":
			// Its text is not known. What eval is given is as a rule another command's output, which is read anyway.
			c.certain = c.certain || runner != "eval"
		case strings.ContainsAny(arg, " \t\n>"):
			c.read(arg)
		}
	}
}

// printsItsWords reports whether a part of a line runs a printer.
func printsItsWords(part syntax.Node) bool {
	prints := false
	syntax.Walk(part, func(node syntax.Node) bool {
		if stmt, isStatement := node.(*syntax.Stmt); isStatement {
			program, _ := invocation(stmt)
			prints = prints || listed(printers, program)
		}
		return !prints
	})
	return prints
}

func rewritesInPlace(program string, args []string) bool {
	if listed(rewriters, program) && (hasShortFlag(args, "i") || slices.Contains(args, "--inplace")) {
		return true
	}
	return editsInPlace(program, args)
}

// bringsProgram reports whether an interpreter is given its program as an argument.
func bringsProgram(interpreter string, args []string) bool {
	var letters string
	switch name := strings.TrimRight(interpreter, "0123456789."); {
	case listed("python pypy py ipython psql pwsh", name):
		letters = "c"
	case listed("node nodejs deno bun tsx ts-node", name):
		letters = "ep"
	case listed("ruby perl lua Rscript julia elixir osascript mysql mariadb mongosh", name):
		letters = "eE"
	case name == "php":
		letters = "r"
	default:
		return false
	}

	// What follows a module or a script is that program's own.
	startsProgram := func(arg string) bool {
		return arg == "-m" || (listed(".py .js .mjs .cjs .ts .rb .pl .php", path.Ext(arg)) &&
			!strings.HasPrefix(arg, "-"))
	}
	if end := slices.IndexFunc(args, startsProgram); end >= 0 {
		args = args[:end]
	}

	return hasShortFlag(args, letters) || slices.ContainsFunc(args, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return listed("eval --eval --print --command --execute", flag)
	})
}

// hasShortFlag reports whether one of the letters is among the flags, alone or in a cluster such as -uc.
func hasShortFlag(args []string, letters string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.ContainsAny(arg, letters)
	})
}
