package policy

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/text/visible"
)

// maxWritten keeps the second parse to lines that the guard itself could follow cheaply.
const maxWritten = 16 << 10

// matchable returns the texts that a command pattern is tried on: the commands that would run, expanded and as
// written, and each pipeline whole. Arguments that are only printed or searched for are left out.
func matchable(text string, v rules.Verdict) []string {
	if len(v.Commands) == 0 {
		return []string{text}
	}
	parts := slices.DeleteFunc(slices.Clone(v.Commands), func(command string) bool {
		program, _, _ := strings.Cut(command, " ")
		return takesText(program)
	})
	return append(parts, asWritten(text)...)
}

func takesText(program string) bool {
	return slices.Contains([]string{"echo", "printf", "grep", "rg", "agent-kernel", "ak"}, path.Base(program))
}

// asWritten lists a line's commands and pipelines with their assignments and variables, and without quotes.
func asWritten(text string) (parts []string) {
	if len(text) > maxWritten {
		return nil
	}

	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}

	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CallExpr:
			if len(n.Args) > 0 && !takesText(n.Args[0].Lit()) {
				parts = append(parts, stage(text, n, false))
			}
		case *syntax.BinaryCmd:
			if isPipe(n) {
				parts = append(parts, stage(text, n, false))
			}
		}
		return true
	})

	return parts
}

func isPipe(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }

// stage spells a part of a pipeline. What echo prints counts only when it feeds a program that may act on it.
func stage(text string, command syntax.Command, feeds bool) string {
	switch c := command.(type) {
	case nil:
		return ""
	case *syntax.BinaryCmd:
		if isPipe(c) {
			return stage(text, c.X.Cmd, true) + " | " + stage(text, c.Y.Cmd, feeds)
		}
	case *syntax.CallExpr:
		if len(c.Args) > 0 {
			if program := c.Args[0].Lit(); takesText(program) &&
				(!feeds || (program != "echo" && program != "printf")) {
				return program
			}
		}
	}

	source := text[command.Pos().Offset():min(int(command.End().Offset()), len(text))]
	return visible.Flat(strings.NewReplacer(`"`, "", "'", "", "\\\n", " ").Replace(source))
}

// Spelling returns the text that a pattern must match to stop a line. It is false unless the line is one such command.
func Spelling(line string) (string, bool) {
	parts := asWritten(line)
	if len(parts) != 1 {
		return "", false
	}
	return parts[0], true
}

// hits reports whether a rule matches a command. A match within a commit's or a request's message is only a mention.
func (p *Policy) hits(r rule, part string, messages []string) bool {
	at := p.find(r, part)
	for _, message := range messages {
		for _, spelled := range []string{
			message,
			visible.Flat(strings.NewReplacer(`"`, "", "'", "").Replace(message)),
		} {
			if from := strings.Index(part, spelled); at >= from && from > 0 && spelled != "" {
				part = part[:from] + part[from+len(spelled):]
				at = p.find(r, part)
			}
		}
	}

	return at >= 0
}
