package memory

import (
	"slices"
	"strings"
	"unicode"

	"agent-kernel/internal/session"
)

// maxCorrectionBytes is how much of a prompt is looked at. A correction comes first, and pasted text after it.
const maxCorrectionBytes = 600

var (
	// standingPhrases make a sentence a rule wherever they stand.
	standingPhrases = []string{
		"from now on", "going forward", "in future", "in the future always", "in the future never", "next time use",
		"i told you", "i keep telling you", "how many times do i", "our convention is", "remember this for",
		"remember that for",
	}
	// objections start a prompt that corrects the agent, and habits show that it means more than this one time.
	objections = []string{"no", "nope", "wrong", "stop", "don't", "do not", "please don't", "actually", "that's not"}
	habits     = []string{
		"we use", "we don't", "we do not", "we prefer", "we only", "always", "never", "in this repo", "in this project",
		"in this codebase", "project uses", "repo uses",
	}
)

// IsCorrection reports whether a prompt corrects the agent in a way that should outlast the session.
func IsCorrection(prompt string) bool {
	prompt, _, _ = strings.Cut(prompt[:min(len(prompt), maxCorrectionBytes)], "```")
	opening := phraseForm(prompt)
	objects := slices.ContainsFunc(objections, func(word string) bool { return strings.HasPrefix(opening, " "+word+" ") })

	for _, sentence := range sentencesOf(prompt) {
		words := phraseForm(sentence)
		has := func(phrase string) bool { return strings.Contains(words, " "+phrase+" ") }
		if strings.HasSuffix(sentence, "?") || has("never mind") {
			continue
		}

		isOrder := strings.HasPrefix(words, " always ") || strings.HasPrefix(words, " never ") ||
			strings.HasPrefix(words, " we always ") || strings.HasPrefix(words, " we never ")
		if isOrder || slices.ContainsFunc(standingPhrases, has) || (objects && slices.ContainsFunc(habits, has)) {
			return true
		}
	}
	return false
}

// phraseForm returns a text's words in lower case, each between spaces.
func phraseForm(text string) string {
	words := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(text, "’", "'")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\''
	})
	return " " + strings.Join(words, " ") + " "
}

func sentencesOf(text string) []string {
	return strings.Split(strings.NewReplacer(". ", ".\n", "! ", "!\n", "? ", "?\n").Replace(strings.TrimSpace(text)), "\n")
}

// AskToProposeCorrection is the step that has the model word a user's correction as a rule. The model knows what "that"
// and "here" mean, and the prompt alone does not say.
func AskToProposeCorrection(call *session.Call) {
	if call.Event.Subagent != "" || call.State.Excluded || len(requestsInPrompt(call).Texts) > 0 {
		return
	}

	if IsCorrection(call.Prompt()) {
		call.Tell("correction", "If the user has just stated a rule that should outlast this session, propose it in one "+
			"sentence: `agent-kernel propose --from "+string(call.Event.Host)+" --text \"…\"`")
	}
}
