package memory

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"agent-kernel/db"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/visible"
)

// rememberRequests are what a prompt asks to have remembered.
type rememberRequests struct {
	Texts []string
	// onlyCommands says that the prompt holds nothing but `AK …:` lines, which are meant for us and not for the model.
	onlyCommands bool
}

const maxRememberRequests = 5

// separators may stand between a trigger and the text to remember.
const separators = ":,.-–—،"

// triggers are the phrases that start a request.
var triggers = []string{
	"AK remember:", "AK rule:", "remember this", "remember that", "save this",
	"خلي دي rule", "احفظها لباقي agents", "احفظ دي",
}

// remarkVerbs show that "this" is the subject of a remark, as in "remember this is old code".
var remarkVerbs = []string{
	"is", "isn't", "was", "has", "will", "can", "may", "might", "needs", "runs", "does", "doesn't",
}

// FindRememberRequests reads the npm tool's trigger phrases at the start of a line. A request is the rest of that
// line, or if that is empty, the paragraph below. Quoted code is not the user speaking.
func FindRememberRequests(prompt string) rememberRequests {
	found := rememberRequests{onlyCommands: true}
	fenced := false
	lines := strings.Split(prompt, "\n")

	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}

		text, triggered := cutTrigger(line)
		if !triggered || fenced {
			found.onlyCommands = found.onlyCommands && line == ""
			continue
		}

		found.onlyCommands = found.onlyCommands && strings.EqualFold(line[:3], "AK ")
		if text == "" {
			for i+1 < len(lines) && (text == "" || strings.TrimSpace(lines[i+1]) != "") {
				i++
				text = strings.TrimSpace(text + "\n" + lines[i])
			}
		}

		if text != "" && len(found.Texts) < maxRememberRequests {
			found.Texts = append(found.Texts, text)
		}
	}

	return found
}

// cutTrigger returns what follows a trigger phrase, if a line starts with one and means it as a request to remember.
func cutTrigger(line string) (text string, found bool) {
	for _, trigger := range triggers {
		if len(line) < len(trigger) || !strings.EqualFold(line[:len(trigger)], trigger) {
			continue
		}

		rest := line[len(trigger):]
		if !strings.HasSuffix(trigger, ":") && strings.IndexFunc(rest, unicode.IsLetter) == 0 {
			continue // another word, as in "remember thistle"
		}

		rest = strings.TrimSpace(rest)
		if isRequestLabel(strings.TrimRight(rest, ".!")) && !strings.HasSuffix(trigger, ":") {
			return "", false // "remember this for next time" points at something that only the model knows
		}
		if label, after, labelled := strings.Cut(rest, ":"); labelled && isRequestLabel(label) {
			return strings.TrimSpace(after), true
		}

		// "Save this file as a.txt", "remember this bug?" and "remember this is old code" are ordinary requests.
		verb, _, _ := strings.Cut(strings.ToLower(rest), " ")
		isOrdinary := trigger == "save this" || slices.Contains(remarkVerbs, verb) || !isStatement(rest)
		separated := rest == "" || strings.IndexAny(rest, separators) == 0 || strings.HasSuffix(trigger, ":")
		if separated || !isOrdinary {
			return trimSeparator(rest), true
		}
	}

	return "", false
}

// isStatement is false of a question, and of words that only point at something, as "bug from yesterday" does.
func isStatement(text string) bool {
	const leastWords = 2

	words := strings.Fields(strings.ToLower(text))
	if len(words) < leastWords || strings.Contains(text+" ", "? ") {
		return false
	}
	pointers := []string{"for", "when", "while", "because", "time", "one", "and", "so", "error", "bug", "issue", "fix"}
	return !slices.Contains(pointers, words[0]) && !slices.Contains([]string{"from", "we", "you", "i"}, words[1])
}

// trimSeparator removes a leading colon, or punctuation that stands alone. That of "--force" or ".env" stays.
func trimSeparator(text string) string {
	firstWord, _, _ := strings.Cut(text, " ")
	if strings.Trim(firstWord, separators) == "" {
		text = strings.TrimLeft(text, separators)
	}
	return strings.TrimSpace(strings.TrimPrefix(text, ":"))
}

// isRequestLabel knows the words that may stand between a trigger and a colon, as in "save this for later:".
func isRequestLabel(label string) bool {
	switch strings.ToLower(strings.TrimSpace(label)) {
	case "rule", "as a rule", "preference", "for later", "for next time", "for the future", "please":
		return true
	}
	return false
}

func requestsInPrompt(call *session.Call) rememberRequests {
	if call.Event.Subagent != "" {
		return rememberRequests{} // a subagent's task is not the user speaking
	}
	return session.Once(call, "remember requests", func() rememberRequests {
		return FindRememberRequests(call.Prompt())
	})
}

// ExpectRememberRequests is the step that has the store wait longer if the prompt has something to save.
// It comes before the store is opened.
func ExpectRememberRequests(call *session.Call) {
	if len(requestsInPrompt(call).Texts) > 0 {
		call.UseLongTimeout()
	}
}

// ProposeRememberRequests is the step that puts what the user asks to have remembered in the inbox.
// A prompt that holds nothing else is answered here, and kept from the model.
func ProposeRememberRequests(call *session.Call) {
	requests := requestsInPrompt(call)
	if len(requests.Texts) == 0 || call.Kernel() == nil {
		return
	}

	report, saved := proposeRequests(call, call.Kernel(), requests.Texts)
	if saved && requests.onlyCommands && call.Event.CanDenyPrompt() {
		call.Verdict = host.Verdict{Decision: host.Deny, Reason: report}
	} else {
		call.Tell("", report)
	}
}

// proposeRequests puts the requests in the inbox. It says what became of them, and whether all are there.
func proposeRequests(call *session.Call, k *kernel.Kernel, texts []string) (report string, all bool) {
	from := string(call.Event.Host)
	agent, err := kernel.View(call.Ctx, k, func(r *db.Reader) (*db.Agent, error) {
		return kernel.LookUpAgent(r, from)
	})
	if err == nil && agent == nil {
		from = kernel.Person // the words are the user's own, whichever host carried them
	}

	all = true
	for _, text := range texts {
		saved, err := Propose(call.Ctx, k, Suggestion{
			From:  from,
			Draft: Draft{Text: text, Reason: "The user asked for this to be remembered."},
		})
		switch {
		case err != nil:
			all = false
			report += fmt.Sprintf("Not saved to memory: %s.\n", visible.OneLine(err.Error(), 300))
		case saved.Outcome == OutcomeKnown:
			report += fmt.Sprintf("Already in memory as %s.\n", saved.Record.RecordID())
		case saved.Outcome == OutcomeRejected:
			report += fmt.Sprintf("Not saved to memory: the same text was rejected as %s.\n", saved.Record.RecordID())
		case saved.Record.Kind() == db.KindMemory:
			report += fmt.Sprintf("Saved to memory as %s.\n", saved.Record.RecordID())
		default:
			report += fmt.Sprintf("Saved as a pending memory proposal. "+
				"It takes effect once the user runs `agent-kernel approve %s`.\n", saved.Record.RecordID())
		}
	}

	return report, all
}
