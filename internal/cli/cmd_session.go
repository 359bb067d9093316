package cli

import (
	"cmp"
	"strconv"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/backup"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/search"
)

func sessionCommand() *command {
	id := func() urfave.Flag { return textFlag("session sessionId", "the session's `ID`, instead of an argument") }
	filters := func(more ...urfave.Flag) []urfave.Flag {
		return append([]urfave.Flag{id(),
			textFlag("type", "only observations of this `TYPE`"),
			listFlag("file files", "only those that name any of these `FILES`"),
			textFlag("command", "only those whose command holds this `TEXT`"),
			textFlag("query", "only those that hold this `TEXT` anywhere"),
			textFlag("agent from", "only those of this `AGENT`"),
		}, more...)
	}

	return &command{
		name: "session", summary: "See what agents did, step by step",
		about: "A session is one run of an agent, and an observation one step of it, such as a prompt or a command. " +
			"The hooks record sessions by themselves. Scripts can add their own.",
		examples: []string{"session list --limit 5", "session timeline 2dd142b7 --compact"},
		subcommands: []*command{
			{
				name: "start", args: "[AGENT] [PROJECT]", summary: "Open a session",
				examples: []string{"session start --agent codex"},
				flags: []urfave.Flag{
					textFlag("agent from", "the `AGENT` that works"),
					textFlag("project cwd", "the `PROJECT`, instead of the current one: an id, a name or a folder"),
					textFlag("project-id projectId", "record this `ID` for the project"),
					textFlag("role", "the agent's `ROLE`, by default coding-agent"),
					choiceFlag("trust", "record this `LEVEL`, which grants nothing", kernel.TrustLevels()),
				},
				run: startSession,
			},
			{
				name: "end", args: "ID", summary: "Complete a session",
				examples: []string{"session end 2dd142b7"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (*db.Session, error) {
						return session.Complete(c.ctx, k, c.arg(0))
					},
						func(s *db.Session) { c.printf("Ended session %s\n", s.ID) })
				},
			},
			{
				name:     "forget",
				aliases:  []string{"delete"},
				args:     "ID",
				summary:  "Erase a session for good, with its observations and its episodes",
				about:    "Nothing more is kept of it if it goes on. Lessons that it alone has met go with it. Its proposals stay, and so does the agent's own transcript.",
				examples: []string{"session forget 2dd142b7"},
				run:      forgetSession,
			},
			{
				name: "list", summary: "List sessions, the last active first",
				examples: []string{"session list --agent claude --project ."},
				flags: []urfave.Flag{
					textFlag("agent from", "only this `AGENT`'s"),
					textFlag("project project-id projectId", "only this `PROJECT`'s: an id, a name or a folder"),
					textFlag("since", "not started before `WHEN`: 2026-01-31, a timestamp, or an age such as 7d"),
					numberFlag("limit", "at most `N` sessions"),
				},
				run: listSessions,
			},
			{
				name: "show", args: "ID", summary: "Describe a session and what it was told; with --json, also its observations",
				examples: []string{"session show 2dd142b7"},
				run: func(c *call) error {
					return use(c, c.toldStory, c.showSession)
				},
			},
			{
				name: "observe", args: "[ID] [TEXT...]", summary: "Add an observation to a session",
				examples: []string{`session observe 2dd142b7 --type test_failure --command "make test" --exit-code 2 --text "The cart test fails."`},
				flags: []urfave.Flag{id(),
					textFlag("text", "the `TEXT`, instead of an argument; - reads standard input"),
					choiceFlag("type", "its `TYPE`, by default the last of these", session.ObservationTypes()),
					listFlag("file files", "the `FILES` that it concerns"),
					textFlag("command", "the `COMMAND` that was run"),
					numberFlag("exit-code exitCode", "the command's exit `CODE`"),
					textFlag("agent from", "the `AGENT`, instead of the session's"),
					textFlag("project-id projectId", "the project's `ID`, instead of the session's"),
					textFlag("cwd", "the `FOLDER`, instead of the session's"),
				},
				run: observe,
			},
			{
				name: "observations", args: "[ID]", summary: "List a session's observations, one on a line",
				examples: []string{"session observations 2dd142b7 --type command_failure"},
				flags:    filters(),
				run:      listObservations,
			},
			{
				name: "timeline", args: "[ID]", summary: "Tell a session's story in order",
				examples: []string{"session timeline 2dd142b7 --file src/cart/totals.ts"},
				flags:    filters(switchFlag("compact", "print one short line for each event")),
				run:      showTimeline,
			},
		},
	}
}

