package cli

import (
	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/route"
	"agent-kernel/internal/route/classify"
	"agent-kernel/search"
)

func routeCommand() *command {
	return &command{
		name:    "route",
		args:    "[TASK...]",
		summary: "Say what kind of work a task is, how long and how risky, and why",
		about: "It needs no model. For risky or long work it also prints what a hook tells the agent: " +
			"one line, and a pack (a page of advice) for that kind of work. The task may come from standard input.",
		examples: []string{`route "Drop the orders table in production"`, "route --off"},
		flags: []urfave.Flag{
			textFlag("text", "the `TASK`, instead of an argument; - reads standard input"),
			switchFlag("off", "stop hooks from routing prompts, in all your projects"),
			switchFlag("on", "let them route again"),
		},
		run: func(c *call) error {
			if c.flags.Bool("on") || c.flags.Bool("off") {
				return switchRouting(c)
			}
			return printRoute(c)
		},
	}
}

// explainedRoute returns the route of a query if --explain asks for it, and otherwise nil.
func (c *call) explainedRoute(query string) *classify.Route {
	if !c.flags.Bool("explain") || query == "" {
		return nil
	}
	return new(classify.Prompt(query))
}

func switchRouting(c *call) error {
	on := c.flags.Bool("on")
	if (on && c.flags.Bool("off")) || len(c.args) > 0 || c.flags.IsSet("text") {
		return c.command.misuse("give only one of a task, --on and --off")
	}

	return use(c, func(k *kernel.Kernel) (route.Switch, error) {
		return route.SetEnabled(c.ctx, k, on)
	}, func(s route.Switch) {
		if s.Enabled {
			c.printf("Routing is on.\n")
		} else {
			c.printf("Routing is off.\n")
		}
	})
}

func printRoute(c *call) error {
	task, err := c.text("text", search.MaxQueryBytes)
	if err != nil {
		return err
	}

	return use(c, func(k *kernel.Kernel) (route.Advice, error) {
		return route.Task(c.ctx, k, task)
	}, func(advice route.Advice) {
		c.printf("%s\n\n", advice.Explain())
		switch {
		case !advice.Enabled:
			c.printf("Routing is off, so the agent is told nothing. `%s route --on` turns it on.\n", program)
		case advice.IsOrdinary():
			c.printf("This is ordinary work, so the agent is told nothing.\n")
		default:
			c.printf("The agent is told (pack: %s):\n%s\n", advice.Pack, advice.Text)
		}
	})
}
