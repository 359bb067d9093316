package errorlog

import "strings"

const (
	maxTag  = 60 // bytes
	longRun = 5  // lines: a program seldom signs so many of its own in a row
)

// A rawLine is a line that has not been read yet.
type rawLine struct {
	text     string
	tag      string // the name that may have been put before it by whatever relayed it
	untagged string // what follows the tag
	relayed  bool   // the tag is not part of the line
}

// splitRelayed cuts a log into lines, and marks those that a task runner or a remote shell has put its name before.
// Such names are arbitrary, so they are known by being repeated.
func splitRelayed(log string) []rawLine {
	lines := make([]rawLine, 0, strings.Count(log, "\n")+1)
	for _, text := range splitLines(log) {
		tag, untagged := cutTag(text)
		lines = append(lines, rawLine{text: text, tag: tag, untagged: untagged})
	}

	for start := 0; start < len(lines); {
		end := start + 1
		for end < len(lines) && lines[end].tag == lines[start].tag {
			end++
		}

		if lines[start].tag != "" && isRelayed(lines[start:end]) {
			for i := start; i < end; i++ {
				lines[i].relayed = true
			}
		}
		start = end
	}

	return lines
}

// cutTag splits off a leading name of up to two words, such as "[api]", "remote:" or "packages/web build:".
func cutTag(text string) (tag, rest string) {
	var l line
	l.trimPrefixes(strings.TrimRight(text, " \t\n"))
	if l.level != noise || l.body == "" || isMakeLine(l.body) {
		return "", ""
	}

	tag = firstField(l.body)
	if !hasAnySuffix(tag, ":", "]") && byteAt(l.body, len(tag)) == ' ' {
		tag = l.body[:len(tag)+1+len(firstField(l.body[len(tag)+1:]))]
	}

	isBracketed := tag[0] == '[' && strings.HasSuffix(tag, "]")
	isName := (isLower(tag[0]) || tag[0] == '@') && strings.HasSuffix(tag, ":") && !strings.Contains(tag, ".")
	if (!isBracketed && !isName) || len(tag) > maxTag || isNoise(tag) {
		return "", ""
	}
	return tag, strings.TrimPrefix(l.body[len(tag):], " ")
}

// isRelayed reports whether lines with one tag are the output of something else. In "ld: cannot find -lz" the tag is
// the speaker. Relayed output shows itself by a layout or positions of its own.
func isRelayed(run []rawLine) bool {
	if len(run) == 1 && !strings.Contains(run[0].untagged, ":") {
		return false
	}

	tag := readLine(run[0].tag, nil)
	if tag.traits&(trouble|expectation) != 0 || tag.verdict || tag.place != 0 || tag.kind == warning || tag.namesTest {
		return false
	}
	if len(run) >= longRun {
		return true
	}

	for _, raw := range run {
		l := readLine(raw.untagged, nil)
		hasLayout := l.text == "" || l.indent > 0 || l.kind == title || isMakeLine(l.text)
		if (l.located && l.kind == message) || (len(run) > 1 && hasLayout) {
			return true
		}
	}
	return false
}

// read classifies the line by its own text. Its words are appended to buffer, which must be empty.
func (raw rawLine) read(buffer []word) line {
	if !raw.relayed {
		return readLine(raw.text, buffer)
	}

	l := readLine(raw.untagged, buffer)
	if l.text != "" {
		l.text = strings.TrimSpace(raw.text)
	}
	return l
}
