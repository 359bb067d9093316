package cli

import (
	"slices"
	"strings"
	"unicode"
)

// line is a command line sorted into its parts. urfave/cli stops reading flags
// at the first argument, so it is given them in order.
type line struct {
	command *command
	flags   []typedFlag
	args    []string
}

// typedFlag is a flag as the user gave it. The command may not have it.
type typedFlag struct {
	name, value string
	hasValue    bool
}

// sortLine finds the command that words name, and parts its flags from its arguments. It refuses nothing.
func sortLine(root *command, words []string) line {
	l := line{command: root}
	if len(words) > 0 && words[0] == "help" {
		words = slices.Concat([]string{"--help"}, words[1:])
	}

	l.command, words = findCommand(root, words)
	for len(words) > 0 && words[0] != "--" {
		flag, length := l.command.readFlag(words)
		if length == 0 {
			l.args = append(l.args, words[0])
		} else {
			l.flags = append(l.flags, flag)
		}
		words = words[max(length, 1):]
	}

	if len(words) > 0 {
		l.args = append(l.args, words[1:]...)
	}
	return l
}

// findCommand follows the command names in words, and returns the other words. Flags may stand between the names.
func findCommand(cmd *command, words []string) (*command, []string) {
	var flags []string
	for len(words) > 0 {
		_, length := cmd.readFlag(words)
		if length > 0 {
			flags = append(flags, words[:length]...)
			words = words[length:]
			continue
		}

		sub := cmd.subcommand(words[0])
		if sub == nil {
			break
		}
		cmd = sub
		words = words[1:]
	}

	return cmd, append(flags, words...)
}

// readFlag reads the flag that words start with, and says how many words it takes up.
// That is 0 for an argument, also for text such as "--- FAIL" or "-race is needed".
func (cmd *command) readFlag(words []string) (flag typedFlag, length int) {
	rest, dashed := strings.CutPrefix(words[0], "-")
	rest, long := strings.CutPrefix(rest, "-")
	flag.name, flag.value, flag.hasValue = strings.Cut(rest, "=")
	known := cmd.flag(flag.name)

	isSentence := !long && known == nil && strings.ContainsFunc(flag.value, unicode.IsSpace)
	if !dashed || !isFlagName(flag.name) || isSentence {
		return typedFlag{}, 0
	}

	wantsValue := known != nil && takesValue(known) && !flag.hasValue
	if wantsValue && len(words) > 1 && !cmd.isOwnFlag(words[1]) {
		return typedFlag{name: flag.name, value: words[1], hasValue: true}, 2
	}
	return flag, 1
}

func isFlagName(name string) bool {
	foreign := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	return strings.IndexFunc(name, unicode.IsLetter) == 0 && !strings.ContainsFunc(name, foreign)
}

func (cmd *command) isOwnFlag(word string) bool {
	name, long := strings.CutPrefix(word, "--")
	return long && (name == "help" || cmd.flag(name) != nil)
}

// asks reports whether the line has a flag such as --help, which the program answers in place of the command.
func (l line) asks(names ...string) bool {
	return slices.ContainsFunc(l.flags, func(flag typedFlag) bool {
		return slices.Contains(names, flag.name) && l.command.flag(flag.name) == nil
	})
}

func (l line) wantsHelp() bool    { return l.asks("help", "h") }
func (l line) wantsVersion() bool { return l.command.parent == nil && l.asks("version", "v") }

// ordered returns a checked line for urfave/cli. Each flag gets its first name, since urfave refuses two spellings.
func (l line) ordered() []string {
	words := l.command.words()
	for _, flag := range l.flags {
		word := "--" + l.command.flag(flag.name).Names()[0]
		if flag.hasValue {
			word += "=" + flag.value
		}
		words = append(words, word)
	}
	return slices.Concat(words, []string{"--"}, l.args)
}
