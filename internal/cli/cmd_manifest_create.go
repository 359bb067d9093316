package cli

import (
	"encoding/json"
	"fmt"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/handoff"
	"agent-kernel/internal/kernel"
)

func manifestCreateCommand() *command {
	return &command{
		name: "create", args: "KIND", summary: "Write a checkpoint, a handoff or a retrospective",
		about: "The goal, the edited files, the commands that passed and those that still fail come from the " +
			"session that was last active here, and the rest from git. It prints the new file's path, under _meta/. " +
			"A SELECTOR is FILE, FILE:10-40 or FILE#Heading.",
		examples: []string{
			"manifest create checkpoint",
			`manifest create handoff --next "Add the refund test" --read "docs/plan.md#Refunds" --forbid "legacy/*"`,
			"manifest create retrospective",
		},
		flags: []urfave.Flag{
			textFlag("name", "a short `NAME`, by default the goal's first words"),
			textFlag("goal", "the `GOAL`, by default the session's first request"),
			listFlag("done", "a `STEP` that is finished"), listFlag("next", "a `STEP` that is still to do, in order"),
			listFlag("success", "a `CONDITION` for being done (handoff)"),
			listFlag("decision", "a `DECISION` that stands (handoff)"),
			listFlag("warning", "a `WARNING` for the next agent (handoff)"),
			listFlag("read", "a `SELECTOR` that must be in the context"), listFlag("optional",
				"a `SELECTOR` to add if there is room (handoff)"),
			listFlag("forbid", "a `GLOB` of files that agents must not read; it sets --mode sealed"),
			choiceFlag("mode", "whether other reads are free, noted, or also stopped if forbidden, as a `MODE`",
				handoff.ManifestModes()),
			numberFlag("budget", fmt.Sprintf("at most `N` tokens of context, by default %d",
				handoff.DefaultManifestBudget)),
			textFlag("session", "fill it from the session `ID`"), textFlag("out",
				"write it to `FILE`; with -, only print it"),
		},
		run: createManifest,
	}
}

func createManifest(c *call) error {
	budget, err := c.positive("budget")
	if err != nil {
		return err
	}

	text := c.flags.String
	texts := c.flags.StringSlice
	n := handoff.NewManifest{
		Kind:      c.arg(0),
		Name:      text("name"),
		Goal:      text("goal"),
		Session:   text("session"),
		Done:      texts("done"),
		Next:      texts("next"),
		Success:   texts("success"),
		Decisions: texts("decision"),
		Warnings:  texts("warning"),
		Read:      texts("read"),
		Optional:  texts("optional"),
		Forbid:    c.list("forbid"),
		Mode:      text("mode"),
		Budget:    budget,
		DryRun:    text("out") == "-",
	}

	if n.DryRun {
		return useJSON(c, func(k *kernel.Kernel) (json.RawMessage, error) {
			made, err := handoff.CreateManifest(c.ctx, k, n)
			return made.Content, err
		})
	}

	type report struct {
		Manifest string          `json:"manifest"`
		Content  json.RawMessage `json:"content"`
	}

	n.Out = text("out")
	return use(c, func(k *kernel.Kernel) (report, error) {
		made, err := handoff.CreateManifest(c.ctx, k, n)
		return report{made.Path, made.Content}, err
	}, func(r report) { c.printf("%s\n", r.Manifest) })
}
