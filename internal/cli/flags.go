package cli

import (
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/text/redact"
)

// In the constructors below, names is the flag's name and then its aliases,
// separated by spaces. A word of usage in backquotes names the value in help.

func switchFlag(names, usage string) *urfave.BoolFlag {
	all := strings.Fields(names)
	return &urfave.BoolFlag{Name: all[0], Aliases: all[1:], Usage: usage}
}

func textFlag(names, usage string) *urfave.StringFlag {
	all := strings.Fields(names)
	return &urfave.StringFlag{Name: all[0], Aliases: all[1:], Usage: usage}
}

func numberFlag(names, usage string) *urfave.IntFlag {
	all := strings.Fields(names)
	return &urfave.IntFlag{Name: all[0], Aliases: all[1:], Usage: usage, Base: 10}
}

// listFlag may be repeated. Read it with call.list, or with StringSlice if commas are part of its values.
func listFlag(names, usage string) *urfave.StringSliceFlag {
	all := strings.Fields(names)
	return &urfave.StringSliceFlag{Name: all[0], Aliases: all[1:], Usage: usage, KeepSpace: true}
}

// choice is a text flag whose usual values the shell can complete. The kernel checks them.
type choice struct {
	*urfave.StringFlag
	values []string
}

// choiceFlag adds the values to the usage.
func choiceFlag(names, usage string, values []string) choice {
	return choice{textFlag(names, usage+": "+strings.Join(values, ", ")), values}
}

func takesValue(flag urfave.Flag) bool { return flag.(urfave.DocGenerationFlag).TakesValue() }

// list returns the values of a list flag, split at commas. It is nil only if the flag was not given.
func (c *call) list(name string) []string {
	if !c.flags.IsSet(name) {
		return nil
	}
	items := []string{}
	for _, value := range c.flags.StringSlice(name) {
		items = append(items, splitList(value)...)
	}
	return items
}

// splitList splits at the commas that are not inside a glob's braces or a private span.
func splitList(value string) (items []string) {
	depth := 0
	start := 0
	hidden := redact.Find(value)

	for i := 0; i <= len(value); i++ {
		for len(hidden) > 0 && i == hidden[0].Start {
			i = hidden[0].End
			hidden = hidden[1:]
		}
		switch {
		case i == len(value) || (value[i] == ',' && depth == 0):
			if item := strings.TrimSpace(value[start:i]); item != "" {
				items = append(items, item)
			}
			start = i + 1
		case value[i] == '{' && strings.Contains(value[i:], "}"):
			depth++
		case value[i] == '}' && depth > 0:
			depth--
		}
	}

	return items
}

// optional returns a text flag's value, or nil if it was not given.
func (c *call) optional(name string) *string {
	if !c.flags.IsSet(name) {
		return nil
	}
	return new(c.flags.String(name))
}

// positive returns a number flag that must be 1 or more, or 0 if it was not given.
func (c *call) positive(name string) (int, error) {
	value := c.flags.Int(name)
	if c.flags.IsSet(name) && value < 1 {
		return 0, c.command.misuse("--%s must be 1 or more, not %d", name, value)
	}
	return value, nil
}

// id returns the one id of a command that takes it as an argument or as --id.
func (c *call) id() (string, error) {
	if c.flags.IsSet("id") == (len(c.args) > 0) {
		return "", c.command.misuse("give one ID")
	}
	return c.arg(0) + c.flags.String("id"), nil
}
