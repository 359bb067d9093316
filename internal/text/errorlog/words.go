package errorlog

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A role is the part that a word plays in a message.
type role uint8

const (
	prose   role = iota
	code         // the class of the error: KeyError, TS2322, the 404 of "status 404"
	subject      // what the error is about: a quoted word, an identifier, a file
)

// A word is a part of a line that stays the same when the failure comes back.
type word struct {
	text   string
	hash   uint64
	traits trait
	role   role
	isFile bool
	opens  bool // is the first of its clause
}

// A wordScanner fills in a line's words and what they tell about it.
type wordScanner struct {
	*line
	source      string
	quote       rune  // the mark that opened the current quotation, or 0
	previous    trait // of the word before
	afterNumber bool
	inClause    bool // a word has been added since the last punctuation
}

// scanWords reads body into l, appending to l.words.
func scanWords(l *line, body string) {
	s := wordScanner{line: l, source: body}
	for i := 0; i < len(body); {
		switch c := body[i]; {
		case c == ' ':
			if byteAt(body, i+1) == ' ' && len(l.words) > 2 && strings.HasPrefix(body[i:], "   at ") {
				return // a stack trace that was flattened into the message
			}
			i++
		case c == '\\' && (byteAt(body, i+1) == 'n' || byteAt(body, i+1) == 't'):
			i += 2
		case isWordByte(c) && c != '-' && c != '+':
			i = s.scanWord(i)
		case c == '\'' || c == '"' || c == '`':
			i = s.scanQuote(rune(c), i, i+1)
		case c < utf8.RuneSelf:
			s.inClause = s.inClause && s.quote != 0
			i++
		default:
			switch r, size := utf8.DecodeRuneInString(body[i:]); {
			case unicode.IsLetter(r):
				i = s.scanWord(i)
			case r == '‘' || r == '’':
				i = s.scanQuote('\'', i, i+size)
			case r == '“' || r == '”':
				i = s.scanQuote('"', i, i+size)
			default:
				i += size
			}
		}
	}
}

func isWordByte(c byte) bool {
	switch c {
	case '_', '-', '.', '/', '\\', '@', '$', '~', '+':
		return true
	}
	return isAlnum(c)
}

// scanQuote handles the quotation mark at source[start:end] and returns where to go on.
func (s *wordScanner) scanQuote(mark rune, start, end int) int {
	if s.quote == mark || (s.quote == '`' && mark == '\'') {
		s.quote = 0
		s.inClause = s.inClause && !hasAnyPrefix(s.source[end:], ",", ":", ";", ".")
		if isLetter(byteAt(s.source, end)) && byteAt(s.source, end+1) == ' ' {
			end++ // the "s" of 'name's
		}
		return end
	}

	if s.quote != 0 || isDigit(byteAt(s.source, start-1)) {
		return end
	}

	s.quote = mark
	// Punctuation can be the subject, as in: unexpected token '<'.
	for n := end; n < end+3 && n < len(s.source) && s.source[n] < utf8.RuneSelf && !isAlnum(s.source[n]); n++ {
		if hasAnyPrefix(s.source[n:], "'", `"`, "`") {
			break
		}
		if hasAnyPrefix(s.source[n+1:], "'", `"`, "`", "’") {
			s.add(s.source[end:n+1], 0, subject)
			return n + 1
		}
	}

	return end
}

// shape records which kinds of character a word has.
type shape struct{ digit, separator, joiner, innerUpper bool }

// scanWord reads the word at source[start] and returns its end.
func (s *wordScanner) scanWord(start int) int {
	var has shape
	src := s.source
	end := start

scan:
	for ; end < len(src); end++ {
		switch c := src[end]; {
		case isLower(c):
		case c == ' ':
			break scan
		case isUpper(c):
			has.innerUpper = has.innerUpper || end > start
		case isDigit(c):
			has.digit = true
		case c == '\\' && byteAt(src, end+1) == 'n' && !has.separator && end > start:
			break scan
		case isSeparator(c):
			has.separator = true
		case isWordByte(c):
			has.joiner = has.joiner || isAlnum(byteAt(src, end+1))
		case c == ':' && strings.HasPrefix(src[end:], "://"):
			return s.scanURL(start, end+len("://"))
		case c == ':' && end == start+1 && isSeparator(byteAt(src, end+1)): // a drive letter
		case c == '\'' && byteAt(src, end-1) == 'n' && byteAt(src, end+1) == 't':
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(src[end:])
			if !unicode.IsLetter(r) && !unicode.IsMark(r) {
				break scan
			}
			end += size - 1
		default:
			break scan
		}
	}

	text := src[start:end]
	for text != "" && (text[len(text)-1] == '.' || text[len(text)-1] == '-' || text[len(text)-1] == '~') {
		text = text[:len(text)-1]
	}

	switch {
	case text == "", len(text) > 2 && strings.Trim(text, "_") == "": // a rule, as long as the terminal is wide
	case has.separator:
		s.addPath(text, src[:start], src[end:])
	case isDigit(text[0]) && isMeasure(text), text[0] == 'L' && len(text) > 1 && countDigits(text[1:]) == len(text)-1:
		s.addNumber(text, src[:start])
	case (has.joiner || byteAt(src, end) == ':') && hasPosition(text, src[end:]):
		s.addPlace(text, src[end:])
	default:
		s.addName(text, has, src[:start], src[end:])
	}

	if strings.HasPrefix(src[end:], ":(.") { // the linker's section and offset
		end += len(firstField(src[end:]))
	}
	return end
}

