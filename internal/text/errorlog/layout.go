package errorlog

import "strings"

// readLines classifies the lines of a cleaned log, by their own text and by their neighbours, and drops the noise.
func readLines(log string) []line {
	lines := make([]line, 0, strings.Count(log, "\n")+1)
	words := make([]word, 0, len(log)/10+16)
	var announcer *line // said that an error follows, as "Traceback (most recent call last):" does

	for _, raw := range splitRelayed(log) {
		l := raw.read(words)
		if l.text == "" {
			continue
		}

		words = l.words[len(l.words):]
		if cap(words) < 16 {
			words = make([]word, 0, 128)
		}
		if len(lines) > 0 {
			relate(&lines[len(lines)-1], &l)
		}

		if announcer != nil && l.kind >= plain {
			l.follow(announcer)
			if l.kind != source {
				announcer = nil
			}
		}

		if l.kind == noise {
			continue
		}

		lines = append(lines, l)
		if l.announces() {
			announcer = &lines[len(lines)-1]
		} else if l.kind == summary && announcer != nil && announcer.kind == summary {
			announcer = nil
		}
	}

	lines = withoutHousekeeping(lines)
	demoteExitReports(lines)
	return lines
}

// announces reports whether the line leaves it to a later one to state the error.
func (l *line) announces() bool {
	if l.kind == title {
		return strings.HasPrefix(l.body, "___") // pytest
	}
	return l.kind == summary && ((l.introduces() && !strings.HasPrefix(l.body, "failures")) || l.body == "")
}

// follow corrects the kind of the first telling line after an announcement.
func (l *line) follow(announcer *line) {
	switch {
	case strings.HasPrefix(announcer.body, "Traceback") && l.indent > announcer.indent && l.level != message:
		l.kind = source
	case announcer.kind == title:
		if l.kind != title && !l.located && l.level != message {
			l.kind = source // the test's own text comes before the lines marked "E"
		}
	case l.kind >= message:
	case !announcer.introduces() && l.indent <= announcer.indent:
	case l.namesTest:
		l.kind = title
	default:
		l.kind = message
	}
}

// relate corrects the kinds of two neighbouring lines.
func relate(before, l *line) {
	deeper := l.indent > before.indent
	switch {
	case l.body != "" && (l.body[0] == '^' || l.body[0] == '~') && strings.Trim(l.body, "^~ ") == "":
		if before.kind != frame && ((!before.labelled && !before.located) || before.indent > 0) {
			before.kind = source
		}
	case deeper && before.kind == frame && l.kind != frame && strings.HasPrefix(before.body, `File "`):
		l.kind = source
	case deeper && l.kind == frame && l.located && isGoCall(before.body):
		before.kind = frame
	case deeper && before.continuesTitle() && l.kind >= summary && l.kind < message:
		// Mocha spreads a title over ever deeper lines, and ends it with a colon.
		if l.introduces() || len(before.words) == 0 || before.nested {
			l.kind = title
			l.nested = true
		}
	}
}

func (l *line) continuesTitle() bool {
	return l.kind == title && (isDigit(l.body[0]) || l.nested) && !l.introduces()
}

// isGoCall recognises the first line of a frame in a Go trace, such as "main.(*Store).Count(0x0)".
func isGoCall(body string) bool {
	open := strings.LastIndexByte(body, '(')
	return open > 0 && strings.HasSuffix(body, ")") && !strings.Contains(body[:open], " ")
}
