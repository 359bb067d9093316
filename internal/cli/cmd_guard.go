package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/setup"
	"agent-kernel/internal/setup/githook"
)

const maxCommandBytes = 16 << 20

func guardCommand() *command {
	return &command{
		name: "guard", summary: "Check a command for harm, or files for secrets and forbidden content",
		about: "Without flags it scans the whole project. A command is only read, never run. " +
			"The exit code is 2 if the guard says ask or deny or finds something, and otherwise 1 if the policy is broken.",
		examples: []string{`guard --command "git reset --hard"`, "guard --staged"},
		flags: []urfave.Flag{
			textFlag("command", "judge this `COMMAND` line; - reads standard input"),
			switchFlag("as-agent", "also apply the rules that keep agents from changing the memory and the guard, and the change contract"),
			listFlag("file files", "scan this `FILE`"),
			switchFlag("staged", "scan what is staged for the next commit"),
			switchFlag("quiet", "print nothing if all is well"),
		},
		run: runGuard,
		subcommands: []*command{
			guardAllowCommand(), guardLogCommand(), guardUndoCommand(),
			{
				name: "rules", summary: "List the built-in rules", examples: []string{"guard rules"},
				run: func(c *call) error {
					return withoutStore(c, func(kernel.Options) ([]rules.Rule, error) { return guard.Rules(), nil },
						func(rules []rules.Rule) {
							for _, r := range rules {
								c.printf("%-28s %-5s %s\n", r.ID, r.Level, r.Description)
							}
						})
				},
			},
			{
				name: "policy", summary: "Print your own rules for the guard (the policy pack)", examples: []string{"guard policy > policies.json"},
				run: func(c *call) error {
					return useJSON(c, func(k *kernel.Kernel) (json.RawMessage, error) { return k.PolicyPack(c.ctx) })
				},
				subcommands: []*command{{
					name: "set", args: "FILE", summary: "Replace your policy pack",
					examples: []string{"guard policy set policies.json"},
					run: func(c *call) error {
						return use(c, func(k *kernel.Kernel) (json.RawMessage, error) {
							return guard.SetPolicyPack(c.ctx, k, c.arg(0))
						},
							func(json.RawMessage) { c.printf("Replaced the policy pack.\n") })
					},
				}},
			},
		},
	}
}

// guardReport is the JSON form of a verdict on a command or on files.
type guardReport struct {
	OK      bool   `json:"ok"`
	Blocked bool   `json:"blocked"`
	Kind    string `json:"kind"`
	*commandReport
	*policy.Report
	PolicyErrors []string `json:"policyErrors,omitempty"`
}

type commandReport struct {
	Command  string          `json:"command"`
	Level    rules.Level     `json:"level"`
	Message  string          `json:"message,omitempty"`
	Findings []rules.Finding `json:"findings"`
}

func runGuard(c *call) error {
	text, isCommand, err := c.givenText("command", nil, maxCommandBytes)
	if err != nil {
		return err
	}

	files := c.flags.StringSlice("file")
	staged := c.flags.Bool("staged")
	if (isCommand && (staged || len(files) > 0)) || (staged && len(files) > 0) {
		return c.command.misuse("give only one of --command, --file and --staged")
	}

	options, err := c.kernelOptions()
	if err != nil {
		return err
	}

	if isCommand {
		j := guard.Command(c.ctx, options, text, c.flags.Bool("as-agent"))
		return c.concludeGuard(guardReport{
			Blocked:       j.Level.Stops(),
			Kind:          "command",
			PolicyErrors:  j.Problems,
			commandReport: &commandReport{text, j.Level, j.Message(), append([]rules.Finding{}, j.Findings...)},
		}, j.Message())
	}

	scanned, err := guard.ScanFiles(c.ctx, options, files, staged)
	if err != nil {
		return err
	}
	for _, skipped := range scanned.Skipped {
		c.notify("Not scanned: " + skipped)
	}

	var lines []string
	for _, v := range scanned.Violations {
		lines = append(lines, fmt.Sprintf("- %s:%d: %s: %s", v.File, v.Line, v.Rule, v.Message))
	}

	scanned.Violations = append([]policy.Violation{}, scanned.Violations...)
	return c.concludeGuard(guardReport{
		Blocked:      len(lines) > 0,
		Kind:         "files",
		PolicyErrors: scanned.Problems,
		Report:       &scanned.Report,
	}, strings.Join(lines, "\n"))
}

func (c *call) concludeGuard(report guardReport, findings string) error {
	report.OK = !report.Blocked && len(report.PolicyErrors) == 0
	switch {
	case c.wantsJSON():
		if err := c.printJSON(report); err != nil {
			return err
		}
	case findings != "":
		c.printf("%s\n", findings)
	case report.OK && !c.flags.Bool("quiet"):
		c.printf("Agent Kernel Guard: OK\n")
	}

	for _, problem := range report.PolicyErrors {
		c.notify("Broken policy: " + problem)
	}

	switch {
	case report.Blocked:
		return fault.Refusal(errors.New("blocked by the guard"))
	case !report.OK:
		return errors.New("part of the policy is not in force until it is repaired; the other rules found nothing")
	}
	return nil
}

func gitHookCommand() *command {
	extras := []struct {
		flag, usage string
		check       githook.Check
	}{
		{"architecture", "also check the staged change against the architecture policy", githook.Architecture},
		{"gate", "also require the done-gate to pass", githook.Gate},
	}

	changing := func(undo bool) func(*call) error {
		return func(c *call) error {
			s := setup.Request{
				Project: c.arg(0),
				Undo:    undo,
				DryRun:  c.flags.Bool("dry-run"),
				Repair:  c.flags.Bool("force"),
			}

			var also []githook.Check
			for _, extra := range extras {
				if !undo && c.flags.Bool(extra.flag) {
					also = append(also, extra.check)
				}
			}

			return withoutStore(c, func(o kernel.Options) (setup.Report, error) {
				return setup.GitHook(c.ctx, o, s, also...)
			}, c.showSetup)
		}
	}

	flags := func() []urfave.Flag {
		return []urfave.Flag{dryRunFlag(),
			switchFlag("force", "repair broken markers, and use a hooks folder outside the repository"),
			&urfave.BoolFlag{Name: "no-backup", Hidden: true}}
	}

	installFlags := flags()
	for _, extra := range extras {
		installFlags = append(installFlags, switchFlag(extra.flag, extra.usage))
	}

	return &command{
		name: "git-hook", summary: "Scan the staged files before every commit", examples: []string{"git-hook install"},
		subcommands: []*command{
			{
				name:     "install",
				args:     "[FOLDER]",
				summary:  "Add the scan to the pre-commit hook",
				about:    "A hook that is there keeps running, and so does a check that was added earlier.",
				examples: []string{"git-hook install --dry-run"},
				flags:    installFlags,
				run:      changing(false),
			},
			{
				name:     "uninstall",
				args:     "[FOLDER]",
				summary:  "Take the scan out again",
				examples: []string{"git-hook uninstall"},
				flags:    flags(),
				run:      changing(true),
			},
		},
	}
}
