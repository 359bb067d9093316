package cli

import (
	"fmt"
	"strconv"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/text/spelling"
)

// check refuses what urfave/cli would let pass and so lose text: a flag given twice, a forgotten value,
// or an argument too many.
func (l line) check() error {
	if l.command.run == nil && len(l.args) > 0 {
		return l.command.unknownCommand(l.args[0])
	}
	if err := l.checkFlags(); err != nil {
		return err
	}
	if l.wantsHelp() {
		return nil
	}

	names := strings.Fields(l.command.args)
	switch count := len(l.args); {
	case count < len(names) && !strings.HasPrefix(names[count], "["):
		return l.command.misuse("%s is missing", strings.TrimSuffix(names[count], "..."))
	case count > len(names) && !strings.Contains(l.command.args, "..."):
		extra := brief(l.args[len(names)], 40)
		return l.command.misuse("unexpected argument %q; put quotes around a value that has spaces", extra)
	}
	return nil
}

func (l line) checkFlags() error {
	cmd := l.command
	given := map[string]bool{}
	for _, typed := range l.flags {
		flag := cmd.flag(typed.name)
		if flag == nil && !cmd.takesUnlisted(typed.name) {
			return cmd.unknownFlag(typed.name)
		}
		if flag == nil || !takesValue(flag) {
			continue
		}

		name := flag.Names()[0]
		_, repeats := flag.(*urfave.StringSliceFlag)
		_, wantsNumber := flag.(*urfave.IntFlag)
		_, notANumber := strconv.Atoi(typed.value)
		switch {
		case !typed.hasValue:
			return cmd.misuse("--%s needs a value; one that is spelled like a flag goes after an equals sign",
				typed.name)
		case given[name] && !repeats:
			return cmd.misuse("--%s is given twice, and takes one value", name)
		case wantsNumber && notANumber != nil:
			return cmd.misuse("--%s needs a whole number, not %q", name, brief(typed.value, 40))
		}
		given[name] = true
	}

	return nil
}

// takesUnlisted reports whether a command takes a flag that its help does not list.
func (cmd *command) takesUnlisted(name string) bool {
	switch name {
	case "help", "h", "json":
		return true
	case "version", "v":
		return cmd.parent == nil
	}
	return false
}

func (cmd *command) unknownCommand(name string) error {
	var names []string
	for _, sub := range cmd.visibleSubcommands() {
		names = append(names, sub.name)
		names = append(names, sub.aliases...)
	}
	suggestion := spelling.Closest(name, names)

	// The word may be right, and only lack its group.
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

	hint := didYouMean("--", spelling.Closest(name, names))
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
