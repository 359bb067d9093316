package learn

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/lists"
)

// Mistake is what failures have in common across sessions, commands and the names that agents chose.
type Mistake struct {
	// Key is equal for two failures that are one mistake.
	Key string
	// Error is the error's line. It is empty if the output shows none.
	Error string
	// IsOrdinary marks what belongs to the task at hand: a test's own assertion, or a slip in the syntax.
	// An edit that mends one mends no other.
	IsOrdinary bool `json:",omitempty"`
	// Words are the error's telling words, and Subjects those of them that say what it is about.
	Words, Subjects []string `json:",omitempty"`
}

func mistakeOf(report *errorlog.Report, failed job, names Names) Mistake {
	gist := report.Gist()
	mistake := Mistake{Error: gist.Line, IsOrdinary: gist.IsAssertion || isSyntaxError(gist.Line)}

	var shape []string
	for i, word := range gist.Words {
		// A class's name need not be quoted to be what the error is about.
		word.IsSubject = word.IsSubject || (i > 1 && unicode.IsUpper(rune(word.Text[0])) &&
			(names.has(strings.ToLower(word.Text)) || strings.HasSuffix(word.Text, "Exception")))

		text := strings.Join(identifiers(word.Text), " ")
		if word.IsSubject {
			text = names.masked(word.Text)
		}
		shape = append(shape, text)

		telling := slices.DeleteFunc(identifiers(word.Text), func(part string) bool { return !isTelling(part) })
		mistake.Words = lists.Distinct(mistake.Words, telling)
		if word.IsSubject && !strings.Contains(text, maskedName) {
			mistake.Subjects = lists.Distinct(mistake.Subjects, telling)
		}
	}

	// An error that says little is told from others by all of its log, and by its command.
	switch {
	case gist.IsAssertion && gist.InTest:
		mistake.Key = digest(report.Signature())
	case mistake.IsOrdinary || len(gist.Words) < 2:
		mistake.Key = digest(report.Signature() + "\n" + failed.Tool + " " + strings.Join(failed.Operands, " "))
	default:
		mistake.Key = digest(strings.Join(shape, " "))
	}
	return mistake
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// isSyntaxError knows an error that comes before a program has run at all, and so hides any other.
func isSyntaxError(line string) bool {
	if holdsAny(line, "a module", "es module", "provide an export") {
		return false // Node calls it a syntax error when a project's kind of module is another
	}
	return holdsAny(line, "syntaxerror", "syntax error", "indentationerror", "taberror", "parse error",
		"unexpected token", "unexpected eof", "unclosed delimiter", "unterminated", "error: expected", "' expected")
}

// saysNotFound reports whether an error is about something that is not where it was looked for.
func saysNotFound(line string) bool {
	return holdsAny(line, "not found", "no such file", "no module named", "cannot find", "can't find", "could not find",
		"can't open", "not recognized", "not installed", "missing script", "no rule to make", "no targets", "enoent",
		"not a git repository", "does not contain", "no configuration file", "no pom", "unknown command")
}
