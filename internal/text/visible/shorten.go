package visible

import (
	"fmt"
	"strings"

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
	return Shorten(strings.Join(strings.Fields(errorlog.StripANSI(text)), " "), limit)
}

// SomeOf lists the first items and counts the rest.
func SomeOf(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}
