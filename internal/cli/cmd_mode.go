package cli

import (
	"path/filepath"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/setup"
)

// modeReport is the JSON form of the mode. Config is the file that holds it.
type modeReport struct {
	Mode   string `json:"mode"`
	Config string `json:"config"`
}

func modeCommand() *command {
	read := func(c *call) func(*kernel.Kernel) (modeReport, error) {
		return func(k *kernel.Kernel) (modeReport, error) {
			mode, err := memory.Mode(c.ctx, k)
			return modeReport{mode, filepath.Join(k.Home(), db.FileName)}, err
		}
	}
	return &command{
		name: "mode", summary: "Show or set which proposals are approved without you",
		about: "In approval mode, the default, none are. " +
			"In trusted mode, those of one project that are not critical. In bypass mode, all. " +
			"A lesson that is promoted always waits for you.",
		examples: []string{"mode", "mode set trusted"},
		run:      func(c *call) error { return use(c, read(c), func(r modeReport) { c.printf("%s\n", r.Mode) }) },
		subcommands: []*command{
			{
				name:     "show",
				summary:  "Print the mode as JSON",
				examples: []string{"mode show"},
				run:      func(c *call) error { return useJSON(c, read(c)) },
			},
			{
				name:     "set",
				args:     "MODE",
				summary:  "Set the mode: " + strings.Join(memory.Modes(), ", "),
				examples: []string{"mode set approval"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (modeReport, error) {
						if err := memory.SetMode(c.ctx, k, c.arg(0)); err != nil {
							return modeReport{}, err
						}
						return read(c)(k)
					}, func(r modeReport) { c.printf("Agent Kernel mode set to: %s\n", r.Mode) })
				},
			},
		},
	}
}

func projectTrustCommand() *command {
	return &command{
		name:    "trust",
		args:    "[FOLDER]",
		summary: "Accept a checkout's committed knowledge, and let its settings loosen the guard",
		about: "Until then its .agents/ files go to the inbox, and it can only add rules to the guard. " +
			"If its exemptions change, they need your trust again.",
		examples: []string{"project trust", "project trust --revoke"},
		flags:    []urfave.Flag{switchFlag("revoke", "take the trust back")},
		run: func(c *call) error {
			return use(c, func(k *kernel.Kernel) (setup.Trust, error) {
				return setup.TrustProject(c.ctx, k, c.arg(0), c.flags.Bool("revoke"))
			}, func(t setup.Trust) {
				if !t.Trusted {
					c.printf("No longer trusted: %s\n", t.Root)
					return
				}

				c.printf("Trusted: %s\n%s%s", t.Root, detail("Exempt rules", strings.Join(t.Exempt, ", ")),
					detail("Files not scanned", strings.Join(t.SkipFiles, ", ")))
				if t.Knowledge > 0 {
					c.printf("Memories from .agents/ that now apply: %d. `%s knowledge list` shows their files.\n",
						t.Knowledge, program)
				}
			})
		},
	}
}
