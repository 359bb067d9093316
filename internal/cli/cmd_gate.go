package cli

import (
	"errors"
	"fmt"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/config"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/setup"
)

func gateCommand() *command {
	return &command{
		name: "gate", summary: "Make agents pass your tests and linters before they finish",
		examples: []string{"gate init", "gate trust", "gate check"},
		about: "The gate is a list of the project's checks, such as its tests. Its profile says how strict it is: " +
			"solo runs the checks; solo-strict also has agents read a file before they edit it, and stops them when " +
			"they repeat themselves; dual-review also needs a second agent's review; and under governed a person " +
			"accepts that review. " +
			"Once you trust the gate, an agent whose turn changed files is sent back until the project's " +
			"checks pass.",
		subcommands: []*command{
			gateInitCommand(),
			{
				name: "trust", summary: "Let hooks run the gate's commands, for as long as they stay the same",
				examples: []string{"gate trust"},
				flags:    []urfave.Flag{switchFlag("revoke", "take the trust back")},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (gate.Trust, error) {
						return gate.SetTrust(c.ctx, k, c.flags.Bool("revoke"))
					}, func(t gate.Trust) {
						if !t.Trusted {
							c.printf("Hooks no longer run the gate in %s.\n", t.Root)
							return
						}
						c.printf("Hooks may now run the gate in %s.\n%s", t.Root, describeChecks(t.Commands))
					})
				},
			},
			gateCheckCommand(), gateStatusCommand(),
			{
				name: "reset", summary: "Clear the count of failures, and any report of unfinished work",
				examples: []string{"gate reset --profile"},
				flags:    []urfave.Flag{switchFlag("profile", "also go back to the configured profile, if it became stricter by itself")},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (gate.Status, error) {
						return gate.Reset(c.ctx, k, c.flags.Bool("profile"))
					}, c.showGateStatus)
				},
			},
			{
				name: "wrap-gap", args: "[TEXT...]", summary: "Report unfinished work: why the checks cannot be made to pass",
				about: "Say what still fails, what was tried and what is missing. " +
					"The next agent is told at its start. " +
					"It exits with 2 until the gate has failed max_failures times in a row.",
				examples: []string{`gate wrap-gap "The cart tests need Redis, which is not installed. ` +
					`Mocking it hides the bug."`},
				flags: []urfave.Flag{textFlag("text", "the `TEXT`, in the place of the arguments"), callerFlag()},
				run: func(c *call) error {
					text, err := c.text("text", maxStatementBytes)
					if err != nil {
						return err
					}

					errand := gate.Errand{Action: gate.ActionWrapGap, Text: text}
					return useOrLeave(c, errand, func(k *kernel.Kernel) (gate.Gap, error) {
						return gate.WrapGap(c.ctx, k, text, c.caller())
					}, func(gap gate.Gap) {
						c.printf("Your report is saved. The work is not done; tell the user:\n%s%s",
							describeFailures(gap.Failed), detail("Unfinished", gap.Text))
					})
				},
			},
			{
				name: "log", summary: "List this checkout's runs, reviews and reports, newest first",
				examples: []string{"gate log --limit 5"},
				flags:    []urfave.Flag{numberFlag("limit", "at most `N` entries, by default 20")},
				run: func(c *call) error {
					limit, err := c.positive("limit")
					if err != nil {
						return err
					}

					return use(c, func(k *kernel.Kernel) ([]gate.LoggedEvidence, error) {
						return gate.Log(c.ctx, k, limit)
					}, func(entries []gate.LoggedEvidence) {
						for _, e := range entries {
							c.printf("%s%s", heading(e.ID, e.Kind, e.Actor, localTime(e.At)),
								detail("", brief(string(e.Detail), 300)))
						}
						if len(entries) == 0 {
							c.printf("The log is empty.\n")
						}
					})
				},
			},
		},
	}
}

func callerFlag() urfave.Flag {
	return textFlag("agent from", "the `AGENT` that does this, by default the one whose shell this is")
}

func (c *call) caller() kernel.Caller { return kernel.WhoCalls(c.flags.String("agent")) }

