package cli

import (
	"cmp"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
)

func assignCommand() *command {
	return &command{
		name: "assign", args: "[ID...]", summary: "Give imported memories of an unknown project their project",
		about: "Until then, hooks and guidance files leave them out, and context marks them. " +
			"Without ids, --from or --all, this only lists them.",
		examples: []string{
			"memory assign",
			"memory assign --all",
			"memory assign --from /old/shop --project shopfront",
		},
		flags: []urfave.Flag{
			textFlag("project", "the `PROJECT`, instead of the current one: an id, a name or a folder"),
			textFlag("from", "all that recorded this `FOLDER` or name"),
			switchFlag("all", "every one of them"),
		},
		run: assignMemories,
	}
}

func assignMemories(c *call) error {
	a := memory.Assignment{
		Project: c.flags.String("project"),
		IDs:     c.args,
		All:     c.flags.Bool("all"),
		From:    c.flags.String("from"),
	}
	if len(a.IDs) == 0 && !a.All && a.From == "" {
		return use(c, func(k *kernel.Kernel) ([]*db.Memory, error) {
			return memory.Unassigned(c.ctx, k)
		}, c.showUnassigned)
	}

	return use(c, func(k *kernel.Kernel) ([]*db.Memory, error) {
		return memory.Assign(c.ctx, k, a)
	}, func(assigned []*db.Memory) {
		for _, memory := range assigned {
			c.printf("Assigned %s to %s\n", memory.ID, memory.ProjectID)
		}
		if len(assigned) == 0 {
			c.printf("No memory lacks a project.\n")
		}
	})
}

func (c *call) showUnassigned(memories []*db.Memory) {
	for _, memory := range memories {
		c.printf("%s%s%s", statementHeading(&memory.Statement), detail("", memory.Text),
			detail("From", cmp.Or(memory.Source.Cwd, "not recorded")))
	}

	if len(memories) == 0 {
		c.printf("No memory lacks a project.\n")
	} else {
		c.notify("Nothing was changed. Choose them by id, with --from FOLDER or with --all.")
	}
}
