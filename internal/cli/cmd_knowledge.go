package cli

import (
	"cmp"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/knowledge/agentsdir"
	"agent-kernel/internal/setup"
	"agent-kernel/internal/text/markdown/commonmark"
)

func knowledgeCommand() *command {
	changing := func(useCase func(*kernel.Kernel, *call) (knowledge.Report, error)) func(*call) error {
		return func(c *call) error {
			return use(c, func(k *kernel.Kernel) (knowledge.Report, error) { return useCase(k, c) },
				c.showKnowledgeChanges)
		}
	}
	return &command{
		name: "knowledge", summary: "Share rules and knowledge with a team, in the repository's .agents/ folder",
		about: "Committed files apply in a checkout that you trust (`" + program +
			" project trust`), and are followed by themselves. " +
			"Any other file there goes to the inbox.",
		examples: []string{"knowledge add --memory 3f9a1c", "knowledge list"},
		subcommands: []*command{
			{
				name:     "init",
				summary:  "Start the folder",
				examples: []string{"knowledge init"},
				flags:    []urfave.Flag{dryRunFlag()},
				run: changing(func(k *kernel.Kernel, c *call) (knowledge.Report, error) {
					return knowledge.Init(c.ctx, k, c.flags.Bool("dry-run"))
				}),
			},
			{
				name: "add", args: "[TEXT...]", summary: "Write a text, or approved memories, as files to commit",
				about: "Naming a memory again brings its file up to date. --all only adds the files that are missing.",
				examples: []string{"knowledge add --memory 3f9a1c", "knowledge add --all",
					`knowledge add "Orders are written only through the outbox." --type architecture ` +
						`--files src/orders`},
				flags: []urfave.Flag{
					listFlag("memory", "the `IDS` of memories to write"),
					switchFlag("all", "write every approved memory of this project"),
					choiceFlag("type", "the `TYPE`: by default rule, or what suits the memory", agentsdir.TypeNames()),
					textFlag("name", "the file's `NAME` (default: the text's first words)"),
					textFlag("description", "one `LINE` for the index"), textFlag("reason", "`WHY` it holds"),
					listFlag("tags tag",
						"the `TOPICS` that it is about"),
					listFlag("files file", "the `PATHS` or globs that it is about"),
					switchFlag("mandatory", "make it a critical rule, which agents are always given"),
					switchFlag("pending", "write it under pending/, as a suggestion"), dryRunFlag(),
				},
				run: addKnowledge,
			},
			{
				name: "list", summary: "List the files, and say which apply", examples: []string{"knowledge list"},
				run: listKnowledge,
			},
			{
				name:     "sync",
				summary:  "Write the indexes, and read the files again",
				examples: []string{"knowledge sync"},
				flags:    []urfave.Flag{dryRunFlag()},
				run: changing(func(k *kernel.Kernel, c *call) (knowledge.Report, error) {
					return knowledge.Sync(c.ctx, k, c.flags.Bool("dry-run"))
				}),
			},
			{
				name: "check", summary: "Look for faults in the files, and exit with 2 if there are any",
				about: "It finds invalid front matter, secrets, refs to files that are gone, " +
					"an invalid list of servers and stale indexes.",
				examples: []string{"knowledge check"}, run: checkKnowledge,
			},
		},
	}
}

func addKnowledge(c *call) (err error) {
	d := knowledge.Draft{
		Memories:    c.list("memory"),
		All:         c.flags.Bool("all"),
		Type:        c.flags.String("type"),
		Name:        c.flags.String("name"),
		Description: c.flags.String("description"),
		Reason:      c.flags.String("reason"),
		Tags:        c.list("tags"),
		Files:       c.list("files"),
		Mandatory:   c.flags.Bool("mandatory"),
		Pending:     c.flags.Bool("pending"),
		DryRun:      c.flags.Bool("dry-run"),
	}

	if len(c.args) > 0 || (!d.All && len(d.Memories) == 0) {
		if d.Text, err = c.text("text", maxStatementBytes); err != nil {
			return err
		}
	}

	return use(c, func(k *kernel.Kernel) (knowledge.Report, error) {
		return knowledge.Add(c.ctx, k, d)
	}, func(r knowledge.Report) {
		c.showKnowledgeChanges(r)
		if len(r.Changes) > 0 && !r.DryRun && !d.Pending {
			c.printf("Commit this to share it. "+
				"Teammates have it once they pull, if they have run `%s project trust`.\n",
				program)
		}
	})
}

func (c *call) showKnowledgeChanges(r knowledge.Report) {
	c.showSetup(setup.Report{DryRun: r.DryRun, Changes: r.Changes})
	c.warnOfKnowledge(r)
}

func (c *call) warnOfKnowledge(r knowledge.Report) {
	for _, p := range r.Problems {
		c.notify(p.Path + ": " + p.Message)
	}
}

func listKnowledge(c *call) error {
	var report knowledge.Report
	return use(c, func(k *kernel.Kernel) (_ []knowledge.Item, err error) {
		report, err = knowledge.List(c.ctx, k)
		c.warnOfKnowledge(report)
		return report.Items, err
	}, func(items []knowledge.Item) {
		for _, it := range items {
			c.printf("%-11s %s\n            %s\n", it.Status, it.Path,
				cmp.Or(it.Description, agentsdir.Summary(commonmark.Parser{}, it.Body)))
		}
		if len(items) == 0 {
			c.printf("This project has no knowledge files. Write one with `%s knowledge add`.\n", program)
		} else if !report.Trusted {
			c.printf("This checkout is not trusted, so none of them applies. "+
				"Read them, and then run `%s project trust`.\n",
				program)
		}
	})
}

func checkKnowledge(c *call) error {
	var report knowledge.Report
	err := use(c, func(k *kernel.Kernel) (_ knowledge.Report, err error) {
		report, err = knowledge.Check(c.ctx, k)
		return report, err
	}, func(r knowledge.Report) {
		for _, p := range r.Problems {
			c.printf("%s: %s\n", p.Path, p.Message)
		}
		if r.OK {
			c.printf("No faults in %s.\n", count(len(r.Items), "file"))
		}
	})
	if err == nil && !report.OK {
		return fault.Refusef("%s in %s/", count(len(report.Problems), "fault"), agentsdir.Folder)
	}

	return err
}
