// Package visible makes stored text fit to show. It spells out the characters by which text could drive a terminal,
// or read as something else.
package visible

import (
	"fmt"
	"strings"
	"unicode"
)

// Text returns valid UTF-8 in which only line feeds and tabs act.
func Text(text string) string {
	return ReplaceControls(strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\uFFFD"), "<U+%04X>")
}

// ReplaceControls prints each such character's number in a format.
func ReplaceControls(text, format string) string {
	if !strings.ContainsFunc(text, isControl) {
		return text
	}

	var safe strings.Builder
	for _, r := range text {
		if isControl(r) {
			fmt.Fprintf(&safe, format, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// isControl includes the marks that reorder text, and the tag characters, which a model reads and a person does not
// see.
func isControl(r rune) bool {
	return (unicode.IsControl(r) && r != '\n' && r != '\t') || (r >= 0x202a && r <= 0x202e) ||
		(r >= 0x2066 && r <= 0x2069) || (r >= 0xe0000 && r <= 0xe007f)
}

// Shorten cuts text to at most limit characters, the last of which is then an ellipsis.
func Shorten(text string, limit int) string {
	count := 0
	cut := 0
	for at := range text {
		count++
		if count == limit {
			cut = at
		} else if count > limit {
			return strings.TrimSpace(text[:cut]) + "…"
		}
	}

	return text
}
