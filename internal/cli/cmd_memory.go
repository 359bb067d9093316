package cli

import (
	"fmt"
	"slices"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/memory/likeness"
	"agent-kernel/internal/recall"
)

func draftFlags(more ...urfave.Flag) []urfave.Flag {
	return append([]urfave.Flag{
		textFlag("text", "the `TEXT`, instead of an argument; - reads standard input"),
		choiceFlag("type", "its `TYPE`", db.MemoryTypes()),
		choiceFlag("scope", "its `SCOPE`", db.Scopes()),
		choiceFlag("level", "its `LEVEL`", db.Levels()),
		textFlag("project", "the `PROJECT` it belongs to: an id, a name or a folder"),
		listFlag("file files", "the `FILES`, folders or globs that it is about"),
		listFlag("tags tag", "`TAGS` to find it by"),
		listFlag("targets", "the `AGENTS` that it is meant for"),
		textFlag("reason", "`WHY` it should be remembered"),
		textFlag("supersedes", "the `ID` of the memory that it replaces"),
	}, more...)
}

func (c *call) draft(text string) memory.Draft {
	return memory.Draft{
		Text: text, Reason: c.flags.String("reason"),
		Type: c.flags.String("type"), Scope: c.flags.String("scope"), Level: c.flags.String("level"),
		Project: c.flags.String("project"), Supersedes: c.flags.String("supersedes"),
		Targets: c.list("targets"), Tags: c.list("tags"), Files: c.list("file"),
	}
}

func rememberCommand() *command {
	return &command{
		name: "remember", args: "[TEXT...]", summary: "Save a rule or a note for your agents to follow",
		about: fmt.Sprintf("What is saved is called a memory, and needs no approval. "+
			"By default it is a rule of the level standard, for all projects (global). "+
			"The text has at most %d characters, and may come from standard input. "+
			"A repeat saves nothing. A memory that is close to it or seems to contradict it is shown. "+
			"With --supersedes, the old memory's type, level and scope are the defaults.", memory.MaxMemoryText),
		examples: []string{
			`remember "Use pnpm, never npm." --scope project`,
			`remember "Never edit generated code." --level critical --file 'gen/**'`,
			`remember "Never use Math.random." --block`,
			`remember "We deploy on Friday." --supersedes 4f9a1c`,
		},
		flags: draftFlags(blockFlags()...),
		run: func(c *call) error {
			text, err := c.text("text", maxStatementBytes)
			if err != nil {
				return err
			}

			draft := c.draft(text)
			draft.Block = c.blocking()
			return use(c, func(k *kernel.Kernel) (memory.Saved, error) {
				return memory.Remember(c.ctx, k, draft)
			}, c.showSaved)
		},
	}
}

func (c *call) showSaved(saved memory.Saved) {
	s := saved.Statement()
	proposal, isProposal := saved.Record.(*db.Proposal)
	switch {
	case saved.Outcome == memory.OutcomeKnown && (c.flags.Bool("block") || c.flags.IsSet("block-pattern")):
		c.printf("Already remembered: %s\n%s", s.ID, detail("", s.Text))
	case saved.Outcome == memory.OutcomeKnown:
		c.printf("Already remembered, so nothing was saved: %s\n%s", s.ID, detail("", s.Text))
	case saved.Outcome == memory.OutcomePending:
		c.printf("Already waiting for approval, so nothing was saved: %s\n%s", s.ID, detail("", s.Text))
		c.notify("A person can approve it with `" + program + " approve " + s.ID + "`.")
	case saved.Outcome == memory.OutcomeRejected:
		c.printf("Already rejected, so nothing was saved: %s\n%s%s", s.ID, detail("", s.Text),
			detail("Reason", proposal.DecisionReason))
	case isProposal:
		c.printf("Created pending memory proposal: %s\n", s.ID)
	default:
		c.printf("Saved approved %s: %s\n", s.Type, s.ID)
	}

	if remembered, isMemory := saved.Record.(*db.Memory); isMemory {
		c.showBans(remembered)
	}
	c.showAftermath(saved.Replaced, saved.Similar)
	conflict := slices.IndexFunc(saved.Similar, func(l memory.Lookalike) bool {
		return l.Relation == likeness.Conflict && l.Kind == db.KindMemory
	})
	if conflict >= 0 && !isProposal {
		c.notify(fmt.Sprintf("Both are kept. To retire the older one, run `%s memory edit %s --supersedes %s`.",
			program, s.ID, saved.Similar[conflict].ID))
	}
}

func (c *call) showAftermath(replaced memory.Replaced, similar []memory.Lookalike) {
	for _, id := range replaced.AllRetired {
		c.printf("Superseded memory: %s\n", id)
	}
	for _, id := range replaced.Overridden {
		c.printf("Overrides the global memory %s in this project. It still holds in the others.\n", id)
	}
	c.printf("%s", describeLookalikes(similar))
}

func memoryFilterFlags(statuses []string) []urfave.Flag {
	return selectionFlags(
		choiceFlag("type", "only this `TYPE`", db.MemoryTypes()),
		choiceFlag("level", "only this `LEVEL`", db.Levels()),
		choiceFlag("scope", "only this `SCOPE`", db.Scopes()),
		choiceFlag("status", "only this `STATUS`", statuses),
		fileFilterFlag())
}

