package redact

import "strings"

const ruleAssignment = "secret-assignment"

// A target is the left side of an assignment.
type target struct {
	name  string
	start int
	role  role
}

// assignment looks at NAME=value, name: value and their kin, whose sign is at i.
func (s *scanner) assignment(i int) {
	text := s.text
	from := i + 1
	switch text[i : i+2] {
	case "==", "::", "=~":
		return
	case ":=", "=>":
		from++
	}
	to := targetBefore(text, i)
	if strings.EqualFold(to.name, "value") {
		to = namedAbove(text, to.start)
	}
	if to.role == roleNone || strings.HasSuffix(text[:to.start], "${") {
		return
	}
	start := blank.skip(text, from)
	if text[i] == ':' {
		start = skipTypeAnnotation(text, start)
	} else if start > from && !blank.has(text[i-1]) && !isQuote(at(text, start)) {
		return // an empty NAME= followed by something else
	}
	switch to.role {
	case roleAuthorization:
		s.authorization(start)
		return
	case roleCookie:
		s.cookies(start)
		return
	}
	if from, end, ok := quoted(text, start); ok {
		if value := text[from:end]; !isCodeBetweenStrings(value) && isSecretLiteral(to.role, to.name, value) {
			s.addValue(ruleAssignment, from, end)
		}
		return
	}
	s.bareValue(to, i, start)
}

// targetBefore reads the name before the sign at i, through the closing quotes,
// brackets and emphasis of "name", ['name'] and **name**.
func targetBefore(text string, i int) target {
	end := blank.skipBack(text, i)
	for stop := end - 4; end > max(0, stop) && oneOf(text[end-1], "\"'`\\]*"); {
		end--
	}
	start := nameChars.skipBack(text, end)
	if at(text, start-1) == '\\' && start < end && oneOf(text[start], "nrt") {
		start++
	}
	name := text[start:end]
	if !alnum.has(at(name, len(name)-1)) {
		return target{}
	}
	return target{name, start, roleOf(name)}
}

// namedAbove finds the variable that a "value" key at i belongs to, in lists of
// name and value pairs such as a container's environment.
func namedAbove(text string, i int) target {
	for stop := i - window; i > max(0, stop) && !alnum.has(text[i-1]); {
		i--
	}
	start := word.skipBack(text, i)
	label := strings.TrimRight(text[max(0, start-16):start], `"' :=`)
	name := text[start:i]
	if !isEnvName(name) || !hasSuffixFold(label, "name") && !hasSuffixFold(label, "key") {
		return target{}
	}
	return target{name, start, roleOf(name)}
}

// skipTypeAnnotation skips the `string = ` of `password: string = "…"`.
func skipTypeAnnotation(text string, i int) int {
	near := clip(text, i)
	end := i
	for word.has(at(near, end)) || oneOf(at(near, end), "&[]?") {
		end++
	}
	if end > i && strings.HasPrefix(near[end:], " = ") {
		return blank.skip(text, end+len(" = "))
	}
	return i
}

// quoted returns the inside of the string literal at i. The literal may have a
// prefix (b"…"), escaped quotes (\"…\") or have been cut off by the end of its line.
func quoted(text string, i int) (start, end int, ok bool) {
	if oneOf(at(text, i), "bfru@") && isQuote(at(text, i+1)) {
		i++
	}
	start = i
	for at(text, start) == '\\' && start < i+7 {
		start++
	}
	quote := at(text, start)
	if !isQuote(quote) {
		return 0, 0, false
	}
	if at(text, start+1) == quote && at(text, start+2) == quote {
		i, start = i+2, start+2
	}
	start++
	closing := text[i:start]
	for end = start; end < len(text) && !newline.has(text[end]); end++ {
		if strings.HasPrefix(text[end:], closing) {
			return start, end, true
		}
		if text[end] == '\\' && len(closing) == 1 && !newline.has(at(text, end+1)) {
			end++
		}
	}
	return start, (^space).skip(text, start), true
}

