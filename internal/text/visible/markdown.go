package visible

import (
	"strings"
	"unicode"
)

// The pages that agents read are Markdown, and their headings say how far to trust what stands below.
// The functions here keep stored text from adding structure of its own to such a page.

// Markdown escapes the lines of a text that would be a heading, a rule, HTML or a code fence that stays open.
// Lists, quotes and closed code blocks stay, since they end where the text does.
func Markdown(text string) string {
	lines := splitLines(text)
	fencesClose := true

	for i := 0; i < len(lines); i++ {
		end := i
		if fencesClose && fenceOf(lines[i]) != "" {
			end = closingFence(lines, i)
			fencesClose = end > i // after one that does not, no other can be paired with certainty
		}
		if end == i {
			lines[i] = escapeBlock(lines[i])
			continue
		}

		for inside := i + 1; inside < end; inside++ {
			lines[inside] = escapeSection(lines[inside])
		}
		i = end
	}

	return escapeMarkers(strings.Join(lines, "\n"))
}

// MarkdownLine escapes the start of a single line, so that it begins no block at all, not even a list item.
func MarkdownLine(line string) string {
	line = escapeMarkers(line)
	text := strings.TrimLeftFunc(line, isBlank)

	if width := containerMark(text); width > 0 {
		at := len(line) - len(text) + width - 1
		return line[:at] + `\` + line[at:]
	}
	return escapeBlock(line)
}

// Indented puts indent before each line but the first. It is for output and diffs, whose characters matter.
// No block can start in it if indent is four spaces deeper than the text that it continues.
func Indented(text, indent string) string {
	lines := splitLines(text)
	for i, line := range lines {
		lines[i] = escapeSection(line)
	}
	return escapeMarkers(strings.Join(lines, "\n"+indent))
}

// splitLines splits at everything that some reader takes for the end of a line.
func splitLines(text string) []string {
	text = strings.Map(func(r rune) rune {
		if strings.ContainsRune("\r\v\f\u0085\u2028\u2029", r) {
			return '\n'
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	return strings.Split(text, "\n")
}

// isBlank includes the characters without width, behind which a heading would still look like one.
func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// escapeBlock escapes what a line starts with, also behind the marks of lists and quotes.
func escapeBlock(line string) string {
	text := strings.TrimLeftFunc(line, isBlank)
	for text != "" {
		if isHeading(text) || isRule(text) || isHTML(text) || fenceOf(text) != "" {
			return line[:len(line)-len(text)] + `\` + text
		}

		width := containerMark(text)
		if width == 0 {
			break
		}
		text = strings.TrimLeftFunc(text[width:], isBlank)
	}

	return line
}

// escapeSection is for a line of code. A model could take ## for a section even there, but one # is mostly a comment.
func escapeSection(line string) string {
	text := strings.TrimLeftFunc(line, isBlank)
	if strings.HasPrefix(text, "##") && isHeading(text) {
		return line[:len(line)-len(text)] + `\` + text
	}
	return line
}

// escapeMarkers spoils the comments that enclose our part of a user's file.
func escapeMarkers(text string) string {
	return strings.ReplaceAll(text, "<!-- agent-kernel", `<\!-- agent-kernel`)
}

func isHeading(text string) bool {
	title := strings.TrimLeft(text, "#")
	if title == text || len(text)-len(title) > 6 {
		return false
	}
	return title == "" || strings.TrimLeftFunc(title, isBlank) != title
}

// isRule holds for a rule, and for the underline that makes a heading of the line above.
func isRule(text string) bool {
	return strings.ContainsAny(text[:1], "-=*_") && strings.Trim(text, text[:1]+" \t") == ""
}

func isHTML(text string) bool {
	return len(text) > 1 && text[0] == '<' && (unicode.IsLetter(rune(text[1])) || strings.ContainsAny(text[1:2], "/!?"))
}

// containerMark returns the length of the mark of a list item or a quote that a text starts with, or 0.
func containerMark(text string) int {
	if strings.HasPrefix(text, ">") {
		return 1
	}

	marks := "-*+"
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	if digits > 0 {
		marks = ".)"
	}

	rest := text[digits:]
	if rest == "" || !strings.ContainsAny(rest[:1], marks) {
		return 0
	}
	if len(rest) > 1 && rest[1] != ' ' && rest[1] != '\t' {
		return 0
	}
	return digits + 1
}

// fenceOf returns the backticks or tildes with which a line opens or closes a code block, or "".
func fenceOf(line string) string {
	text := strings.TrimLeft(line, " \t")
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}

	info := strings.TrimLeft(text, text[:1])
	if text[0] == '`' && strings.Contains(info, "`") {
		return "" // a code span
	}
	return text[:len(text)-len(info)]
}

// closingFence returns the line that closes the code block which starts at open. It returns open if there is none,
// or if the block's indentation is uneven, since what it holds then depends on the lists around it.
func closingFence(lines []string, open int) int {
	fence := fenceOf(lines[open])
	indent := lines[open][:strings.Index(lines[open], fence)]
	if strings.Contains(indent, "\t") {
		return open
	}

	for i := open + 1; i < len(lines); i++ {
		text := strings.Trim(lines[i], " \t")
		closes := strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == ""

		switch {
		case closes && strings.HasPrefix(lines[i], indent+fence):
			return i
		case closes, text != "" && !strings.HasPrefix(lines[i], indent):
			return open
		}
	}
	return open
}
