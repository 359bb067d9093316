package kernel

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/analysis"
	"agent-kernel/internal/filepattern"
)

// MaxObservationText is the longest text of an observation, in characters.
const MaxObservationText = 120_000

// ObservationTypes lists the types that a new observation may have. The last is the default.
func ObservationTypes() []string {
	return []string{"user_prompt", "assistant_plan", "tool_use", "tool_result", "tool_failure", "file_read", "file_edit", "command_run",
		"command_failure", "test_failure", "guard_block", "permission_prompt", "session_summary", "manual_note"}
}

func randomHex(bytes int) string {
	random := make([]byte, bytes)
	rand.Read(random)
	return hex.EncodeToString(random)
}

// SessionStart describes a session that a person or a script opens. Every field has a default.
type SessionStart struct {
	Agent, Role, Trust string
	// Project is an id, name or folder. ProjectID replaces the id that it has.
	Project, ProjectID string
}

// StartSession opens a session.
func (k *Kernel) StartSession(ctx context.Context, start SessionStart) (session *db.Session, err error) {
	if err := firstError(oneOf("trust level", cmp.Or(start.Trust, TrustProposeOnly), TrustLevels()),
		atMost("name", 200, start.Agent, start.Role, start.ProjectID)); err != nil {
		return nil, err
	}
	if ref, err := k.lookUpProject(ctx, start.Project); err != nil {
		return nil, err
	} else if ref.project == nil && ref.folder == "" {
		return nil, fmt.Errorf("%q is neither a folder nor a project: `agent-kernel project list` shows the projects", start.Project)
	}
	err = k.writeFor(ctx, start.Project, false, func(tx *db.Tx, here Workspace) error {
		session = &db.Session{ID: "session_" + tx.Now().UTC().Format("20060102150405") + "_" + randomHex(4),
			ProjectID: cmp.Or(start.ProjectID, here.ProjectID(), filepath.Base(here.Dir)), Cwd: here.Dir,
			AgentID: cmp.Or(start.Agent, unknownAgent), AgentRole: cmp.Or(start.Role, "coding-agent"), Status: "active", StartedAt: tx.Now(), UpdatedAt: tx.Now()}
		agent, err := lookUpAgent(&tx.Reader, session.AgentID)
		if err := firstError(err, mayCapture(&tx.Reader, session.AgentID)); err != nil {
			return err
		}
		if agent == nil {
			agent = &db.Agent{ID: agentID(session.AgentID), DisplayName: session.AgentID, Surface: "custom", TrustLevel: TrustCaptureOnly}
		}
		session.AgentIdentity = &db.AgentIdentity{AgentID: agent.ID, DisplayName: agent.DisplayName, Surface: agent.Surface, TrustLevel: agent.TrustLevel}
		session.CreatedBy, session.TrustLevel = agent.ID, cmp.Or(start.Trust, agent.TrustLevel)
		return tx.Put(session)
	})
	return session, err
}

// EndSession completes a session. One that has ended stays as it is.
func (k *Kernel) EndSession(ctx context.Context, id string) (session *db.Session, err error) {
	err = k.write(ctx, func(tx *db.Tx) error {
		if session, err = find[*db.Session](&tx.Reader, id); err != nil || session.Status == "completed" {
			return err
		}
		session.Status, session.EndedAt, session.UpdatedAt = "completed", tx.Now(), tx.Now()
		return tx.Put(session)
	})
	return session, err
}

// Sessions lists sessions, the last active first.
func (k *Kernel) Sessions(ctx context.Context, which Selection) ([]*db.Session, error) {
	limit := which.Limit
	which.Limit = 0
	sessions, err := list[*db.Session](ctx, k, which, true)
	slices.SortStableFunc(sessions, func(a, b *db.Session) int {
		return cmp.Compare(cmp.Or(b.UpdatedAt, b.StartedAt), cmp.Or(a.UpdatedAt, a.StartedAt))
	})
	return sessions[:min(len(sessions), cmp.Or(limit, len(sessions)))], err
}

// Observed is a new observation and its session.
type Observed struct {
	Observation *db.Observation `json:"observation"`
	Session     *db.Session     `json:"session"`
}

