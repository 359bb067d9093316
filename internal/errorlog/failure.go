package errorlog

import (
	"slices"
	"strings"
)

const (
	maxDetails = 4  // lines that may complete one message
	maxErrors  = 16 // distinct errors that a report considers
)

// A failure is the part of a log that identifies it. It points into the report's lines.
type failure struct {
	titles  []*line // the first failed test, with its subtests
	message *line   // the first error; nil when a title is all there is
	details []*line // lines that supply what the message leaves out
	others  []*line // further distinct errors and failed tests
	context []*line // the lines just above the message, which may be a title in an unknown style
	site    string  // the function that failed, when the message does not say enough
	values  uint64  // the numbers of an assertion that nothing else identifies
}

// findFailure picks out the failure of a log that has at least one line.
func findFailure(lines []line) failure {
	var f failure
	firstTitle := slices.IndexFunc(lines, func(l line) bool { return l.kind == title && len(l.words) > 0 })
	if firstTitle >= 0 {
		f.titles = append(f.titles, &lines[firstTitle])
		for i := firstTitle + 1; i < len(lines) && len(f.titles) < maxDetails && lines[i].kind == title && lines[i].indent > lines[i-1].indent; i++ {
			f.titles = append(f.titles, &lines[i])
		}
	}
	at := findMessage(lines, firstTitle)
	if at >= 0 {
		f.describe(lines, at)
	}
	least := message
	if f.message != nil && (f.message.kind < message || !f.message.has(subject) && f.titles == nil) {
		least = min(f.message.kind, complaint)
	}
	for i := range lines {
		if l := &lines[i]; l.kind >= least && len(l.words) > 0 && len(f.others) < maxErrors && !f.includes(l) {
			f.others = append(f.others, l)
		}
	}
	return f
}

// findMessage returns the first of the most telling lines, preferring those under the title, or -1.
func findMessage(lines []line, firstTitle int) int {
	best := -1
	for n := range lines {
		i := (max(firstTitle, 0) + n) % len(lines)
		l := &lines[i]
		if l.kind == title || len(l.words) == 0 {
			continue
		}
		if firstTitle >= 0 && l.kind < complaint && (l.kind < plain || i != firstTitle+1 || l.indent <= lines[firstTitle].indent) {
			continue
		}
		if best < 0 || l.kind > lines[best].kind {
			best = i
		}
	}
	return best
}

func (f *failure) describe(lines []line, at int) {
	f.message = &lines[at]
	specific := f.message.has(subject)
	if !specific || f.message.introduces() {
		f.details = findDetails(lines, at)
	}
	if f.titles != nil {
		return
	}
	hasErrno := slices.ContainsFunc(f.message.words, func(w word) bool { return w.role == code && !isErrorClass(w.text) })
	if !specific && !hasErrno || strings.Contains(f.message.body, "NullPointerException") {
		var statement *line
		if f.site, statement = findSite(lines, at); statement != nil && f.message.traits&expectation != 0 {
			f.details = append(f.details, statement)
		}
	}
	if f.message.traits&expectation != 0 && !specific && len(lines) == 1 {
		f.values = f.message.values
	}
	for i := at - 1; i >= max(0, at-2) && lines[i].kind >= plain; i-- {
		f.context = append(f.context, &lines[i])
	}
}

// findDetails returns the lines that continue the message at lines[at].
func findDetails(lines []line, at int) []*line {
	var details []*line
	head := &lines[at]
	for i := at + 1; i < len(lines) && len(details) < maxDetails; i++ {
		l := &lines[i]
		switch {
		case l.kind == source, l.kind == frame && strings.HasPrefix(l.body, "-->"):
		case l.kind < plain, l.kind == title, l.indent <= head.indent && (!head.introduces() || l.kind == message):
			return details
		default:
			details = append(details, l)
		}
	}
	return details
}

// findSite returns the innermost function of the program's own in the stack trace of the message at lines[at], and
// the statement it was running if the trace shows one.
func findSite(lines []line, at int) (function string, statement *line) {
	// Python prints the innermost frame last, above the message.
	for i := at - 1; i >= 0 && (lines[i].kind == frame || lines[i].kind == source); i-- {
		if body := lines[i].body; strings.HasPrefix(body, `File "`) && !isLibrary(body) {
			_, function, _ = strings.Cut(body, ", in ")
			if lines[i+1].kind == source {
				statement = &lines[i+1]
			}
			return function, statement
		}
	}
	for i := at + 1; i < len(lines); i++ {
		l := &lines[i]
		if l.kind != frame {
			if i > at+maxDetails {
				break
			}
			continue
		}
		if function = functionOf(l.body); function != "" && !isLibrary(l.body) && !(isGoCall(l.body) && i+1 < len(lines) && isLibrary(lines[i+1].body)) {
			return function, nil
		}
	}
	return "", nil
}

// functionOf returns the function that a frame names, without its package or class, which follow the file's name.
func functionOf(body string) string {
	if isGoCall(body) {
		_, name := splitPath(body[:strings.LastIndexByte(body, '(')])
		_, name, _ = strings.Cut(name, ".")
		return name
	}
	call, ok := strings.CutPrefix(body, "at ")
	open := strings.IndexByte(call, '(')
	if !ok || open < 0 {
		return ""
	}
	name := firstField(strings.TrimPrefix(call[:open], "async "))
	return name[strings.LastIndexByte(name, '.')+1:]
}

func isLibrary(frame string) bool {
	if hasAnyPrefix(frame, "runtime.", "testing.", "at java.", "at jdk.", "at sun.", "at org.junit.", "at System.") {
		return true
	}
	for _, mark := range [...]string{"node_modules", "(node:", "(<anonymous>)", "-packages/", "/lib/python", "<frozen ", "/pkg/mod/", "/go/src/runtime/"} {
		if strings.Contains(frame, mark) {
			return true
		}
	}
	return false
}

// includes reports whether the failure already has a line with the words of l.
func (f *failure) includes(l *line) bool {
	same := func(other *line) bool { return other.hash == l.hash }
	return f.message != nil && same(f.message) ||
		slices.ContainsFunc(f.titles, same) || slices.ContainsFunc(f.details, same) || slices.ContainsFunc(f.others, same)
}

// lines returns the lines that identify the failure, the most telling first.
func (f *failure) lines() []*line {
	lines := make([]*line, 0, len(f.titles)+1+len(f.details)+len(f.others))
	lines = append(lines, f.titles...)
	if f.message != nil {
		lines = append(lines, f.message)
	}
	return append(append(lines, f.details...), f.others...)
}