// scanURL keeps the host and the last path element of the address whose host starts at source[host].
func (s *wordScanner) scanURL(start, host int) int {
	url := firstField(s.source[host:])
	if end := strings.IndexAny(url, `'"()<>,`+"`"); end >= 0 {
		url = url[:end]
	}

	end := host + len(url)
	if s.source[start:host] == "file://" {
		return host
	}

	url, _, _ = strings.Cut(url, "?")
	name, path, _ := strings.Cut(strings.TrimRight(url, ".:;]"), "/")
	name, _, _ = strings.Cut(name[strings.IndexByte(name, '@')+1:], ":")
	_, base := splitPath(path)

	for _, part := range [...]string{name, base} {
		part = stablePart(part, false)
		if part != "" && part != "localhost" {
			s.add(part, 0, subject)
		}
	}
	return end
}

func (s *wordScanner) addPath(path, before, after string) {
	folder, base := splitPath(path)
	switch {
	case base == "" || (isDigit(path[0]) && isMeasure(path)):
	case hasPosition(base, after) || (startsWithPosition(strings.TrimPrefix(after, ":")) && after[0] == ':'):
		s.addPlace(base, after)
	case isTemporary(folder, base):
	case isAbsolute(path) && s.previous&beforePlace != 0 &&
		!hasAnySuffix(strings.TrimRight(before, " '\"`"), ":", "or directory"):
		s.place = foldedHash(base)
	case isAbsolute(path) || isFileName(base) || path[0] == '.':
		count := len(s.words)
		name := base
		if parent := tellingParent(path, folder, base); parent != "" {
			name = parent + "/" + base
		}
		s.addStable(name)
		if len(s.words) > count {
			s.words[count].isFile = isFileName(base)
		}
	default: // a package, a branch or a subtest: every element counts
		s.addStable(path)
	}

	s.previous = 0
	if strings.HasPrefix(path, "HTTP/") {
		s.previous = beforeCode
	}
}