// AddObservation adds to the session that o names by a part of its id. The session gives what o leaves empty.
func (k *Kernel) AddObservation(ctx context.Context, o db.Observation) (Observed, error) {
	o.Type = cmp.Or(o.Type, "manual_note")
	if err := oneOf("type", o.Type, ObservationTypes()); err != nil {
		return Observed{}, err
	}
	return k.observe(ctx, o, func(tx *db.Tx) (*db.Session, error) { return find[*db.Session](&tx.Reader, o.SessionID) })
}

// ReportObservation is AddObservation for a program that chooses its own types and its sessions' ids. A new id starts a session.
func (k *Kernel) ReportObservation(ctx context.Context, o db.Observation) (Observed, error) {
	if err := checkID("session", o.SessionID); err != nil {
		return Observed{}, err
	}
	return k.observe(ctx, o, func(tx *db.Tx) (*db.Session, error) {
		session, err := db.Get[*db.Session](&tx.Reader, o.SessionID)
		if errors.Is(err, db.ErrNotFound) {
			return &db.Session{ID: o.SessionID, ProjectID: o.ProjectID, Cwd: o.Cwd, AgentID: o.AgentID, Status: "active", StartedAt: cmp.Or(o.Timestamp, tx.Now())}, nil
		}
		return session, err
	})
}

func (k *Kernel) observe(ctx context.Context, o db.Observation, sessionOf func(*db.Tx) (*db.Session, error)) (observed Observed, err error) {
	if k.scrub(append(pointers(o.Files), &o.Text, &o.Command)...); o.Text == "" {
		return observed, errors.New("the observation is empty: say what happened")
	}
	if err := firstError(atMost("text", MaxObservationText, o.Text, o.Command), atMost("name", 200, o.AgentID, o.ProjectID, o.Type), checkLabels(o.Files)); err != nil {
		return observed, err
	}
	for i, file := range o.Files {
		o.Files[i] = filepattern.Clean(file)
	}
	err = k.write(ctx, func(tx *db.Tx) error {
		session, err := sessionOf(tx)
		if err != nil {
			return err
		}
		if excluded, err := tx.IsExcluded(session.ID); err != nil || excluded {
			return cmp.Or(err, fmt.Errorf("the session %s was excluded or forgotten, so nothing more is kept of it", session.ID))
		}

		o.ID, o.SessionID, o.Timestamp, o.Files = "obs_"+randomHex(8), session.ID, cmp.Or(o.Timestamp, tx.Now()), union(o.Files)
		o.AgentID, o.ProjectID, o.Cwd = cmp.Or(o.AgentID, session.AgentID), cmp.Or(o.ProjectID, session.ProjectID), cmp.Or(o.Cwd, session.Cwd)
		session.ObservationCount, session.UpdatedAt = session.ObservationCount+1, tx.Now()
		observed = Observed{&o, session}
		return firstError(mayCapture(&tx.Reader, o.AgentID), tx.Put(session), tx.Put(&o))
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
		holds(strings.Join(append([]string{o.ID, o.Type, o.AgentID, o.Command, o.Text, string(o.Metadata)}, o.Files...), "\n"), f.Query)
}

// SessionStory is a session and its observations, the oldest first.
type SessionStory struct {
	Session      *db.Session       `json:"session"`
	Observations []*db.Observation `json:"observations"`
}

// Session returns a session with the observations that pass a filter.
func (k *Kernel) Session(ctx context.Context, id string, which ObservationFilter) (SessionStory, error) {
	filter, _, err := k.filter(ctx, Selection{Agent: which.Agent}, db.KindObservation)
	if err != nil {
		return SessionStory{}, err
	}
	story, err := view(ctx, k, func(r *db.Reader) (story SessionStory, err error) {
		if story.Session, err = find[*db.Session](r, id); err != nil {
			return story, err
		}
		filter.Session, filter.Type = story.Session.ID, which.Type
		if story.Observations, err = db.List[*db.Observation](r, filter); err == nil && len(story.Observations) == 0 && which.Type != "" {
			err = oneOf("type", which.Type, ObservationTypes())
		}
		story.Observations = slices.DeleteFunc(story.Observations, func(o *db.Observation) bool { return !which.passes(o) })
		slices.SortStableFunc(story.Observations, func(a, b *db.Observation) int { return cmp.Compare(a.Timestamp, b.Timestamp) })
		return story, err
	})
	if err != nil {
		return SessionStory{}, err
	}

	if _, err := oneShownToCaller(ctx, k, story.Session); err != nil {
		return SessionStory{}, err
	}
	return story, nil
}
