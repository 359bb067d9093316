package cli

import (
	"cmp"
	"fmt"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/setup"
)

func repairFlag() urfave.Flag {
	return switchFlag("force", "mend a file whose start or end marker is missing, instead of refusing it")
}

// changing returns the run function of a command that changes guidance.
func changing(useCase func(*call, *kernel.Kernel, setup.Request) (setup.Report, error)) func(*call) error {
	return func(c *call) error {
		s, err := c.setup()
		if err != nil {
			return err
		}
		s.Guidance = true
		s.Repair = c.flags.Bool("force")
		s.Project = c.arg(0)
		return use(c, func(k *kernel.Kernel) (setup.Report, error) { return useCase(c, k, s) }, c.showSetup)
	}
}

func syncCommand() *command {
	return &command{
		name: "sync", summary: "Write the global memories and skills where agents read them in every project",
		about: "`publish` does this too. Only the text between Agent Kernel's marker comments changes, " +
			"in files such as ~/.claude/CLAUDE.md and ~/.codex/AGENTS.md.",
		examples: []string{"sync", "sync --host codex --dry-run", "sync --undo"},
		flags: []urfave.Flag{
			hostFlag("those found"),
			switchFlag("undo", "take them out again"),
			dryRunFlag(),
			repairFlag(),
			quietFlag(),
		},
		run: changing(func(c *call, k *kernel.Kernel, s setup.Request) (setup.Report, error) {
			return setup.ForUser(c.ctx, k, s)
		}),
	}
}

func publishCommand() *command {
	return &command{
		name: "publish", args: "[DIR]", summary: "Write your approved rules into the files that agents read",
		about: "These guidance files are your own, such as ~/.claude/CLAUDE.md, with the global rules, " +
			"and a project's, such as AGENTS.md, with that project's rules. --project starts a project's files, " +
			"which are fit to commit; from then on publish keeps them up to date, from any folder. " +
			"Only the text between Agent Kernel's marker comments changes.",
		examples: []string{"publish", "publish --project", "publish --project ~/code/shop --dry-run"},
		flags: []urfave.Flag{
			switchFlag("project", "also start the guidance files of this project, or of the one at DIR"),
			hostFlag("those that have guidance, or else those found"),
			dryRunFlag(),
			repairFlag(),
			quietFlag(),
		},
		run: changing(func(c *call, k *kernel.Kernel, s setup.Request) (setup.Report, error) {
			if c.flags.Bool("project") {
				s.Project = cmp.Or(s.Project, ".")
			} else if s.Project != "" {
				return setup.Report{}, c.command.misuse("a folder needs --project")
			}
			return setup.PublishAll(c.ctx, k, s)
		}),
	}
}

// publishing adds --publish to a command that changes memories.
func publishing(cmd *command) *command {
	run := cmd.run
	cmd.flags = append(cmd.flags, switchFlag("publish", "then bring the agents' guidance files up to date"))
	cmd.run = func(c *call) error {
		if err := run(c); err != nil || !c.flags.Bool("publish") || c.flags.Bool("dry-run") {
			return err
		}

		report, err := setup.Publish(c.ctx, c.opened, setup.Request{})
		if err != nil {
			return fmt.Errorf("saved, but `%s publish` failed: %w", program, err)
		}

		c.notify("Published: " + count(len(report.Changes), "file") + " changed.")
		for _, note := range report.Notes {
			c.notify(note)
		}
		return nil
	}

	return cmd
}

func linkCommand() *command {
	return &command{
		name: "link", args: "[DIR]", summary: "Write a project's guidance files and skills",
		about: "This is `publish --project` for one project alone, with more choices. " +
			"The files hold the project's approved memories, and are fit to commit. " +
			"Only the text between Agent Kernel's marker comments changes. " +
			"The files remember --host and --project-only for the next run, and your own store remembers --global.",
		examples: []string{"link", "link ~/code/shop --host claude,codex", "link --check"},
		flags: []urfave.Flag{
			hostFlag("as last time, or else those found"),
			switchFlag("global", "also write your global memories and skills, for all who can read the repository; "+
				"=false takes them out"),
			switchFlag("project-only", "leave out our skills and the usage note too, which your own guidance has; "+
				"=false is --global"),
			switchFlag("check", "write nothing, and exit with 2 if a file is out of date"),
			switchFlag("hooks enforce", "also install the agents' hooks and the git hook in the project"),
			dryRunFlag(), repairFlag(), quietFlag(),
			&urfave.BoolFlag{Name: "no-backup", Hidden: true}, // the npm tool's; unlink needs no backups
		},
		run: linkProject,
	}
}

func linkProject(c *call) error {
	var report setup.Report
	err := changing(func(c *call, k *kernel.Kernel, s setup.Request) (_ setup.Report, err error) {
		s.Hooks = c.flags.Bool("hooks")
		s.DryRun = s.DryRun || c.flags.Bool("check")
		if c.flags.IsSet("project-only") {
			s.ProjectOnly = new(c.flags.Bool("project-only"))
			s.Global = new(!*s.ProjectOnly)
		}

		if c.flags.IsSet("global") {
			s.Global = new(c.flags.Bool("global"))
		}

		if c.flags.Bool("global") {
			if c.flags.Bool("project-only") {
				return report, c.command.misuse("--global and --project-only contradict each other")
			}
			s.ProjectOnly = new(false)
		}

		report, err = setup.Link(c.ctx, k, s)
		report.OK = !c.flags.Bool("check") || len(report.Changes) == 0
		return report, err
	})(c)
	if err == nil && !report.OK {
		return fault.Refusef("the guidance is stale in %s: run `%s link`", count(len(report.Changes), "file"), program)
	}

	return err
}

func unlinkCommand() *command {
	return &command{
		name:     "unlink",
		args:     "[DIR]",
		summary:  "Take the guidance and skills out of a project",
		examples: []string{"unlink", "unlink --host cursor"},
		flags: []urfave.Flag{
			hostFlag("every one"),
			switchFlag("hooks enforce", "also take out the project's hooks"),
			dryRunFlag(),
			repairFlag(),
			quietFlag(),
		},
		run: changing(func(c *call, k *kernel.Kernel, s setup.Request) (setup.Report, error) {
			s.Undo = true
			s.Hooks = c.flags.Bool("hooks")
			return setup.Link(c.ctx, k, s)
		}),
	}
}

func compileCommand() *command {
	return &command{
		name: "compile", summary: "Write this folder's guidance to dist/ in the store's home",
		about:    "This is for other tools to pick up: agents get theirs from `publish`.",
		examples: []string{"compile", "compile --files src/cart/totals.ts --budget 800"},
		flags: []urfave.Flag{
			listFlag("file files", "also write file-context.md, for these `FILES`"),
			numberFlag("budget", "at most `N` tokens in file-context.md"), quietFlag(),
		},
		run: func(c *call) error {
			budget, err := c.positive("budget")
			if err != nil {
				return err
			}

			about := recall.ContextRequest{Files: c.list("file"), Budget: budget}
			return use(c, func(k *kernel.Kernel) (setup.Compiled, error) {
				return setup.Compile(c.ctx, k, about)
			}, func(compiled setup.Compiled) {
				if !c.flags.Bool("quiet") {
					c.printf("Compiled %s into %s\n", count(len(compiled.Files), "file"), compiled.Dist)
				}
			})
		},
	}
}