func memoryCommand() *command {
	statuses := []string{db.StatusApproved, db.StatusSuperseded, kernel.StatusAll}
	return &command{
		name: "memory", summary: "Look up, change and forget memories",
		examples: []string{"memory list --level critical", `memory search "how do we deploy?"`},
		subcommands: []*command{
			{
				name: "list", summary: "List the approved memories of all projects",
				examples: []string{"memory list --project . --type rule", "memory list --status forgotten"},
				flags:    memoryFilterFlags(append(slices.Clip(statuses), recall.StatusForgotten)),
				run:      listing("No memories.", recall.ListMemories, describeMemory),
			},
			{
				name: "search", args: "[QUERY...]", summary: "Search the approved memories", about: aboutQueries,
				examples: []string{`memory search "when does the cache expire?"`},
				flags:    queryFlags(memoryFilterFlags(statuses)),
				run:      searching("No matching memories.", recall.SearchMemories),
			},
			{
				name: "show", args: "ID", summary: "Print a memory or a proposal as JSON",
				examples: []string{"memory show 4f9a1c"},
				run: func(c *call) error {
					return useJSON(c, func(k *kernel.Kernel) (memory.Shown, error) {
						return memory.Show(c.ctx, k, c.arg(0))
					})
				},
			},
			{
				name: "edit", args: "ID [TEXT...]", summary: "Change a memory, keeping the earlier version",
				about: "Only what is given changes. A list replaces the earlier one, so --tags '' removes all tags.",
				examples: []string{
					`memory edit 4f9a1c --text "Reviews need two approvals."`,
					"memory edit 4f9a1c --project shopfront",
				},
				flags: draftFlags(blockFlags(
					switchFlag("unblock", "take its blocks off, so that it only reminds"),
					switchFlag("share", "let a personal memory, one imported from a file that git ignores, reach the team"))...),
				run: editMemory,
			},
			assignCommand(),
			purging(db.KindMemory, &command{
				name: "forget", args: "ID", summary: "Remove a memory; restore brings it back",
				examples: []string{"memory forget 4f9a1c"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (*db.Memory, error) {
						return memory.Forget(c.ctx, k, c.arg(0))
					}, func(m *db.Memory) {
						c.printf("Forgot memory: %s\n%s", m.ID, detail("", brief(m.Text, 200)))
						c.notify("To undo this, run `" + program + " memory restore " + m.ID + "`.")
					})
				},
			}),
			{
				name: "history", args: "ID", summary: "Show a memory's versions and the decisions on it",
				examples: []string{"memory history 4f9a1c"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (memory.History, error) {
						return memory.HistoryOf(c.ctx, k, c.arg(0))
					}, c.showHistory)
				},
			},
			{
				name: "restore", args: "ID", summary: "Undo the last forget, edit or supersede of a memory",
				examples: []string{"memory restore 4f9a1c", "memory restore 4f9a1c --version 1"},
				flags:    []urfave.Flag{numberFlag("version", "put back version `N` of its history")},
				run:      restoreMemory,
			},
		},
	}
}

func editMemory(c *call) error {
	text, given, err := c.givenText("text", c.args[1:], maxStatementBytes)
	if err != nil {
		return err
	}
	if given && brief(text, 1) == "" {
		return c.command.misuse("the new text is empty; `%s memory forget` removes a memory", program)
	}

	draft := c.draft(text)
	draft.Share = c.flags.Bool("share")
	draft.Block = c.blocking()
	return use(c, func(k *kernel.Kernel) (memory.Edited, error) {
		return memory.Edit(c.ctx, k, c.arg(0), draft)
	}, func(edited memory.Edited) {
		if edited.Changed {
			c.printf("Updated memory: %s\n", edited.ID)
		} else {
			c.printf("Unchanged memory: %s\n", edited.ID)
		}
		c.showBans(edited.Memory)
		c.showAftermath(edited.Replaced, edited.Similar)
	})
}

func restoreMemory(c *call) error {
	version, err := c.positive("version")
	if err != nil {
		return err
	}

	return use(c, func(k *kernel.Kernel) (memory.Edited, error) {
		return memory.Restore(c.ctx, k, c.arg(0), version)
	}, func(restored memory.Edited) {
		c.printf("Restored memory: %s\n%s", restored.ID, detail("", restored.Text))
		c.showAftermath(memory.Replaced{}, restored.Similar)
	})
}

func (c *call) showHistory(h memory.History) {
	show := func(m *db.Memory, standing string) {
		c.printf("Version %d: %s%s%s", m.Version, statementHeading(&m.Statement, standing), detail("", m.Text),
			statementLabels(&m.Statement))
	}
	for _, revision := range h.Versions {
		show(revision.Record.(*db.Memory), "until the "+revision.Action+" of "+day(revision.At))
	}
	if h.Current != nil {
		show(h.Current, "current")
	}
	if len(h.Decisions) > 0 {
		c.printf("Decisions:\n")
	}

	for _, d := range h.Decisions {
		c.printf("%s", detail("", brief(fmt.Sprintf("%s %s by %s %s", d.At, d.Action, d.Actor, remark(d.Detail)), 400)))
	}
}

func remark(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}
