package ban

import (
	"strings"
	"unicode"
)

// verb is what a rule says must not be done with a thing.
type verb int

const (
	usingVerb verb = iota
	runningVerb
	writingVerb
	importingVerb
	editingVerb
	deletingVerb
	committingVerb
	// shunningVerb is editing for a path, and using for anything else.
	shunningVerb
)

func (v verb) isAboutFiles() bool {
	return v == editingVerb || v == deletingVerb || v == committingVerb || v == shunningVerb
}

// A thing is a command, a piece of code or a path that a sentence names, from the word at start up to that at end.
type thing struct {
	text       string
	start, end int
	verb       verb
	// isNarrowed says that it is forbidden only for some purpose or in some case.
	isNarrowed bool
	// hasException says that an "unless" follows, and isLastResort that a rule allows it without asking for it.
	hasException, isLastResort bool
	// isLibrary says that it is a package's name without backquotes, which only counts where it is imported.
	isLibrary bool
	limit     limit
}

const (
	// fillers may stand before a thing.
	fillers = "the a an any bare raw plain new direct native built-in builtin deprecated legacy old either from"
	// harmlessNouns may follow a thing and leave it what it is.
	harmlessNouns = "type types statement statements call calls comment comments keyword flag flags option command " +
		"commands function functions method methods directive directives macro cast casts annotation annotations " +
		"package library module file files folder directory cli"
	// wholeScope may follow a thing and leave it forbidden everywhere, or nearly.
	wholeScope = "directly anywhere here ever again yourself manually locally by at unless except because since as " +
		"and or but so instead whenever wherever without please etc"
	// narrowers start the words that say when a thing is forbidden.
	narrowers = "for in inside within under outside on to into from with when while where if during against after " +
		"before until"
)

// thingsAt returns the list of things that starts at a word.
func (s sentence) thingsAt(i int, action verb) []thing {
	if oneOf(s.at(i), "changes edits") && s.at(i+1) == "to" && action == committingVerb {
		i += 2
	}
	if action.isAboutFiles() {
		i = s.afterContents(i)
	}

	found := s.listAt(i)
	if len(found) == 0 && action == importingVerb && s.couldBeLibrary(i) {
		found = []thing{{text: s[i].text, start: i, end: i + 1, isLibrary: true}}
	}
	if len(found) == 0 {
		return nil
	}

	// In "never use `a`, `b` is faster", the comma ends the list.
	last := found[len(found)-1]
	if len(found) > 1 && oneOf(s.at(last.start-1), ", and") && oneOf(s.at(last.end), "is are only instead has does will") {
		found = found[:len(found)-1]
	}
	return s.qualify(found, action, found[len(found)-1].end)
}

// afterContents skips words such as "the files in", which stand for the folder that follows.
func (s sentence) afterContents(i int) int {
	at := i
	if oneOf(s.at(at), "the any all") {
		at++
	}
	if oneOf(s.at(at), "file files anything everything code contents") && oneOf(s.at(at+1), "in under inside of") {
		return at + 2
	}
	return i
}

// couldBeLibrary reports whether the word after "import" may be a name, unlike "everything" or "internals".
func (s sentence) couldBeLibrary(i int) bool {
	word := s.at(i)
	if word == "" || s.isBreak(i) || !s.isBreak(i+1) && !oneOf(s.at(i+1), "directly anywhere here") {
		return false
	}

	isEnglish := oneOf(word, "it them this that these those all both twice code") ||
		strings.HasSuffix(word, "thing") || strings.HasSuffix(word, "ly") || strings.HasSuffix(word, "s")
	return !isEnglish && !oneOf(word, wholeScope)
}

func (s sentence) listAt(i int) (found []thing) {
	for {
		t, ok := s.thingAt(i)
		switch {
		case ok:
			found = append(found, t)
			i = t.end
		case oneOf(s.at(i), fillers):
			i++
			continue
		default:
			return found
		}

		if !oneOf(s.at(i), ", or and nor /") {
			return found
		}
		for oneOf(s.at(i), ", or and nor /") {
			i++
		}
	}
}

// thingAt returns the thing that starts at a word. Without backquotes, only what cannot be English counts.
func (s sentence) thingAt(i int) (thing, bool) {
	if i >= len(s) {
		return thing{}, false
	}

	t := thing{text: s[i].text, start: i, end: i + 1}
	switch lower := s.at(i); {
	case s[i].isQuoted:
		return t, t.text != ""
	case oneOf(programName(lower), plainPrograms) && !strings.Contains(lower, "/"):
		return s.commandAt(i), true
	case lower == "make" && s.at(i-1) == "run":
		return s.commandAt(i), true
	case oneOf(lower, "make go python node") && (isFlag(s.at(i+1)) || oneOf(s.at(i+1), "install deploy clean get")):
		return s.commandAt(i), true
	case oneOf(strings.TrimSuffix(lower, ".js"), libraries):
		t.text = strings.TrimSuffix(lower, ".js")
		t.isLibrary = true
		return t, true
	case strings.HasPrefix(lower, ".env"):
		return t, true
	case lower == "any":
		return t, s.isBreak(i+1) || oneOf(s.at(i+1), "type in")
	case oneOf(lower, "var eval goto innerhtml dangerouslysetinnerhtml !important"):
		return t, true
	case strings.HasPrefix(lower, "--"), strings.HasPrefix(lower, "@ts-"), strings.HasSuffix(lower, "()"):
		return t, true
	case strings.Contains(lower, "/"):
		return t, strings.HasSuffix(lower, "/")
	}

	owner, member, _ := strings.Cut(t.text, ".")
	return t, len(owner) > 1 && len(member) > 1 && unicode.IsLetter(rune(owner[0])) && unicode.IsLower(rune(member[0]))
}

