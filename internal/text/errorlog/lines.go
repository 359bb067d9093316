package errorlog

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A kind is what a line contributes to a log. Later kinds tell more.
type kind uint8

const (
	noise     kind = iota // progress, passing tests, advice, rules
	source                // quoted program text
	frame                 // an entry of a stack trace, or a bare location
	summary               // says that something failed, but not what
	plain                 // anything else
	warning               // labelled as a warning
	complaint             // has a word that suggests trouble
	message               // labelled as an error, or a diagnostic at a location
	title                 // names a failed test
)

// A line is one non-blank line of a log.
type line struct {
	text   string // as shown, trimmed
	body   string // without the prefixes that loggers add
	words  []word
	hash   uint64 // of the words, in order
	mask   uint64 // one bit for each word, to dismiss unlike lines quickly
	place  uint64 // hash of the file where the line says it happened, or 0
	values uint64 // hash of the line's whole numbers, or 0
	indent int
	traits trait
	kind   kind
	level  kind // what a log level among the prefixes suggests

	labelled  bool // "error:", "KeyError:"
	located   bool // starts with a file and a position
	verdict   bool // "FAIL" before or after a name
	namesTest bool
	nested    bool // continues the title above it
	zero      bool // the last number was 0
}

func (l *line) has(role role) bool {
	return slices.ContainsFunc(l.words, func(w word) bool { return w.role == role })
}

func (l *line) namesAsSubject(name string) bool {
	return slices.ContainsFunc(l.words, func(w word) bool { return w.role == subject && w.text == name })
}

// isVague reports whether any failure of any tool could have printed the line.
func (l *line) isVague() bool {
	return !slices.ContainsFunc(l.words, func(w word) bool { return w.traits&filler == 0 })
}

func (l *line) isAssertion() bool { return l.traits&expectation != 0 }

// introduces reports whether the line announces what follows it.
func (l *line) introduces() bool { return strings.HasSuffix(l.text, ":") }

// readLine classifies one line by its own text. Its words are appended to buffer, which must be empty.
func readLine(raw string, buffer []word) line {
	l := line{text: strings.TrimSpace(raw), words: buffer}
	if l.text == "" {
		return l
	}

	l.trimPrefixes(strings.TrimRight(raw, " \t\n"))
	if l.body == "" && l.level == message && !strings.HasPrefix(l.text, "npm") {
		l.kind = summary
		l.labelled = true
	}

	if l.body == "" || isNoise(l.body) || isSetup(l.body) {
		return l
	}

	scanWords(&l, strings.TrimSuffix(l.body, " stdout ----"))
	l.located = l.located || isBarePosition(firstField(l.body))
	l.kind = l.classify()
	if l.kind == title {
		l.forgetWhereTestLives()
	}

	for _, w := range l.words {
		l.hash = chain(l.hash, w.hash)
		l.mask |= 1 << (w.hash >> 32 % 64)
	}
	return l
}

// forgetWhereTestLives drops the file or package from a title, and keeps the class and the name.
func (l *line) forgetWhereTestLives() {
	if len(l.words) > 1 && l.words[0].isFile {
		l.words = l.words[1:]
	}
	for i := range l.words {
		w := &l.words[i]
		if last := strings.LastIndexByte(w.text, '.'); last > 0 && !isFileName(w.text) {
			w.text = w.text[strings.LastIndexByte(w.text[:last], '.')+1:]
			w.hash = foldedHash(w.text)
		}
	}
}

// isNoise recognises lines that accompany failures and successes alike. It runs on every line, hence the switch.
func isNoise(body string) bool {
	if hasAnySuffix(body, "... ok", " PASSED", "... OK", "... skipped", "... ignored") ||
		(strings.HasSuffix(body, "%]") && strings.Contains(body, " PASSED ")) {
		return true
	}

	switch c := body[0]; {
	case isMakeLine(body):
		return strings.Contains(body, "ing directory")
	case isLower(c):
		return hasAnyPrefix(body, "ok ", "ok\t", "note:", "hint:", "help:", "location:", "go: downloading ", "travis_",
			"real\t", "user\t", "sys\t")
	case isUpper(c):
		return hasAnyPrefix(body, "PASS", "For more information", "A complete log", "To see ", "To learn more",
			"Re-run ",
			"Did you mean", "Node.js v", "Require stack:", "During handling of", "The above exception")
	case c >= utf8.RuneSelf:
		return hasAnyPrefix(body, "✓", "✔", "√", "ℹ")
	case c == '-' || c == '=':
		return hasAnyPrefix(body, "--- PASS", "--- SKIP", "=== RUN", "=== PAUSE", "=== CONT", "=== NAME", "= note:",
			"= help:", "-> [Help")
	}

	return hasAnyPrefix(body, "# ", "$ ", "?   ", "... ", "[+]", "[signal ", "[Help ", "(Use `", "##[group]",
		"##[endgroup]")
}

func isMakeLine(body string) bool {
	body = strings.TrimPrefix(body, "g")
	return strings.HasPrefix(body, "make:") || strings.HasPrefix(body, "make[")
}

func (l *line) classify() kind {
	troubled := l.traits&trouble != 0
	level := l.level
	switch {
	case isGutter(l.body):
		if _, remark, _ := strings.Cut(l.body, "|"); l.body[0] == '|' && strings.Contains(remark, "^ ") {
			return plain // the compiler's remark on the marked text
		}
		return source
	case l.isCommand():
		return source
	case l.isFrame():
		return frame
	case l.isWrapper():
		return summary
	case l.isTitle():
		return title
	case l.isVague() && (troubled || level == message || l.has(code)):
		return summary
	case len(l.words) == 0, l.values != 0 && l.isVague():
		return noise
	case strings.HasPrefix(l.body, "WARNING: DATA RACE"):
		return message
	case l.located && l.words[0].text == "note":
		return noise
	case l.isWarning(), level == warning, (l.labelled || level == message) && l.carriedOn():
		return warning
	case level == plain && !l.has(code):
		return plain
	case l.labelled, level == message, l.located, l.endsWithPosition(), isLastWord(l.body):
		return message
	case isActivity(firstField(l.body)) && l.traits&label == 0:
		return noise
	case (troubled || l.isAssertion()) && l.traits&recovery == 0:
		return complaint
	}

	return plain
}

