package cli

import (
	"fmt"

	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
)

func failureStatsCommand() *command {
	return &command{
		name: "stats", summary: "Show how often errors came back, and how often the agent was given the fix",
		about:    "The filters choose lessons, whose counts then cover their whole life. --limit applies to the list of errors.",
		examples: []string{"failure stats --project ."},
		flags:    selectionFlags(),
		run: func(c *call) error {
			which, err := c.selection()
			if err != nil {
				return err
			}
			return use(c, func(k *kernel.Kernel) (failure.Stats, error) {
				return failure.Count(c.ctx, k, which)
			}, c.showFailureStats)
		},
	}
}

func (c *call) showFailureStats(s failure.Stats) {
	c.printf("Lessons: %d, %d with a fix\nFailures: %d\nRecurrences: %d, %d answered by a hook\nPasses with nothing changed: %d\n",
		s.Lessons, s.Fixed, s.Occurrences, s.Recurrences, s.Answered, s.FlakyPasses)
	for _, r := range s.Recurring {
		missing := "no fix yet"
		if r.Fixed {
			missing = ""
		}
		c.printf("\n%s%s", heading(r.ID, "came back "+count(r.Recurrences, "time"),
			fmt.Sprintf("%d answered", r.Answered), missing), detail("Error", brief(r.Error, 200)))
	}
}
