package cli

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

// story returns the session that the command line names, with the observations that pass its filters.
func (c *call) story(k *kernel.Kernel) (session.Story, error) {
	id, _, err := c.sessionID()
	if err != nil {
		return session.Story{}, err
	}

	return session.StoryOf(c.ctx, k, id, session.ObservationFilter{
		Type:    c.flags.String("type"),
		Agent:   c.flags.String("agent"),
		Command: c.flags.String("command"),
		Query:   c.flags.String("query"),
		Files:   c.list("file"),
	})
}

func listObservations(c *call) error {
	type report struct {
		Observations []*db.Observation `json:"observations"`
	}
	return use(c, func(k *kernel.Kernel) (report, error) {
		story, err := c.story(k)
		return report{story.Observations}, err
	}, func(r report) {
		for _, o := range r.Observations {
			c.printf("%s\t%s\t%s\t%s\n", o.Timestamp, brief(o.Type, 200), brief(o.AgentID, 200), brief(gistOf(o), 2000))
		}
		if len(r.Observations) == 0 {
			c.printf("No observations found\n")
		}
	})
}

func gistOf(o *db.Observation) string { return cmp.Or(o.Text, o.Command, strings.Join(o.Files, ", ")) }

// timeline is the JSON form of `session timeline`.
type timeline struct {
	Session *db.Session `json:"session"`
	Filters struct {
		Type    *string  `json:"type"`
		Files   []string `json:"files"`
		Command *string  `json:"command"`
		Query   *string  `json:"query"`
	} `json:"filters"`
	Count  int             `json:"count"`
	Events []timelineEvent `json:"observations"`
}

type timelineEvent struct {
	Sequence int `json:"sequence"`
	*db.Observation
}

func showTimeline(c *call) error {
	return use(c, func(k *kernel.Kernel) (timeline, error) {
		story, err := c.story(k)
		t := timeline{Session: story.Session, Count: len(story.Observations), Events: []timelineEvent{}}
		t.Filters.Type = c.optional("type")
		t.Filters.Command = c.optional("command")
		t.Filters.Query = c.optional("query")
		t.Filters.Files = append([]string{}, c.list("file")...)
		for i, o := range story.Observations {
			t.Events = append(t.Events, timelineEvent{i + 1, o})
		}

		return t, err
	}, func(t timeline) {
		describe := timelineEvent.describe
		switch {
		case t.Count == 0:
			c.printf("No timeline events found for session %s\n", t.Session.ID)
		case c.flags.Bool("compact"):
			describe = timelineEvent.line
		default:
			c.printf("Session timeline: %s\nAgent: %s\nProject: %s\nEvents: %d\n", t.Session.ID,
				brief(t.Session.AgentID, 200), brief(t.Session.ProjectID, 200), t.Count)
		}

		for _, event := range t.Events {
			c.printf("%s", describe(event))
		}
	})
}

func (e timelineEvent) describe() string {
	exit := ""
	if e.ExitCode != nil {
		exit = strconv.Itoa(*e.ExitCode)
	}
	return "\n" + strconv.Itoa(e.Sequence) + ". " + cmp.Or(e.Timestamp.String(), "unknown time") + "  " +
		brief(e.Type, 200) + "\n" +
		detail("Agent", e.AgentID) + detail("Files", strings.Join(e.Files, ", ")) +
		detail("Command", brief(e.Command, 500)) +
		detail("Exit", exit) + detail("", brief(e.Text, 800))
}

func (e timelineEvent) line() string {
	const width = 99
	files := cmp.Or(brief(strings.Join(e.Files, ","), 27), "-")
	return brief(e.Timestamp.UTC().Format(time.TimeOnly)+" "+brief(e.Type, 19)+" "+files+" "+brief(e.Command, 27)+
		" | "+e.Text,
		width) +
		"\n"
}
