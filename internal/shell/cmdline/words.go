package cmdline

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Invocation is a step taken apart.
type Invocation struct {
	// Variables are the names that are set for the command alone.
	Variables []string
	// Words are the program and its arguments, without their quotes.
	Words []string
	// Input is the text of a here-document.
	Input string
}

// InvocationOf reads a step. Of a pipeline it reads the first command that does more than look.
func InvocationOf(step string) Invocation {
	file, err := syntax.NewParser().Parse(strings.NewReader(step), "")
	if err != nil || len(file.Stmts) == 0 {
		return Invocation{Words: strings.Fields(step)}
	}

	stmt := file.Stmts[0]
	for pipe := pipeOf(stmt); pipe != nil; pipe = pipeOf(stmt) {
		stmt = pipe.X
		if traitsOf(pipe.X).Viewer {
			stmt = pipe.Y
		}
	}
	call, isSimple := stmt.Cmd.(*syntax.CallExpr)
	if !isSimple {
		return Invocation{Words: strings.Fields(step)}
	}

	invocation := Invocation{Input: hereDocumentOf(step, stmt)}
	for _, assignment := range call.Assigns {
		invocation.Variables = append(invocation.Variables, assignment.Name.Value)
	}
	for _, word := range call.Args {
		text := literal(word.Parts)
		if text == "$" {
			text = sourceOf(step, word)
		}
		invocation.Words = append(invocation.Words, text)
	}
	return invocation
}

func sourceOf(source string, node syntax.Node) string {
	end := min(int(node.End().Offset()), len(source))
	return source[min(int(node.Pos().Offset()), end):end]
}

func hereDocumentOf(source string, stmt *syntax.Stmt) string {
	for _, redirection := range stmt.Redirs {
		if redirection.Hdoc != nil {
			text := sourceOf(source, redirection.Hdoc)
			return strings.TrimSuffix(strings.TrimRight(text, "\n"), literal(redirection.Word.Parts))
		}
	}
	return ""
}

// Spelled is a text that a command line spells out for a file.
type Spelled struct {
	Path, Text string
	Appends    bool
}

// SpelledFiles returns what a command line writes with `cat` and a here-document, or with `echo`.
func SpelledFiles(command string) (files []Spelled) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}

	for _, link := range chain(file.Stmts) {
		program, args := invocation(link.stmt)
		text := hereDocumentOf(command, link.stmt)
		if program == "echo" {
			text = strings.Join(args, " ") + "\n"
		} else if program != "cat" || text == "" {
			continue
		}

		for _, redirection := range link.stmt.Redirs {
			if redirection.N == nil && (redirection.Op == syntax.RdrOut || redirection.Op == syntax.AppOut) {
				files = append(files, Spelled{
					Path:    literal(redirection.Word.Parts),
					Text:    text,
					Appends: redirection.Op == syntax.AppOut,
				})
			}
		}
	}
	return files
}

// WithoutValues returns a command with "…" for the value of each variable that it sets, also by an argument.
func WithoutValues(command string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return command
	}

	var shown strings.Builder
	copied := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		if word, isWord := node.(*syntax.Word); isWord {
			name, _, hasValue := strings.Cut(sourceOf(command, word), "=")
			if start := int(word.Pos().Offset()); hasValue && syntax.ValidName(name) && start >= copied {
				shown.WriteString(command[copied:start] + name + "=…")
				copied = int(word.End().Offset())
			}
			return false
		}

		assignment, isAssignment := node.(*syntax.Assign)
		if isAssignment && assignment.Name != nil && assignment.Value != nil &&
			int(assignment.Value.Pos().Offset()) >= copied {
			shown.WriteString(command[copied:assignment.Value.Pos().Offset()] + "…")
			copied = int(assignment.Value.End().Offset())
		}
		return !isAssignment
	})
	return shown.String() + command[copied:]
}
