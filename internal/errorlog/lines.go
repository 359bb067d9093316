package errorlog

import (
	"slices"
	"strings"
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

// isVague reports whether any failure of any tool could have printed the line.
func (l *line) isVague() bool {
	return !slices.ContainsFunc(l.words, func(w word) bool { return w.traits&filler == 0 })
}

// introduces reports whether the line announces what follows it.
func (l *line) introduces() bool { return strings.HasSuffix(l.text, ":") }

// readLine classifies one line by its own text. Its words are appended to buffer, which must be empty.
func readLine(raw string, buffer []word) line {
	l := line{text: strings.TrimSpace(raw), words: buffer}
	if l.text == "" {
		return l
	}
	level := l.trimPrefixes(strings.TrimRight(raw, " \t\n"))
	if l.body == "" || isNoise(l.body) {
		return l
	}
	scanWords(&l, l.body)
	for _, w := range l.words {
		l.hash = chain(l.hash, w.hash)
		l.mask |= 1 << (w.hash >> 32 % 64)
	}
	l.kind = l.classify(level)
	return l
}

// trimPrefixes sets the body and indent, and returns the kind that a log level among the prefixes suggests.
func (l *line) trimPrefixes(raw string) kind {
	level := noise
	for {
		l.body = trimIndent(raw)
		l.indent = len(raw) - len(l.body)
		if l.indent > 0 && raw[0] == '\t' {
			l.indent += 7
		}
		size, said := prefix(l.body)
		if size == 0 {
			return level
		}
		level = max(level, said)
		raw = strings.TrimPrefix(l.body[size:], " ")
	}
}

// prefix measures a leading time stamp, log level or stream name.
func prefix(s string) (size int, level kind) {
	field := firstField(s)
	if field == "" {
		return 0, noise
	}
	rest := s[len(field):]
	name := field
	if field[0] == '[' {
		end := strings.IndexByte(s, ']')
		if end < 2 {
			return 0, noise
		}
		field, name = s[:end+1], strings.TrimSpace(s[1:end])
	}
	switch name {
	case "ERROR", "FATAL", "ERR!":
		return len(field), message
	case "WARN", "WARNING":
		return len(field), warning
	case "INFO", "DEBUG", "TRACE":
		return len(field), plain
	case "error", "warn", "info", "debug":
		if field[0] == '[' {
			_, level = prefix(strings.ToUpper(name))
			return len(field), level
		}
	case "npm":
		switch tag := firstField(trimIndent(rest)); tag {
		case "error", "ERR!":
			return len(field) + 1 + len(tag), message
		case "warn", "WARN", "notice":
			return len(field) + 1 + len(tag), plain
		}
	case "E": // pytest
		if strings.HasPrefix(rest, "  ") {
			return len(field), message
		}
	case "Exception":
		if thread, ok := strings.CutPrefix(rest, ` in thread "`); ok && strings.Contains(thread, `" `) {
			return len(s) - len(thread) + strings.Index(thread, `" `) + 1, message
		}
	}
	switch c := byteAt(name, 0); {
	case isDigit(c):
		if len(name) >= 8 && strings.ContainsAny(name, ":-/") && isMeasure(name) {
			return len(field), noise
		}
	case c == '#': // a BuildKit step and its clock
		if clock := firstField(trimIndent(rest)); countDigits(name[1:]) > 0 && strings.Contains(clock, ".") && isDigit(clock[0]) && isMeasure(clock) {
			return len(field) + 1 + len(clock), noise
		}
	case isLower(c) && isDigit(name[len(name)-1]) && strings.HasPrefix(trimIndent(rest), "| "): // a Compose service
		return strings.IndexByte(s, '|') + 1, noise
	case len(name) == 3 && isUpper(c) && traitsOf(name)&calendar != 0 && field[0] != '[':
		if day := trimIndent(rest); countDigits(day) > 0 {
			return len(s) - len(day) + countDigits(day), noise
		}
	}
	return 0, noise
}

// isNoise recognises lines that accompany failures and successes alike.
func isNoise(body string) bool {
	if hasAnyPrefix(body,
		"ok ", "ok\t", "PASS", "--- PASS", "--- SKIP", "=== RUN", "=== PAUSE", "=== CONT", "=== NAME", "✓", "✔", "√", "[+]", "ℹ",
		"?   ", "# ", "$ ", "travis_", "##[group]", "##[endgroup]", "go: downloading ", "real\t", "user\t", "sys\t",
		"note:", "hint:", "help:", "= note:", "= help:", "For more information", "A complete log", "To see ", "To learn more",
		"Did you mean", "Node.js v", "Require stack:", "location:", "[signal ", "During handling of", "The above exception",
		"Re-run ", "-> [Help", "[Help ", "(Use `", "... ") {
		return true
	}
	if hasAnySuffix(body, "... ok", " PASSED", "... OK", "... skipped", "... ignored") {
		return true
	}
	if isMakeLine(body) {
		return strings.Contains(body, "ing directory")
	}
	return strings.HasSuffix(body, "%]") && strings.Contains(body, " PASSED ")
}

func isMakeLine(body string) bool { return hasAnyPrefix(body, "make:", "make[", "gmake:", "gmake[") }

func (l *line) classify(level kind) kind {
	troubled := l.traits&trouble != 0
	switch {
	case isGutter(l.body):
		if _, remark, _ := strings.Cut(l.body, "|"); l.body[0] == '|' && strings.Contains(remark, "^ ") {
			return plain // the compiler's remark on the marked text
		}
		return source
	case l.isFrame():
		return frame
	case l.isWrapper():
		return summary
	case l.isTitle():
		return title
	case l.isVague() && (troubled || level == message):
		return summary
	case len(l.words) == 0:
		return noise
	case l.located && l.words[0].text == "note":
		return noise
	case strings.EqualFold(l.words[0].text, "warning") && !l.labelled, level == warning, strings.HasSuffix(l.words[0].text, "Warning"):
		return warning
	case level == plain && !l.has(code):
		return plain
	case l.labelled, level == message, l.located:
		return message
	case isActivity(firstField(l.body)) && l.traits&label == 0:
		return noise
	case troubled, l.traits&expectation != 0:
		return complaint
	}
	return plain
}

// isGutter recognises program text shown beside a bar, with or without its line number.
func isGutter(body string) bool {
	body = trimIndent(strings.TrimPrefix(body, ">"))
	return byteAt(trimIndent(body[countDigits(body):]), 0) == '|'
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
		return l.indent > 0 && len(firstField(body[digits+2:]))+digits+2 == len(body) || strings.Contains(body, "::")
	case body[0] == '#' && countDigits(body[1:]) > 0:
		return l.place != 0 || strings.Contains(body, " 0x")
	case l.introduces() && (strings.Contains(body, "n function ") || strings.Contains(body, ": In ")):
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
		return strings.Contains(body, "*** [") || strings.Contains(body, "not remade") || strings.Contains(body, "Waiting for")
	case hasAnyPrefix(body, "FAIL\t", "FAIL ") && len(l.words) <= 3 && len(l.words) > 0:
		return body[4] == '\t' || len(l.words) == 1 && !l.namesTest
	case strings.HasPrefix(body, "thread '"):
		return l.introduces()
	}
	return hasAnyPrefix(body, "error: could not compile `", "error: Could not compile `", "error: test failed, to rerun",
		`The command "`, "Lifecycle script `", "Failed at the ", "Execution failed for task ")
}

