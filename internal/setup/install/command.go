package install

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is a program with its arguments, and the store that it is told to use, if any.
type Command struct {
	Words []string
	Store string
}

func (c Command) with(words ...string) Command {
	return Command{append(append([]string(nil), c.Words...), words...), c.Store}
}

// hookLine spells the command for a POSIX shell, and always exits 0.
func (c Command) hookLine() string { return c.posixCall() + " " + neverFails }

func (c Command) posixCall() string {
	var words []string
	if c.Store != "" {
		words = append(words, storeVariable+"="+shellQuote(c.Store))
	}
	for _, word := range c.Words {
		words = append(words, shellQuote(word))
	}
	return strings.Join(words, " ")
}

func shellQuote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	// Gemini expands $NAME in its settings, even inside quotes, so a dollar sign is parted from what follows.
	return "'" + strings.NewReplacer("'", `'\''`, "$", "$''").Replace(word) + "'"
}

// parseHookLine reads a POSIX line that only runs one program. A line that does more is the user's own.
func parseHookLine(line string) (c Command, ok bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(withoutEnding(line)), "")
	if err != nil || len(file.Stmts) != 1 {
		return c, false
	}

	statement := file.Stmts[0]
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || len(statement.Redirs) > 0 || statement.Background || statement.Negated {
		return c, false
	}

	for _, assignment := range call.Assigns {
		if assignment.Name == nil || assignment.Name.Value != storeVariable || assignment.Value == nil {
			return c, false
		}
		c.Store, ok = literal(assignment.Value.Parts)
		if !ok {
			return c, false
		}
	}

	for _, arg := range call.Args {
		word, ok := literal(arg.Parts)
		if !ok {
			return c, false
		}
		c.Words = append(c.Words, word)
	}
	return c, true
}

// literal returns a word without its quotes, unless the shell would compute any of it.
func literal(parts []syntax.WordPart) (word string, ok bool) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			word += strings.NewReplacer(`\'`, `'`, `\ `, ` `).Replace(p.Value)
		case *syntax.SglQuoted:
			word += p.Value
		case *syntax.DblQuoted:
			inner, ok := literal(p.Parts)
			word += inner
			if !ok {
				return "", false
			}
		default:
			return "", false
		}
	}
	return word, true
}

// isHook reports whether a command is our hook, or one of the npm tool's that ours replaces.
func (m Machine) isHook(c Command) bool {
	switch baseName(c.Words[0]) {
	case hookName, "agent-kernel-failure-hook", "agent-kernel-claude-context-hook":
		return true
	case programName, "ak", baseName(m.Program):
		return len(c.Words) > 1 && c.Words[1] == "hook"
	}
	return false
}

// IsThisProgram reports whether a command runs this very program, or its hook binary.
func (m Machine) IsThisProgram(c Command) bool {
	for _, path := range []string{m.Program, m.Lean} {
		if path != "" && (c.Words[0] == baseName(path) ||
			(strings.ContainsAny(c.Words[0], `/\`) && sameFile(c.Words[0], path))) {
			return true
		}
	}
	return false
}

// hookCommand is the hook without its event and host.
func (in *Installer) hookCommand() Command {
	if in.Lean != "" {
		return Command{[]string{in.program(in.Lean)}, in.customStore()}
	}
	return Command{[]string{in.program(in.Program), "hook"}, in.customStore()}
}
