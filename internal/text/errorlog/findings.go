package errorlog

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxTally bounds the findings that one count, such as "3 failed", stands for.
const maxTally = 500

// Finding is one thing that a log holds against the code: a failed test, an error, or a file that a formatter lists.
type Finding struct {
	// ID stays the same when the finding comes back at another time, or on another line of its file.
	ID string
	// Text is the line that shows it. It is empty for a finding that is known only from a count.
	Text string
}

// Findings lists all that is wrong in a log, for telling whether a second run has anything new. A signature cannot
// tell that, since it names only the first failures and forgets their files. In doubt two lines differ.
// It returns nil for a log that says no more than that something failed.
func Findings(log string) []Finding {
	lines := readLines(StripANSI(log))
	namesTests := slices.ContainsFunc(lines, func(l line) bool { return l.kind == title && !isTally(l) })

	var findings []Finding
	seen := map[string]bool{}
	saysWhat := false
	heading := ""
	for _, l := range lines {
		// Some linters name the file once, above its errors.
		text := l.text
		if isBarePosition(firstField(l.body)) {
			text = heading + " " + text
		} else if !strings.Contains(l.body, " ") {
			heading = text
		}

		if isTally(l) {
			findings = append(findings, countedFindings(l.text)...)
			continue
		}

		// Around failed tests, the other lines are what tests print, which grows with each one that passes.
		isAside := l.kind < complaint && l.kind != summary
		if l.kind == source || (namesTests && isAside) || findingPatterns().progress.MatchString(l.text) {
			continue
		}

		// An error counts as often as it is made. Any other line counts once.
		id := findingID(steadyText(text))
		if l.kind >= warning || !seen[id] {
			findings = append(findings, Finding{id, shorten(text)})
		}
		seen[id] = true
		saysWhat = saysWhat || l.kind != summary
	}

	if !saysWhat {
		return nil
	}
	return findings
}

// NewFindings returns the findings that the ids of an earlier run do not account for.
func NewFindings(findings []Finding, earlier []string) (added []Finding) {
	left := map[string]int{}
	for _, id := range earlier {
		left[id]++
	}

	for _, finding := range findings {
		if left[finding.ID] > 0 {
			left[finding.ID]--
		} else {
			added = append(added, finding)
		}
	}
	return added
}

func findingID(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}

// isTally recognises a line that counts results, as against an error or a test's name that holds such words.
func isTally(l line) bool { return !l.located && findingPatterns().tally.MatchString(l.body) }

// countedFindings has one finding for each failure that a tally counts. So a failure in a style that is not
// recognised is still noticed, while fewer failures and more passes are nothing new.
func countedFindings(text string) (findings []Finding) {
	for _, match := range findingPatterns().failures.FindAllStringSubmatch(text, -1) {
		count, _ := strconv.Atoi(match[1] + match[2]) // one of the two is digits, and the other empty
		for range min(count, maxTally) {
			findings = append(findings, Finding{ID: findingID("counted")})
		}
	}
	return findings
}

// steadyText drops what differs between two runs of the same code. Small numbers stay, since they tell the cases of
// one test apart.
func steadyText(text string) string {
	patterns := findingPatterns()
	text = patterns.volatile.ReplaceAllString(text, " ")
	text = patterns.run.ReplaceAllStringFunc(text, func(run string) string {
		if isRandom(run) {
			return ""
		}
		return run
	})
	return strings.Join(strings.Fields(text), " ")
}

type linePatterns struct{ tally, failures, progress, volatile, run *regexp.Regexp }

var findingPatterns = sync.OnceValue(func() linePatterns {
	const outcome = `(?:passed|passing|failed|failing|failures?|errors?|problems?|issues?|offenses?|examples?|tests?|` +
		`skipped|warnings?|files?|targets?|fixable)`
	const lead = `(?:tests?|test files|test suites|test result|found|ran|summary|checked|failed|ok|error|interrupted)`

	tallies := []string{
		`^[\s=✖×❯⎯!*[\]-]*(?:` + lead + `[:.]?\s+)*\d+ ` + outcome + `\b`,
		`^FAILED \(\w+=\d|^Tests run: \d`,                     // unittest and JUnit
		`^[⎯\s]+Failed \w+ \d|^❯ \S+ \(\d+ tests?`,            // Vitest
		`due to \d+ previous errors?|generated \d+ warnings?`, // Cargo
	}

	volatile := []string{
		`(?:/private)?/(?:tmp|var/folders)/[^\s'":]+`,
		`\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d[:_]\d\d[:_]\d\d[.,_\dZ]*)?`,
		`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|0x[0-9a-fA-F]+`,
		`\(?\b\d+(?:\.\d+)? ?(?:ns|µs|us|ms|s|sec|seconds)\b\)?|\(cached\)`,
		`\b\d+(?::\d+)+|:\d+|\(\d+,\d+\)|\bline \d+`, // a position, a port or a time of day
		`\bnot ok \d+|^\d+\)|\[ *\d+%\]|\[\d+/\d+\]`, // a test's place in the run
		`\(\d{3,}\)|\b(?:pid|PID|goroutine)[ =]\d+|\d{5,}`,
		`[_=⎯-]{3,}`, // a rule is as long as the line has room for
	}

	return linePatterns{
		tally: regexp.MustCompile("(?i)" + strings.Join(tallies, "|")),
		failures: regexp.MustCompile(`(?i)\b(\d+) (?:failed|failing|failures?|errors?|problems?|issues?|offenses?)\b|` +
			`\b(?:failures|errors)(?:=|: )(\d+)`),
		progress: regexp.MustCompile(`^(?:\S+\.py )?[.FEsxX]+(?:\s+\[ *\d+%\])?$`),
		volatile: regexp.MustCompile(strings.Join(volatile, "|")),
		run:      regexp.MustCompile(`[0-9A-Za-z]{8,}`),
	}
})
