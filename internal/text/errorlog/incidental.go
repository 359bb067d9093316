package errorlog

import (
	"slices"
	"strings"
)

// A script often survives an error, such as removing a container that is not there, and prints it on every run. The
// functions here keep such a line from standing for whatever made the script fail later.

// isFirm reports whether the line has the form of a compiler's diagnostic, an exception or a crash, which the program
// that prints it does not survive.
func (l *line) isFirm() bool {
	return l.kind >= message && (l.kind == title || l.place != 0 || l.has(code) || isLastWord(l.body) ||
		hasAnyPrefix(l.body, "panic: ", "fatal error: "))
}

// nextAfterSurviving returns the next error if the command went on to ordinary output after the one at lines[at], or
// else -1.
func nextAfterSurviving(lines []line, at int) int {
	head := &lines[at]
	if head.kind < complaint || head.isFirm() || head.introduces() {
		return -1
	}

	// A test runner goes on after a failure by design, and an error that comes again was not got over.
	comesAgain := slices.ContainsFunc(lines[at+1:], func(l line) bool { return l.hash == head.hash })
	if comesAgain || strings.Contains(head.body, "Failure:") {
		return -1
	}

	wentOn := false
	for i := at + 1; i < len(lines); i++ {
		switch l := &lines[i]; {
		case l.kind == summary && !wentOn:
			return -1
		case l.kind >= complaint && len(l.words) > 0 && wentOn:
			return i
		case l.kind == plain && l.indent <= head.indent && l.level != message:
			wentOn = true
		}
	}
	return -1
}

// skipSurvived moves from an error that the command survived to the first firm one after it, if there is any.
func skipSurvived(lines []line, at int) int {
	if at < 0 {
		return at
	}
	next := nextAfterSurviving(lines, at)
	if next < 0 {
		return at
	}

	for i := next; i < len(lines); i++ {
		// An exception that only reports a child's exit status is a consequence of what the child said.
		if l := &lines[i]; l.isFirm() && len(l.words) > 0 && !strings.Contains(l.body, "exit") {
			return i
		}
	}
	return at
}

// fatalComplaint moves from a log's first complaint to those just above the line that says the command failed. A
// script goes on after a harmless complaint, and stops after the one that matters.
func fatalComplaint(lines []line, at int) int {
	if at < 0 || lines[at].kind != complaint {
		return at
	}

	end := at + 1
	for end < len(lines) && lines[end].kind != summary {
		end++
	}
	if end == len(lines) || lines[end-1].kind != complaint {
		return at
	}

	start := end - 1
	for start > at && lines[start-1].kind == complaint {
		start--
	}
	return start
}

// partsWaysWith reports whether the command survived the report's message, and the two logs then show errors that the
// other lacks. counterpart is that message in other.
func (r *Report) partsWaysWith(other *Report, counterpart *line) bool {
	sequel := r.failure.sequel
	if sequel == nil || r.dispute(sequel, other).agreement == agrees {
		return false
	}

	isTheirOwn := func(l *line) bool {
		return l != counterpart && l.kind >= complaint && other.dispute(l, r).agreement != agrees
	}
	return slices.ContainsFunc(other.key, isTheirOwn)
}
