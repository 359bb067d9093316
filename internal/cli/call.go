package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/hook"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/markdown/commonmark"
)

const homeVariable = kernel.HomeVariable

// call is one run of a command: its flags and arguments, its streams and its store.
type call struct {
	ctx           context.Context
	options       Options
	root, command *command
	flags         *urfave.Context
	args          []string
	stdout        *bufio.Writer
	opened        *kernel.Kernel
}

func newCall(ctx context.Context, options Options, root *command) *call {
	return &call{ctx: ctx, options: options, root: root, stdout: bufio.NewWriterSize(options.Stdout, 32<<10)}
}

// arg returns an argument by position, or "" if there are fewer.
func (c *call) arg(position int) string { return c.flags.Args().Get(position) }

// kernel opens the store the first time it is called. Call it once the input has been checked.
func (c *call) kernel() (*kernel.Kernel, error) {
	if c.opened != nil {
		return c.opened, nil
	}

	options, err := c.kernelOptions()
	if err != nil {
		return nil, err
	}
	if c.opened, err = kernel.Open(c.ctx, options); err != nil {
		return nil, err
	}
	if !c.command.skipsImport && os.Getenv(hook.BackgroundVariable) == "" {
		c.importPending()
	}

	return c.opened, nil
}

func (c *call) kernelOptions() (kernel.Options, error) {
	home, err := storeHome()
	if err != nil {
		return kernel.Options{}, err
	}

	dir, err := os.Getwd()
	if err != nil {
		return kernel.Options{}, fmt.Errorf("find the working folder: %w; change to one that exists", err)
	}

	return kernel.Options{
		Home: home, Dir: dir, Channel: "cli", Upgrade: c.options.Upgrade, Index: c.options.Index, Notify: c.notify,
		LoadModel:           c.options.LoadModel,
		Markdown:            commonmark.Parser{},
		RefreshInBackground: func() error { return refreshInBackground(home) },
	}, nil
}

func (c *call) closeStore() {
	if c.opened != nil {
		c.opened.Close()
	}
}

// storeHome returns the absolute path of the folder that holds the store.
func storeHome() (string, error) { return kernel.FindHome() }

// use opens the store, runs one use case and prints its result: as JSON with --json, and otherwise through show.
func use[T any](c *call, useCase func(*kernel.Kernel) (T, error), show func(T)) error {
	k, err := c.kernel()
	if err != nil {
		return err
	}
	result, err := useCase(k)
	return present(c, result, err, show)
}

// withoutStore is use for a use case that does not open the store, or opens it itself.
func withoutStore[T any](c *call, useCase func(kernel.Options) (T, error), show func(T)) error {
	options, err := c.kernelOptions()
	if err != nil {
		return err
	}
	result, err := useCase(options)
	return present(c, result, err, show)
}

func present[T any](c *call, result T, err error, show func(T)) error {
	if err != nil {
		return err
	}
	if c.wantsJSON() {
		return c.printJSON(result)
	}
	show(result)
	return nil
}

// useJSON is use for a command that prints JSON with or without --json.
func useJSON[T any](c *call, useCase func(*kernel.Kernel) (T, error)) error {
	if err := c.flags.Set("json", "true"); err != nil {
		return err
	}
	return use(c, useCase, nil)
}
