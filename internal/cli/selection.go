package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/kernel"
)

// selectionFlags are the flags of every list and search, after those that only one kind has.
func selectionFlags(own ...urfave.Flag) []urfave.Flag {
	return append(own,
		textFlag("project", "only this `PROJECT`: an id, a name or a folder"),
		textFlag("agent from", "only records made by this `AGENT`"),
		listFlag("tag tags", "only records with all these `TAGS`"),
		textFlag("since", "not before `WHEN`: 2026-01-31, a timestamp, or an age such as 7d"),
		textFlag("until", "not after `WHEN`; a date includes its whole day"),
		numberFlag("limit", "at most `N` records"))
}

func fileFilterFlag() urfave.Flag {
	return listFlag("file files", "only records that name any of these `FILES`")
}

// selection reads selectionFlags, and whichever of the kinds' own flags the command has.
func (c *call) selection() (s kernel.Selection, err error) {
	s = kernel.Selection{
		Project: c.flags.String("project"),
		Agent:   c.flags.String("agent"),
		Tags:    c.list("tag"),
		Files:   c.list("file"),
		Type:    c.flags.String("type"),
		Level:   c.flags.String("level"),
		Scope:   c.flags.String("scope"),
		Status:  c.flags.String("status"),
	}

	if s.Since, _, err = readMoment(c.flags.String("since"), time.Now()); err != nil {
		return s, c.command.misuse("--since: %v", err)
	}
	if _, s.Until, err = readMoment(c.flags.String("until"), time.Now()); err != nil {
		return s, c.command.misuse("--until: %v", err)
	}
	s.Limit, err = c.positive("limit")
	return s, err
}

// readMoment returns when the named year, month, day or instant starts, and when the next one does.
// Times without a zone are in now's.
func readMoment(text string, now time.Time) (start, next time.Time, err error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return start, next, nil
	}

	switch text {
	case "today":
		text = now.Format(time.DateOnly)
	case "yesterday":
		text = now.AddDate(0, 0, -1).Format(time.DateOnly)
	}

	for _, form := range []struct {
		layout              string
		years, months, days int
		length              time.Duration
	}{
		{layout: "2006", years: 1}, {layout: "2006-01", months: 1}, {layout: time.DateOnly, days: 1},
		{layout: "2006-01-02T15:04", length: time.Minute}, {layout: "2006-01-02T15:04Z07:00", length: time.Minute},
		{layout: "2006-01-02T15:04:05", length: time.Millisecond}, {layout: time.RFC3339, length: time.Millisecond},
	} {
		start, err = time.ParseInLocation(form.layout, strings.Replace(text, " ", "T", 1), now.Location())
		if err == nil {
			return start, start.AddDate(form.years, form.months, form.days).Add(form.length), nil
		}
	}

	if count, err := strconv.ParseUint(text[:len(text)-1], 10, 16); err == nil {
		n := int(count)
		if then, known := map[byte]time.Time{
			'm': now.Add(-time.Duration(n) * time.Minute), 'h': now.Add(-time.Duration(n) * time.Hour),
			'd': now.AddDate(0, 0, -n), 'w': now.AddDate(0, 0, -7*n), 'y': now.AddDate(-n, 0, 0),
		}[text[len(text)-1]]; known {
			return then, then, nil
		}
	}

	return start, next, fmt.Errorf("%q is not a time: use a date (2026-01-31), "+
		"a timestamp (2026-01-31T09:30:00Z) or an age (30m, 12h, 7d, 2w, 1y)",
		brief(text, 40))
}

// listing returns the run function of a command that lists a selection.
func listing[T any](
	none string,
	list func(context.Context, *kernel.Kernel, kernel.Selection) ([]T, error),
	describe func(T) string,
) func(*call) error {
	return func(c *call) error {
		which, err := c.selection()
		if err != nil {
			return err
		}

		return use(c, func(k *kernel.Kernel) ([]T, error) { return list(c.ctx, k, which) }, func(records []T) {
			for _, record := range records {
				c.printf("%s", describe(record))
			}
			if len(records) == 0 {
				c.printf("%s\n", none)
			}
		})
	}
}
