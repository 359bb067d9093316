package cli

import (
	"context"
	"slices"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/hook"
	"agent-kernel/internal/host"
	"agent-kernel/internal/text/markdown/commonmark"
)

func hookCommand() *command {
	var hosts []string
	for _, name := range host.All() {
		hosts = append(hosts, string(name))
	}

	return &command{
		name: "hook", args: "[EVENT]", summary: "Answer one event of a coding agent, read from standard input",
		about: "Agents call this; `" + program + " enforce install` sets that up, with the faster agent-kernel-hook. " +
			"The event can be left out if the payload names it, and the default host is claude. " +
			"It prints nothing when it has nothing to say, and always exits with 0: " +
			"errors go to logs/hooks.jsonl in the store's folder.",
		examples: []string{"hook PreToolUse --host codex < payload.json"},
		flags:    []urfave.Flag{choiceFlag("host", "the `HOST` that sends the event", hosts)},
		run: func(c *call) error { // only when a flag comes before the command's name
			args := c.args
			if c.flags.IsSet("host") {
				args = append(args, "--host", c.flags.String("host"))
			}
			runHook(c.ctx, c.options, args)
			return nil
		},
	}
}

// isHookCall spots a hook before the command line is read, because a usage error's exit code would be a verdict.
func isHookCall(args []string) bool {
	return len(args) > 0 && args[0] == "hook" && !slices.Contains(args, "--help") && !slices.Contains(args, "-h")
}

func runHook(ctx context.Context, options Options, args []string) {
	hook.Run(ctx, hook.Options{
		Args:      args,
		Stdin:     options.Stdin,
		Stdout:    options.Stdout,
		Upgrade:   options.Upgrade,
		Index:     options.Index,
		LoadModel: options.LoadModel,
		Markdown:  commonmark.Parser{},
	})
}
