package learn

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/text/lists"
)

// Names are those that a session's agent made up, in lower case: for its own files, and for what it declares in them.
// Another agent that makes the same mistake will have chosen others.
type Names []string

const (
	maxNames = 200
	// maskedName stands for any of them.
	maskedName = "<name>"
	// declarations are the keywords that a new name follows.
	declarations = "class def func fn function struct interface enum trait type"
)

// addFile adds the name of a file that the agent made, and its first word, which agents reuse for what goes with it.
func (n *Names) addFile(path string) {
	stem := strings.ToLower(stemOf(path))
	first, _, _ := strings.Cut(stem, "_")
	n.add(stem, first+"_")
}

// addText adds what a program of the agent's declares or merely quotes. What it imports is somebody else's.
func (n *Names) addText(text string) {
	var names []string
	for line := range strings.Lines(text) {
		if holdsAny(line, "import", "require", "include", "modules") {
			continue
		}

		words := identifiers(line)
		for i := 1; i < len(words); i++ {
			if listed(declarations, words[i-1]) {
				names = append(names, words[i])
			}
		}
		names = append(names, quotedNames(line)...)
	}
	n.add(names...)
}

// quotedNames returns the strings of a line that are one name, and plainly a made-up one. Others may be the project's.
func quotedNames(line string) (names []string) {
	pieces := strings.Split(strings.ReplaceAll(line, `"`, "'"), "'")
	for i := 1; i < len(pieces)-1; i += 2 {
		isMadeUp := strings.HasPrefix(pieces[i], "my") ||
			holdsAny(pieces[i], "test", "repro", "dummy", "tmp", "temp_", "foo", "demo", "sample", "scratch", "fake")
		if words := identifiers(pieces[i]); isMadeUp && len(words) == 1 && words[0] == pieces[i] {
			names = append(names, pieces[i])
		}
	}
	return names
}

func (n *Names) add(names ...string) {
	names = slices.DeleteFunc(names, func(name string) bool { return len(name) < 3 || len(name) > 60 })
	*n = lists.Last(lists.Distinct(*n, names), maxNames)
}

// has reports whether an identifier is one of the names, or is built on one, as a table's name is on that of its class.
func (n Names) has(identifier string) bool {
	return slices.ContainsFunc(n, func(name string) bool {
		rest, found := strings.CutPrefix(identifier, name)
		startsWithIt := found && (rest == "" || rest[0] == '_' || strings.HasSuffix(name, "_"))
		return startsWithIt || strings.HasSuffix(identifier, "_"+name)
	})
}

// masked returns a text's identifiers, with one placeholder for all the names.
func (n Names) masked(text string) string {
	words := identifiers(text)
	for i, word := range words {
		if n.has(word) {
			words[i] = maskedName
		}
	}
	return strings.Join(words, " ")
}

func stemOf(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}