func startSession(c *call) error {
	start := session.Opening{
		Agent:     cmp.Or(c.flags.String("agent"), c.arg(0)),
		Project:   cmp.Or(c.flags.String("project"), c.arg(1)),
		ProjectID: c.flags.String("project-id"),
		Role:      c.flags.String("role"),
		Trust:     c.flags.String("trust"),
	}
	return use(c, func(k *kernel.Kernel) (*db.Session, error) { return session.Open(c.ctx, k, start) },
		func(s *db.Session) { c.printf("Started session %s\n", s.ID) })
}

func forgetSession(c *call) error {
	return use(c, func(k *kernel.Kernel) (backup.ForgottenSession, error) {
		return backup.ForgetSession(c.ctx, k, c.arg(0))
	}, func(s backup.ForgottenSession) {
		c.printf("Erased session %s and %s.\n", s.ID, count(len(s.Episodes), "episode"))
		for _, holder := range s.Holders {
			c.printf("%s", detail("Still in the backup", holder.Path))
		}
	})
}

func listSessions(c *call) error {
	which, err := c.selection()
	if err != nil {
		return err
	}

	type report struct {
		Sessions []*db.Session `json:"sessions"`
	}

	return use(c, func(k *kernel.Kernel) (r report, err error) {
		r.Sessions, err = session.List(c.ctx, k, which)
		return r, err
	}, func(r report) {
		for _, s := range r.Sessions {
			c.printf("%s\t%s\t%s\t%s\t%s\n", s.ID, s.Status, brief(s.AgentID, 200), brief(s.ProjectID, 200),
				cmp.Or(s.UpdatedAt, s.StartedAt))
		}
		if len(r.Sessions) == 0 {
			c.printf("No sessions found\n")
		}
	})
}

// toldStory is a session's story, with the titles of the records that it was told by their ids.
type toldStory struct {
	session.Story
	titles map[string]string
}

func (c *call) toldStory(k *kernel.Kernel) (toldStory, error) {
	story, err := session.StoryOf(c.ctx, k, c.arg(0), session.ObservationFilter{})
	if err != nil {
		return toldStory{}, err
	}

	titles := map[string]string{}
	for _, telling := range story.Told {
		for _, id := range telling.Records {
			record, err := failure.ToldRecord(c.ctx, k, id)
			if err != nil {
				return toldStory{}, err
			}
			titles[id] = failure.TitleOf(record)
		}
	}
	return toldStory{story, titles}, nil
}

func (c *call) showSession(story toldStory) {
	s := story.Session
	observations := strconv.Itoa(len(story.Observations))
	if pruned := s.ObservationCount - len(story.Observations); pruned > 0 {
		observations += " (" + strconv.Itoa(pruned) + " more are no longer kept)"
	}
	c.printf("Session: %s\nStatus: %s\nAgent: %s\nProject: %s\nCWD: %s\nStarted: %s\nEnded: %s\nObservations: %s\n%s",
		s.ID, s.Status, brief(s.AgentID, 200),
		brief(s.ProjectID, 200), s.Cwd, s.StartedAt, cmp.Or(s.EndedAt.String(), "not ended"), observations,
		detail("Summary", s.Summary))

	for _, telling := range story.Told {
		c.printf("Told (%s): %s, %s\n", telling.Moment, telling.About, count(telling.Tokens, "token"))
		for _, id := range telling.Records {
			c.printf("  %s  %s\n", search.ShortID(id), cmp.Or(story.titles[id], "(no longer kept)"))
		}
	}
}

// sessionID returns the id that is the first argument or --session, and the other arguments.
func (c *call) sessionID() (id string, rest []string, err error) {
	switch {
	case c.flags.IsSet("session"):
		return c.flags.String("session"), c.args, nil
	case len(c.args) == 0:
		return "", nil, c.command.misuse("ID is missing")
	}
	return c.args[0], c.args[1:], nil
}

func observe(c *call) error {
	id, words, err := c.sessionID()
	if err != nil {
		return err
	}

	o := db.Observation{
		SessionID: id,
		Type:      c.flags.String("type"),
		Files:     c.list("file"),
		Command:   c.flags.String("command"),
		AgentID:   c.flags.String("agent"),
		ProjectID: c.flags.String("project-id"),
		Cwd:       c.flags.String("cwd"),
	}

	if o.Text, _, err = c.givenText("text", words, 4*session.MaxObservationText); err != nil {
		return err
	}
	if c.flags.IsSet("exit-code") {
		o.ExitCode = new(c.flags.Int("exit-code"))
	}
	return use(c, func(k *kernel.Kernel) (session.Observed, error) { return session.AddObservation(c.ctx, k, o) },
		func(added session.Observed) { c.printf("Captured observation %s\n", added.Observation.ID) })
}
