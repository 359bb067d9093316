// Package cli is the command line. Each command parses its arguments, calls one
// use case of a feature and prints the result.
//
// Results go to standard output, and notices and progress to standard error.
// An error names its cause and the next step. Start at commands.
//
// urfave/cli parses the flags, runs the command, fills the help templates and writes the man page.
// The rest is ours, because in a trial of v2.27 it
//   - took a flag after an argument for text (line.go);
//   - kept only the last of two --text, and took --json for the value that --reason lacked (mistakes.go);
//   - suggested a command for a word that is near to none, with exit code 3 (mistakes.go);
//   - ran the command when asked to complete a line that has -- in it (cmd_completion.go).
package cli

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"time"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/architecture"
	"agent-kernel/internal/backup"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/search/vectors"
)

const program = "agent-kernel"

// Options is what the main package supplies.
type Options struct {
	Version string
	// Args leaves out the program's name.
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Upgrade, Index and LoadModel are handed on to kernel.Options.
	Upgrade   func(context.Context, *sql.DB) error
	Index     func(dir string) kernel.Index
	LoadModel vectors.Loader
	// Scanner reads source code for the architecture commands.
	Scanner architecture.Scanner
	// ServeMCP answers MCP requests until in closes.
	ServeMCP func(ctx context.Context, store kernel.Options, version string, in io.Reader, out io.Writer) error
}

// The exit codes.
const (
	exitDone    = 0
	exitError   = 1
	exitRefused = 2
)

// Run carries out one command line and returns its exit code.
func Run(ctx context.Context, options Options) int {
	if isHookCall(options.Args) {
		runHook(ctx, options, options.Args[1:])
		return exitDone
	}
	return runTree(ctx, options, commands())
}

func runTree(ctx context.Context, options Options, root *command) int {
	c := newCall(ctx, options, root)
	err := c.execute()
	if err == nil {
		return exitDone
	}
	if status, passedOn := errors.AsType[exitStatus](err); passedOn {
		return int(status)
	}

	c.notify(program + ": " + err.Error())
	if fault.KindOf(err) == fault.Refused {
		return exitRefused
	}
	return exitError
}

// execute runs the command. Go's own exit code for a panic is 2, which hosts would read as a verdict.
func (c *call) execute() error { return fault.RecoverPanic(c.dispatchAndFlush) }

func (c *call) dispatchAndFlush() error {
	defer c.closeStore()

	err := c.dispatch()
	if failed := c.stdout.Flush(); err == nil && failed != nil {
		return fmt.Errorf("write the output: %w", failed)
	}
	if err == nil && c.opened != nil && !c.command.skipsIndexUpkeep {
		backup.Maintain(c.ctx, c.opened)
	}
	return err
}

func (c *call) dispatch() error {
	line := sortLine(c.root, c.options.Args)
	if err := line.check(); err != nil {
		return err
	}
	c.command = line.command

	switch {
	case line.wantsVersion() && !line.wantsHelp():
		c.printf("%s\n", c.options.Version)
		return nil
	case line.wantsHelp() || line.command.run == nil:
		c.printf("%s", helpText(line.command))
		return nil
	}

	app := &urfave.App{
		Name: program, Commands: c.root.bind(c).Subcommands, Compiled: time.Unix(0, 0),
		Writer: c.stdout, ErrWriter: c.options.Stderr,
		HideHelp: true, DisableSliceFlagSeparator: true,
		ExitErrHandler: func(*urfave.Context, error) {}, // the default one exits the process
	}
	return app.RunContext(c.ctx, line.ordered())
}