// isCodeBetweenStrings notices that the quote before value closed a string, as in
// input("Password: ") or "token=" + t + "&".
func isCodeBetweenStrings(value string) bool {
	first, last := at(value, 0), at(value, len(value)-1)
	return space.has(first) || oneOf(first, "+.") && last == first ||
		oneOf(first, ",;:)]}>") && (len(value) < 8 || strings.ContainsAny(value, " (") || oneOf(last, ",;:)]}>"))
}

// bareEnd returns the end of the unquoted value at i, without the punctuation of
// the sentence or the list around it.
func bareEnd(text string, i int) int {
	end := i
	for ; end < len(text); end++ {
		c := text[end]
		if c <= ' ' || c >= 0x80 && !startsLetter(text[end:]) || isQuote(c) || oneOf(c, `\<>`) ||
			oneOf(c, "&;,") && startsNextPair(text, end+1) {
			break
		}
	}
	for end > i && oneOf(text[end-1], ".,;:)]}") {
		end--
	}
	return end
}

// startsLetter reports whether text, which starts outside ASCII, is at or within
// a letter that a password may have, rather than at wide or typographic punctuation.
func startsLetter(text string) bool { return text[0] < 0xe0 }

// startsNextPair reports whether another name=value or command starts at i.
func startsNextPair(text string, i int) bool {
	end := (nameChars | blank).skip(text[:min(len(text), i+40)], i)
	return oneOf(at(text, end), "=:") && end > i || oneOf(at(text, i), "&;") || strings.HasPrefix(text[i:], "amp;")
}

// bareValue judges the unquoted value at start, which may as well be code or prose.
func (s *scanner) bareValue(to target, sign, start int) {
	text := s.text
	end := bareEnd(clip(text, start), start)
	value := text[start:end]
	if oneOf(at(value, 0), "$%<[{(=") && !mayStartPassword(value) || at(text, end) == '<' && at(text, end+1) != '/' ||
		!isSecretLiteral(to.role, to.name, value) || isExpression(value) {
		return
	}
	colon, tight := text[sign] == ':', start == sign+1
	if colon && oneOf(at(text, to.start-1), "/:") && (tight || !looksGenerated(value)) {
		return // part of a path or a resource name
	}
	env := isEnvName(to.name)
	endsLine := oneOf(at(text, blank.skip(clip(text, end), end)), "\r\n#")
	plain := (letter | underscore | dash).covers(value) || kindsIn(value)&alnum == 0
	switch {
	case looksGenerated(value):
	case digit.covers(value) && (len(value) < 4 || to.role != rolePassword && len(value) < 8):
		return
	case tight && !colon && (env || oneOf(at(text, to.start-1), "?&;") || to.name[0] == '-'):
		// An environment variable, a query or a flag is given data, never a variable's name.
	case isVariableName(value) && (!env || !colon):
		return
	case !plain:
	case tight && !colon:
		if oneOf(at(text, end), ",)") {
			return // a keyword argument
		}
	case !colon || tight || !endsLine || !env && !startsLine(text, to.start):
		return // a lone word is a value only on a line of settings
	case !env && upper.has(value[0]):
		return // a type, or the start of a message
	}
	s.addValue(ruleAssignment, start, bareEnd(text, start))
}

// mayStartPassword reports whether a value that starts like a variable or a
// template is nevertheless data: $up3r, a crypt hash or a percent-encoded byte.
func mayStartPassword(value string) bool {
	return value[0] == '$' && alnum.has(at(value, 1)) || value[0] == '%' && digit.has(at(value, 1))
}

func startsLine(text string, i int) bool {
	return newline.has(at(text, (blank|dash).skipBack(text, i)-1))
}

// element looks at <password>value</password>, which may start at i.
func (s *scanner) element(i int) {
	near := clip(s.text, i)
	end := nameChars.skip(near, i+1)
	if at(near, end) != '>' {
		return
	}
	name := near[i+1 : end]
	value, rest, _ := strings.Cut(near[end+1:], "<")
	if at(rest, 0) == '/' && strings.HasPrefix(rest[1:], name) && isSecretLiteral(roleOf(name), name, value) {
		s.addValue(ruleAssignment, end+1, end+1+len(value))
	}
}
