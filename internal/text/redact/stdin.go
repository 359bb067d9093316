package redact

import (
	"slices"
	"strings"
	"sync"
)

const ruleStdin = "piped-password"

// A secretReader is a command that takes a secret on standard input.
type secretReader struct {
	// words must all be among the command's. A short flag may be bundled with others, as in -kS.
	words []string
	// withUser says that each line is user:password.
	withUser bool
}

var secretReaders = [...]secretReader{
	{words: []string{"--with-token"}},
	{words: []string{"--with-api-key"}},
	{words: []string{"--passphrase-fd"}},
	{words: []string{"--passphrase-file", "/dev/stdin"}},
	{words: []string{"-passin", "stdin"}},
	{words: []string{"-pass", "stdin"}},
	{words: []string{"auth", "--stdin"}},
	{words: []string{"login"}},
	{words: []string{"signin"}},
	{words: []string{"passwd"}},
	{words: []string{"smbpasswd"}},
	{words: []string{"htpasswd", "-i"}},
	{words: []string{"chpasswd"}, withUser: true},
	{words: []string{"su"}},
	{words: []string{"kinit"}},
	{words: []string{"sshpass", "-d"}},
	{words: []string{"cryptsetup"}},
	{words: []string{"redis-cli", "--askpass"}},
	{words: []string{"secret", "set"}},
	{words: []string{"secret", "put"}},
	{words: []string{"secret", "create"}},
	{words: []string{"secrets", "create"}},
	{words: []string{"secrets", "add"}},
	{words: []string{"secret-tool", "store"}},
	{words: []string{"pass", "insert"}},
	{words: []string{"vercel", "env", "add"}},
}

var readersByFirstWord = sync.OnceValue(func() map[string][]secretReader {
	readers := map[string][]secretReader{}
	for _, reader := range &secretReaders {
		readers[reader.words[0]] = append(readers[reader.words[0]], reader)
	}
	return readers
})

// stdinSecrets finds the secrets that a shell line feeds to a login: by echo or printf and a pipe,
// by a here-string or by a here-document. The line may stand inside any other text, so it is not parsed.
func (s *scanner) stdinSecrets() {
	for _, printer := range [...]string{"echo ", "printf ", "Write-Output "} {
		s.eachPlace(printer, func(start, end int) {
			if startsWord(s.text, start) {
				s.pipedSecret(printer == "printf ", end)
			}
		})
	}

	// A command is read once, however many signs it has, as C++ and conflict markers do.
	var stringsReadTo, documentsReadTo int
	s.eachPlace("<<", func(start, end int) {
		readTo := &documentsReadTo
		if at(s.text, end) == '<' {
			readTo = &stringsReadTo
		}
		if start >= *readTo {
			*readTo = s.redirectedSecret(start, end)
		}
	})
}

// pipedSecret reads the arguments of echo or printf at i, and the commands that they are piped through.
func (s *scanner) pipedSecret(hasFormat bool, i int) {
	text := s.text[:min(len(s.text), i+maxCommand)]
	if strings.IndexByte(text[i:], '|') < 0 {
		return
	}
	printed, end := shellWords(text, i)
	reader, found := readerInPipeline(text, end)
	if !found {
		return
	}

	for len(printed) > 0 && listed(printed[0].in(text), " -n -e -ne -en -- ") {
		printed = printed[1:]
	}
	if hasFormat && len(printed) > 1 && strings.Contains(printed[0].in(text), "%") {
		printed = printed[1:]
	}
	for _, word := range printed {
		s.addInput(reader, word)
	}
}

// redirectedSecret reads the here-string or here-document whose << is at text[start:end].
// It returns where the command ends.
func (s *scanner) redirectedSecret(start, end int) (commandEnd int) {
	text := s.text[:min(len(s.text), end+maxCommand)]
	isHereString := at(text, end) == '<'
	if isHereString || at(text, end) == '-' {
		end++
	}
	after, commandEnd := shellWords(text, end)
	if len(after) == 0 {
		return commandEnd
	}

	before := text[max(0, start-window):start]
	before = strings.ReplaceAll(before, "\\\n", " ")
	before = before[strings.LastIndexAny(before, "\n;|&(")+1:]
	reader, found := readerOf(append(strings.Fields(before), spellings(text, after[1:])...))
	if !found {
		reader, found = readerInPipeline(text, commandEnd)
	}
	if !found {
		return commandEnd
	}

	if isHereString {
		s.addInput(reader, after[0])
	} else {
		s.addHereDocument(reader, after[0].in(text), span{commandEnd, len(text)})
	}
	return commandEnd
}