// isLastWord recognises the lines with which make, git and the C++ runtime give up, none of which has a label.
func isLastWord(body string) bool {
	return (isMakeLine(body) && strings.HasSuffix(body, " Stop.")) ||
		hasAnyPrefix(body, "CONFLICT (", "! [rejected]", "! [remote rejected]", "what(): ")
}

// isBarePosition recognises the "12:5" that a linter prints under the name of the file.
func isBarePosition(field string) bool {
	row := countDigits(field)
	return row > 0 && row+1 < len(field) && field[row] == ':' && row+1+countDigits(field[row+1:]) == len(field)
}

func (l *line) isWarning() bool {
	first := l.words[0]
	return !l.labelled && (strings.HasSuffix(first.text, "Warning") ||
		(first.role == prose && strings.EqualFold(first.text, "warning")))
}

// endsWithPosition recognises the diagnostics of Perl and PHP, which end in "at app.pl line 3.".
func (l *line) endsWithPosition() bool {
	return l.place != 0 && strings.HasSuffix(strings.TrimRight(l.body, ".0123456789"), " line ")
}

// isGutter recognises program text shown beside a bar, with or without its line number.
func isGutter(body string) bool {
	body = trimIndent(strings.TrimPrefix(body, ">"))
	return byteAt(trimIndent(body[countDigits(body):]), 0) == '|'
}

// isCommand recognises a command as make, npm or a shell echoes it before running it.
func (l *line) isCommand() bool {
	if l.traits&(negation|label) != 0 || l.labelled || l.verdict {
		return false
	}

	command, prompted := strings.CutPrefix(l.body, "> ")
	command = strings.TrimPrefix(command, "+ ")
	program := firstField(command)
	if at := strings.LastIndexByte(program, '@'); prompted && at > 0 && isDigit(byteAt(program, at+1)) {
		return true
	}

	arguments := command[len(program):]
	return (isProgram(program) || (strings.HasPrefix(program, "./") && l.place == 0)) &&
		!strings.Contains(command, ": ") &&
		(prompted || strings.Contains(arguments, " -") || strings.ContainsAny(strings.TrimSuffix(arguments, "."), "/."))
}

func (l *line) isFrame() bool {
	body := l.body
	digits := countDigits(body)
	switch {
	case hasAnyPrefix(body, `File "`, "--> ", "goroutine ", "created by ", "In file included from "):
		return true
	case hasAnyPrefix(body, "at ", "at: ", "from "):
		return l.place != 0 || l.indent > 0 || strings.HasSuffix(body, ")")
	case digits > 0 && strings.HasPrefix(body[digits:], ": "):
		return (l.indent > 0 && len(firstField(body[digits+2:]))+digits+2 == len(body)) || strings.Contains(body, "::")
	case body[0] == '#' && countDigits(body[1:]) > 0:
		return l.place != 0 || strings.Contains(body, " 0x")
	case l.introduces() && (strings.Contains(body, "n function ") || strings.Contains(body, ": In ")):
		return true
	case l.located && strings.Contains(body, "): at "),
		l.located && len(l.words) == 1 && strings.HasSuffix(body, " ("+l.words[0].text+")"):
		return true
	case l.located && !l.labelled && len(l.words) > 0 && l.words[0].text == "in":
		return !strings.Contains(body, "': ") // Ruby puts the message after the first frame
	}

	return l.place != 0 && len(l.words) == 0 && !l.labelled && !l.verdict
}

// isWrapper recognises the lines with which a driver passes a failure on. They name its target, not the cause.
func (l *line) isWrapper() bool {
	body := l.body
	switch {
	case isMakeLine(body):
		return strings.Contains(body, "*** [") || strings.Contains(body, "not remade") ||
			strings.Contains(body, "Waiting for")
	case hasAnyPrefix(body, "FAIL\t", "FAIL ") && len(l.words) <= 3 && len(l.words) > 0:
		return body[4] == '\t' || (len(l.words) == 1 && !l.namesTest)
	case strings.HasPrefix(body, "thread '"):
		return l.introduces()
	}

	return hasAnyPrefix(body, "error: could not compile `", "error: Could not compile `",
		"error: test failed, to rerun",
		`The command "`, "Lifecycle script `", "Failed at the ", "Execution failed for task ",
		"Build step '", "error: failed to push some refs", "error: could not apply ") ||
		strings.HasSuffix(body, ": commands failed")
}

// isTitle recognises the ways in which test runners head a failed test.
func (l *line) isTitle() bool {
	body := l.body
	if digits := countDigits(body); digits > 0 && byteAt(body, digits) == ')' {
		return digits+1 == len(body) || (body[digits+1] == ' ' && !l.isVague())
	}
	if l.isVague() {
		return false
	}
	return l.verdict || (l.namesTest && (l.traits&label != 0 || l.labelled) && !l.has(code) && !l.located) ||
		hasAnyPrefix(body, "not ok ", "● ", "✗ ", "✖ ", "✕ ", "× ", "[-] ") || isBanner(body)
}

func isBanner(body string) bool {
	return hasAnyPrefix(body, "___", "---- ") && hasAnySuffix(body, "___", " stdout ----")
}
