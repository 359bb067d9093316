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
	} else if to.name == "string" && text[i] == '=' { // Go's var password string = "…"
		to = targetBefore(text, to.start)
	}

	switch before := at(text, to.start-1); {
	case to.role == roleNone,
		to.name == "PWD" && before != ';', // the working directory, outside a connection string
		isQuote(before) && at(text, from) == before && !isQuote(text[i-1]) && text[i-1] != ' ' &&
			!alnum.has(at(text, from+1)): // "token=" + t
		return
	}

	if strings.HasSuffix(text[:to.start], "${") {
		s.shellDefault(to, i)
		return
	}

	if strings.HasPrefix(text[from:], "** ") { // **Password:** …
		from += len("**")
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
	if !isEnvName(name) || (!hasSuffixFold(label, "name") && !hasSuffixFold(label, "key")) {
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
		i = i + 2
		start = start + 2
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
	first := at(value, 0)
	last := at(value, len(value)-1)
	return space.has(first) || (oneOf(first, "+.") && last == first) ||
		(oneOf(first, ",;:)]}>") && (len(value) < 8 || strings.ContainsAny(value, " (") || oneOf(last, ",;:)]}>")))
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

// shellDefault looks at ${NAME:-value}, whose colon is at i.
func (s *scanner) shellDefault(to target, i int) {
	start := i + len(":-")
	value, _, closed := strings.Cut(clip(s.text, i)[start:], "}")
	if closed && oneOf(s.text[i+1], "-=") && isSecretLiteral(to.role, to.name, value) {
		s.addValue(ruleAssignment, start, start+len(value))
	}
}

// dockerEnv looks at a Dockerfile's ENV NAME value, whose name starts at i.
func (s *scanner) dockerEnv(i int) {
	name := s.text[i:word.skip(clip(s.text, i), i)]
	start := blank.skip(s.text, i+len(name))
	if start == i+len(name) || !isEnvName(name) || !startsLine(s.text, i-len("ENV ")) {
		return
	}

	start, end, ok := quoted(s.text, start)
	if !ok {
		start = blank.skip(s.text, i+len(name))
		end = (^space).skip(s.text, start)
	}

	if isSecretLiteral(roleOf(name), name, s.text[start:end]) {
		s.addValue(ruleAssignment, start, end)
	}
}

// setterCall looks at setenv("NAME", "value"), getenv("NAME", "default") and their kin, whose comma is at i.
func (s *scanner) setterCall(i int) {
	text := s.text
	if !isQuote(at(text, i-1)) {
		return
	}

	to := targetBefore(text, i)
	if to.role == roleNone || at(text, to.start-2) != '(' {
		return
	}

	function := text[word.skipBack(text, to.start-2) : to.start-2]
	isSetter := hasPrefixFold(function, "set") || hasPrefixFold(function, "put") || function == "define"
	takesDefault := isEnvName(to.name) && (hasPrefixFold(function, "get") || function == "fetch" || function == "env")
	if !isSetter && !takesDefault {
		return
	}

	from := blank.skip(text, i+1)
	if to.role == roleAuthorization {
		s.authorization(from)
	} else if start, end, ok := quoted(text, from); ok && isSecretLiteral(to.role, to.name, text[start:end]) {
		s.addValue(ruleAssignment, start, end)
	}
}

// fallback looks at process.env.NAME || "default", whose operator is at i.
func (s *scanner) fallback(i int) {
	before := strings.TrimRight(s.text[max(0, i-window):i], " \t\"'])")
	name := before[word.skipBack(before, len(before)):]
	if !isEnvName(name) {
		return
	}

	start, end, ok := quoted(s.text, blank.skip(s.text, i+len("||")))
	if ok && isSecretLiteral(roleOf(name), name, s.text[start:end]) {
		s.addValue(ruleAssignment, start, end)
	}
}
