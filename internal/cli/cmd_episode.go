package cli

import (
	"errors"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/session"
)

func episodeCommand() *command {
	return &command{
		name: "episode", summary: "Keep and search past conversations and work",
		about:    "An episode is one saved conversation or work note. It needs no approval, and agents get it as background.",
		examples: []string{`episode search "why did we drop Redis?"`},
		subcommands: []*command{
			{
				name: "add", aliases: []string{"capture"}, args: "[TEXT...]", summary: "Save an episode",
				about: "The text may come from standard input, up to " + textfile.Size(kernel.MaxEvidenceBytes) +
					". The same text twice is one episode. " +
					"A text is not saved if it holds " + session.ExclusionMarker,
				examples: []string{`episode add --title "Dropping Redis" --tags cache < notes.md`},
				flags: []urfave.Flag{
					textFlag("text", "the `TEXT`, instead of an argument; - reads standard input"),
					textFlag("title", "a `TITLE`, instead of the first line"),
					textFlag("summary", "a short `SUMMARY`"),
					textFlag("agent from", "the `AGENT` that took part"),
					textFlag("project", "its `PROJECT`, instead of the current one"),
					listFlag("tags tag", "`TAGS` to find it by"),
					listFlag("file files", "the `FILES` that it concerns"),
				},
				run: addEpisode,
			},
			episodeSyncCommand(),
			{
				name: "search", args: "[QUERY...]", summary: "Search the episodes", about: aboutQueries,
				examples: []string{`episode search "cache invalidation" --agent claude --since 30d`},
				flags:    queryFlags(selectionFlags(fileFilterFlag())),
				run:      searching("No matching episodes.", recall.SearchEpisodes),
			},
			{
				name: "list", summary: "List episodes without their text, the newest first",
				examples: []string{"episode list --project . --limit 20"},
				flags:    selectionFlags(fileFilterFlag()),
				run:      listing("No episodes.", session.Episodes, describeEpisode),
			},
			{
				name: "show", aliases: []string{"read"}, args: "[ID]", summary: "Print a whole episode",
				examples: []string{"episode show 51c0de"},
				flags:    []urfave.Flag{textFlag("id", "the `ID`, instead of an argument")},
				run:      showEpisode,
			},
			purging(db.KindEpisode, &command{
				name: "forget", args: "ID", summary: "Remove an episode",
				about:    "It can no longer be found, but the store's history keeps its last version.",
				examples: []string{"episode forget 51c0de"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (*db.Episode, error) {
						return session.ForgetEpisode(c.ctx, k, c.arg(0))
					},
						func(e *db.Episode) { c.printf("Forgot episode: %s\n", e.ID) })
				},
			}),
			{
				name: "stats", summary: "Count the episodes by agent and project, as JSON",
				examples: []string{"episode stats"},
				run: func(c *call) error {
					return useJSON(c, func(k *kernel.Kernel) (session.EpisodeStats, error) {
						return session.CountEpisodes(c.ctx, k)
					})
				},
			},
			{
				name: "reindex", summary: "Rebuild the search indexes, as reindex does",
				examples:         []string{"episode reindex"},
				skipsIndexUpkeep: true,
				run:              reindex,
			},
		},
	}
}

func addEpisode(c *call) error {
	text, err := c.text("text", kernel.MaxEvidenceBytes)
	if err != nil {
		return err
	}

	account := session.Account{
		Text:    text,
		Title:   c.flags.String("title"),
		Summary: c.flags.String("summary"),
		Agent:   c.flags.String("agent"),
		Project: c.flags.String("project"),
		Tags:    c.list("tags"),
		Files:   c.list("file"),
	}

	err = use(c, func(k *kernel.Kernel) (session.AddedEpisode, error) {
		return session.AddEpisode(c.ctx, k, account)
	}, func(added session.AddedEpisode) {
		c.printf("Saved episode: %s\n", added.ID)
		if added.Repeat {
			c.notify("This text was saved before, so it is still one episode.")
		}
	})

	switch {
	case !errors.Is(err, session.ErrExcluded):
		return err
	case c.wantsJSON():
		return c.printJSON(struct {
			Skipped bool   `json:"skipped"`
			Reason  string `json:"reason"`
		}{true, err.Error()})
	}

	c.printf("Skipped episode: %v\n", err)
	return nil
}

func showEpisode(c *call) error {
	id, err := c.id()
	if err != nil {
		return err
	}

	return use(c, func(k *kernel.Kernel) (*db.Episode, error) {
		return session.Episode(c.ctx, k, id)
	}, func(e *db.Episode) {
		c.printf("%s%s%s%s\n%s\n", describeEpisode(e), detail("Summary", e.Summary),
			detail("Tags", strings.Join(e.Tags, ", ")), detail("Files", strings.Join(e.Files, ", ")), e.Text)
	})
}
