package cli

import (
	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/guard"
	"agent-kernel/internal/guard/discarded"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/visible"
)

func guardUndoCommand() *command {
	return &command{
		name: "undo", args: "[ID]", summary: "Give back uncommitted work that an agent's command threw away",
		about: "The guard keeps a copy for a week. Without an ID, the latest one of this checkout is meant. " +
			"What the files hold now is copied first, so an undo can be undone too.",
		examples: []string{"guard undo --list"},
		flags:    []urfave.Flag{switchFlag("list", "show the copies that are kept for this checkout")},
		run: func(c *call) error {
			if c.flags.Bool("list") {
				return withoutStore(c, func(o kernel.Options) ([]discarded.Discard, error) {
					return guard.Discards(o), nil
				}, c.showDiscards)
			}
			return withoutStore(c, func(o kernel.Options) (guard.Undone, error) {
				return guard.Undo(o, c.arg(0))
			}, c.showUndone)
		},
	}
}

func (c *call) showDiscards(discards []discarded.Discard) {
	if len(discards) == 0 {
		c.printf("No copies are kept for this checkout.\n")
	}

	for _, d := range discards {
		var names []string
		for _, file := range d.Files {
			names = append(names, file.Path)
		}
		c.printf("%s  %s  %s\n    %s\n", d.ID, timeOfDiscard(d), d.By,
			visible.OneLine(visible.SomeOf(names, 5), 300))
	}
}

func (c *call) showUndone(undone guard.Undone) {
	if len(undone.Restored) == 0 {
		c.printf("The files are still as they were at %s.\n", timeOfDiscard(undone.Discard))
		return
	}

	c.printf("Restored, as they were at %s:\n", timeOfDiscard(undone.Discard))
	for _, name := range undone.Restored {
		c.printf("  %s\n", visible.OneLine(name, 300))
	}
	if undone.ReplacedID != "" {
		c.printf("`agent-kernel guard undo %s` gives back what they held until now.\n", undone.ReplacedID)
	}
}

func timeOfDiscard(d discarded.Discard) string { return d.At.Local().Format("2006-01-02 15:04") }
