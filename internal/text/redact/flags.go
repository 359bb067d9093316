package redact

import "strings"

const ruleFlag = "secret-flag"

// A commandFlag takes a password, but only in the command it belongs to.
type commandFlag struct {
	command, flag string
	withUser      bool // the value is user:password
	attached      bool // the value follows without a space
}

var commandFlags = [...]commandFlag{
	{command: "curl", flag: "-u", withUser: true},
	{command: "curl", flag: "-su", withUser: true},
	{command: "curl", flag: "--user", withUser: true},
	{command: "curl", flag: "--proxy-user", withUser: true},
	{command: "mysql", flag: "-p", attached: true},
	{command: "mariadb", flag: "-p", attached: true},
	{command: "sshpass", flag: "-p"},
	{command: "docker login", flag: "-p"},
	{command: "podman login", flag: "-p"},
	{command: "redis-cli", flag: "-a"},
}

// flag looks at the command-line flag that may start at i. The form --name=value
// is left to assignment.
func (s *scanner) flag(i int) {
	text := s.text
	if !space.has(at(text, i-1)) && !isQuote(text[i-1]) {
		return
	}

	for _, known := range &commandFlags {
		if text[i+1] == known.flag[1] && strings.HasPrefix(text[i:], known.flag) && inCommand(text, i, known.command) {
			s.commandPassword(known, i+len(known.flag))
			return
		}
	}

	nameEnd := base64URL.skip(clip(text, i), i)
	name := text[i:nameEnd]
	if len(name) < len("-pass") {
		return
	}

	r := roleOf(name)
	from := nameEnd
	if isQuote(at(text, from)) && at(text, from+1) == ',' { // an argument list: "--token", "abc"
		from += 2
	}

	start := blank.skip(text, from)
	if r == roleNone || start == nameEnd || at(text, start) == '-' {
		return
	}

	if start, end, ok := quoted(text, start); ok {
		if isSecretLiteral(r, name, text[start:end]) {
			s.addValue(ruleFlag, start, end)
		}
		return
	}

	value := text[start:bareEnd(clip(text, start), start)]
	if from == nameEnd && isSecretLiteral(r, name, value) && isArgument(r, value) {
		s.addValue(ruleFlag, start, bareEnd(text, start))
	}
}

// isArgument tells the word after a flag from help text, prose and the name of a secret.
func isArgument(r role, value string) bool {
	switch {
	case oneOf(value[0], "$%<[{(|&=") && !mayStartPassword(value), listed(value, proseWords), upper.covers(value):
		return false
	case r == rolePassword:
		return !upper.has(value[0]) || !lower.covers(value[1:])
	}
	return looksGenerated(value) || (!strings.Contains(value, "=") && !isPhrase(value) &&
		(!letter.covers(value) || len(value) >= 16))
}

// inCommand reports whether i is among the arguments of command, which may go on
// over lines that end in a backslash.
func inCommand(text string, i int, command string) bool {
	before := text[max(0, i-4*window):i]
	if !strings.Contains(before, command) { // much quicker than LastIndex
		return false
	}

	start := strings.LastIndex(before, command)
	if !startsWord(before, start) {
		return false
	}

	arguments := before[start+len(command):]
	if command == "sshpass" {
		return blank.covers(arguments) // a later -p is the port of the command it runs
	}

	continued := strings.Count(arguments, "\\\n") + strings.Count(arguments, "\\\r\n")
	return strings.Count(arguments, "\n") == continued && !strings.Contains(arguments, "&&") &&
		!strings.Contains(arguments, " | ")
}

// commandPassword reads the value of a known flag whose name ends at i.
func (s *scanner) commandPassword(known commandFlag, i int) {
	text := s.text
	from := blank.skip(text, i)
	if at(text, i) == '=' {
		from = i + 1
	}
	if (known.attached && from > i) || (len(known.flag) > 2 && from == i) {
		return
	}

	start, end, ok := quoted(text, from)
	if !ok {
		start = from
		end = bareEnd(clip(text, from), from)
	}

	if known.withUser {
		user, password, found := strings.Cut(text[start:end], ":")
		switch {
		case (!found && at(text, end) == ':') || (found && password == ""):
			if !looksGenerated(user) { // a key in place of the user's name
				return
			}
			end = start + len(user)
		case !found:
			return
		default:
			start += len(user) + 1
		}
	}

	value := text[start:end]
	if isPassword(value) && (ok || !oneOf(value[0], "-$%[{") || mayStartPassword(value)) {
		if !ok && end > from+window/2 {
			end = bareEnd(text, from)
		}
		s.addValue(ruleFlag, start, end)
	}
}
