package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	urfave "github.com/urfave/cli/v2"
)

// line is a command line sorted into its parts. urfave/cli stops reading flags
// at the first argument, so it is given them in order.
type line struct {
	command       *command
	flags, args   []string
	help, version bool
}

func (l *line) ordered() []string {
	return slices.Concat(l.command.words(), l.flags, []string{"--"}, l.args)
}

func readLine(root *command, words []string) (*line, error) {
	l := new(line)
	if len(words) > 0 && words[0] == "help" {
		l.help, words = true, words[1:]
	}
	l.command, words = findCommand(root, words)
	given := map[string]bool{}
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		name, value, hasValue, isFlag := l.command.splitFlag(word)
		flag := l.command.flag(name)
		switch {
		case word == "--":
			l.args, words = append(l.args, words...), nil
		case !isFlag:
			l.args = append(l.args, word)
		case flag != nil:
			if takesValue(flag) && !hasValue {
				if len(words) == 0 || l.command.isOwnFlag(words[0]) {
					return nil, l.command.misuse("--%s needs a value; one that is spelled like a flag goes after an equals sign", name)
				}
				value, hasValue, words = words[0], true, words[1:]
			}
			if err := l.addFlag(flag, value, hasValue, given); err != nil {
				return nil, err
			}
		case name == "help" || name == "h":
			l.help = true
		case l.command == root && (name == "version" || name == "v"):
			l.version = true
		case l.command.run == nil && len(l.args) > 0:
			return nil, l.command.unknownCommand(l.args[0])
		case l.command.run != nil || name != "json":
			return nil, l.command.unknownFlag(name)
		}
	}
	return l, l.checkArgs()
}

// findCommand follows the command names in words, and returns the other words.
func findCommand(cmd *command, words []string) (*command, []string) {
	var rest []string
	for len(words) > 0 && len(cmd.subcommands) > 0 {
		taken := 1
		if name, _, hasValue, isFlag := cmd.splitFlag(words[0]); isFlag {
			if flag := cmd.flag(name); flag != nil && takesValue(flag) && !hasValue {
				taken = min(2, len(words))
			}
			rest = append(rest, words[:taken]...)
		} else if sub := cmd.subcommand(words[0]); sub != nil {
			cmd = sub
		} else {
			break
		}
		words = words[taken:]
	}
	return cmd, append(rest, words...)
}

// splitFlag reads a word as a flag. Text such as "--- FAIL" or "-race is needed" is none.
func (cmd *command) splitFlag(word string) (name, value string, hasValue, isFlag bool) {
	rest, dashed := strings.CutPrefix(word, "-")
	rest, long := strings.CutPrefix(rest, "-")
	name, value, hasValue = strings.Cut(rest, "=")
	foreign := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	isFlag = dashed && strings.IndexFunc(name, unicode.IsLetter) == 0 && !strings.ContainsFunc(name, foreign) &&
		(long || cmd.flag(name) != nil || !strings.ContainsFunc(value, unicode.IsSpace))
	return name, value, hasValue, isFlag
}

func (cmd *command) isOwnFlag(word string) bool {
	name, long := strings.CutPrefix(word, "--")
	return long && (name == "help" || cmd.flag(name) != nil)
}

func (l *line) addFlag(flag urfave.Flag, value string, hasValue bool, given map[string]bool) error {
	name := flag.Names()[0]
	if _, repeats := flag.(*urfave.StringSliceFlag); given[name] && takesValue(flag) && !repeats {
		return l.command.misuse("--%s is given twice, and takes one value", name)
	}
	given[name] = true
	if _, isNumber := flag.(*urfave.IntFlag); isNumber {
		if _, err := strconv.Atoi(value); err != nil {
			return l.command.misuse("--%s needs a whole number, not %q", name, brief(value, 40))
		}
	}
	if hasValue {
		name += "=" + value
	}
	l.flags = append(l.flags, "--"+name)
	return nil
}

func (l *line) checkArgs() error {
	cmd, names := l.command, strings.Fields(l.command.args)
	switch count := len(l.args); {
	case cmd.run == nil && count > 0:
		return cmd.unknownCommand(l.args[0])
	case l.help:
		return nil
	case count < len(names) && !strings.HasPrefix(names[count], "["):
		return cmd.misuse("%s is missing", strings.TrimSuffix(names[count], "..."))
	case count > len(names) && !strings.Contains(cmd.args, "..."):
		return cmd.misuse("unexpected argument %q; put quotes around a value that has spaces", brief(l.args[len(names)], 40))
	}
	return nil
}

func (cmd *command) unknownCommand(name string) error {
	var names []string
	for _, sub := range cmd.visibleSubcommands() {
		names = append(append(names, sub.name), sub.aliases...)
	}
	suggestion := closest(name, names)
	for _, sub := range cmd.visibleSubcommands() {
		if suggestion == "" && sub.subcommand(name) != nil {
			suggestion = sub.name + " " + name
		}
	}
	return cmd.misuse("unknown command %q%s", brief(name, 40), didYouMean("", suggestion))
}

func (cmd *command) unknownFlag(name string) error {
	names := []string{"help"}
	for _, flag := range cmd.visibleFlags() {
		names = append(names, flag.Names()...)
	}
	hint := didYouMean("--", closest(name, names))
	if hint == "" && cmd.args != "" {
		hint = "; if it is text, put -- before it"
	}
	return cmd.misuse("unknown flag --%s%s", brief(name, 40), hint)
}

func didYouMean(prefix, suggestion string) string {
	if suggestion == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean `%s%s`?", prefix, suggestion)
}
