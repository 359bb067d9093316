package cli

import (
	"fmt"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/ingest/transcript"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
)

func episodeSyncCommand() *command {
	return &command{
		name: "sync", summary: "Turn the agents' transcripts into episodes, and learn from their mistakes",
		about: "Each transcript is one episode, without secrets or tool output, and only what is new in it is read. " +
			"With --transcript or --session, as the hooks run it, it also prunes old observations once a day.",
		examples: []string{"episode sync", "episode sync --agent codex --dry-run"},
		flags: []urfave.Flag{
			choiceFlag("agent from", "only this `AGENT`", transcript.SyncedHosts()),
			numberFlag("limit", "read at most `N` new or changed transcripts"),
			switchFlag("dry-run", "count what would be saved, and change nothing"),
			textFlag("transcript", "only the transcript in this `FILE`, and its subagents'"),
			textFlag("session", "only the OpenCode session with this `ID`, and its subagents'"),
		},
		skipsImport: true,
		run:         syncEpisodes,
	}
}

func syncEpisodes(c *call) (err error) {
	bar := c.progress("Reading transcripts")
	request := transcript.SyncRequest{
		Agent:    c.flags.String("agent"),
		Path:     c.flags.String("transcript"),
		Session:  c.flags.String("session"),
		DryRun:   c.flags.Bool("dry-run"),
		Progress: bar.report,
	}

	if request.Limit, err = c.positive("limit"); err != nil {
		return err
	}
	if (c.flags.IsSet("transcript") || c.flags.IsSet("session")) && !request.ForOneSession() {
		return c.command.misuse("the transcript or session is empty")
	}

	var report transcript.SyncReport
	var mistakes []failure.Mistake
	err = use(c, func(k *kernel.Kernel) (transcript.SyncReport, error) {
		defer bar.finish()
		if !request.ForOneSession() {
			c.importPending()
		}
		report, err = transcript.Sync(c.ctx, k, request)
		if err == nil && !request.ForOneSession() && !request.DryRun {
			mistakes, err = failure.RecurringMistakes(c.ctx, k)
		}
		return report, err
	}, func(report transcript.SyncReport) {
		c.showSync(report)
		c.showMistakes(mistakes)
	})
	if err == nil && report.Failed > 0 {
		return fmt.Errorf("%s could not be read; the others are synced", count(report.Failed, "transcript"))
	}

	return err
}

func (c *call) showSync(report transcript.SyncReport) {
	opening := "Episode sync complete."
	if report.DryRun {
		opening = "Dry run: nothing was changed."
	}

	c.printf("%s scanned=%d saved=%d skipped=%d", opening, report.Scanned, report.Saved, report.Skipped)
	for _, detail := range []struct {
		name  string
		count int
	}{{"updated", report.Updated}, {"excluded", report.Excluded}, {"removed", report.Removed},
		{"unknown-records", report.UnknownRecords}} {
		if detail.count > 0 {
			c.printf(" %s=%d", detail.name, detail.count)
		}
	}

	c.printf("\n")
}
