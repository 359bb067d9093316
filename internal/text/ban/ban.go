// Package ban reads from a rule's words what it forbids, and finds that in what an agent is about to do.
//
// It reads English, and prefers silence to a guess: a thing that a rule recommends or merely mentions is no ban.
package ban

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"agent-kernel/internal/file/filepattern"
)

// Version is raised whenever Read or Key gives another result, so that stores index their rules anew.
const Version = 2

// Kind says what must not be done with a ban's text.
type Kind string

// The kinds of ban.
const (
	// Run forbids a program with some subcommands and flags, or a long flag of any program.
	Run Kind = "run"
	// Write forbids adding a literal to code.
	Write Kind = "write"
	// Edit forbids changing a file, a folder or a glob.
	Edit Kind = "edit"
)

// A Ban is one forbidden thing.
type Ban struct {
	Kind Kind
	Text string
}

// String spells the ban as a pattern that Parse reads, such as "run:npm install".
func (b Ban) String() string { return string(b.Kind) + ":" + b.Text }

// Parse reads a pattern. Without "run:", "write:" or "edit:" in front, its kind must be plain from its looks.
func Parse(pattern string) (Ban, error) {
	text := strings.Trim(strings.TrimSpace(pattern), "`")
	if text == "" {
		return Ban{}, errors.New("the pattern is empty")
	}

	prefix, rest, _ := strings.Cut(text, ":")
	kind := Kind(prefix)
	switch {
	case kind == Run || kind == Write || kind == Edit:
		text = strings.TrimSpace(rest)
	case looksLikeCommand(text):
		kind = Run
	case isDistinctive(text) && !looksLikePath(text):
		kind = Write
	default:
		return Ban{}, fmt.Errorf("%q may be a command, code or a file: put run:, write: or edit: in front", text)
	}

	b, ok := newBan(kind, text)
	if !ok {
		return Ban{}, fmt.Errorf("%q is no pattern: give one command without pipes, a piece of code with a name in it, "+
			"or a path from the project's top", pattern)
	}
	return b, nil
}

// newBan gives a thing its usual spelling. It reports false if the thing could not be looked for.
func newBan(kind Kind, text string) (Ban, bool) {
	b := Ban{kind, spelling(kind, text)}
	readsBack := spelling(kind, b.Text) == b.Text && !strings.ContainsAny(b.Text, "`\n")
	return b, b.Text != "" && readsBack && b.Key() != ""
}

func spelling(kind Kind, text string) string {
	switch kind {
	case Run:
		text = commandText(text)
	case Write:
		text = codeText(text)
	case Edit:
		text = filepattern.Clean(text)
	}
	return strings.TrimSpace(text)
}

// Key is the word under which the ban is indexed. Every action that it matches has it among its Keys.
func (b Ban) Key() string {
	switch b.Kind {
	case Run:
		banned := parseCommand(strings.Fields(b.Text))
		return banned.key()
	case Write:
		return longestName(b.Text)
	}
	return pathKey(b.Text)
}

// pathKey is the last part of a path that has no wildcard, or else its extension.
func pathKey(pattern string) string {
	if path.IsAbs(pattern) || strings.HasPrefix(pattern, "~") || strings.HasPrefix(pattern, "..") {
		return ""
	}

	for _, part := range slices.Backward(strings.Split(pattern, "/")) {
		if part != "" && part != "." && !filepattern.IsGlob(part) {
			return "/" + part
		}
	}
	if extension := path.Ext(pattern); extension != "" && !filepattern.IsGlob(extension) {
		return "/" + extension
	}
	return ""
}

// oneOf reports whether a list of words, separated by spaces, has a word.
func oneOf(word, list string) bool {
	if word == "" || strings.Contains(word, " ") {
		return false
	}

	for from := 0; ; {
		at := strings.Index(list[from:], word)
		if at < 0 {
			return false
		}

		start := from + at
		end := start + len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
		from = start + 1
	}
}