// isTitle recognises the ways in which test runners head a failed test.
func (l *line) isTitle() bool {
	body := l.body
	if digits := countDigits(body); digits > 0 && byteAt(body, digits) == ')' {
		return digits+1 == len(body) || body[digits+1] == ' ' && !l.isVague()
	}
	if l.isVague() {
		return false
	}
	return l.verdict || l.namesTest && (l.traits&label != 0 || l.labelled) && !l.has(code) && !l.located ||
		hasAnyPrefix(body, "not ok ", "● ", "✗ ", "✖ ", "✕ ", "× ", "[-] ") ||
		hasAnyPrefix(body, "___", "---- ") && hasAnySuffix(body, "___", " stdout ----")
}

// readLines classifies the lines of a cleaned log, by their own text and by their neighbours, and drops the noise.
func readLines(log string) []line {
	lines := make([]line, 0, strings.Count(log, "\n")+1)
	words := make([]word, 0, len(log)/8+8)
	announced := false // an error was announced, and the next telling line states it
	for _, raw := range splitLines(log) {
		l := readLine(raw, words)
		if l.text == "" {
			continue
		}
		if words = l.words[len(l.words):]; cap(words) < 16 {
			words = make([]word, 0, 128)
		}
		if len(lines) > 0 {
			relate(&lines[len(lines)-1], &l)
		}
		switch {
		case l.kind == summary:
			announced = l.introduces() && !strings.HasPrefix(l.body, "failures")
		case l.kind >= plain:
			if announced && l.kind < message {
				l.kind = message
				if l.namesTest {
					l.kind = title
				}
			}
			announced = false
		}
		if l.kind != noise {
			lines = append(lines, l)
		}
	}
	return lines
}

// relate corrects the kinds of two neighbouring lines.
func relate(before, l *line) {
	switch {
	case l.body != "" && strings.Trim(l.body, "^~ ") == "":
		if before.kind != frame && (!before.labelled && !before.located || before.indent > 0) {
			before.kind = source
		}
	case before.kind == frame && strings.HasPrefix(before.body, `File "`) && l.indent > before.indent && l.kind != frame:
		l.kind = source
	case l.kind == frame && l.located && l.indent > before.indent && isGoCall(before.body):
		before.kind = frame
	}
	// Mocha spreads a title over ever deeper lines, and ends it with a colon.
	if before.kind == title && (isDigit(before.body[0]) || before.nested) && !before.introduces() &&
		l.indent > before.indent && l.kind >= summary && l.kind < message && (l.introduces() || len(before.words) == 0 || before.nested) {
		l.kind, l.nested = title, true
	}
}

func isGoCall(body string) bool {
	open := strings.LastIndexByte(body, '(')
	return open > 0 && strings.HasSuffix(body, ")") && !strings.Contains(body[:open], " ")
}
