package transcript

import (
	"strings"
)

// geminiPrompt adds what the user typed of a message in the user's name. Gemini CLI logs its own notes that way too.
func (b *builder) geminiPrompt(m *message, body content[geminiPart]) {
	parts := append([]geminiPart{{Text: body.text}}, body.blocks...)
	hasResult := false
	for _, part := range parts {
		hasResult = hasResult || part.FunctionResponse != nil
	}

	var typed []string
	for _, part := range parts {
		text := strings.TrimSpace(part.Text)
		hint, isHint := geminiHint(text)
		command, isCommand := geminiShellInput(text)

		switch {
		case isHint:
			typed = append(typed, hint)
		case hasResult, part.Thought, isGeminiNote(text): // the text beside a tool's result is the tool's too
		case isCommand:
			b.userRan(m, command)
		default:
			typed = append(typed, part.Text)
		}
	}
	b.say(m, user, strings.Join(typed, "\n"))
}

// geminiHint unwraps what the user typed while the agent worked.
func geminiHint(text string) (hint string, found bool) {
	if !hasAnyPrefix(text, "User steering update:\n", "User hints:\n") {
		return "", false
	}
	return inTag(text, "user_input")
}

// geminiShellInput returns the command of the note that is logged, with the output, for a line that starts with "!".
func geminiShellInput(text string) (command string, found bool) {
	rest, found := strings.CutPrefix(text, "I ran the following shell command:\n```sh\n")
	if !found {
		return "", false
	}
	command, _, found = strings.Cut(rest, "\n```\n\nThis produced the following result:")
	return command, found
}

func isGeminiNote(text string) bool {
	isSummary := strings.HasPrefix(text, "<scratchpad>") && strings.Contains(text, "</state_snapshot>")
	return isSummary || hasAnyPrefix(text,
		"This is the Gemini CLI. We are setting up the context",
		"- **Workspace Directories:**",
		"User has manually exited Plan Mode.",
		"Background execution update:",
		"System: Please continue.",
		"[Function Response:",
	)
}