// commandAt reads a command that has no backquotes, as far as its words are known subcommands and flags.
func (s sentence) commandAt(i int) thing {
	t := thing{text: s.at(i), start: i, end: i + 1}
	for !s.isBreak(t.end) && s.at(t.end) != "" {
		word := s.at(t.end)
		namesScript := oneOf(s.at(t.end-1), "run make origin") && !oneOf(word, wholeScope) && !oneOf(word, narrowers)
		if !namesScript && !isFlag(word) && !oneOf(word, subcommands+" get pip origin") {
			break
		}

		t.text += " " + s[t.end].text
		t.end++
	}

	// The dot of "git add ." was taken for a full stop, and git add alone is not what is meant.
	if t.text == "git add" && s.isBreak(t.end) {
		t.text += " ."
	}
	return t
}

// qualify applies the words from next on, which follow a list, to its things.
func (s sentence) qualify(found []thing, action verb, next int) []thing {
	if oneOf(s.at(next), harmlessNouns) {
		next++
	}
	last := &found[len(found)-1]
	word := s.at(next)
	object := next + 1
	for oneOf(s.at(object), "the a an this our new") {
		object++
	}

	isNarrowed := false
	switch {
	case word == "without" && s.at(object) == "":
		return nil // it is the lack of a flag or an argument that is forbidden
	case word == "with" && object < len(s) && isFlag(s[object].text) && looksLikeCommand(last.text):
		last.text += " " + s[object].text
		last.end = object + 1
	case word == "to" && last.text == "git push" && object < len(s) && oneOf(s[object].text, "main master"):
		last.text += " origin " + s[object].text
	case word == "outside" && (s.says(next+1, "ci", "of ci") || oneOf(s.at(object), "ci pipeline")):
		// An agent's shell is not the pipeline.
	case word == "outside" && looksLikeCommand(last.text):
		return nil // where a command runs cannot be told from its words
	case s.at(object) == "production" && looksLikeCommand(last.text), word == "as" && object > next+1:
		isNarrowed = true
	case action == committingVerb && oneOf(word, "to into") && oneOf(s.at(object), "git repo repository version source"):
	case s.says(next, "under any circumstances", "for any reason"):
	case s.isBreak(next), oneOf(word, wholeScope), s.at(object) == "possible":
	case oneOf(word, "in inside under outside on") &&
		(oneOf(s.at(object), "repo repository project codebase code monorepo production library tests test favor favour") ||
			(object < len(s) && (looksLikePath(s[object].text) || extensionsOf(s[object].text) != ""))):
	case oneOf(word, narrowers):
		isNarrowed = true
	default:
		// The last thing only describes a noun, as in "`Test` prefixed classes".
		found = found[:len(found)-1]
		isNarrowed = true
	}

	for i := range found {
		found[i].verb = action
		found[i].isNarrowed = isNarrowed
		found[i].hasException = word == "unless"
	}
	return found
}

// ban returns what a thing forbids. It reports false if that cannot be told from harmless uses of the same words.
func (t thing) ban() (Ban, bool) {
	isPath := looksLikePath(t.text)

	switch {
	case t.verb == deletingVerb:
		b, ok := newBan(Run, "rm "+t.text)
		return b, ok && isPath && !t.isNarrowed && b.Text != "rm"
	case t.verb == committingVerb && isPath:
		b, ok := newBan(Run, "git add "+t.text)
		return b, ok && !t.isNarrowed && b.Text != "git add"
	case t.verb == editingVerb, t.verb == shunningVerb && isPath:
		b, ok := newBan(Edit, t.text)
		return b, ok && isPath && !t.isNarrowed
	case t.verb == importingVerb, t.isLibrary:
		b, ok := newBan(Write, t.text)
		return b, ok && !t.isNarrowed
	case looksLikeCommand(t.text), t.verb == runningVerb && couldBeCommand(t.text):
		b, ok := newBan(Run, t.text)
		return b, ok && (!t.isNarrowed || isSpecificCommand(b.Text))
	case isPath, isFlag(t.text), oneOf(t.text, everydayNames):
		return Ban{}, false
	}

	// An everyday keyword that is only sometimes wrong would mostly be met where it is right.
	isSometimesRight := (t.isNarrowed || t.hasException) && !isDistinctive(t.text) && !oneOf(t.text, "any var eval goto")
	b, ok := newBan(Write, t.text)
	return b, ok && len(b.Key()) > 1 && !isSometimesRight
}

// isSpecificCommand reports whether a command is worth a reminder even if the rule forbids it only in some cases.
func isSpecificCommand(text string) bool {
	program, rest, _ := strings.Cut(text, " ")
	if flag, isAlone := strings.CutPrefix(program, "--"); isAlone {
		return strings.Contains(flag, "-")
	}
	return oneOf(program, packageManagers) || strings.Contains(" "+rest, " -")
}
