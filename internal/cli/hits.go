package cli

import (
	"fmt"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/recall"
	"agent-kernel/search"
)

func (c *call) showHits(hits []recall.Hit, none string) {
	colour := wantsColour(c.options.Stdout)
	for _, hit := range hits {
		_, _ = c.stdout.WriteString(describeHit(hit, colour)) // Flush reports a failure
	}
	if len(hits) == 0 {
		c.printf("%s\n", none)
	}
}

// describeHit returns text that is harmless already, so that its colour survives.
func describeHit(hit recall.Hit, colour bool) string {
	var before, after, stale string
	if hit.Stale {
		stale = staleMark
	}

	snippet := "  " + highlighted(hit.Snippet, hit.Highlights, colour) + "\n"
	switch record := hit.Record.(type) {
	case *db.Memory:
		before = statementHeading(&record.Statement, stale)
		snippet = inWhole(record.Text, hit, colour)
		after = statementLabels(&record.Statement)
	case *db.Proposal:
		before = statementHeading(&record.Statement, "not approved")
		snippet = inWhole(record.Text, hit, colour)
	case *db.Lesson:
		match := string(hit.Match)
		if hit.Match == search.MatchSame {
			match = "same error"
		}
		before = lessonHeading(record, match) + lessonDetails(record)
		snippet = ""
	case *db.Episode:
		before = episodeHeading(record)
		if record.TitleEnd(hit.Snippet) == 0 {
			before += detail("", brief(record.Title, 200))
		}
		if hit.Snippet == "" {
			snippet = ""
		}
	}

	if len(hit.Why) > 0 {
		after += detail(fmt.Sprintf("Score %.3g", hit.Score), strings.Join(hit.Why, "\n"))
	}
	return harmless(before) + snippet + harmless(after)
}

// inWhole shows a hit's snippet within its whole text, because half a rule can mislead.
func inWhole(text string, hit recall.Hit, colour bool) string {
	passage := highlighted(hit.Snippet, hit.Highlights, colour)
	if len(text) <= 1000 {
		const ellipses = "… "
		passage = strings.Replace(harmless(brief(text, len(text))), harmless(strings.Trim(hit.Snippet, ellipses)),
			strings.Trim(passage, ellipses), 1)
	}
	return "  " + passage + "\n"
}

func highlighted(text string, ranges [][2]int, colour bool) string {
	if !colour {
		return harmless(text)
	}

	var marked strings.Builder
	at := 0
	for _, r := range ranges {
		if r[0] >= at && r[0] < r[1] && r[1] <= len(text) {
			marked.WriteString(harmless(text[at:r[0]]) + "\x1b[1;33m" + harmless(text[r[0]:r[1]]) + "\x1b[0m")
			at = r[1]
		}
	}
	return marked.String() + harmless(text[at:])
}

const staleMark = "STALE: its files are gone"
