package cli

import (
	"fmt"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"
)

// command is one entry of the command tree. Help, completion and the manual are made from it.
type command struct {
	name    string
	aliases []string
	// args names the arguments, and so sets how many there may be: "ID" is
	// required, "[DIR]" is optional, and "ID..." or "[TEXT...]" repeats.
	args string
	// summary is one line without a full stop. about adds whole sentences.
	summary, about string
	// examples are command lines without the program's name.
	examples []string
	// flags need not list --json, which every command has.
	flags []urfave.Flag
	run   func(*call) error
	// subcommands may stand beside run, which then takes any other first argument.
	subcommands []*command

	// skipsImport keeps the command from carrying out a pending import.
	skipsImport bool
	// skipsIndexUpkeep keeps it from refreshing the search index afterwards.
	skipsIndexUpkeep bool
	hidden           bool

	// heading is the group that a top-level command is listed in. Those of daily use have none.
	heading string
	parent  *command
}

// under lists commands beneath one heading of the top-level help.
func under(heading string, commands ...*command) []*command {
	for _, cmd := range commands {
		cmd.heading = heading
	}
	return commands
}

// link completes a tree: it sets the parents and adds the flags that all commands have.
func (cmd *command) link() *command {
	if cmd.run != nil && cmd.flag("json") == nil {
		cmd.flags = append(slices.Clip(cmd.flags), switchFlag("json", "print the result as JSON"))
	}
	for _, sub := range cmd.subcommands {
		sub.parent = cmd
		sub.link()
	}
	return cmd
}

// words returns the names that lead to the command, the program's first.
func (cmd *command) words() []string {
	if cmd.parent == nil {
		return []string{program}
	}
	return append(cmd.parent.words(), cmd.name)
}

func (cmd *command) path() string { return strings.Join(cmd.words(), " ") }

func (cmd *command) subcommand(name string) *command {
	for _, sub := range cmd.subcommands {
		if sub.name == name || slices.Contains(sub.aliases, name) {
			return sub
		}
	}
	return nil
}

func (cmd *command) visibleSubcommands() []*command {
	return slices.DeleteFunc(slices.Clone(cmd.subcommands), func(sub *command) bool { return sub.hidden })
}

func (cmd *command) flag(name string) urfave.Flag {
	for _, flag := range cmd.flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

func (cmd *command) visibleFlags() []urfave.Flag {
	return slices.DeleteFunc(slices.Clone(cmd.flags), func(flag urfave.Flag) bool {
		return !flag.(urfave.VisibleFlag).IsVisible()
	})
}

// misuse is the error for a command line that the help would have got right.
func (cmd *command) misuse(format string, args ...any) error {
	return fmt.Errorf("%s\nSee `%s --help`", fmt.Sprintf(format, args...), cmd.path())
}

// bind returns the command as urfave/cli runs it, for one call.
func (cmd *command) bind(c *call) *urfave.Command {
	bound := &urfave.Command{
		Name: cmd.name, Usage: cmd.summary, Flags: cmd.flags, HideHelp: true,
		OnUsageError: func(_ *urfave.Context, err error, _ bool) error { return cmd.misuse("%v", err) },
		Action: func(parsed *urfave.Context) error {
			c.flags = parsed
			c.args = parsed.Args().Slice()
			return cmd.run(c)
		},
	}

	if cmd != c.command { // the arguments of the chosen command are never subcommands
		for _, sub := range cmd.subcommands {
			bound.Subcommands = append(bound.Subcommands, sub.bind(c))
		}
	}
	return bound
}
