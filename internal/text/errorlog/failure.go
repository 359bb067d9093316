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
	cause   *line   // the innermost exception that the message wraps
	sequel  *line   // the next error, if the command went on after the message
	site    string  // the function that failed, when the message does not say enough
	values  uint64  // the numbers of an assertion that nothing else identifies
}

// findFailure picks out the failure of a log.
func findFailure(lines []line) failure {
	var f failure
	at := firstTitle(lines)
	if at >= 0 {
		f.titles = findTitles(lines, at)
		at = findMessageOfTest(lines, at)
	} else {
		at = mostTelling(lines)
		at = skipSurvived(lines, at)
		at = fatalComplaint(lines, at)
		at = firstOfList(lines, at)
	}

	if at >= 0 {
		f.describe(lines, at)
	}
	f.addOthers(lines)
	return f
}

// firstTitle returns the first failed test, or -1. A banner over a test's report is preferred to the progress lines
// that give only its verdict.
func firstTitle(lines []line) int {
	first := -1
	for i := range lines {
		switch l := &lines[i]; {
		case l.kind != title || len(l.words) == 0:
		case isBanner(l.body):
			return i
		case first < 0:
			first = i
		}
	}

	return first
}

// firstOfList moves from a complaint in a numbered list to the list's first item. All the items are findings, however
// they are worded.
func firstOfList(lines []line, at int) int {
	isItem := func(l *line) bool {
		digits := countDigits(l.body)
		return digits > 0 && strings.HasPrefix(l.body[digits:], ". ") && len(l.words) > 0
	}
	if at >= 0 && lines[at].kind == complaint && isItem(&lines[at]) {
		for at > 0 && isItem(&lines[at-1]) {
			at--
			lines[at].kind = complaint
		}
	}

	return at
}

// findTitles returns the title at lines[at] and those nested under it.
func findTitles(lines []line, at int) []*line {
	titles := []*line{&lines[at]}
	for i := at + 1; i < len(lines) && len(titles) < maxDetails && lines[i].kind == title &&
		lines[i].indent > lines[i-1].indent; i++ {
		titles = append(titles, &lines[i])
	}
	return titles
}

// mostTelling returns the first line of the highest kind, or -1 if no line has words.
func mostTelling(lines []line) int {
	best := -1
	for i := range lines {
		if len(lines[i].words) > 0 && (best < 0 || lines[i].kind > lines[best].kind) {
			best = i
		}
	}
	return best
}

// findMessageOfTest returns the error that belongs to the title at lines[at], or -1.
func findMessageOfTest(lines []line, at int) int {
	below := at + 1
	for below < len(lines) && lines[below].kind == title {
		below++
	}

	isIndented := func(i int) bool { return i >= 0 && i < len(lines) && lines[i].indent > lines[at].indent }
	// Go's verbose mode prints a test's messages before its verdict.
	if !isIndented(below) {
		first := -1
		for i := at - 1; isIndented(i); i-- {
			if lines[i].located && lines[i].kind == message {
				first = i
			}
		}
		if first >= 0 {
			return skipProgressNotes(lines, first)
		}
	}

	best := -1
	for i := below; i < len(lines); i++ {
		l := &lines[i]
		if best >= 0 && (l.kind == title || (l.kind == summary && !l.announces())) {
			break
		}
		telling := l.kind >= complaint || (l.kind >= plain && i == below && isIndented(i))
		if telling && l.kind != title && len(l.words) > 0 && (best < 0 || l.kind > lines[best].kind) {
			best = i
		}
	}

	if isIndented(best) && lines[best].located {
		return skipProgressNotes(lines, best)
	}
	return best
}

// skipProgressNotes moves from a test's first located line to the first that speaks of trouble, or else to the last.
// Go prints what a test logs and why it failed in the same form.
func skipProgressNotes(lines []line, at int) int {
	for at+1 < len(lines) && lines[at].traits&(trouble|expectation) == 0 {
		next := &lines[at+1]
		if !next.located || next.kind != message || next.indent != lines[at].indent {
			break
		}
		at++
	}
	return at
}

