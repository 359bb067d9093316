package cli

import (
	"bufio"
	"fmt"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/ingest/foreign"
	"agent-kernel/ingest/transcript"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/setup"
)

// initReport is the JSON form of `init`.
type initReport struct {
	statusReport
	Setup *setup.Report `json:"setup,omitempty"`
	// Importable lists other tools' data that was found, and has not been imported.
	Importable []foreign.Location `json:"importable"`
	// Mistakes are the project's recurring ones.
	Mistakes []failure.Mistake `json:"mistakes"`
	// unreadTranscripts counts the past sessions that --learn would read.
	unreadTranscripts int
}

func initCommand() *command {
	return &command{
		name: "init", summary: "Create the store, make this folder a project, and connect your agents",
		about: "`setup` does all of this in one go. " +
			"With --sync --enforce, each agent that is found gets the guidance, the hooks and the MCP server in your own settings. " +
			"It lists other tools' memory that `import` can take in. It never changes a record, and your home folder does not become a project.",
		examples: []string{"init --sync --enforce --learn", "init --sync --enforce --host claude --dry-run", "init --undo"},
		flags: []urfave.Flag{
			switchFlag("sync", "write the global memories and skills, as sync does"),
			switchFlag("enforce", "install the hooks and the MCP server"),
			switchFlag("learn", "learn from your agents' past sessions, as episode sync does"),
			hostFlag("those found"), dryRunFlag(),
			switchFlag("undo", "take out what --sync and --enforce put in; the store stays"),
			switchFlag("force", "accepted for older scripts; it resets nothing"),
		},
		run: initialize,
	}
}

func initialize(c *call) error {
	s, err := c.setup()
	if err != nil {
		return err
	}

	neither := !c.flags.Bool("sync") && !c.flags.Bool("enforce")
	if neither && !s.Undo && s.Hosts != nil {
		return c.command.misuse("--host needs --sync or --enforce")
	}

	s.Guidance = c.flags.Bool("sync") || (neither && s.Undo)
	s.Hooks = c.flags.Bool("enforce") || (neither && s.Undo)
	s.Server = s.Hooks

	return use(c, func(k *kernel.Kernel) (report initReport, err error) {
		if s.Guidance || s.Hooks {
			setup, err := setup.ForUser(c.ctx, k, s)
			report.Setup = &setup
			if err != nil {
				return report, err
			}
		}

		get := setup.Init
		if s.DryRun || s.Undo {
			get = recall.Status
		}

		report.OK = true
		report.Version = c.options.Version
		if report.Status, err = get(c.ctx, k); err != nil {
			return report, err
		}
		if report.Importable, err = foreign.NotImported(c.ctx, k, thisMachine().Find()); err != nil {
			return report, err
		}

		if !s.DryRun && !s.Undo {
			if report.unreadTranscripts, err = c.learnFromPast(k); err != nil {
				return report, err
			}
		}
		report.Mistakes, err = failure.RecurringMistakes(c.ctx, k)
		return report, err
	}, func(report initReport) {
		begun := !s.DryRun && !s.Undo
		if begun {
			c.printf("Agent Kernel initialized at %s\n", report.Home)
		}
		if begun && report.Project != nil {
			c.printf("Project: %s\n", report.Project.ID)
		}
		if report.Setup != nil {
			c.showSetup(*report.Setup)
		}
		if !s.Undo {
			c.showImportable(report.Importable)
			c.showMistakes(report.Mistakes)
		}
		if report.unreadTranscripts > 0 {
			c.notify("To learn the mistakes that recur in " + count(report.unreadTranscripts, "past session") +
				", run `" + program + " init --learn`.")
		}

		if begun && report.ApprovedRules == 0 {
			c.notify("Save a first rule with `" + program + ` remember "TEXT"` + "`.")
		}
	})
}

// learnFromPast reads the agents' transcripts if the user asks for that, or agrees to it.
// It returns how many are left unread.
func (c *call) learnFromPast(k *kernel.Kernel) (unread int, err error) {
	if unread, err = transcript.CountUnread(c.ctx, k); err != nil {
		return 0, err
	}

	agrees := c.flags.Bool("learn")
	if !agrees && unread > 0 && c.hasPerson() && !c.flags.Bool("json") {
		fmt.Fprintf(c.options.Stderr, "Learn from %s of your agents? Nothing leaves this machine. [y/N] ",
			count(unread, "past session"))
		typed, _ := bufio.NewReader(c.options.Stdin).ReadString('\n') // the end of the input is a no
		agrees = strings.HasPrefix(strings.ToLower(strings.TrimSpace(typed)), "y")
	}
	if !agrees {
		return unread, nil
	}

	bar := c.progress("Reading transcripts")
	defer bar.finish()
	_, err = transcript.Sync(c.ctx, k, transcript.SyncRequest{Progress: bar.report})
	return 0, err
}