// tellingParent returns the folder that is part of a file's identity, or "". In a relative path that is the one it is
// in. An absolute path may be at the top of any checkout, so there only a name that says nothing by itself gets one.
func tellingParent(path, folder, base string) string {
	_, parent := splitPath(strings.TrimRight(folder, `/\`))
	stem, _, _ := strings.Cut(base, ".")
	if strings.Trim(parent, ".") == "" || (isAbsolute(path) && stem != "index" && stem != "__init__" && stem != "mod") {
		return ""
	}
	return parent
}

// addPlace notes the file where the error was seen. That is no part of the error's identity.
func (s *wordScanner) addPlace(file, after string) {
	if s.place == 0 && len(s.words) <= 1 && s.quote == 0 {
		if after[0] == ':' && s.traits&trouble == 0 && s.startsWithProgram() {
			s.words = s.words[:0]
		}
		s.located = len(s.words) == 0
	}
	s.place = foldedHash(file)
	s.previous = 0
}

// startsWithProgram reports whether the only word so far is a name that heads the line, as in "ld: ...".
func (s *wordScanner) startsWithProgram() bool {
	head, ok := strings.CutSuffix(firstField(s.source), ":")
	return ok && len(s.words) == 1 && strings.HasSuffix(head, s.words[0].text)
}

func (s *wordScanner) addNumber(number, before string) {
	whole := countDigits(number) == len(number)
	isPort := whole && s.place == 0 && isServicePort(number) &&
		(strings.HasSuffix(before, "port ") || (len(number) > 2 && strings.HasSuffix(before, ":")))
	if (whole && s.previous&beforeCode != 0 && len(number) <= 5 && !hasAnySuffix(before, ", ", ":")) || isPort {
		s.add(number, filler, code)
		return
	}

	for n := len(s.words); n > 0 && s.previous&calendar != 0 && s.words[n-1].traits&calendar != 0; n-- {
		s.words = s.words[:n-1]
	}
	if whole && s.place == 0 && len(s.words) > 0 && !strings.HasSuffix(before, ":") {
		s.values = chain(s.values, foldedHash(number))
	}

	s.zero = number == "0"
	s.previous = 0
	s.afterNumber = true
}

func (s *wordScanner) addName(name string, has shape, before, after string) {
	switch {
	case has == shape{}, name == "non-zero", name == "collect2",
		has == shape{innerUpper: true} && name == strings.ToUpper(name) && !isErrno(name):
		s.addProse(name, traitsOf(name), before, after)
	case isErrorClass(name):
		s.labelled = s.labelled || (s.quote == 0 &&
			((len(s.words) == 0 && after == "") || hasAnyPrefix(after, ":", " [", ") ")))
		s.add(name[strings.LastIndexByte(name, '.')+1:], trouble|assertionTrait(name), code)
	case isErrorCode(name):
		s.labelled = s.labelled || (len(s.words) == 0 && s.quote == 0)
		s.add(name, trouble, code)
	case isTemporary("", name):
	case has.digit:
		s.addStable(name)
	default:
		s.add(name, traitsOf(name)&beforeCode, subject)
	}
	s.namesTest = s.namesTest || (has != shape{} && isTestName(name))
}

func assertionTrait(class string) trait {
	if strings.Contains(class, "Assert") {
		return expectation
	}
	return 0
}

// addProse adds an ordinary word, unless it belongs to a number or only labels the line.
func (s *wordScanner) addProse(text string, traits trait, before, after string) {
	if s.afterNumber {
		switch {
		case traits&(unit|calendar) != 0 && s.quote == 0 && !hasAnySuffix(before, ": "):
			return
		case s.zero && traits&trouble != 0:
			traits = filler // "0 failed"
		case len(text) > 3 && strings.HasSuffix(before, " ") && isDigit(byteAt(before, len(before)-2)):
			text = strings.TrimSuffix(text, "s") // "1 row" and "2 rows"
		}
	}
	switch {
	case len(text) >= 8 && isRandom(text):
	case (text == "line" || text == "column") && countDigits(trimIndent(after)) > 0:
		s.previous = 0
	case traits&label != 0 && s.quote == 0 && s.takeLabel(text, traits, after):
	case s.isNamed(traits, before, after) && text != "main":
		s.add(text, traits&^(filler|calendar), subject)
	default:
		s.add(text, traits, prose)
	}
}

// isNamed reports whether its setting makes an ordinary word a subject: 'users', std::users, users(), or "table:
// users".
func (s *wordScanner) isNamed(traits trait, before, after string) bool {
	// In a diagnostic, even a word as common as "result" is a name: "undefined: result".
	mayBeName := traits == 0 || (traits == filler && s.located)
	return s.quote != 0 || strings.HasSuffix(before, "::") || strings.HasPrefix(after, "::") ||
		strings.HasPrefix(after, "()") ||
		(strings.HasSuffix(before, ": ") && hasAnyPrefix(after, ": not found", ": command not found",
			": unbound variable", ": parameter not set", ": No such file", ": Permission denied")) ||
		(after == "" && strings.HasSuffix(before, ": ") && mayBeName && len(s.words) > 0)
}

// takeLabel notes a word such as "error:" or "FAILED" and reports whether it is a mere label, left out of the words.
func (s *wordScanner) takeLabel(text string, traits trait, after string) bool {
	shouted := isUpper(text[len(text)-1])
	verdict := lower(text[0]) == 'f' && lower(text[2]) == 'i'
	atEnd := strings.Trim(after, " !*]") == ""

	switch {
	case shouted && verdict && (len(s.words) == 0 || atEnd || hasAnyPrefix(after, "]", " *", " (", " [")),
		shouted && atEnd && slices.ContainsFunc(s.words, isLongName):
		s.verdict = true
	case verdict && (len(s.words) > 1 || !isUpper(text[0]) || !hasAnyPrefix(after, ":", "/")):
		return false
	case shouted, hasAnyPrefix(after, ":", "[", "]", "  ", "/"),
		len(text) == len("error") && traits&beforeCode != 0 && byteAt(after, 0) == ' ' && byteAt(after, 1) != '=' &&
			(len(s.words) == 0 || (len(s.words) == 1 && isUpper(text[0]))),
		isErrorCode(strings.TrimSuffix(firstField(trimIndent(after)), ":")):
		s.labelled = true
		if s.startsWithProgram() && isFileName(s.words[0].text) {
			s.place = s.words[0].hash
			s.words = s.words[:0]
		}
	default:
		return false
	}

	s.traits |= trouble
	s.previous = traits
	s.afterNumber = false
	return true
}

func isLongName(w word) bool { return isSubject(w) && len(w.text) > 5 }

// addStable adds what is left of a name without its generated parts, as a subject.
func (s *wordScanner) addStable(text string) {
	text = stablePart(text, s.quote != 0)
	if text != "" {
		s.add(text, 0, subject)
	}
}

func (s *wordScanner) add(text string, traits trait, role role) {
	if s.previous&negation != 0 && s.quote == 0 {
		s.traits |= trouble // "not found", "no such file"
	}
	s.words = append(s.words, word{text: text, hash: foldedHash(text), traits: traits, role: role, opens: !s.inClause})
	s.inClause = true
	s.traits |= traits
	s.previous = traits
	s.afterNumber = false
}
