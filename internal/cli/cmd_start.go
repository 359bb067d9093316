package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"agent-kernel/internal/setup"
)

// exitStatus is the exit code of another program, which has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func startCommand() *command {
	return &command{
		name: "start", args: "AGENT [DIR] [ARGS...]", summary: "Link a project for an agent, and start the agent there",
		about:    "ARGS go after --, and are the agent's. The exit code is the agent's too.",
		examples: []string{"start claude", "start codex ~/code/shop -- --model gpt-5.5"},
		run:      start, skipsIndexUpkeep: true,
	}
}

func start(c *call) error {
	own := c.args
	if i := slices.Index(c.options.Args, "--"); i >= 0 {
		own = own[:max(0, len(own)-len(c.options.Args[i+1:]))]
	}
	if len(own) == 0 || len(own) > 2 {
		return c.command.misuse("give the agent and at most one folder, and put -- before the agent's own arguments")
	}

	folder, err := filepath.Abs(cmp.Or(append(slices.Clone(own[1:]), ".")...))
	if err != nil {
		return err
	}

	launcher, err := setup.Launcher(own[0], folder)
	if err != nil {
		return err
	}

	k, err := c.kernel()
	if err != nil {
		return err
	}

	report, err := setup.LinkFor(c.ctx, k, setup.Request{Hosts: own[:1], Project: folder})
	if err != nil {
		return err
	}

	// Standard output is the agent's, and the store must not stay open for as long as it runs.
	for _, change := range report.Changes {
		c.notify(fmt.Sprintf("- %s: %s", change.Action, change.Path))
	}
	for _, note := range report.Notes {
		c.notify(note)
	}

	c.closeStore()
	c.opened = nil
	return c.launch(slices.Concat(launcher, c.args[len(own):]), folder)
}

func (c *call) launch(words []string, folder string) error {
	agent := exec.Command(words[0], words[1:]...)
	agent.Dir = folder
	agent.Stdin = c.options.Stdin
	agent.Stdout = c.options.Stdout
	agent.Stderr = c.options.Stderr
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)

	if err := agent.Start(); err != nil {
		return fmt.Errorf("start %s: %w", words[0], err)
	}

	ended := make(chan error, 1)
	go func() { ended <- agent.Wait() }()
	for {
		select {
		case received := <-signals:
			// The terminal sends its own signals to the agent too.
			if received == syscall.SIGTERM || received == syscall.SIGHUP {
				_ = agent.Process.Signal(received) // it may have ended already
			}
		case err := <-ended:
			exit, failed := errors.AsType[*exec.ExitError](err)
			if !failed {
				return err
			}
			if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return exitStatus(128 + int(status.Signal()))
			}
			return exitStatus(exit.ExitCode())
		}
	}
}
