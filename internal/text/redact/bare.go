package redact

import "strings"

// bareEnd returns the end of the unquoted value at i, without the punctuation of
// the sentence or the list around it.
func bareEnd(text string, i int) int {
	end := i
	for ; end < len(text); end++ {
		c := text[end]
		if c <= ' ' || (c >= 0x80 && !startsLetter(text[end:])) || isQuote(c) || oneOf(c, `\<>`) ||
			(oneOf(c, "&;,") && startsNextPair(text, end+1)) || strings.HasPrefix(text[end:], ")](") {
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
	return (oneOf(at(text, end), "=:") && end > i) || oneOf(at(text, i), "&;") || strings.HasPrefix(text[i:], "amp;")
}

// bareValue looks at the unquoted value at start, given to a name by the sign at sign.
func (s *scanner) bareValue(to target, sign, start int) {
	text := s.text
	end := bareEnd(clip(text, start), start)
	if line := envLineValue(text, to, sign); len(line) > end-start && isSecretLiteral(to.role, to.name, line) {
		s.addValue(ruleAssignment, start, start+len(line))
	} else if isSecretLiteral(to.role, to.name, text[start:end]) && isData(text, to, sign, start, end) {
		s.addValue(ruleAssignment, start, bareEnd(text, start))
	}
}

// isData tells an unquoted value from the code and the prose that can stand in its place.
func isData(text string, to target, sign, start, end int) bool {
	value := text[start:end]
	after := clip(text, end)[end:]
	colon := text[sign] == ':'
	tight := start == sign+1
	env := isEnvName(to.name)

	switch {
	case oneOf(value[0], "$%<[{(=") && !mayStartPassword(value),
		at(after, 0) == '<' && upper.has(value[0]) && letter.covers(value), // a generic type
		strings.HasPrefix(after, "...") && !alnum.has(text[end-1]),         // a prefix such as sk-...
		isCall(value),
		colon && oneOf(at(text, to.start-1), "/:") && (tight || !looksGenerated(value)): // a path or a resource name
		return false
	case looksGenerated(value) && !isPhrase(value) && !isField(value):
		return true
	case strings.HasPrefix(strings.TrimPrefix(value, "-"), "0x"), value[0] == '-' && digit.covers(value[1:]):
		return len(value) > 18 // longer than any constant
	case digit.covers(value):
		return len(value) >= 8 || (to.role == rolePassword && len(value) >= 4)
	case tight && !colon && (env || oneOf(at(text, to.start-1), "?&;") || to.name[0] == '-'):
		// An environment variable, a query or a flag is given data, seldom a variable.
		return !isField(value) || roleOf(value) == roleNone
	case isField(value), colon && to.role != rolePassword && strings.Contains(strings.TrimRight(value, "="), "="):
		return false
	case colon && !tight && isSettingsLine(text, to, after) && (env || !upper.has(value[0])):
		return true // a capital would start a type or a message
	case isVariableName(value):
		return false
	case !(letter | underscore | dash).covers(value), len(value) >= 20 && letter.covers(value):
		return true
	}

	// A lone word, unless it is a keyword argument.
	return tight && !colon && !oneOf(at(after, 0), ",)")
}

// isSettingsLine reports whether name: value has a line to itself, as in YAML,
// and is not the last field of an object in code.
func isSettingsLine(text string, to target, after string) bool {
	return (isEnvName(to.name) || startsLine(text, to.start)) &&
		oneOf(at(after, blank.skip(after, 0)), "\r\n#") && !oneOf(at(after, space.skip(after, 0)), ")}")
}

// envLineValue returns the value of a line that is nothing but NAME=value, where
// brackets are part of a generated password rather than code. Otherwise it returns "".
func envLineValue(text string, to target, sign int) string {
	if text[sign] != '=' || !isEnvName(to.name) || !startsLine(text, to.start) {
		return ""
	}

	end := (^space).skip(clip(text, sign), sign)
	value := text[sign+1 : end]
	isWords := kindsIn(value)&digit == 0 && !looksGenerated(value)
	if !newline.has(at(text, end)) || isWords || strings.ContainsAny(value, "\"'`\\=") ||
		strings.Contains(value, "</") || oneOf(at(value, len(value)-1), ",;") {
		return ""
	}
	return value
}

// mayStartPassword reports whether a value that starts like a variable or a
// template is nevertheless data: $up3r, a crypt hash or a percent-encoded byte.
func mayStartPassword(value string) bool {
	return (value[0] == '$' && alnum.has(at(value, 1))) || (value[0] == '%' && digit.has(at(value, 1)))
}

func startsLine(text string, i int) bool {
	return newline.has(at(text, (blank|dash).skipBack(text, i)-1))
}

// cutOperand splits off the dotted name that an expression starts with, if any.
func cutOperand(value string) (operand, rest string) {
	value = strings.TrimLeft(value, "&*!@:")
	end := (word | dot).skip(value, 0)
	isMethod := at(value, end) == '(' && strings.Contains(value[:end], ".")
	if digit.has(at(value, 0)) || (!isMethod && kindsIn(value[:end])&digit != 0 && looksGenerated(value[:end])) {
		return "", value
	}
	return value[:end], value[end:]
}

// isCall reports whether value reads as a call, an index or a composite literal.
func isCall(value string) bool {
	operand, rest := cutOperand(value)
	for _, sign := range [...]string{"::", "->", "?.", "!(", "!."} {
		if operand != "" && strings.HasPrefix(rest, sign) {
			return true
		}
	}
	return oneOf(at(rest, 0), "([{")
}

// isField reports whether value reads as config.password does.
func isField(value string) bool {
	operand, rest := cutOperand(value)
	field := strings.LastIndexByte(operand, '.')
	return field > 0 && len(rest) <= 1 && (letter | underscore).has(at(operand, field+1)) &&
		len(operand)-digit.skipBack(operand, len(operand)) < 3
}

// isVariableName reports whether an unquoted value reads as a name of several
// words, like hashed_password or userToken2.
func isVariableName(value string) bool {
	name := strings.TrimRight(value, "0123456789")
	if len(value)-len(name) > 1 || !(letter | underscore).covers(name) || looksGenerated(value) {
		return false
	}
	rest, _ := cutLastWord(name)
	return rest != "" && (name == value || roleOf(name) != roleNone)
}
