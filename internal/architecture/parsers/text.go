package parsers

import (
	"strings"
	"unicode"
)

// The limits on what is kept of a symbol, in bytes.
const (
	maxSignature = 240
	maxDoc       = 480
)

// oneLine joins the words of a text with single spaces, and cuts it past a limit.
func oneLine[T string | []byte](text T, limit int) string {
	var line strings.Builder
	line.Grow(min(len(text), limit))

	// Indentation may be most of a text, so more than the limit is looked at.
	for word := range strings.FieldsFuncSeq(string(text[:min(len(text), 8*limit)]), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		if room := limit - line.Len(); len(word) > room {
			line.WriteString(word[:max(room, 0)])
			return strings.TrimSpace(strings.ToValidUTF8(line.String(), "")) + "…"
		}
		line.WriteString(word)
	}

	return strings.ToValidUTF8(line.String(), "\ufffd")
}
