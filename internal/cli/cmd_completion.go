package cli

import (
	"embed"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"
)

// The scripts only pass the words on to __complete, so they never go out of date.
//
//go:embed completion
var completionScripts embed.FS

func completionCommand() *command {
	shell := func(name, example string) *command {
		return &command{
			name: name, summary: "Print the completion script for " + name, examples: []string{example},
			run: func(c *call) error {
				script, err := completionScripts.ReadFile("completion/" + name)
				if err != nil {
					return err
				}
				if c.wantsJSON() {
					return c.printJSON(map[string]string{"shell": name, "script": string(script)})
				}
				c.printf("%s", script)
				return nil
			},
		}
	}
	return &command{
		name: "completion", summary: "Print a script that lets a shell complete commands and flags",
		about:    "Put the line for your shell in its start-up file. It serves both " + program + " and ak.",
		examples: []string{`eval "$(agent-kernel completion bash)"`},
		subcommands: []*command{
			shell("bash", `eval "$(agent-kernel completion bash)"`),
			shell("zsh", `eval "$(agent-kernel completion zsh)"`),
			shell("fish", "agent-kernel completion fish | source"),
			shell("powershell", "agent-kernel completion powershell | Out-String | Invoke-Expression"),
		},
	}
}

func completeCommand() *command {
	return &command{
		name:    "__complete",
		args:    "[WORD...]",
		summary: "Print what could follow the words of a command line",
		hidden:  true,
		flags:   []urfave.Flag{textFlag("word", "the `START` of the word to complete")},
		run: func(c *call) error {
			word := c.flags.String("word")
			for _, candidate := range candidates(c.root, c.args, word) {
				if strings.HasPrefix(candidate, word) {
					c.printf("%s\n", candidate)
				}
			}
			return nil
		},
	}
}

// candidates returns the words that may come after before, each with a description after a tab if it has one.
func candidates(root *command, before []string, word string) (found []string) {
	before = slices.DeleteFunc(slices.Clone(before),
		func(w string) bool { return w == "=" }) // bash splits --flag=value
	line := sortLine(root, before)
	cmd := line.command

	if len(line.flags) > 0 {
		last := line.flags[len(line.flags)-1]
		flag := cmd.flag(last.name)
		if flag != nil && takesValue(flag) && !last.hasValue {
			chosen, _ := flag.(choice)
			return chosen.values
		}
	}

	if strings.HasPrefix(word, "-") {
		for _, flag := range cmd.visibleFlags() {
			found = append(found, "--"+flag.Names()[0]+"\t"+describeFlag(flag).Text)
		}
		return append(found, "--help\tshow the help")
	}

	if len(line.args) == 0 {
		for _, sub := range cmd.visibleSubcommands() {
			found = append(found, sub.name+"\t"+sub.summary)
		}
	}
	return found
}
