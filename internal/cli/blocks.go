package cli

import (
	"strconv"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/visible"
	"agent-kernel/search"
)

func blockFlags(more ...urfave.Flag) []urfave.Flag {
	return append([]urfave.Flag{
		switchFlag("block", "stop an agent that does what the text forbids, instead of reminding it"),
		listFlag("block-pattern", "stop this `PATTERN`: run:COMMAND, write:CODE or edit:PATH; give the flag once for each"),
	}, more...)
}

func (c *call) blocking() memory.Blocking {
	b := memory.Blocking{Forbidden: c.flags.Bool("block"), Off: c.flags.Bool("unblock")}
	if c.flags.IsSet("block-pattern") {
		b.Patterns = c.flags.StringSlice("block-pattern") // whole, since code has commas
	}
	return b
}

// showBans says what a rule blocks and reminds on, and how to change that.
func (c *call) showBans(m *db.Memory) {
	var blocked, reminded []string
	for _, b := range m.Bans() {
		if b.Blocks {
			blocked = append(blocked, b.String())
		} else {
			reminded = append(reminded, b.String())
		}
	}

	edit := program + " memory edit " + visible.Text(search.ShortID(m.ID))
	if len(blocked) > 0 {
		c.printf("  Blocks %s. To end that, run `%s --unblock`.\n", describePatterns(blocked), edit)
	}
	if len(reminded) > 0 {
		c.printf("  Reminds on %s. To block instead, run `%s --block`.\n", describePatterns(reminded), edit)
	}
}

func describePatterns(patterns []string) string {
	quoted := make([]string, len(patterns))
	for i, pattern := range patterns {
		quoted[i] = strconv.Quote(pattern)
	}
	return strings.Join(quoted, ", ")
}
