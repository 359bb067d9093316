package errorlog

import (
	"slices"
	"strconv"
	"strings"
)

// withoutHousekeeping drops what a CI runner did before and after a job's own steps. It complains of missing caches
// and artifacts in the same words whatever made the job fail.
func withoutHousekeeping(lines []line) []line {
	showsTrouble := func(l line) bool { return l.kind >= complaint || l.kind == summary }

	start := slices.IndexFunc(lines, func(l line) bool { return strings.HasPrefix(l.body, `Executing "step_script"`) })
	if start >= 0 && slices.ContainsFunc(lines[start+1:], showsTrouble) {
		lines = lines[start+1:]
	}

	for i := range lines {
		// Other clean-ups also follow a job that passed, and the next job in the log may be the one that failed.
		if i > 0 && strings.HasPrefix(lines[i].body, "Uploading artifacts for failed job") {
			return lines[:i]
		}
	}
	return lines
}

// isSetup recognises the reports of checkouts, installers and configure scripts. They quote commit subjects, package
// names and probes, whose words only look like trouble.
func isSetup(body string) bool {
	return hasAnyPrefix(body, "HEAD is now at ", "Previous HEAD position ", "debconf: ", "Setting up ",
		"Selecting previously ", "Cache not found for ") ||
		(strings.HasPrefix(body, "checking ") && strings.Contains(body, "... ") && !strings.Contains(body, "error"))
}

// demoteExitReports makes summaries of the lines with which a task runner passes on a step's exit status, if the step
// said anything itself. The runner prints the same line for every failure of that step.
func demoteExitReports(lines []line) {
	hasTrouble := false
	for i := range lines {
		l := &lines[i]
		switch {
		case l.kind < plain:
		case !l.reportsExit():
			hasTrouble = hasTrouble || l.kind >= complaint
		case hasTrouble, i > 0 && lines[i-1].kind >= plain:
			l.kind = summary
		}
	}
}

// reportsExit reports whether the line ends in an exit status that says no more than "failed".
func (l *line) reportsExit() bool {
	// From here up, a status is itself a cause: not executable, not found, or killed by a signal.
	const firstTellingStatus = 126

	// An exception is the program's own account, and may be the only line that names the command.
	if l.located || l.kind == title || len(l.words) < 2 ||
		(isErrorClass(l.words[0].text) && l.words[0].text != "InvocationError") {
		return false
	}

	sentence := strings.TrimRight(l.body, ".)'")
	lead := strings.TrimRight(sentence, "0123456789")
	status, err := strconv.Atoi(sentence[len(lead):])
	if err != nil || status == 0 || status >= firstTellingStatus {
		return false
	}
	return hasAnySuffix(strings.TrimRight(lead, ":(' "), "with exit code", "with exit status", "exited with code",
		"exited with status", "exited", "successfully: exit code", "returned exit code", "non-zero code")
}

// carriedOn reports whether the line ends by saying that the tool went on regardless, as in "..., ignoring it".
func (l *line) carriedOn() bool {
	return !l.located && slices.ContainsFunc(l.words[1:], func(w word) bool {
		return w.traits&recovery != 0 && w.role == prose && w.opens && strings.HasSuffix(w.text, "ing")
	})
}
