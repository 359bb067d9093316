package cli

import (
	"fmt"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
	"agent-kernel/search"
)

func impactCommand() *command {
	return &command{
		name: "impact", summary: "Show what hooks have told your agents, and what followed",
		about: "It counts sessions: those that were told of a mistake in advance or at its failure, and those that made " +
			"it anyway. For each rule it counts reminders and blocks. It looks back as far as observations are kept.",
		examples: []string{"impact --since 7d", "impact --project ."},
		flags: []urfave.Flag{
			textFlag("since", "not before `WHEN`: 2026-01-31, a timestamp, or an age such as 7d"),
			textFlag("project", "only this `PROJECT`: an id, a name or a folder"),
		},
		run: func(c *call) error {
			which, err := c.selection()
			if err != nil {
				return err
			}
			return use(c, func(k *kernel.Kernel) (failure.Impact, error) {
				return failure.ImpactOf(c.ctx, k, which)
			}, c.showImpact)
		},
	}
}

func (c *call) showImpact(impact failure.Impact) {
	c.printf("Mistakes told in advance: %d, of which %d were made anyway\n", impact.ToldInAdvance, impact.RepeatedAnyway)
	c.printf("Failures answered: %d, of which %d then ended\n", impact.Answered, impact.Ended)
	c.printf("Tokens injected: %d, in %s\n", impact.Tokens, count(impact.Sessions, "session"))
	c.printf("Guard stops: %d\n", impact.GuardStops)
	c.printf("Rules that met an action: %s\n", describeBreaches(impact.Breaches))

	c.showShares("Lessons that were told", impact.Lessons)
	c.showShares("Rules that were told", impact.Rules)
	c.showShares("Lessons that were never told", impact.SilentLessons)
	c.showShares("Rules that no hook told (a guidance file may hold them)", impact.SilentRules)
}

func (c *call) showShares(title string, shares []failure.RecordImpact) {
	const mostShown = 10
	if len(shares) == 0 {
		return
	}

	c.printf("\n%s:\n", title)
	for _, share := range shares[:min(len(shares), mostShown)] {
		c.printf("  %s  %s\n", search.ShortID(share.ID), brief(share.Title, 200))

		var facts []string
		if share.ToldInAdvance > 0 {
			facts = append(facts, fmt.Sprintf("%d told in advance, %d made it anyway", share.ToldInAdvance,
				share.RepeatedAnyway))
		}
		if share.Answered > 0 {
			facts = append(facts, fmt.Sprintf("%d answered, %d then ended", share.Answered, share.Ended))
		}
		if share.Breaches != (failure.Breaches{}) {
			facts = append(facts, describeBreaches(share.Breaches))
		}
		if share.Sessions > 0 {
			c.printf("    %s\n", strings.Join(append([]string{count(share.Sessions, "session")}, facts...), "; "))
		}
	}

	if len(shares) > mostShown {
		c.printf("  and %d more, which --json lists\n", len(shares)-mostShown)
	}
}

func describeBreaches(b failure.Breaches) string {
	return count(b.Reminders, "reminder") + ", " + count(b.Blocks, "block")
}

// showMistakes lists a project's recurring mistakes, as a session's start tells them.
func (c *call) showMistakes(mistakes []failure.Mistake) {
	if len(mistakes) == 0 {
		return
	}

	c.printf("\nAgents keep making these mistakes here, and will be told of them at each start:\n")
	for _, mistake := range mistakes {
		c.printf("%s  Made in %s.\n", mistake.Describe(), count(mistake.Sessions, "session"))
	}
}
