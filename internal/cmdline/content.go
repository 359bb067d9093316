package cmdline

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// HoldsFileContent reports whether a command spells out the text of a file or a program, as a here-document,
// `echo … > file`, `sed -i` and `python -c` do. A command that cannot be parsed may.
func HoldsFileContent(command string) bool {
	if strings.Contains(command, "<<") {
		return true
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return true
	}

	holds := false
	syntax.Walk(file, func(node syntax.Node) bool {
		if stmt, isStatement := node.(*syntax.Stmt); isStatement && spellsContent(stmt) {
			holds = true
		}
		return !holds
	})
	return holds
}

// WithoutFileContent returns a command as it is, or only its first word if it holds a file's content.
func WithoutFileContent(command string) string {
	words := strings.Fields(command)
	if len(words) == 0 || !HoldsFileContent(command) {
		return command
	}
	return words[0] + " …"
}

func spellsContent(stmt *syntax.Stmt) bool {
	if pipe := pipeOf(stmt); pipe != nil {
		return printsItsWords(pipe.X)
	}
	if printsItsWords(stmt) {
		return len(writtenBy(stmt)) > 0
	}

	program, args := invocation(stmt)
	if listed("sh bash zsh dash", program) {
		return slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, " ") && HoldsFileContent(arg) })
	}

	isInterpreter := listed("python node deno bun ruby perl php", strings.TrimRight(program, "0123456789."))
	bringsProgram := len(args) > 1 && listed("-c -e -p -r --eval eval", args[0])
	return editsInPlace(program, args) || (isInterpreter && bringsProgram)
}

func printsItsWords(stmt *syntax.Stmt) bool {
	program, _ := invocation(stmt)
	return listed("echo printf", program)
}
