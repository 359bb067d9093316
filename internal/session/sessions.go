package session

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/filepattern"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/analysis"
	"agent-kernel/internal/text/lists"
)

// MaxObservationText is the longest text of an observation, in characters.
const MaxObservationText = 120_000

// ObservationTypes lists the types that a new observation may have. The last is the default.
func ObservationTypes() []string {
	return []string{"user_prompt", "assistant_plan", "tool_use", "tool_result", "tool_failure", "file_read",
		"file_edit", "command_run",
		"command_failure", "test_failure", "guard_block", "permission_prompt", "session_summary", "manual_note"}
}

// Opening describes a session that a person or a script opens. Every field has a default.
type Opening struct {
	Agent, Role, Trust string
	// Project is an id, name or folder. ProjectID replaces the id that it has.
	Project, ProjectID string
}

// Open opens a session.
func Open(ctx context.Context, k *kernel.Kernel, start Opening) (session *db.Session, err error) {
	if err := kernel.FirstError(kernel.OneOf("trust level", cmp.Or(start.Trust, kernel.TrustProposeOnly),
		kernel.TrustLevels()),
		kernel.AtMost("name", 200, start.Agent, start.Role, start.ProjectID)); err != nil {
		return nil, err
	}

	ref, err := k.LookUpProject(ctx, start.Project)
	if err != nil {
		return nil, err
	}
	if ref.Project == nil && ref.Folder == "" {
		return nil, fault.Invalidf("%q is neither a folder nor a project: `agent-kernel project list` shows the projects",
			start.Project)
	}

	err = k.WriteFor(ctx, start.Project, false, func(tx *db.Tx, here kernel.Workspace) error {
		session = &db.Session{
			ID:        "session_" + tx.Now().UTC().Format("20060102150405") + "_" + kernel.RandomHex(4),
			ProjectID: cmp.Or(start.ProjectID, here.ProjectID(), filepath.Base(here.Dir)),
			Cwd:       here.Dir,
			AgentID:   cmp.Or(start.Agent, kernel.UnknownAgent),
			AgentRole: cmp.Or(start.Role, "coding-agent"),
			Status:    "active",
			StartedAt: tx.Now(),
			UpdatedAt: tx.Now(),
		}

		agent, err := kernel.LookUpAgent(&tx.Reader, session.AgentID)
		if err := kernel.FirstError(err, kernel.MayCapture(&tx.Reader, session.AgentID)); err != nil {
			return err
		}

		if agent == nil {
			agent = &db.Agent{
				ID:          kernel.AgentID(session.AgentID),
				DisplayName: session.AgentID,
				Surface:     "custom",
				TrustLevel:  kernel.TrustCaptureOnly,
			}
		}

		session.AgentIdentity = &db.AgentIdentity{
			AgentID:     agent.ID,
			DisplayName: agent.DisplayName,
			Surface:     agent.Surface,
			TrustLevel:  agent.TrustLevel,
		}

		session.CreatedBy = agent.ID
		session.TrustLevel = cmp.Or(start.Trust, agent.TrustLevel)
		return tx.Put(session)
	})

	return session, err
}

// Complete completes a session. One that has ended stays as it is.
func Complete(ctx context.Context, k *kernel.Kernel, id string) (session *db.Session, err error) {
	err = k.Write(ctx, func(tx *db.Tx) error {
		session, err = kernel.Find[*db.Session](&tx.Reader, id)
		if err != nil || session.Status == "completed" {
			return err
		}
		session.Status = "completed"
		session.EndedAt = tx.Now()
		session.UpdatedAt = tx.Now()
		return tx.Put(session)
	})
	return session, err
}

