package visible

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"agent-kernel/internal/text/errorlog"
)

// WholeLines cuts text after the last line that fits in limit bytes.
func WholeLines(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:strings.LastIndexByte(text[:max(limit, 0)], '\n')+1]
}

// OneLine returns stored text on one line of at most limit characters, so that it cannot pass for a line of ours.
func OneLine(text string, limit int) string {
	return Shorten(Flat(errorlog.StripANSI(text)), limit)
}

// SomeOf lists the first items and counts the rest.
func SomeOf(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// FirstLine returns the first line of a text that is not blank, trimmed.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// Flat returns text with each run of white space as one space, and none at its ends.
func Flat(text string) string { return strings.Join(strings.Fields(text), " ") }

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

// Clip is Shorten for a limit in bytes, of which the last are then an ellipsis.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Prefix(text, limit-len("…")) + "…"
}

// Prefix returns as many whole characters from the start of a text as fit in limit bytes.
func Prefix(text string, limit int) string {
	if len(text) <= limit {
		return text
	}

	end := max(limit, 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}
