package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/recall"
	"agent-kernel/internal/route/classify"
	"agent-kernel/search"
)

func contextFlags() []urfave.Flag {
	return []urfave.Flag{
		textFlag("query q", "the `QUERY` that says what the work is about; - reads standard input"),
		listFlag("file files", "the `FILES` that the work touches"),
		numberFlag("budget", fmt.Sprintf("at most `N` tokens (about 4 characters each), by default %d", search.DefaultBudget)),
		numberFlag("limit", "at most `N` records in each section"),
		textFlag("project project-root", "the `PROJECT`, instead of the current one: an id, a name or a folder"),
		textFlag("project-id", "the project's `ID`"),
		switchFlag("include-pending", "add proposals that nobody has approved, marked as such"),
		switchFlag("explain", "say on standard error what was chosen and what was left out"),
	}
}

func contextCommand() *command {
	return &command{
		name:    "context",
		args:    "[QUERY...]",
		summary: "Print what an agent would be told for a task",
		about: "It holds this project's approved memories and the global ones: all if they fit the token budget, " +
			"and otherwise those that the task needs most. Beside them come relevant failure lessons with their fix, " +
			"and passages of past conversations. " +
			"Without a query or files it holds the standing rules.",
		examples: []string{
			`context --query "add a payment provider" --budget 800`,
			"context --file src/cart/totals.ts",
		},
		flags: contextFlags(),
		run:   func(c *call) error { return printContext(c, c.args, nil) },
	}
}

func fileContextCommand() *command {
	return &command{
		name: "file-context", args: "[FILE...]", summary: "Print what an agent should know about some files",
		examples: []string{"file-context src/cart/totals.ts src/cart/index.ts"},
		flags:    contextFlags(),
		run: func(c *call) error {
			if len(c.args)+len(c.list("file")) == 0 {
				return c.command.misuse("FILE is missing")
			}
			return printContext(c, nil, c.args)
		},
	}
}

// contextReport is the JSON form of a context.
type contextReport struct {
	Version     string                  `json:"version"`
	Home        string                  `json:"home"`
	ProjectID   string                  `json:"projectId"`
	ProjectRoot string                  `json:"projectRoot"`
	Query       string                  `json:"query"`
	Files       []string                `json:"files"`
	Budget      int                     `json:"budget"`
	BudgetUsed  int                     `json:"budgetUsed"`
	Omitted     int                     `json:"omitted"`
	Context     string                  `json:"context"`
	Sections    map[string][]recall.Hit `json:"sections"`
	Counts      map[string]int          `json:"counts"`
	Explanation *search.Explanation     `json:"explanation,omitempty"`
	Route       *classify.Route         `json:"route,omitempty"`
}

func printContext(c *call, words, files []string) (err error) {
	request := recall.ContextRequest{
		Files:          slices.Concat(files, c.list("file")),
		Project:        cmp.Or(c.flags.String("project-id"), c.flags.String("project")),
		IncludePending: c.flags.Bool("include-pending"),
		Explain:        c.flags.Bool("explain"),
	}
	// No query is a fair question here, and an agent's shell may leave a pipe open. So a pipe is read only on request.
	if len(words) == 0 && !c.flags.IsSet("query") && c.inputFileSize() > 0 {
		words = []string{"-"}
	}
	if request.Text, _, err = c.givenText("query", words, search.MaxQueryBytes); err != nil {
		return err
	}

	if request.Budget, err = c.positive("budget"); err != nil {
		return err
	}
	if request.Limit, err = c.positive("limit"); err != nil {
		return err
	}

	k, err := c.kernel()
	if err != nil {
		return err
	}

	b, err := recall.Context(c.ctx, k, request)
	if err != nil {
		return err
	}
	if c.wantsJSON() {
		return c.printJSON(c.contextReport(k.Home(), request.Text, b))
	}

	c.explain(b.Explanation)
	if route := c.explainedRoute(request.Text); route != nil {
		c.notify(route.Explain())
	}
	for _, hit := range slices.Concat(b.Rules, b.Lessons, b.Episodes, b.Pending) {
		if request.Explain {
			c.notify(fmt.Sprintf("Chose %s (score %.3g): %s", hit.Record.RecordID(), hit.Score,
				strings.Join(hit.Why, "; ")))
		}
	}

	if isTerminal(c.options.Stdout) {
		b.Text = harmless(b.Text)
		if b.Text == "" {
			c.notify("Nothing that is stored applies, or fits the budget.")
		}
	}
	_, err = c.stdout.WriteString(b.Text)
	return err
}

func (c *call) contextReport(home, query string, b recall.Briefing) contextReport {
	// The npm tool's two commands name their sections differently.
	sections := map[string][]recall.Hit{
		"failureLessons":   b.Lessons,
		"episodes":         b.Episodes,
		"pendingProposals": b.Pending,
	}

	if c.command.name == "context" {
		sections["approvedRules"], sections["guardWarnings"] = b.Rules, []recall.Hit{}
	} else {
		sections["approvedMemory"] = b.Rules
		sections["guardPolicies"] = []recall.Hit{}
		sections["sessionObservations"] = []recall.Hit{}
	}

	counts := map[string]int{}
	for name, hits := range sections {
		counts[name] = len(hits)
	}

	return contextReport{
		Version:     c.options.Version,
		Home:        home,
		ProjectID:   b.ProjectID,
		ProjectRoot: b.Root,
		Query:       query,
		Files:       b.Files,
		Budget:      b.Budget,
		BudgetUsed:  b.Tokens,
		Omitted:     b.Omitted,
		Context:     b.Text,
		Sections:    sections,
		Counts:      counts,
		Explanation: b.Explanation,
		Route:       c.explainedRoute(query),
	}
}