// addHereDocument records the lines between a command's line and the delimiter, which both lie within a stretch.
// Without its closing line it is no here-document, but perhaps a shift or a quotation mark.
func (s *scanner) addHereDocument(reader secretReader, delimiter string, within span) {
	const maxLines = 64
	text := s.text[:within.end]

	var lines []span
	for i := (^newline).skip(text, within.start); i < len(text) && len(lines) < maxLines; {
		from := space.skip(text, i)
		i = (^newline).skip(text, from)
		if text[from:i] == delimiter {
			for _, line := range lines {
				s.addInput(reader, line)
			}
			return
		}
		lines = append(lines, span{from, i})
	}
}

// addInput records what a reader is fed, unless that only names the secret.
func (s *scanner) addInput(reader secretReader, input span) {
	if user, _, found := strings.Cut(input.in(s.text), ":"); found && reader.withUser {
		input.start += len(user) + 1
	}

	value := strings.TrimSuffix(input.in(s.text), `\n`)
	isAnswer := listed(value, " y n yes no ")
	if !isAnswer && value != "" && !isPlaceholder(value) && !strings.HasPrefix(value, "`") {
		s.add(ruleStdin, input.start, input.start+len(value))
	}
}

// readerInPipeline follows the pipe at i, through the filters that only encode or trim, to a command that reads a
// secret.
func readerInPipeline(text string, i int) (secretReader, bool) {
	const maxCommands = 4

	for range maxCommands {
		if at(text, i) != '|' || at(text, i+1) == '|' {
			break
		}

		var command []span
		command, i = shellWords(text, space.skip(text, i+1))
		words := spellings(text, command)

		if reader, found := readerOf(words); found {
			return reader, true
		}
		if len(words) == 0 || !listed(words[0], " base64 tr cat tee head ") {
			break
		}
	}
	return secretReader{}, false
}

// readerOf says how a command reads a secret from standard input, if it does.
func readerOf(words []string) (secretReader, bool) {
	if sudoAsksOnStdin(words) || slices.ContainsFunc(words, isSecretStdinFlag) {
		return secretReader{}, true
	}

	// To these programs, a word such as "login" is only text to look for or a file to write.
	const textTools = " grep egrep rg sed awk tee cat jq xargs sort diff wc git "
	if slices.ContainsFunc(words[:min(len(words), 2)], func(word string) bool { return listed(word, textTools) }) {
		return secretReader{}, false
	}

	for _, word := range words {
		name, _, _ := strings.Cut(word[strings.LastIndexByte(word, '/')+1:], "=")
		for _, reader := range readersByFirstWord()[name] {
			if reader.matches(words) {
				return reader, true
			}
		}
	}
	return secretReader{}, false
}

func (r secretReader) matches(words []string) bool {
	for _, wanted := range r.words {
		if !slices.ContainsFunc(words, func(word string) bool { return spells(word, wanted) }) {
			return false
		}
	}
	return true
}

// spells reports whether a command's word is wanted: as it is, as a program in a bin folder, or as a flag.
func spells(word, wanted string) bool {
	if len(wanted) == 2 && wanted[0] == '-' {
		return len(word) > 1 && word[0] == '-' && word[1] != '-' && strings.Contains(word, wanted[1:])
	}
	return word == wanted || strings.HasSuffix(word, "bin/"+wanted) ||
		(wanted[0] == '-' && strings.HasPrefix(word, wanted+"="))
}

// sudoAsksOnStdin looks for -S among sudo's own flags. Further on it belongs to the command, as in `sudo pacman -S`.
func sudoAsksOnStdin(words []string) bool {
	sudo := slices.IndexFunc(words, func(word string) bool { return spells(strings.TrimLeft(word, `"'`), "sudo") })
	if sudo < 0 {
		return false
	}

	for i := sudo + 1; i < len(words) && strings.HasPrefix(words[i], "-"); i++ {
		if spells(words[i], "-S") || words[i] == "--stdin" {
			return true
		}
		if listed(words[i], " -u -g -p --user --group --prompt ") {
			i++
		}
	}
	return false
}

// isSecretStdinFlag knows --password-stdin, --token-stdin, --stdin-password, --password-from-stdin and the like.
func isSecretStdinFlag(word string) bool {
	if !strings.HasPrefix(word, "--") || !strings.Contains(word, "stdin") {
		return false
	}
	return slices.ContainsFunc([]string{"pass", "token", "secret", "key"}, func(noun string) bool {
		return strings.Contains(word, noun)
	})
}
