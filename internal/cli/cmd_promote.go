package cli

import (
	"cmp"
	"fmt"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
)

// promotionFlags are the ones that `failure learn` does not have from capturing.
func promotionFlags() []urfave.Flag {
	return []urfave.Flag{
		choiceFlag("as to", "the `KIND` of memory", failure.PromotionTargets()),
		textFlag("pattern", "with --as guard, the `REGEXP` of the commands to block; by default the lesson's own"),
		choiceFlag("level", "the memory's `LEVEL`", db.Levels()),
		textFlag("reason", "`WHY` it should be remembered"),
	}
}

func proposalFlags(more ...urfave.Flag) []urfave.Flag {
	return append(append(promotionFlags(),
		choiceFlag("scope", "the memory's `SCOPE`", db.Scopes()),
		textFlag("from agent", "the `AGENT` that proposes"),
		listFlag("tags tag", "`TAGS` to find it by"),
		listFlag("targets", "the `AGENTS` that it is meant for")), more...)
}

func (c *call) promotion() failure.Promotion {
	return failure.Promotion{
		As:      c.flags.String("as"),
		From:    c.flags.String("from"),
		Scope:   c.flags.String("scope"),
		Level:   c.flags.String("level"),
		Reason:  c.flags.String("reason"),
		Targets: c.list("targets"),
		Tags:    c.list("tags"),
		Pattern: c.flags.String("pattern"),
	}
}

func patternFlags() []urfave.Flag {
	return []urfave.Flag{
		numberFlag("min-count", fmt.Sprintf("at least `N` occurrences, by default %d", failure.DefaultPatternCount)),
		textFlag("project", "only the lessons of this `PROJECT`"),
	}
}

func (c *call) patternQuery() (failure.PatternQuery, error) {
	minCount, err := c.positive("min-count")
	return failure.PatternQuery{
		Project:         c.flags.String("project"),
		MinCount:        minCount,
		IncludeRejected: c.flags.Bool("include-rejected"),
	}, err
}

func promotionCommands() []*command {
	return []*command{
		{
			name: "propose", aliases: []string{"promote"}, args: "ID", summary: "Propose a lesson as a memory",
			about: "It waits in the inbox like any proposal, on behalf of the lesson's agent. " +
				"A policy is critical by default.",
			examples: []string{"failure propose 6f3c21 --as rule --scope project"},
			flags:    proposalFlags(),
			run: func(c *call) error {
				return use(c, func(k *kernel.Kernel) (memory.Saved, error) {
					return failure.PromoteLesson(c.ctx, k, c.arg(0), c.promotion())
				}, c.showSaved)
			},
		},
		{
			name: "patterns", summary: "Show what keeps going wrong, across commands and projects",
			about:    "A pattern is the lessons that share an error, an error code or a cause.",
			examples: []string{"failure patterns --min-count 5"},
			flags: append(patternFlags(),
				textFlag("show", "only the pattern with this `ID`"),
				textFlag("reject", "hide the pattern with this `ID` as a coincidence"),
				textFlag("reason", "`WHY` it is rejected"),
				textFlag("restore", "show the rejected pattern with this `ID` again"),
				switchFlag("include-rejected", "show rejected patterns too")),
			run: patterns,
		},
		{
			name: "propose-pattern", args: "ID", summary: "Propose a pattern's lessons as one memory",
			examples: []string{"failure propose-pattern 9b1e77 --as workflow"},
			flags:    proposalFlags(patternFlags()...),
			run: func(c *call) error {
				query, err := c.patternQuery()
				if err != nil {
					return err
				}
				return use(c, func(k *kernel.Kernel) (memory.Saved, error) {
					return failure.PromotePattern(c.ctx, k, c.arg(0), query, c.promotion())
				}, c.showSaved)
			},
		},
	}
}

// patternReport is the JSON form of `failure patterns`.
type patternReport struct {
	MinCount     int                `json:"minCount"`
	PatternCount int                `json:"patternCount"`
	Patterns     []*failure.Pattern `json:"patterns"`
}

func patterns(c *call) error {
	query, err := c.patternQuery()
	if err != nil {
		return err
	}

	reject := c.flags.String("reject")
	restore := c.flags.String("restore")
	show := c.flags.String("show")

	switch id := cmp.Or(reject, restore, show); {
	case id != reject+restore+show:
		return c.command.misuse("give only one of --show, --reject and --restore")
	case show != "":
		return use(c, func(k *kernel.Kernel) (*failure.Pattern, error) {
			return failure.FindPattern(c.ctx, k, id, query)
		}, c.showPattern)
	case id != "":
		return use(c, func(k *kernel.Kernel) (*failure.Pattern, error) {
			return failure.JudgePattern(c.ctx, k, id, reject != "", c.flags.String("reason"))
		}, func(p *failure.Pattern) {
			if reject != "" {
				c.printf("Rejected failure pattern: %s\n", p.ID)
			} else {
				c.printf("Restored failure pattern: %s\n", p.ID)
			}
		})
	}

	return use(c, func(k *kernel.Kernel) (patternReport, error) {
		found, err := failure.Patterns(c.ctx, k, query)
		return patternReport{cmp.Or(query.MinCount, failure.DefaultPatternCount), len(found), found}, err
	}, func(report patternReport) {
		for _, p := range report.Patterns {
			c.showPattern(p)
		}
		if report.PatternCount == 0 {
			c.printf("No recurring failure patterns found at min-count %d\n", report.MinCount)
		}
	})
}

func (c *call) showPattern(p *failure.Pattern) {
	c.printf("%s", heading(p.ID, p.Status, "same "+strings.ReplaceAll(p.SignalType, "-", " "),
		count(p.Occurrences, "time")+" in "+count(p.LessonCount, "lesson")))
	c.printf("%s", detail("", p.Label))
	for _, row := range []struct {
		label string
		items []string
	}{{"Commands", p.Commands}, {"Projects", p.Projects}, {"Fixes", p.Fixes}, {"Lessons", p.LessonIDs}} {
		c.printf("%s", detail(row.label, brief(strings.Join(row.items, "; "), 400)))
	}
}
