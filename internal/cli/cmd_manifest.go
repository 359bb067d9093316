package cli

import (
	"errors"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/handoff"
	"agent-kernel/internal/handoff/manifest"
	"agent-kernel/internal/kernel"
)

func manifestCommand() *command {
	return &command{
		name: "manifest", summary: "Save where work stands, so that another session can resume it",
		about: "A manifest is a file with the goal, what is done, what comes next and what to read. " +
			"A checkpoint is one for resuming your own work, a handoff one for another agent, " +
			"and a retrospective one that looks back. The format is version 1 of the tool KERNEL's. " +
			"Where FILE may be left out, it is the one that `manifest latest` names.",
		examples: []string{`manifest create handoff --next "Add the refund test"`, "manifest resume"},
		subcommands: []*command{
			manifestCreateCommand(), manifestValidateCommand(), manifestLatestCommand(), manifestDivergenceCommand(),
			manifestPreflightCommand(),
			manifestCompileCommand(), manifestResumeCommand(), manifestActivateCommand(), manifestDeactivateCommand(),
		},
	}
}

// withManifests runs a use case and prints its result. If objection, which may be nil, then returns a text, that is a
// refusal.
func withManifests[T any](
	c *call,
	useCase func(handoff.Manifests) (T, error),
	show func(T),
	objection func(T) string,
) error {
	var result T
	err := withoutStore(c, func(options kernel.Options) (_ T, err error) {
		result, err = useCase(handoff.ManifestsHere(options))
		return result, err
	}, show)
	if errors.Is(err, handoff.ErrSealed) {
		return fault.Refusal(err)
	}
	if err == nil && objection != nil && objection(result) != "" {
		return fault.Refusal(errors.New(objection(result)))
	}

	return err
}

func unless(fine bool, objection string) string {
	if fine {
		return ""
	}
	return objection
}

func manifestValidateCommand() *command {
	return &command{
		name: "validate", args: "FILE", summary: "Check a manifest, or the receipt that compile printed for one",
		about:    "Each fault is given with its line, column and field. It exits with 2 if there is any.",
		examples: []string{"manifest validate _meta/handoffs/refunds-2026-03-01.json"},
		run: func(c *call) error {
			return withManifests(c, func(ms handoff.Manifests) (handoff.ManifestVerdict, error) {
				return ms.Validate(c.arg(0))
			}, func(v handoff.ManifestVerdict) {
				if v.Valid {
					c.printf("%s is a valid %s\n", v.Manifest, v.Schema)
				}
				for _, fault := range v.Faults {
					c.printf("%s\n", fault)
				}
			}, func(v handoff.ManifestVerdict) string { return unless(v.Valid, v.Manifest+" is not valid") })
		},
	}
}

func manifestLatestCommand() *command {
	return &command{
		name: "latest", summary: "Print the path of this branch's newest checkpoint or handoff",
		about: "It looks in _meta/checkpoints, _meta/handoffs and the automatic checkpoints, " +
			"and prints nothing if there is none.",
		examples: []string{"manifest latest", "manifest latest --any-branch --dir notes"},
		flags: []urfave.Flag{
			listFlag("dir", "look only in `FOLDER`"),
			switchFlag("any-branch", "take those of other branches too"),
		},
		run: func(c *call) error {
			return withManifests(c, func(ms handoff.Manifests) (*handoff.ManifestRef, error) {
				return ms.Latest(c.ctx, c.flags.StringSlice("dir"), c.flags.Bool("any-branch"))
			}, func(latest *handoff.ManifestRef) {
				if latest == nil {
					c.notify("No manifest was found.")
				} else {
					c.printf("%s\n", latest.Manifest)
				}
			}, nil)
		},
	}
}

func manifestDivergenceCommand() *command {
	return &command{
		name: "divergence", args: "[FILE]", summary: "Tell what has changed since a manifest was made",
		about: "It exits with 2 if the branch, the history, " +
			"the uncommitted changes or a file that the manifest relies on are not what they were.",
		examples: []string{"manifest divergence", "manifest divergence _meta/handoffs/refunds-2026-03-01.json --json"},
		run: func(c *call) error {
			return withManifests(c, func(ms handoff.Manifests) (handoff.Diverged, error) {
				return ms.Divergence(c.ctx, c.arg(0))
			}, func(d handoff.Diverged) {
				c.printDivergence(d.Manifest, d.Divergence)
				for _, phase := range d.Invalidated() {
					c.printf("- To check again: %s\n", brief(phase, 200))
				}
			}, func(d handoff.Diverged) string {
				return unless(!d.Hard, "the checkout has changed since the manifest was made: check what it calls done")
			})
		},
	}
}

func (c *call) printDivergence(path string, d manifest.Divergence) {
	if changes := d.Changes(); len(changes) > 0 {
		c.printf("Changed since %s:\n- %s\n", path, strings.Join(changes, "\n- "))
	} else {
		c.printf("Nothing has changed since %s\n", path)
	}
}