// List lists sessions, the last active first.
func List(ctx context.Context, k *kernel.Kernel, which kernel.Selection) ([]*db.Session, error) {
	limit := which.Limit
	which.Limit = 0
	sessions, err := kernel.List[*db.Session](ctx, k, which, true)
	slices.SortStableFunc(sessions, func(a, b *db.Session) int {
		return cmp.Compare(cmp.Or(b.UpdatedAt, b.StartedAt), cmp.Or(a.UpdatedAt, a.StartedAt))
	})
	return sessions[:min(len(sessions), cmp.Or(limit, len(sessions)))], err
}

// Summary is a session, and how much hooks told it.
type Summary struct {
	*db.Session
	Tellings, Tokens int
	// FirstPrompt is what the user asked first, if that is kept.
	FirstPrompt string
}

// Summaries lists sessions, the last started first.
func Summaries(ctx context.Context, k *kernel.Kernel, which kernel.Selection) ([]Summary, error) {
	sessions, err := kernel.List[*db.Session](ctx, k, which, true)
	if err != nil {
		return nil, err
	}

	return kernel.View(ctx, k, func(r *db.Reader) (summaries []Summary, err error) {
		for _, session := range sessions {
			summary, err := summarize(r, session)
			if err != nil {
				return nil, err
			}
			summaries = append(summaries, summary)
		}
		return summaries, nil
	})
}

func summarize(r *db.Reader, session *db.Session) (Summary, error) {
	told, err := r.TellingsOf(session.ID)
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{Session: session, Tellings: len(told)}
	for _, telling := range told {
		summary.Tokens += telling.Tokens
	}

	prompts, err := db.List[*db.Observation](r, db.Filter{Session: session.ID, Type: "user_prompt", Limit: 1})
	if len(prompts) > 0 {
		summary.FirstPrompt = prompts[0].Text
	}
	return summary, err
}

// Observed is a new observation and its session.
type Observed struct {
	Observation *db.Observation `json:"observation"`
	Session     *db.Session     `json:"session"`
}

// AddObservation adds to the session that o names by a part of its id. The session gives what o leaves empty.
func AddObservation(ctx context.Context, k *kernel.Kernel, o db.Observation) (Observed, error) {
	o.Type = cmp.Or(o.Type, "manual_note")
	if err := kernel.OneOf("type", o.Type, ObservationTypes()); err != nil {
		return Observed{}, err
	}
	return observe(ctx, k, o, func(tx *db.Tx) (*db.Session, error) {
		return kernel.Find[*db.Session](&tx.Reader, o.SessionID)
	})
}

// ReportObservation is AddObservation for a program that chooses its own types and its sessions' ids. A new id starts
// a session.
func ReportObservation(ctx context.Context, k *kernel.Kernel, o db.Observation) (Observed, error) {
	if err := kernel.CheckID("session", o.SessionID); err != nil {
		return Observed{}, err
	}
	return observe(ctx, k, o, func(tx *db.Tx) (*db.Session, error) {
		session, err := db.Get[*db.Session](&tx.Reader, o.SessionID)
		if errors.Is(err, db.ErrNotFound) {
			return &db.Session{
				ID:        o.SessionID,
				ProjectID: o.ProjectID,
				Cwd:       o.Cwd,
				AgentID:   o.AgentID,
				Status:    "active",
				StartedAt: cmp.Or(o.Timestamp, tx.Now()),
			}, nil
		}

		return session, err
	})
}

