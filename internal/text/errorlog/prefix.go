package errorlog

import "strings"

// trimPrefixes sets the body, the indent and the level.
func (l *line) trimPrefixes(raw string) {
	for {
		l.body = trimIndent(raw)
		l.indent = len(raw) - len(l.body)
		if l.indent > 0 && raw[0] == '\t' {
			l.indent += 7
		}

		size, said := prefix(l.body)
		if size == 0 {
			return
		}
		l.level = max(l.level, said)
		raw = strings.TrimPrefix(l.body[size:], " ")
	}
}

// prefix measures a leading time stamp, log level or stream name.
func prefix(s string) (size int, level kind) {
	field := firstField(s)
	if field == "" {
		return 0, noise
	}

	if size := jobColumns(s); size > 0 {
		return size, noise
	}

	rest := s[len(field):]
	name := field
	if field[0] == '[' {
		end := strings.IndexByte(s, ']')
		if end < 2 {
			return 0, noise
		}
		field = s[:end+1]
		name = strings.TrimSpace(s[1:end])
	}

	switch name {
	case "ERROR", "FATAL", "ERR!":
		return len(field), message
	case "WARN", "WARNING":
		return len(field), warning
	case "INFO", "DEBUG", "TRACE":
		return len(field), plain
	case "error", "warn", "info", "debug":
		if field[0] == '[' {
			_, level = prefix(strings.ToUpper(name))
			return len(field), level
		}
	case "npm":
		switch tag := firstField(trimIndent(rest)); tag {
		case "error", "ERR!":
			return len(field) + 1 + len(tag), message
		case "warn", "WARN", "notice":
			return len(field) + 1 + len(tag), plain
		}
	case "E": // pytest
		if strings.HasPrefix(rest, "  ") {
			return len(field), message
		}
	case "Exception":
		if thread, ok := strings.CutPrefix(rest, ` in thread "`); ok && strings.Contains(thread, `" `) {
			return len(s) - len(thread) + strings.Index(thread, `" `) + 1, message
		}
	}

	switch c := byteAt(name, 0); {
	case isDigit(c):
		isCounter := field[0] == '[' && (strings.ContainsAny(name, "/%") || strings.Contains(name, " of "))
		if (isCounter || (len(name) >= 8 && strings.ContainsAny(name, ":-/"))) &&
			isMeasure(strings.Replace(name, " of ", "/", 1)) {
			return len(field), noise
		}
	case isMakeLine(s): // make names its target before the signal that killed a recipe
		if _, cause, ok := strings.Cut(s, "] "); ok && strings.HasPrefix(rest, " *** [") &&
			!strings.HasPrefix(cause, "Error") {
			return len(s) - len(cause), message
		}
	case c == '#': // a BuildKit step and its clock
		if clock := firstField(trimIndent(rest)); countDigits(name[1:]) > 0 && strings.Contains(clock, ".") &&
			isDigit(clock[0]) && isMeasure(clock) {
			return len(field) + 1 + len(clock), noise
		}
	case isLower(c) && isDigit(name[len(name)-1]) && firstField(trimIndent(rest)) == "|": // a Compose service
		return strings.IndexByte(s, '|') + 1, noise
	case len(name) == 3 && isUpper(c) && traitsOf(name)&calendar != 0 && field[0] != '[':
		if day := trimIndent(rest); countDigits(day) > 0 {
			date := len(s) - len(day) + countDigits(day)
			return date + syslogOrigin(s[date:]), noise
		}
	}

	return 0, noise
}

// jobColumns measures the names of a job and a step, each ended by a tab, that come before a time stamp.
func jobColumns(s string) int {
	_, afterJob, _ := strings.Cut(s, "\t")
	_, rest, _ := strings.Cut(afterJob, "\t")
	stamp := firstField(rest)
	if countDigits(stamp) != len("2006") || !strings.Contains(stamp, "T") || !isMeasure(stamp) {
		return 0
	}
	return len(s) - len(rest)
}

// syslogOrigin measures the " 08:05:01 host program[41]:" that follows the day in a system log.
func syslogOrigin(s string) int {
	origin, _, found := strings.Cut(s, "]:")
	fields := strings.Fields(origin)
	if !found || len(fields) != 3 || !isDigit(fields[0][0]) || !strings.Contains(fields[2], "[") {
		return 0
	}
	return len(origin) + len("]:")
}
