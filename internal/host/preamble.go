package host

import (
	"slices"
	"strings"
)

// WithoutEditorPreamble drops the open files and the selection that an editor puts before a prompt.
// A prompt that only mentions such a preamble stays whole.
func WithoutEditorPreamble(prompt string) string {
	text := strings.TrimSpace(prompt)
	if request, found := afterGeminiPreamble(text); found {
		return request
	}
	if request, found := afterCodexPreamble(text); found {
		return request
	}
	return prompt
}

// afterGeminiPreamble skips a sentence and the fenced JSON after it.
func afterGeminiPreamble(text string) (request string, found bool) {
	if !strings.HasPrefix(text, "Here is the user's editor context") &&
		!strings.HasPrefix(text, "Here is a summary of changes in the user's editor context") {
		return "", false
	}

	_, fenced, _ := strings.Cut(text, "\n```json")
	_, request, found = strings.Cut(fenced, "\n```") // no line of JSON starts like this
	return strings.TrimSpace(request), found
}

// afterCodexPreamble skips the Markdown sections up to the heading of the request.
func afterCodexPreamble(text string) (request string, found bool) {
	const requestHeading = "## My request for Codex:"
	openings := []string{
		"# Context from my IDE setup:", "# Files mentioned by the user:", "# Selected text:", "# In app browser:",
		"<in-app-browser-context", requestHeading,
	}
	if !slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(text, opening) }) {
		return "", false
	}

	// The last heading counts, because a selection may quote one. Newer releases have a shorter heading, which is also
	// ordinary Markdown that the request itself may have.
	text = "\n" + text
	heading := "\n" + requestHeading
	at := strings.LastIndex(text, heading)
	if at < 0 {
		heading = "\n## My request:"
		at = strings.Index(text, heading)
	}
	if at < 0 {
		return "", false
	}

	request = strings.TrimSpace(text[at+len(heading):])
	return strings.TrimSpace(request + "\n" + commentsIn(text[:at])), true
}

// commentsIn returns the sections of Codex's preamble that hold the user's own remarks.
func commentsIn(preamble string) string {
	headings := []string{"# Diff comments:", "# Browser comments:", "# Response annotations:"}
	var comments strings.Builder
	isComment := false

	for line := range strings.Lines(preamble) {
		if heading := strings.TrimSpace(line); strings.HasPrefix(heading, "# ") && strings.HasSuffix(heading, ":") {
			isComment = slices.Contains(headings, heading)
		}
		if isComment {
			comments.WriteString(line)
		}
	}
	return comments.String()
}