func describeChecks(checks []checks.Check) (text string) {
	for _, check := range checks {
		text += detail(check.Name, check.Command)
	}
	return text
}

func describeFailures(failed []checks.Result) (text string) {
	for _, r := range failed {
		text += detail("Failed", strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", r.Command, r.Ending(), r.Output), ": "))
	}
	return text
}

func gateInitCommand() *command {
	return &command{
		name: "init", summary: "Write a gate for this project into " + config.Name,
		about: "It converts the settings of the tools agent-md or ACK if there are any, and detects the type check, " +
			"lint and test commands. " +
			"It runs nothing, and leaves a gate that is there alone.",
		examples: []string{"gate init", "gate init --profile solo-strict --memory"},
		flags: []urfave.Flag{choiceFlag("profile", "how strict the gate is, as a `PROFILE`", checks.Profiles()),
			textFlag("from", "convert this `FILE` of agent-md or ACK"),
			switchFlag("memory", "add the files of memory/ that are missing, "+
				"and require its progress file to be kept up"),
			dryRunFlag()},
		run: func(c *call) error {
			wish := checks.Wish{From: c.flags.String("from"), Memory: c.flags.Bool("memory")}
			if c.flags.IsSet("profile") {
				wish.Profile = new(checks.Profile)
				if err := wish.Profile.UnmarshalText([]byte(c.flags.String("profile"))); err != nil {
					return err
				}
			}

			return withoutStore(c, func(o kernel.Options) (setup.GateSetup, error) {
				return setup.InitGate(o, wish, c.flags.Bool("dry-run"))
			}, func(s setup.GateSetup) {
				c.showSetup(s.Report)
				if s.From != "" {
					c.printf("Converted from %s.\n", s.From)
				}
				c.printf("Profile: %s\n%s", s.Profile, describeChecks(s.Commands))
				if s.Rise != "" {
					c.printf("%s\n", s.Rise)
				}
				if len(s.Commands) == 0 {
					c.printf("No check was found, so work stays unverified: set `test` in %s.\n", config.Name)
				}
				c.printf("Hooks run the commands once you have run `%s gate trust`.\n", program)
			})
		},
	}
}

func gateCheckCommand() *command {
	return &command{
		name: "check", summary: "Run the checks on the files as they are now",
		about: "It also looks for any proof that the project asks for, such as progress notes or screenshots. " +
			"Files that have passed are not checked again: a pass prints a receipt, the id of its entry in `gate log`. " +
			"A failure is captured as a lesson, and answered if its fix is known. " +
			"It exits with 2 if the gate fails. Without any check it says \"unverified\" and exits with 0.",
		examples: []string{"gate check", "gate check --force --json"},
		flags: []urfave.Flag{switchFlag("force", "run the checks even if these files have passed"),
			switchFlag("commit", "as before a commit: the commands must be trusted, "+
				"and a review that the profile needs accepted"),
			switchFlag("quiet", "print nothing if it passes"), callerFlag()},
		run: func(c *call) error {
			var report gate.Report
			request := c.gateRequest()
			request.Force = c.flags.Bool("force")
			request.Commit = c.flags.Bool("commit")

			err := use(c, func(k *kernel.Kernel) (_ gate.Report, err error) {
				report, err = gate.Check(c.ctx, k, request)
				return report, err
			}, func(report gate.Report) {
				if !report.OK || !c.flags.Bool("quiet") {
					c.showGateReport(report)
				}
			})
			if err == nil && !report.OK {
				return fault.Refusal(errors.New("not done: the gate failed"))
			}

			return err
		},
	}
}

func (c *call) gateRequest() gate.Request {
	return gate.Request{Caller: c.caller(), Starting: func(check checks.Check) {
		if isTerminal(c.options.Stderr) {
			c.notify("Running " + check.Command)
		}
	}}
}

func (c *call) showGateReport(r gate.Report) {
	for _, check := range r.Checks {
		if check.OK {
			c.printf("ok    %s: %s (%.1f s)\n", check.Name, check.Command, float64(check.Milliseconds)/1000)
		} else {
			c.printf("FAIL  %s: %s (%s)\n%s%s", check.Name, check.Command, check.Ending(), detail("", check.Output),
				check.Known)
			c.showAge(check)
		}
	}

	c.showShortfalls(r.Shortfalls)
	if len(r.ChangedMeanwhile) > 0 {
		c.printf("note  %s changed while the checks ran, such as %s, so this pass no longer counts. "+
			"Have git ignore what the checks write.\n",
			count(len(r.ChangedMeanwhile), "file"), r.ChangedMeanwhile[0])
	}
	if r.Rose {
		c.printf("note  The gate is stricter now: its profile is %s, because %s.\n", r.Profile, r.RisenBecause)
	}

	switch {
	case r.Status == gate.GateUnverified:
		c.printf("unverified: this project has no checks. `%s gate init` looks for them, and %s holds them.\n",
			program, config.Name)
	case r.OK && r.Reused:
		c.printf("passed: nothing has changed since the checks ran. %s\n", r.Receipt)
	case r.OK:
		c.printf("passed. %s\n", r.Receipt)
	case r.OnlyOldFailures:
		c.printf("failed, but only as it did before the agent's work began. " +
			"The agent may finish, and the gate gets no stricter.\n")
	case r.Failures >= r.MaxFailures:
		c.printf("failed %s in a row. If it cannot be fixed, say why with `%s gate wrap-gap`.\n",
			count(r.Failures, "time"), program)
	}
}

// showAge says which of a failed check's errors were there before the agent's work.
func (c *call) showAge(check gate.CheckOutcome) {
	switch {
	case check.Old:
		c.printf("note  %s has no error that it did not have before.\n", check.Name)
	case len(check.NewErrors) > 0:
		c.printf("%s", detail("New", strings.Join(check.NewErrors[:min(len(check.NewErrors), 20)], "\n")))
	}
}

func (c *call) showShortfalls(shortfalls []checks.Shortfall) {
	for _, s := range shortfalls {
		mark := "note"
		if s.Required {
			mark = "FAIL"
		}
		c.printf("%s  %s: %s\n", mark, s.Rule, s.Message)
	}
}

func gateStatusCommand() *command {
	return &command{
		name: "status", summary: "Say whether the files as they are have passed, without running anything",
		examples: []string{"gate status", "gate status --verify"},
		flags: []urfave.Flag{switchFlag("verify",
			"also check that nobody has altered `gate log`, and exit with 2 if somebody has")},
		run: func(c *call) error {
			var status gate.Status
			err := use(c, func(k *kernel.Kernel) (_ gate.Status, err error) {
				status, err = gate.ReadStatus(c.ctx, k, c.flags.Bool("verify"))
				return status, err
			}, c.showGateStatus)
			if err == nil && status.Log != nil && !status.Log.OK {
				return fault.Refusal(errors.New("the evidence log was tampered with: " + status.Log.Fault))
			}
			return err
		},
	}
}

func (c *call) showGateStatus(s gate.Status) {
	status := strings.TrimSpace(s.Status + " " + s.Receipt)
	profile := s.Profile.String()
	trusted := "yes"
	if s.Status == gate.GateStale {
		status += " (these files have not been checked)"
	}
	if s.RisenBecause != "" {
		profile += fmt.Sprintf(" (up from %s, because %s)", s.Configured, s.RisenBecause)
	}
	if !s.Trusted {
		trusted = "no, so hooks run nothing until `" + program + " gate trust`"
	}

	c.printf("Status: %s\nProfile: %s\nTrusted: %s\n%sFailures in a row: %d of %d\n%s", status, profile, trusted,
		describeChecks(s.Commands),
		s.Failures, s.MaxFailures, describeFailures(s.Failed))
	c.showShortfalls(s.Shortfalls)
	if s.Gap != nil {
		c.printf("%s", detail("Left unfinished by "+s.Gap.Agent, s.Gap.Text))
	}
	if s.Log != nil && s.Log.OK {
		c.printf("Evidence log: intact (entries: %d)\n", s.Log.Entries)
	}
}
