package transcript

import (
	"slices"
	"strings"
	"unicode"

	"agent-kernel/internal/host"
)

// plain returns valid UTF-8 whose only line end is the line feed.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '\r', '\v', '\f', '\u0085', '\u2028', '\u2029':
			return '\n'
		case 0:
			return -1
		}
		return r
	}, strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n"))
}

// without removes each span from an opening to the next closing. An opening that nothing closes is somebody's own text.
func without(text, opening, closing string) string {
	var kept strings.Builder
	for {
		before, after, closed := strings.Cut(text, closing)
		if !closed {
			return kept.String() + text
		}

		if start := strings.LastIndex(before, opening); start >= 0 {
			kept.WriteString(before[:start])
		} else {
			kept.WriteString(before + closing)
		}
		text = after
	}
}

// withoutOurText removes what the hooks injected, which would otherwise be recalled as if somebody had said it.
func withoutOurText(text string) string {
	return without(text, host.OpenMarker+"\n", "\n"+host.CloseMarker)
}

// withoutHostText removes what hosts put into a user's message.
func withoutHostText(text string) string {
	if strings.Contains(text, "</") {
		for _, tag := range []string{
			// Claude Code
			"system-reminder", "local-command-caveat", "local-command-stdout", "local-command-stderr",
			"bash-stdout", "bash-stderr", "task-notification", "user-prompt-submit-hook",
			"ide_opened_file", "ide_selection", "ide_diagnostics",
			// Codex
			"environment_context", "user_instructions", "turn_aborted", "subagent_notification", "user_shell_command",
			// Gemini CLI
			"session_context", "hook_context", "state_snapshot", "loaded_context",
		} {
			text = without(text, "<"+tag+">", "</"+tag+">")
		}
	}

	if isHostNote(strings.TrimSpace(text)) {
		return ""
	}
	return asTyped(host.WithoutEditorPreamble(host.WithoutReferencedFiles(text)))
}

// isHostNote reports whether all of a user's message is an interruption, a compaction's summary or another agent's
// message. Not every record has a flag that says so.
func isHostNote(text string) bool {
	isInterruption := strings.HasPrefix(text, "[Request interrupted by user") && strings.Index(text, "]") == len(text)-1
	return isInterruption || hasAnyPrefix(text,
		"This session is being continued from a previous conversation that ran out of context.",
		"Another language model started to solve this problem and produced a summary",
		"[SYSTEM NOTIFICATION", "Another Claude session sent a message:",
		"<cross-session-message", "<agent-message ", "<teammate-message ",
	)
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// inTag returns what lies between a tag's first opening and its last closing, since the user's words may quote it.
func inTag(text, tag string) (inside string, found bool) {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	end := strings.LastIndex(rest, "</"+tag+">")
	if end < 0 {
		return "", false
	}
	return strings.TrimSpace(rest[:end]), true
}

// withoutFalseLabels quotes the later lines of a turn that would read as the start of another.
func withoutFalseLabels(text string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		label, _, _ := strings.Cut(lines[i], ":")
		switch strings.ToLower(strings.TrimFunc(label, func(r rune) bool {
			return unicode.IsSpace(r) || !unicode.IsGraphic(r)
		})) {
		case user, "human", assistant, tool:
			if len(label) < len(lines[i]) {
				lines[i] = "> " + lines[i]
			}
		}
	}

	return strings.Join(lines, "\n")
}

// oneLine returns text with single spaces, in at most limit characters and an ellipsis.
func oneLine(text string, limit int) string {
	text = strings.Join(strings.Fields(text), " ")
	for at := range text {
		limit--
		if limit < 0 {
			return strings.TrimSpace(text[:at]) + "…"
		}
	}
	return text
}

// afterPrivateEnd returns the position after the last closing private tag, or 0.
func afterPrivateEnd(text string) int {
	const tag = "</private>"
	for end := len(text); ; {
		end = strings.LastIndex(text[:end], "</")
		if end < 0 {
			return 0
		}
		if strings.EqualFold(text[end:min(len(text), end+len(tag))], tag) {
			return end + len(tag)
		}
	}
}

// numberAfter returns the number that follows a prefix at the start of text, or 0.
func numberAfter(text, prefix string) (number int) {
	digits, found := strings.CutPrefix(text, prefix)
	for i := 0; found && i < min(len(digits), 10) && digits[i] >= '0' && digits[i] <= '9'; i++ {
		number = number*10 + int(digits[i]-'0')
	}
	return number
}
