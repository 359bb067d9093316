package cli

import (
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/setup"
)

func hostFlag(usage string) urfave.Flag {
	return listFlag("host", "the `HOSTS`, by default "+usage+": "+strings.Join(setup.HostNames(), ", ")+" or all")
}

func projectFolderFlag() urfave.Flag {
	return textFlag("project", "the files of the project at `DIR`, instead of your own settings")
}

func quietFlag() urfave.Flag { return switchFlag("quiet", "do not list the files") }

// setup reads whichever of the installers' flags the command has.
func (c *call) setup() (setup.Request, error) {
	s := setup.Request{
		Hosts:   c.list("host"),
		Project: c.flags.String("project"),
		DryRun:  c.flags.Bool("dry-run"),
		Undo:    c.flags.Bool("undo"),
	}
	if (s.Hosts != nil && len(s.Hosts) == 0) || (c.flags.IsSet("project") && s.Project == "") {
		return s, c.command.misuse("--host and --project cannot be empty")
	}

	return s, nil
}

// showSetup prints the files that changed and the user's next steps.
func (c *call) showSetup(report setup.Report) {
	if !c.flags.Bool("quiet") {
		if len(report.Changes) == 0 {
			c.printf("Nothing to change.\n")
		} else if report.DryRun {
			c.printf("A dry run, so nothing was written:\n")
		}
		for _, change := range report.Changes {
			c.printf("- %s: %s\n", change.Action, change.Path)
		}
	}

	for i, step := range report.Steps {
		if i == 0 {
			c.printf("Still yours to do:\n")
		}
		c.printf("  %s: %s\n", step.Host, step.Text)
	}

	for _, note := range report.Notes {
		c.notify(note)
	}
}

// connecting returns the run function of a command that installs or takes out hooks or the MCP server.
func connecting(what setup.Request) func(*call) error {
	return func(c *call) error {
		s, err := c.setup()
		if err != nil {
			return err
		}

		s.Hooks = what.Hooks
		s.Server = what.Server
		s.Undo = what.Undo
		s.Hosts = append(s.Hosts, c.args...)
		if c.flags.Bool("repo-servers") {
			return use(c, func(k *kernel.Kernel) (setup.Report, error) {
				return setup.ConnectRepoServers(c.ctx, k, s)
			}, c.showSetup)
		}

		return withoutStore(c, func(options kernel.Options) (setup.Report, error) {
			return setup.Connect(options, s)
		}, c.showSetup)
	}
}

func enforceCommand() *command {
	return &command{
		name: "enforce", summary: "Install the hooks through which agents recall and record by themselves",
		examples: []string{"enforce install", "enforce status"},
		subcommands: []*command{
			{
				name: "install", summary: "Add the hooks to agents' settings",
				about: "It replaces the npm tool's hooks, and leaves your own. " +
					"It grants no trust, and says where a host will ask for it.",
				examples: []string{"enforce install", "enforce install --host codex --project . --dry-run"},
				flags:    []urfave.Flag{hostFlag("those found"), projectFolderFlag(), dryRunFlag(), quietFlag()},
				run:      connecting(setup.Request{Hooks: true}),
			},
			{
				name:     "uninstall",
				summary:  "Take the hooks out again",
				examples: []string{"enforce uninstall --host gemini"},
				flags:    []urfave.Flag{hostFlag("every one"), projectFolderFlag(), dryRunFlag(), quietFlag()},
				run:      connecting(setup.Request{Hooks: true, Undo: true}),
			},
			{
				name: "status", summary: "Show which hosts have the hooks", about: "`doctor` also runs them.",
				examples: []string{"enforce status --project ."},
				flags:    []urfave.Flag{hostFlag("every one"), projectFolderFlag()},
				run:      enforceStatus,
			},
		},
	}
}

func enforceStatus(c *call) error {
	s, err := c.setup()
	if err != nil {
		return err
	}

	return withoutStore(c, func(options kernel.Options) ([]setup.HookStatus, error) {
		return setup.HookStatuses(c.ctx, options, s)
	}, func(statuses []setup.HookStatus) {
		for _, status := range statuses {
			if status.State == setup.HooksMissing && !status.Found {
				c.printf("%-12s not found\n", status.Host)
				continue
			}

			c.printf("%-12s %s: %s\n%s", status.Host, status.State, status.Path, detail("", status.Problem))
			for _, step := range status.Steps {
				label := "Yours to do"
				if slices.Contains(status.Off, step) {
					label = "Not running"
				}
				c.printf("%s", detail(label, step))
			}
			if !status.Tested && status.State != setup.HooksMissing {
				c.printf("%s", detail("", "Follows the host's documentation; not run against the real client."))
			}
		}
	})
}
