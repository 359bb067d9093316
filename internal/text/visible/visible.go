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
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ToValidUTF8(text, "\uFFFD")
	return ReplaceControls(text, "<U+%04X>")
}

// ReplaceControls replaces each control character by its code point, printed in a format such as "<U+%04X>".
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
