package cmdline

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"agent-kernel/internal/text/errorlog"
)

// Outcome is how a line's Core ended.
type Outcome int

// The outcomes.
const (
	// Unclear covers interrupts, the "no" of a grep, diff or test, and output that says neither.
	Unclear Outcome = iota
	Passed
	// SeemsPassed is judged from the output, because the exit code was hidden.
	SeemsPassed
	Failed
)

// Result is an outcome, with Core's own exit code if that is known, and its own output.
type Result struct {
	Outcome  Outcome
	ExitCode *int
	Output   string
}

// xargsFailed is how xargs passes on the 1 of a grep.
const xargsFailed = 123

// Judge says how the line ended. exitCode is nil if the host did not tell.
func (line Line) Judge(exitCode *int, output string) Result {
	r := Result{ExitCode: exitCode, Output: output}
	if exitCode != nil && interrupted(*exitCode) {
		return r
	}
	if line.Hidden {
		r.ExitCode = nil
	}
	if line.Echoed {
		r.ExitCode, r.Output = echoedCode(output)
	}

	switch {
	case r.ExitCode == nil:
		r.Outcome = line.judgeOutput(r.Output, exitCode != nil && *exitCode == 0)
	case *r.ExitCode == 0:
		r.Outcome = Passed
	case interrupted(*r.ExitCode), line.onlyViews(): // a missing file to look at teaches nothing
	case (*r.ExitCode == 1 || *r.ExitCode == xargsFailed) && line.isQuestion() && !errorlog.Parse(r.Output).HasErrors():
	default:
		r.Outcome = Failed
	}

	return r
}

// interrupted knows the codes of SIGINT, SIGPIPE and SIGTERM, of Ctrl+C on Windows, and of a command that never ended.
func interrupted(code int) bool {
	return code < 0 || code == 130 || code == 141 || code == 143 || int64(code) == 0xC000013A
}

// echoedCode takes the exit code off the last line.
func echoedCode(output string) (*int, string) {
	output = strings.TrimSpace(output)
	start := strings.LastIndexByte(output, '\n') + 1
	numbers := strings.FieldsFunc(output[start:], func(r rune) bool { return r < '0' || r > '9' })
	if len(numbers) != 1 || len(output)-start > 40 {
		return nil, output
	}

	code, err := strconv.Atoi(numbers[0])
	if err != nil || code > 255 {
		return nil, output
	}
	return &code, output[:start]
}

// judgeOutput leans to Unclear: a wrong pass would record a fix that is none.
func (line Line) judgeOutput(output string, mayPass bool) Outcome {
	if line.onlyViews() {
		return Unclear
	}

	output = strings.TrimSpace(errorlog.Excerpt(output, 32<<10))
	hasErrors := errorlog.Parse(output).HasErrors()
	troubled := slices.ContainsFunc(strings.Split(output, "\n"), reportsTrouble)
	succeeded := slices.ContainsFunc(lowerWords(output[strings.LastIndexByte(output, '\n')+1:]),
		func(word string) bool {
			return listed("ok pass passed passing success successful successfully succeeded finished", word)
		})

	switch {
	case mayPass && runnerSaysPassed(strings.Split(output, "\n"), line.Filtered):
		return SeemsPassed
	case hasErrors && (troubled || !succeeded):
		return Failed
	case mayPass && !troubled && (!line.Filtered || output == ""):
		return SeemsPassed
	}
	return Unclear
}

// runnerSaysPassed looks for a test runner's own verdict at the end. It outranks
// the lines above, where passing tests may log errors or have them in their names.
func runnerSaysPassed(lines []string, mayBeCut bool) (passed bool) {
	const summaryLines = 10

	for i, text := range lines {
		words := strings.Fields(strings.TrimLeft(text, "#ℹ=- "))
		if len(words) == 0 {
			continue
		}

		last := i == len(lines)-1
		first := strings.TrimSuffix(words[0], ":")
		switch tally := lowerWords(text); {
		case listed("FAIL FAILED panic", first), strings.HasPrefix(strings.TrimSpace(text), "not ok"):
			return false
		case i < len(lines)-summaryLines:
		case passed && reportsTrouble(text):
			return false // something after the tests went wrong
		case last && (first == "OK" || (first == "ok" && !mayBeCut)), // Go prints "ok" for each package
			len(tally) == 2 && tally[0] == "fail" && tally[1] == "0",
			slices.Index(tally, "passed") > 0 && unicode.IsDigit(rune(tally[slices.Index(tally, "passed")-1][0])) &&
				!reportsTrouble(text+","):
			passed = true
		}
	}

	return passed
}

func lowerWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	})
}

// reportsTrouble is false of "0 failed", and of a passing test that has "error" in its name.
func reportsTrouble(line string) bool {
	words := lowerWords(line)
	if len(words) == 0 || listed("ok pass passed", words[0]) ||
		(listed("ok passed", words[len(words)-1]) && !strings.ContainsAny(line, ",;")) ||
		strings.ContainsAny(line, "✓✔") || isTallyOfNone(words) {
		return false
	}

	for i, word := range words {
		none := (i > 0 && listed("0 no", words[i-1])) ||
			(i+1 < len(words) && words[i+1] == "0" &&
				(i == 0 || !unicode.IsDigit(rune(words[i-1][0])) || strings.Contains(line, ": 0")))
		if !none && listed("error errors err fail failed failing failure failures fatal panic exception traceback denied cannot missing",
			word) {
			return true
		}
	}

	return false
}

// isTallyOfNone knows a short label and its count in words, as in "Type Errors  no errors".
func isTallyOfNone(words []string) bool {
	last := len(words) - 1
	return len(words) >= 3 && len(words) <= 4 && words[last-1] == "no" && words[last-2] == words[last]
}

// isQuestion reports whether exit code 1 may be the answer of a step rather than an error.
func (line Line) isQuestion() bool {
	for i, step := range line.Steps {
		if step.Question && (step.Decisive || i == len(line.Steps)-1) {
			return true
		}
	}
	return false
}

// onlyViews reports whether all of the line's output is other people's text.
func (line Line) onlyViews() bool {
	return !slices.ContainsFunc(line.Steps, func(step Step) bool { return !step.Viewer })
}
