package checks

import (
	"slices"
	"strings"
	"unicode"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/text/visible"
)

// sections cuts Markdown at the lines that start with a label, as a heading or before a colon, in any case.
func sections(text string, labels []string) map[string]string {
	found := map[string]string{}
	current := ""
	fenced := false

	for line := range strings.Lines(withoutComments(textfile.PlainLines(text))) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		}

		title, rest, hasColon := strings.Cut(line, ":")
		bare := visible.Flat(strings.Trim(title, "#*_->`0123456789. \t\n\u00a0"))
		i := slices.IndexFunc(labels, func(label string) bool {
			return strings.EqualFold(strings.ReplaceAll(label, "_", " "), strings.ReplaceAll(bare, "_", " "))
		})
		if i >= 0 && !fenced && (hasColon || strings.IndexAny(title, "#*") == 0 || bare == labels[i]) {
			current = labels[i]
			line = strings.TrimLeft(rest, "*_")
		}

		found[current] += line
	}

	for label, body := range found {
		found[label] = strings.TrimSpace(body)
	}
	return found
}

func withoutComments(text string) string {
	var kept strings.Builder
	for text != "" {
		before, comment, _ := strings.Cut(text, "<!--")
		kept.WriteString(before)
		_, text, _ = strings.Cut(comment, "-->")
	}
	return kept.String()
}

// isFilled tells text from a blank or a placeholder.
func isFilled(text string) bool {
	text = strings.TrimSpace(text)
	word := strings.ToLower(strings.TrimFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}))
	angled := strings.HasPrefix(text, "<") && strings.Index(text, ">") == len(text)-1
	return (word != "" || text == "/") && !angled &&
		!slices.Contains([]string{"todo", "tbd", "fixme", "xxx", "fill in", "fill me in"}, word)
}