func observe(
	ctx context.Context,
	k *kernel.Kernel,
	o db.Observation,
	sessionOf func(*db.Tx) (*db.Session, error),
) (observed Observed, err error) {
	k.Redact(append(lists.Pointers(o.Files), &o.Text, &o.Command)...)
	if o.Text == "" {
		return observed, fault.Invalid("the observation is empty: say what happened")
	}
	if err := kernel.FirstError(kernel.AtMost("text", MaxObservationText, o.Text, o.Command),
		kernel.AtMost("name", 200, o.AgentID, o.ProjectID, o.Type), kernel.CheckLabels(o.Files)); err != nil {
		return observed, err
	}
	for i, file := range o.Files {
		o.Files[i] = filepattern.Clean(file)
	}

	err = k.Write(ctx, func(tx *db.Tx) error {
		session, err := sessionOf(tx)
		if err != nil {
			return err
		}
		if excluded, err := tx.IsExcluded(session.ID); err != nil || excluded {
			return cmp.Or(err, fault.Invalidf("the session %s was excluded or forgotten, so nothing more is kept of it",
				session.ID))
		}

		o.ID = "obs_" + kernel.RandomHex(8)
		o.SessionID = session.ID
		o.Timestamp = cmp.Or(o.Timestamp, tx.Now())
		o.Files = lists.Distinct(o.Files)
		o.AgentID = cmp.Or(o.AgentID, session.AgentID)
		o.ProjectID = cmp.Or(o.ProjectID, session.ProjectID)
		o.Cwd = cmp.Or(o.Cwd, session.Cwd)
		session.ObservationCount = session.ObservationCount + 1
		session.UpdatedAt = tx.Now()
		observed = Observed{&o, session}
		return kernel.FirstError(kernel.MayCapture(&tx.Reader, o.AgentID), tx.Put(session), tx.Put(&o))
	})

	return observed, err
}

// ObservationFilter narrows a session's observations. Command and Query are parts of the text, in any letter case.
type ObservationFilter struct {
	Type, Agent, Command, Query string
	Files                       []string
}

func (f ObservationFilter) passes(o *db.Observation) bool {
	holds := func(text, part string) bool {
		return part == "" || strings.Contains(analysis.Fold(text), analysis.Fold(part))
	}
	names := func(wanted string) bool {
		wanted = "/" + filepattern.Clean(wanted)
		return slices.ContainsFunc(o.Files, func(file string) bool {
			file = "/" + filepattern.Clean(file)
			return strings.HasSuffix(file, wanted) || strings.HasSuffix(wanted, file)
		})
	}

	return holds(o.Command, f.Command) && (len(f.Files) == 0 || slices.ContainsFunc(f.Files, names)) &&
		holds(strings.Join(append([]string{o.ID, o.Type, o.AgentID, o.Command, o.Text, string(o.Metadata)}, o.Files...),
			"\n"),
			f.Query)
}

// Story is a session and its observations, the oldest first.
type Story struct {
	Session      *db.Session       `json:"session"`
	Observations []*db.Observation `json:"observations"`
	// Told is what hooks put before the session's model.
	Told []db.Telling `json:"told"`
}

// StoryOf returns a session with the observations that pass a filter.
func StoryOf(ctx context.Context, k *kernel.Kernel, id string, which ObservationFilter) (Story, error) {
	filter, _, err := k.Filter(ctx, kernel.Selection{Agent: which.Agent}, db.KindObservation)
	if err != nil {
		return Story{}, err
	}
	story, err := kernel.View(ctx, k, func(r *db.Reader) (story Story, err error) {
		if story.Session, err = kernel.Find[*db.Session](r, id); err != nil {
			return story, err
		}

		if story.Told, err = r.TellingsOf(story.Session.ID); err != nil {
			return story, err
		}

		filter.Session = story.Session.ID
		filter.Type = which.Type
		story.Observations, err = db.List[*db.Observation](r, filter)
		if err == nil && len(story.Observations) == 0 && which.Type != "" {
			err = kernel.OneOf("type", which.Type, ObservationTypes())
		}

		story.Observations = slices.DeleteFunc(story.Observations, func(o *db.Observation) bool {
			return !which.passes(o)
		})
		slices.SortStableFunc(story.Observations, func(a, b *db.Observation) int {
			return cmp.Compare(a.Timestamp, b.Timestamp)
		})
		return story, err
	})
	if err != nil {
		return Story{}, err
	}

	if _, err := kernel.OneShownToCaller(ctx, k, story.Session); err != nil {
		return Story{}, err
	}
	return story, nil
}
