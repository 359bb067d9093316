package cmdline

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Withhold returns a command without what it writes to files that hold secrets: `echo KEY=abc >> .env`
// becomes `write .env`. No rule could tell such a value from any other word.
func Withhold(command string, holdsSecrets func(path string) bool) string {
	mentions := slices.ContainsFunc(strings.FieldsFunc(command, func(r rune) bool {
		return strings.ContainsRune(" \t\n<>;&|()'\"", r)
	}), holdsSecrets)
	if !mentions {
		return command
	}

	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return command
	}

	changed := false
	syntax.Walk(file, func(node syntax.Node) bool {
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}

		targets := writtenBy(stmt)
		i := slices.IndexFunc(targets, holdsSecrets)
		if i >= 0 {
			word := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "write " + targets[i]}}}
			stmt.Cmd = &syntax.CallExpr{Args: []*syntax.Word{word}}
			stmt.Redirs = nil
			changed = true
		}
		return i < 0
	})

	var printed strings.Builder
	if !changed || syntax.NewPrinter().Print(&printed, file) != nil {
		return command
	}
	return strings.TrimSpace(printed.String())
}

// writtenBy returns words among which are the files that a statement, or the end of its pipeline, puts text in.
func writtenBy(stmt *syntax.Stmt) (targets []string) {
	if pipe := pipeOf(stmt); pipe != nil {
		return writtenBy(pipe.Y)
	}

	for _, r := range stmt.Redirs {
		if strings.Contains(r.Op.String(), ">") && r.Op != syntax.DplOut {
			targets = append(targets, lastPart(r.Word))
		}
	}

	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		if program, args := invocation(stmt); program == "tee" || editsInPlace(program, args) {
			for _, word := range call.Args {
				targets = append(targets, lastPart(word))
			}
		}
	}
	return targets
}

// lastPart returns a word, or if the shell would expand some of it, its plain end: "/.env" of "$DIR/.env".
func lastPart(word *syntax.Word) string {
	parts := word.Parts
	if quoted, ok := parts[len(parts)-1].(*syntax.DblQuoted); ok && len(quoted.Parts) > 0 {
		parts = quoted.Parts
	}
	if whole := literal(word.Parts); whole != "$" {
		return whole
	}
	return literal(parts[len(parts)-1:])
}

// Writes returns the words of a command among which are the files that it puts text in, by a redirection, `tee` or
// `sed -i`.
func Writes(command string) (targets []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}

	syntax.Walk(file, func(node syntax.Node) bool {
		if stmt, isStatement := node.(*syntax.Stmt); isStatement {
			targets = append(targets, writtenBy(stmt)...)
		}
		return true
	})
	return targets
}
