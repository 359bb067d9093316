package cli

import (
	"fmt"
	"strconv"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

func retentionCommand() *command {
	olderThan := func() urfave.Flag {
		return textFlag("older-than olderThan", "an `AGE` such as 90d, instead of the set limit")
	}
	return &command{
		name: "retention", summary: "Limit how long the recorded steps of sessions (observations) are kept",
		about: fmt.Sprintf("A session's observations go once it has been idle for %d days, or as long as you set. "+
			"The hooks see to that once a day. "+
			"Memories, lessons, episodes and the sessions themselves are never removed.", session.DefaultRetentionDays),
		examples: []string{"retention status"},
		subcommands: []*command{
			{
				name: "status", summary: "Show the limit, and how much is past it",
				examples: []string{"retention status --older-than 7d"},
				flags:    []urfave.Flag{olderThan()},
				run:      showRetention,
			},
			{
				name: "prune", summary: "Remove the observations that are past the limit",
				examples: []string{"retention prune --dry-run", "retention prune --older-than 7d --force"},
				flags: []urfave.Flag{olderThan(),
					switchFlag("dry-run dryRun", "say what would be removed, and change nothing"),
					switchFlag("force", "remove them; this cannot be undone")},
				run: prune,
			},
			{
				name: "set", args: "AGE", summary: "Set the limit, or with off keep observations until you prune them",
				examples: []string{"retention set 90d", "retention set off"},
				run:      setRetention,
			},
		},
	}
}

// olderThan returns the days of --older-than, or 0 if it was not given.
func (c *call) olderThan() (int, error) {
	if !c.flags.IsSet("older-than") {
		return 0, nil
	}
	return c.days(c.flags.String("older-than"))
}

// days reads an age such as 30d.
func (c *call) days(age string) (int, error) {
	number := strings.ToLower(strings.TrimSpace(age))
	for _, unit := range []string{"days", "day", "d"} {
		number = strings.TrimSuffix(number, unit)
	}

	days, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || days < 1 || days > session.MaxRetentionDays {
		return 0, c.command.misuse("%q is not an age: give 1 to %d days, as in 30d", brief(age, 40),
			session.MaxRetentionDays)
	}
	return days, nil
}

func describeRetention(config session.RetentionConfig, days int) string {
	automatic := "off"
	if config.Automatic {
		automatic = "after " + count(config.Days, "day")
	}
	return fmt.Sprintf("Runtime retention: %s\nAutomatic pruning: %s\n", count(days, "day"), automatic)
}

func showRetention(c *call) error {
	days, err := c.olderThan()
	if err != nil {
		return err
	}

	return use(c, func(k *kernel.Kernel) (session.Retention, error) {
		return session.ReadRetention(c.ctx, k, days)
	}, func(r session.Retention) {
		c.printf("%sRaw session logs: %d\nEligible for prune: %d\nEligible bytes: %d\n",
			describeRetention(r.Config, r.Days), r.LogCount, r.EligibleCount, r.EligibleBytes)
	})
}

func prune(c *call) error {
	days, err := c.olderThan()
	if err != nil {
		return err
	}

	dryRun := c.flags.Bool("dry-run")
	verb := "Pruned"
	if dryRun {
		verb = "Would prune"
	} else if !c.flags.Bool("force") {
		return c.command.misuse("pruning cannot be undone: look with --dry-run, then give --force")
	}

	return use(c, func(k *kernel.Kernel) (session.Pruned, error) {
		return session.Prune(c.ctx, k, days, dryRun)
	}, func(p session.Pruned) {
		c.printf("%s %s: %s, %s\n%s", verb, count(p.Matched, "raw session log"), count(p.Observations, "observation"),
			count(p.Bytes, "byte"),
			detail("Sessions", strings.Join(p.Sessions, ", ")))
		if p.Evidence > 0 {
			c.printf("%s %s that never came back\n", verb, count(p.Evidence, "failure"))
		}
	})
}

func setRetention(c *call) (err error) {
	days := 0
	if c.arg(0) != "off" {
		if days, err = c.days(c.arg(0)); err != nil {
			return err
		}
	}

	return use(c, func(k *kernel.Kernel) (session.RetentionConfig, error) {
		return session.SetRetention(c.ctx, k, days)
	},
		func(config session.RetentionConfig) { c.printf("%s", describeRetention(config, config.Days)) })
}