// describe takes lines[at] as the message, and adds what is needed to tell it from others like it.
func (f *failure) describe(lines []line, at int) {
	m := &lines[at]
	f.message = m
	f.cause = findCause(lines, at)
	if next := nextAfterSurviving(lines, at); next >= 0 && f.titles == nil {
		f.sequel = &lines[next]
	}

	specific := m.has(subject)
	if !specific || m.introduces() {
		f.details = findDetails(lines, at)
	}

	// A missing file or a refused connection is one failure wherever it is met. A bad index is one in each function.
	hasErrno := slices.ContainsFunc(m.words, func(w word) bool { return w.role == code && !isErrorClass(w.text) })
	if (!specific && !hasErrno) || strings.Contains(m.body, "NullPointerException") {
		var statement *line
		f.site, statement = findSite(lines, at)
		if statement != nil && m.isAssertion() && f.titles == nil {
			f.details = append(f.details, statement)
		}
	}

	if f.titles != nil || !m.isAssertion() {
		return
	}
	if !specific && len(lines) == 1 {
		f.values = m.values
	}
	for i := at - 1; i >= max(0, at-2) && lines[i].kind >= plain; i-- {
		f.context = append(f.context, &lines[i])
	}
}

// findCause returns the last of the exceptions chained under the message at lines[at], or nil.
func findCause(lines []line, at int) *line {
	var cause *line
	for i := at + 1; i < len(lines); i++ {
		switch l := &lines[i]; {
		case hasAnyPrefix(l.body, "Caused by: ", "[cause]: "):
			cause = l
		case l.kind >= message:
			return cause
		}
	}
	return cause
}

// addOthers adds the rest of the log's errors. The less the message says, the more kinds of line count.
func (f *failure) addOthers(lines []line) {
	least := message
	switch m := f.message; {
	case m == nil:
		least = complaint
	case f.titles != nil:
	case m.kind == warning && !m.located:
		least = plain
	case m.kind < message || !m.has(subject):
		least = min(m.kind, complaint)
	}

	// A mere complaint may be incidental, with the real cause in a warning or in the tool's last words.
	unsure := f.titles == nil && f.message != nil && f.message.kind == complaint
	add := func(l *line) {
		if len(l.words) > 0 && len(f.others) < maxErrors && !f.includes(l) {
			f.others = append(f.others, l)
		}
	}

	for i := range lines {
		l := &lines[i]
		if (l.kind >= least || (l.kind == warning && l.located && unsure)) && len(f.others) < maxErrors &&
			l != f.message {
			add(l)
			if f.titles == nil && (l.introduces() || (l.kind == message && !l.has(subject))) {
				for _, detail := range findDetails(lines, i) {
					add(detail)
				}
			}
		}
	}

	if f.sequel != nil {
		add(f.sequel)
	}

	for i := len(lines) - 1; unsure && !f.message.has(subject) && &lines[i] != f.message; i-- {
		if lines[i].kind >= plain {
			add(&lines[i])
			break
		}
	}
}

// findDetails returns the lines that continue the message at lines[at].
func findDetails(lines []line, at int) []*line {
	var details []*line
	head := &lines[at]
	for i := at + 1; i < len(lines) && len(details) < maxDetails; i++ {
		l := &lines[i]
		switch {
		case l.kind == source, l.kind == frame &&
			(strings.HasPrefix(l.body, "-->") || (details == nil && hasProperties(lines[i:]))):
		case l.kind < plain, l.kind == title, l.indent <= head.indent && (!head.introduces() || l.kind == message):
			return details
		default:
			details = append(details, l)
		}
	}

	return details
}

// hasProperties reports whether a run of frames ends by opening the error's properties, as Node prints them.
func hasProperties(lines []line) bool {
	for i := 0; i < len(lines) && i < maxErrors && lines[i].kind == frame; i++ {
		if strings.HasSuffix(lines[i].body, " {") {
			return true
		}
	}
	return false
}

// includes reports whether the failure already has a line with the words of l.
func (f *failure) includes(l *line) bool {
	same := func(other *line) bool { return other.hash == l.hash }
	return (f.message != nil && same(f.message)) ||
		slices.ContainsFunc(f.titles, same) || slices.ContainsFunc(f.details, same) ||
		slices.ContainsFunc(f.others, same)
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
