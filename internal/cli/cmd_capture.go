package cli

import (
	"fmt"
	"time"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge/capture"
)

func captureCommand() *command {
	return &command{
		name: "capture", summary: "Have a model of your choice propose what each session's changes teach",
		about: "It is off until you enable it. " +
			"When an agent's session ends, its changes go to your command, without secrets. " +
			"What comes back waits in the inbox, in every mode.",
		examples: []string{"capture enable --command 'claude -p --model haiku'", "capture status"},
		subcommands: []*command{
			{
				name: "enable", summary: "Set the command, for all your projects",
				about: "It is run with sh in an empty folder, reads a prompt on standard input and prints JSON. " +
					"The hooks must be installed.",
				examples: []string{
					"capture enable --command 'claude -p --model haiku'",
					"capture enable --command 'codex exec --skip-git-repo-check -' --timeout 300",
				},
				flags: []urfave.Flag{textFlag("command", "the `COMMAND` to run"),
					numberFlag("timeout",
						fmt.Sprintf("how many `SECONDS` it may take (default: %d)", capture.DefaultSeconds))},
				run: func(c *call) error {
					seconds, err := c.positive("timeout")
					if err != nil {
						return err
					}

					return use(c, func(k *kernel.Kernel) (capture.Status, error) {
						return capture.Enable(c.ctx, k, capture.Command{
							Line:           c.flags.String("command"),
							TimeoutSeconds: seconds,
						})
					}, c.showHarvestStatus)
				},
			},
			{
				name: "disable", summary: "Stop capturing", examples: []string{"capture disable"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (capture.Status, error) {
						return capture.Disable(c.ctx, k)
					}, c.showHarvestStatus)
				},
			},
			{
				name: "status", summary: "Show the command, and what went wrong in the last week",
				examples: []string{"capture status"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (capture.Status, error) {
						return capture.ReadStatus(c.ctx, k)
					}, c.showHarvestStatus)
				},
			},
			{
				name:     "run",
				summary:  "Capture this checkout's changes now",
				examples: []string{"capture run --base main", "capture run --dry-run"},
				flags: []urfave.Flag{textFlag("base", "the `COMMIT` to compare with (default: the last one)"),
					switchFlag("dry-run", "print the changes that would be sent, and run nothing"),
					&urfave.StringFlag{Name: "session", Hidden: true}}, // the hooks' way in
				run: runCapture,
			},
			{
				name: "retry", summary: "Ask again about the sessions that got no usable answer",
				examples: []string{"capture retry"},
				flags:    []urfave.Flag{switchFlag("discard", "drop their changes instead")},
				run: func(c *call) error {
					show := c.showHarvest
					if c.flags.Bool("discard") {
						show = func(h capture.Result) {
							c.printf("Dropped the changes of %s.\n", count(h.Diffs, "session"))
						}
					}
					return use(c, func(k *kernel.Kernel) (capture.Result, error) {
						return capture.Retry(c.ctx, k, c.flags.Bool("discard"))
					}, show)
				},
			},
		},
	}
}

func runCapture(c *call) error {
	type preview struct {
		Diff string `json:"diff"`
	}

	if c.flags.Bool("dry-run") {
		return use(c, func(k *kernel.Kernel) (preview, error) {
			diff, err := capture.PendingDiff(c.ctx, k, c.flags.String("base"))
			return preview{diff}, err
		}, func(p preview) { c.printf("%s", p.Diff) })
	}

	return use(c, func(k *kernel.Kernel) (capture.Result, error) {
		if c.flags.IsSet("session") {
			return capture.Session(c.ctx, k, c.flags.String("session"))
		}
		return capture.Changes(c.ctx, k, c.flags.String("base"))
	}, c.showHarvest)
}

func (c *call) showHarvest(h capture.Result) {
	if h.Diffs == 0 {
		c.printf("No changes to capture.\n")
		return
	}

	for _, p := range h.Proposals {
		c.printf("%s  %s\n", p.ID, brief(p.Text, 100))
	}

	c.printf("%s in the inbox, and %s left out.\n", count(len(h.Proposals), "new proposal"), count(h.Repeats, "repeat"))
	for _, fault := range h.Invalid {
		c.notify("Left out: " + fault)
	}
}

func (c *call) showHarvestStatus(s capture.Status) {
	if s.Enabled {
		c.printf("Capture is on. Each session's changes go to this command, for at most %d s:\n  %s\n",
			s.TimeoutSeconds, s.Line)
	} else {
		c.printf("Capture is off.\n")
	}

	if s.Waiting > 0 {
		c.printf("The changes of %s wait for an answer: `%s capture retry` asks again.\n",
			count(s.Waiting, "session"), program)
	}
	for _, e := range s.Errors {
		c.printf("%s  %s\n", e.Time.Local().Format(time.DateTime), e.Message)
	}
}
