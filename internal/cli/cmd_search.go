package cli

import (
	"context"
	"fmt"
	"reflect"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/search"
)

const aboutQueries = "Ask in plain words: none is required, and typos are forgiven. " +
	"A query wholly in double quotes is an exact phrase, and an id finds its record. " +
	"All projects are searched, the current one first. The ten best are shown, unless --limit says otherwise."

func queryFlags(filters []urfave.Flag) []urfave.Flag {
	return append([]urfave.Flag{
		textFlag("query q", "the `QUERY`, instead of arguments; - reads standard input"),
		switchFlag("explain", "say how the query was read, and why each record ranks where it does"),
	}, filters...)
}

// question reads a search's query and filters. Files are a query of their own, so with them standard input is left
// alone.
func (c *call) question() (q recall.Question, err error) {
	if q.Selection, err = c.selection(); err != nil {
		return q, err
	}

	q.Explain = c.flags.Bool("explain")
	text, given, err := c.givenText("query", c.args, kernel.MaxEvidenceBytes)
	if !given && len(q.Files) == 0 {
		text, err = c.text("query", kernel.MaxEvidenceBytes)
	}
	if err == nil && !given && text == "" && reflect.DeepEqual(q.Selection, kernel.Selection{Limit: q.Limit}) {
		err = c.command.misuse("there is nothing to search for: give a query, or pipe one in")
	}
	q.Text = text
	return q, err
}

// searching returns the run function of a command that searches one kind.
func searching(
	none string,
	ask func(context.Context, *kernel.Kernel, recall.Question) (recall.Found, error),
) func(*call) error {
	return func(c *call) error {
		question, err := c.question()
		if err != nil {
			return err
		}

		return use(c, func(k *kernel.Kernel) ([]recall.Hit, error) {
			found, err := ask(c.ctx, k, question)
			c.explain(found.Explanation)
			return found.Hits, err
		}, func(hits []recall.Hit) {
			if len(hits) > 0 && hits[0].Match == search.MatchRelated {
				c.printf("No lesson is about this very error. These are related:\n")
			}
			c.showHits(hits, none)
		})
	}
}

// explain writes to standard error, so that the output keeps its shape and its budget.
func (c *call) explain(e *search.Explanation) {
	if e == nil {
		return
	}
	for _, note := range e.Notes {
		c.notify(note)
	}
	for _, omitted := range e.LeftOut {
		c.notify(fmt.Sprintf("Left out %s (score %.3g): %s", omitted.ID, omitted.Score, omitted.Reason))
	}
}

// searchReport is the JSON form of `search`.
type searchReport struct {
	Version string       `json:"version"`
	Query   string       `json:"query"`
	Count   int          `json:"count"`
	Results []recall.Hit `json:"results"`
	// Budget and BudgetUsed are null unless a budget was given.
	Budget      *int                `json:"budget"`
	BudgetUsed  *int                `json:"budgetUsed"`
	Explanation *search.Explanation `json:"explanation,omitempty"`
}

func searchCommand() *command {
	return &command{
		name: "search", args: "[QUERY...]", summary: "Search rules, known errors, past conversations and proposals",
		about:    aboutQueries + " With --json, the records are under the key \"results\".",
		examples: []string{`search "why do we pin the linter?"`, "search deadlock --type failure --since 30d"},
		flags: queryFlags(selectionFlags(
			choiceFlag("type", "only this `KIND`, or memories of this type",
				append(recall.SearchKinds(), db.MemoryTypes()...)),
			listFlag("file", "only records that name any of these `FILES`"),
			switchFlag("files", "read the query as file names"),
			switchFlag("commands", "look only in the commands of failure lessons"),
			numberFlag("budget", "show only the results that fit in `N` tokens"))),
		run: searchAll,
	}
}

func searchAll(c *call) error {
	question, err := c.question()
	if err != nil {
		return err
	}

	budget, err := c.positive("budget")
	if err != nil {
		return err
	}

	report := searchReport{Version: c.options.Version, Query: question.Text}
	question.InCommands = c.flags.Bool("commands")
	if c.flags.Bool("files") {
		question.Files = append(question.Files, splitList(question.Text)...)
		question.Text = ""
	}

	matches := 0
	return use(c, func(k *kernel.Kernel) (searchReport, error) {
		found, err := recall.Search(c.ctx, k, question)
		matches = len(found.Hits)
		if budget > 0 {
			var texts []string
			for _, hit := range found.Hits {
				texts = append(texts, describeHit(hit, false))
			}
			fitting, used := recall.Fit(k, texts, budget)
			found.Hits = found.Hits[:fitting]
			report.Budget = &budget
			report.BudgetUsed = &used
		}

		report.Results = found.Hits
		report.Count = len(found.Hits)
		report.Explanation = found.Explanation
		return report, err
	}, func(report searchReport) {
		c.explain(report.Explanation)
		if report.Count > 0 || matches == 0 {
			c.showHits(report.Results, "No matching local records.")
		}
		if report.Count < matches {
			c.notify(fmt.Sprintf("%s did not fit the budget.", count(matches-report.Count, "result")))
		}
	})
}
