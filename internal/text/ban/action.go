package ban

import (
	"path"
	"slices"
	"strings"
	"sync"

	"agent-kernel/internal/file/filepattern"
)

// An Action is one command that would run, or one file that would change.
type Action struct {
	words     []string
	command   command
	launchers [][]string

	path           string
	text           string
	tokens, former func() []token
}

// Running returns the actions of a simple command: its own, and that of a tool that it starts by name.
// launchers are the commands that it runs within, such as `uv run …`.
func Running(words []string, launchers [][]string) (actions []*Action) {
	for len(words) > 0 {
		actions = append(actions, &Action{words: words, command: parseCommand(words), launchers: launchers})
		launchers = append(slices.Clip(launchers), words)
		words = launched(words)
	}
	return actions
}

// Writing returns the action of putting text in a file, whose path has forward slashes. replaced returns the text that
// it takes the place of, and is only called if the new text holds a ban.
func Writing(file, text string, replaced func() string) *Action {
	if holdsProse(file) {
		text = ""
	}
	return &Action{
		path:   file,
		text:   text,
		tokens: sync.OnceValue(func() []token { return tokensOf(text) }),
		former: sync.OnceValue(func() []token { return tokensOf(replaced()) }),
	}
}

// AddKeys adds the key of every ban that could match the action to a set.
func (a *Action) AddKeys(keys map[string]bool) {
	if a.path == "" {
		for _, key := range a.command.keys() {
			keys[key] = true
		}
		return
	}

	for name := range strings.FieldsFuncSeq(a.text, notNameRune) {
		keys[name] = true
	}
	for part := range strings.SplitSeq(a.path, "/") {
		keys["/"+part] = true
	}
	keys["/"+path.Ext(a.path)] = true
}

// MayMatch reports whether an action does what a ban names. Whether a rule forbids it there is for Rule.Forbids.
func (b Ban) MayMatch(a *Action) bool {
	switch b.Kind {
	case Run:
		banned := parseCommand(strings.Fields(b.Text))
		return a.path == "" && banned.covers(&a.command)
	case Write:
		if a.text == "" {
			return false
		}
		count := occurrences(b.Text, a.tokens())
		return count > 0 && count > occurrences(b.Text, a.former())
	}
	return a.path != "" && (strings.Contains(a.path, b.Key()) || strings.HasSuffix(a.path, b.Key()[1:]))
}

// Forbids reports whether the rule, with the limits and the alternatives that it names, holds one of its bans against
// an action. file is the action's path from the top of the rule's project.
func (r Rule) Forbids(b Ban, a *Action, file string) bool {
	switch {
	case !b.MayMatch(a):
		return false
	case b.Kind == Run:
		return !r.recommends(b, a)
	case b.Kind == Edit:
		return isAt(b.Text, file)
	case r.limits[b].onlyImports && imports(b.Text, a.tokens()) <= imports(b.Text, a.former()):
		return false
	}
	return r.limits[b].allow(file)
}

// isAt reports whether a path that a rule names is the file or holds it. A name alone counts at any depth.
func isAt(pattern, file string) bool {
	if !strings.Contains(pattern, "/") && slices.Contains(strings.Split(file, "/"), pattern) {
		return true
	}
	return filepattern.Match(pattern, file)
}

// recommends reports whether a command that a ban covers is the very way that the rule asks for, as `uv run pytest`
// is in a rule against a bare pytest.
func (r Rule) recommends(b Ban, a *Action) bool {
	bannedWords := strings.Fields(b.Text)
	banned := parseCommand(bannedWords)

	for _, words := range r.advisedCommands {
		other := parseCommand(words)
		isNarrower := banned.covers(&other) && !slices.Equal(words, bannedWords)
		if isNarrower && path.Clean(words[0]) == path.Clean(a.words[0]) && other.covers(&a.command) {
			return true
		}

		// No launcher makes a forbidden flag right, unless the rule shows it with that flag.
		if len(banned.flags) > 0 && !slices.Contains(other.flags, banned.flags[0]) {
			continue
		}
		for _, launcher := range a.launchers {
			if outer := parseCommand(launcher); other.covers(&outer) {
				return true
			}
		}
	}
	return false
}