func manifestPreflightCommand() *command {
	return &command{
		name: "preflight", args: "[FILE]", summary: "Run the checks that a handoff declares",
		about: "It exits with 2 if one fails. The only commands that a manifest can name are " +
			"`git status --short` and `git diff --check`.",
		examples: []string{"manifest preflight"},
		run: func(c *call) error {
			return withManifests(c, func(ms handoff.Manifests) (manifest.Preflight, error) {
				return ms.Preflight(c.ctx, c.arg(0))
			}, func(p manifest.Preflight) {
				for _, check := range p.Checks {
					c.printf("%s %s\n", map[bool]string{true: "ok    ", false: "FAILED"}[check.Passed], check.Detail)
				}
				if len(p.Checks) == 0 {
					c.printf("The manifest declares no checks.\n")
				}
			}, func(p manifest.Preflight) string {
				return unless(p.Passed, "the checkout is not ready for this manifest")
			})
		},
	}
}

func manifestCompileCommand() *command {
	return &command{
		name:    "compile",
		args:    "[FILE]",
		summary: "Gather the text that a manifest says to read, within its token budget",
		about: "That text is the bundle: the briefing, all that is required, and whatever optional text fits. " +
			"It prints a receipt, which lists what went in and what was left out. " +
			"If something required is missing or goes past the maximum, there is no bundle, and it exits with 2.",
		examples: []string{
			"manifest compile --bundle-out -",
			"manifest compile --bundle-out context.md --receipt-out receipt.json --budget 4000",
		},
		flags: []urfave.Flag{
			textFlag("bundle-out", "write the bundle to `FILE`; with -, print it instead of the receipt"),
			textFlag("receipt-out", "also write the receipt to `FILE`"),
			numberFlag("budget", "lower the maximum to `N` tokens"),
		},
		run: compileManifest,
	}
}

func compileManifest(c *call) error {
	budget, err := c.positive("budget")
	if err != nil {
		return err
	}

	ask := handoff.Compilation{
		Manifest:   c.arg(0),
		BundleOut:  c.flags.String("bundle-out"),
		ReceiptOut: c.flags.String("receipt-out"),
		Budget:     budget,
	}

	printsBundle := ask.BundleOut == "-"
	if printsBundle {
		ask.BundleOut = ""
	}
	if ask.ReceiptOut == "-" {
		ask.ReceiptOut = ""
	}

	options, err := c.kernelOptions()
	if err != nil {
		return err
	}

	compiled, err := handoff.ManifestsHere(options).Compile(c.ctx, ask)
	switch {
	case err != nil:
	case printsBundle && !c.wantsJSON():
		c.printf("%s", compiled.Bundle)
	default:
		printed := struct {
			manifest.Receipt
			Bundle string `json:"bundle,omitempty"`
		}{compiled.Receipt, unless(!printsBundle, compiled.Bundle)}
		err = c.printJSON(printed)
	}

	if err == nil && len(compiled.Refusals) > 0 {
		return fault.Refusal(errors.New(strings.Join(compiled.Refusals, "\n")))
	}
	return err
}

func manifestResumeCommand() *command {
	return &command{
		name: "resume", args: "[FILE]", summary: "Print where to go on, and what has changed since",
		examples: []string{"manifest resume"},
		run: func(c *call) error {
			return withManifests(c, func(ms handoff.Manifests) (handoff.Resumption, error) {
				return ms.Resume(c.ctx, c.arg(0))
			}, func(r handoff.Resumption) {
				c.printf("%s\n", r.Briefing)
				c.printDivergence(r.Manifest, r.Divergence)
			}, nil)
		},
	}
}

func manifestActivateCommand() *command {
	return &command{
		name: "activate", args: "[FILE]", summary: "Apply a manifest's limits on what agents read in this checkout",
		about: "The manifest's mode sets the limits. With advisory there are none. " +
			"With bounded, hooks note each read of a file that the manifest does not name. " +
			"With sealed, they also stop reads of the files that it forbids, " +
			"and no other manifest can be activated until it is deactivated.",
		examples: []string{"manifest activate _meta/handoffs/refunds-2026-03-01.json"},
		run: func(c *call) error {
			return withManifests(c, func(ms handoff.Manifests) (*handoff.Activation, error) {
				return ms.Activate(c.ctx, c.arg(0))
			}, func(a *handoff.Activation) {
				c.printf("Active, in %s mode: %s\n%s", a.Mode, a.Manifest,
					detail("Forbidden", strings.Join(a.Forbidden, ", ")))
			}, nil)
		},
	}
}

func manifestDeactivateCommand() *command {
	return &command{
		name: "deactivate", summary: "End the active manifest's limits, and list the other files that were read",
		about:    "If the manifest forbids reads (the mode sealed), only a person may do this.",
		examples: []string{"manifest deactivate", "manifest deactivate --receipt receipt.json"},
		flags: []urfave.Flag{textFlag("receipt",
			"add the reads to the receipt in `FILE`, instead of the one that compile kept")},
		run: func(c *call) error {
			return withManifests(c, func(ms handoff.Manifests) (handoff.Deactivation, error) {
				return ms.Deactivate(c.ctx, c.flags.String("receipt"))
			}, func(d handoff.Deactivation) {
				if !d.Deactivated {
					c.printf("No manifest is active here.\n")
					return
				}
				c.printf("No longer active: %s\n%s", d.Manifest, detail("Receipt", d.Receipt))
				for _, load := range d.Loads {
					c.printf("%s", detail("Also read", load.Path))
				}
			}, nil)
		},
	}
}
