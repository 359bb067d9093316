package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/ingest/transcript"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/setup"
)

// setupReport is the JSON form of `setup`.
type setupReport struct {
	statusReport
	DryRun bool `json:"dryRun"`
	// Agents says which agents are connected, and how their files changed.
	Agents   setup.Report      `json:"agents"`
	Sessions pastSessions      `json:"sessions"`
	Imports  []offer           `json:"imports"`
	Mistakes []failure.Mistake `json:"mistakes"`
	// Problems are the steps that failed. The other steps are carried out all the same.
	Problems []string `json:"problems"`
	ToDo     []string `json:"toDo"`
}

// pastSessions counts the agents' transcripts that were new or had grown.
type pastSessions struct {
	Read       int `json:"read"`
	Unreadable int `json:"unreadable"`
}

func setupCommand() *command {
	return &command{
		name: "setup", summary: "Connect your agents, learn from their past, and offer imports",
		about: "Each agent that is found gets your rules, the hooks (which it calls as it works) and the MCP server " +
			"(which gives it memory tools), in your own settings. Its past sessions are read for mistakes that recur; " +
			"nothing leaves this machine. Other tools' memory and your rule files are offered for import: " +
			"at a terminal it asks about each, and otherwise it lists the commands. " +
			"Imported rules wait in the inbox for you, except those that you approved in the npm tool. " +
			"It is safe to run again.",
		examples: []string{"setup", "setup --dry-run", "setup --yes --host claude", "setup --undo"},
		flags: []urfave.Flag{
			switchFlag("yes", "import all that is offered, without asking"),
			hostFlag("those found"), dryRunFlag(),
			switchFlag("undo", "disconnect the agents; all that is remembered stays"),
		},
		skipsImport: true, // the npm tool's store is one of the offers
		run:         runSetup,
	}
}

func runSetup(c *call) error {
	request, err := c.setup()
	if err != nil {
		return err
	}
	if request.Undo && c.flags.Bool("yes") {
		return c.command.misuse("--yes accepts imports, and --undo makes none")
	}

	k, release, err := c.setupStore(request.DryRun)
	if err != nil {
		return err
	}
	defer release()

	report := setupReport{
		statusReport: statusReport{OK: true, Version: c.options.Version},
		DryRun:       request.DryRun,
		Imports:      []offer{}, Mistakes: []failure.Mistake{}, Problems: []string{}, ToDo: []string{},
	}
	if request.Undo {
		return present(c, &report, c.disconnect(k, request, &report), c.showDisconnected)
	}

	if err := present(c, &report, c.moveIn(k, request, &report), c.showSetupSummary); err != nil {
		return err
	}
	if !report.OK {
		return errors.New("a part of the set-up failed: mend it, and run `" + program + " setup` again")
	}
	return nil
}

// setupStore opens the store. A dry run must not create one, so until there is one it works on an empty stand-in.
func (c *call) setupStore(dryRun bool) (k *kernel.Kernel, release func(), err error) {
	options, err := c.kernelOptions()
	if err != nil {
		return nil, nil, err
	}

	home := options.Home
	if !dryRun || fspath.Exists(filepath.Join(home, db.FileName)) {
		k, err = c.kernel()
		return k, func() {}, err
	}

	if options.Home, err = os.MkdirTemp("", program+"-dry-run-"); err != nil {
		return nil, nil, err
	}
	if k, err = kernel.Open(c.ctx, options); err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(options.Home))
	}

	k.Options.Home = home // the agents' settings would name the real one
	return k, func() {
		k.Close()
		_ = os.RemoveAll(options.Home) // it is in the temporary folder, and holds no record
	}, nil
}

func (c *call) moveIn(k *kernel.Kernel, request setup.Request, report *setupReport) (err error) {
	// A mistyped --host must stop the command before it imports anything.
	if request.Hosts, err = setup.AgentsToConnect(k.Options, request.Hosts); err != nil {
		return err
	}
	if !request.DryRun {
		if _, err := setup.Init(c.ctx, k); err != nil {
			return err
		}
	}

	// Imports come first, so that the guidance holds the rules that were approved in the npm tool.
	if err := c.offerImports(k, report); err != nil {
		return err
	}

	// Until those are imported, new guidance would take them away from the agents.
	request.Guidance = !slices.ContainsFunc(report.Imports, offer.isWaitingNPMStore)
	if report.Agents, err = setup.ConnectAgents(c.ctx, k, request); err != nil {
		report.fail("No agent was connected", err)
	}

	if report.Sessions, err = c.readPastSessions(k, request.DryRun); err != nil {
		report.fail("Past sessions were not read", err)
	}
	if report.Mistakes, err = failure.RecurringMistakes(c.ctx, k); err != nil {
		return err
	}
	if err := c.countRecords(k, report); err != nil {
		return err
	}

	report.ToDo = leftToDo(report, len(request.Hosts) > 0)
	return nil
}

func (r *setupReport) fail(what string, err error) {
	r.OK = false
	r.Problems = append(r.Problems, fmt.Sprintf("%s: %v", what, err))
}

func (c *call) readPastSessions(k *kernel.Kernel, dryRun bool) (pastSessions, error) {
	if dryRun {
		unread, err := transcript.CountUnread(c.ctx, k)
		return pastSessions{Read: unread}, err
	}

	bar := c.progress("Reading past sessions")
	defer bar.finish()
	synced, err := transcript.Sync(c.ctx, k, transcript.SyncRequest{Progress: bar.report})
	return pastSessions{Read: synced.Saved, Unreadable: synced.Failed}, err
}

func (c *call) countRecords(k *kernel.Kernel, report *setupReport) (err error) {
	report.Status, err = recall.Status(c.ctx, k)
	if k.Home() != k.Options.Home && report.DryRun { // the stand-in's folder means nothing to the user
		report.Home = k.Options.Home
		report.Dist = filepath.Join(report.Home, "dist")
	}
	return err
}

func (c *call) disconnect(k *kernel.Kernel, request setup.Request, report *setupReport) (err error) {
	request.Guidance = true
	if report.Agents, err = setup.ConnectAgents(c.ctx, k, request); err != nil {
		return err
	}
	if len(report.Agents.Changes) > 0 && !request.DryRun {
		report.ToDo = []string{restartAgents}
	}
	return c.countRecords(k, report)
}
