package cli

import (
	"cmp"
	"context"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
)

func agentCommand() *command {
	flags := func() []urfave.Flag {
		return []urfave.Flag{
			choiceFlag("trust", "its trust `LEVEL`", kernel.TrustLevels()),
			textFlag("name", "its display `NAME`"),
			textFlag("surface", "`WHERE` it runs, such as cli or ide"),
			listFlag("aliases", "other `NAMES` that it goes by"),
		}
	}

	changing := func(
		verb string,
		change func(*kernel.Kernel, context.Context, kernel.AgentChange) (*db.Agent, error),
	) func(*call) error {
		return func(c *call) error {
			return use(c, func(k *kernel.Kernel) (*db.Agent, error) {
				return change(k, c.ctx, kernel.AgentChange{
					ID:          c.arg(0),
					DisplayName: c.flags.String("name"),
					Surface:     c.flags.String("surface"),
					Trust:       c.flags.String("trust"),
					Aliases:     c.list("aliases"),
				})
			}, func(a *db.Agent) { c.printf("%s agent %s with trust %s\n", verb, a.ID, a.TrustLevel) })
		}
	}

	return &command{
		name: "agent", summary: "Say which agents may save errors and propose rules",
		about: "A read-only agent may search. " +
			"A capture-only one may also save failures and episodes, as may any name that is not listed. " +
			"From propose-only upwards it may propose. Agents name themselves, so this catches slips, not lies.",
		examples: []string{"agent add aider --trust propose-only"},
		subcommands: []*command{
			{
				name:     "list",
				summary:  "List the built-in and registered agents",
				examples: []string{"agent list"},
				run:      listAgents,
			},
			{
				name: "show", args: "AGENT", summary: "Show one agent", examples: []string{"agent show claude"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (*db.Agent, error) {
						return k.Agent(c.ctx, c.arg(0))
					}, c.showAgent)
				},
			},
			{
				name: "add", args: "AGENT", summary: "Register an agent, by default as read-only",
				examples: []string{"agent add aider --trust propose-only"},
				flags:    flags(), run: changing("Added", (*kernel.Kernel).AddAgent),
			},
			{
				name: "set", args: "AGENT", summary: "Change an agent",
				examples: []string{"agent set cursor --trust capture-only"},
				flags:    flags(), run: changing("Updated", (*kernel.Kernel).SetAgent),
			},
			{
				name: "remove", args: "AGENT", summary: "Remove a registered agent, keeping what it saved",
				examples: []string{"agent remove aider"}, run: removeAgent,
			},
		},
	}
}

func listAgents(c *call) error {
	type registry struct {
		Agents []*db.Agent `json:"agents"`
	}
	return use(c, func(k *kernel.Kernel) (registry, error) {
		agents, err := k.Agents(c.ctx)
		return registry{agents}, err
	}, func(r registry) {
		for _, agent := range r.Agents {
			c.showAgent(agent)
		}
	})
}

func removeAgent(c *call) error {
	type removal struct {
		Removed *db.Agent `json:"removed"`
	}
	return use(c, func(k *kernel.Kernel) (removal, error) {
		agent, err := k.RemoveAgent(c.ctx, c.arg(0))
		return removal{agent}, err
	}, func(r removal) { c.printf("Removed agent %s. What it saved is kept.\n", r.Removed.ID) })
}

func (c *call) showAgent(a *db.Agent) { c.printRow(a.ID, a.TrustLevel, a.Surface, a.DisplayName) }

// printRow writes one line of fields with tabs between them.
func (c *call) printRow(fields ...string) {
	for i, field := range fields {
		fields[i] = cmp.Or(strings.NewReplacer("\t", " ", "\n", " ").Replace(field), "-")
	}
	c.printf("%s\n", strings.Join(fields, "\t"))
}

func synonymCommand() *command {
	show := func(c *call, verb string, s db.Synonym) { c.printf("%s%s = %s\n", verb, s.Word, s.Meaning) }
	return &command{
		name: "synonym", summary: "Teach the search your team's words",
		examples: []string{"synonym add k8s kubernetes"},
		subcommands: []*command{
			{
				name: "add", args: "WORD MEANING", summary: "Make a search for either side find the other too",
				examples: []string{`synonym add pdp "product detail page"`},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (db.Synonym, error) {
						return memory.AddSynonym(c.ctx, k, db.Synonym{Word: c.arg(0), Meaning: c.arg(1)})
					}, func(s db.Synonym) { show(c, "Added synonym: ", s) })
				},
			},
			{
				name: "list", summary: "List your synonyms", examples: []string{"synonym list"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) ([]db.Synonym, error) {
						return memory.Synonyms(c.ctx, k)
					}, func(all []db.Synonym) {
						for _, s := range all {
							show(c, "", s)
						}
						if len(all) == 0 {
							c.printf("No synonyms.\n")
						}
					})
				},
			},
			{
				name: "remove", args: "WORD [MEANING]", summary: "Remove one pair, or every pair with a word",
				examples: []string{"synonym remove pdp"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) ([]db.Synonym, error) {
						return memory.RemoveSynonyms(c.ctx, k, db.Synonym{Word: c.arg(0), Meaning: c.arg(1)})
					}, func(removed []db.Synonym) {
						for _, s := range removed {
							show(c, "Removed synonym: ", s)
						}
					})
				},
			},
		},
	}
}
