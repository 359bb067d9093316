package db

import "encoding/json"

// Session is one run of an agent.
type Session struct {
	ID string `json:"id"`
	// ProjectID is as it was recorded: it may name a project that the store does not have.
	ProjectID        string         `json:"projectId"`
	Cwd              string         `json:"cwd"`
	AgentID          string         `json:"agentId"`
	AgentRole        string         `json:"agentRole"`
	TrustLevel       string         `json:"trustLevel"`
	StartedAt        Time           `json:"startedAt"`
	EndedAt          Time           `json:"endedAt"`
	UpdatedAt        Time           `json:"updatedAt"`
	Status           string         `json:"status"`
	ObservationCount int            `json:"observationCount"`
	LinkedCommits    []string       `json:"linkedCommits"`
	LinkedFailures   []string       `json:"linkedFailures"`
	LinkedEpisodes   []string       `json:"linkedEpisodes"`
	Summary          string         `json:"summary"`
	CreatedBy        string         `json:"createdBy,omitempty"`
	AgentIdentity    *AgentIdentity `json:"agentIdentity,omitempty"`
	Carried          string         `json:"-"`
}

// Observation is one event in a session.
type Observation struct {
	ID        string          `json:"id"`
	SessionID string          `json:"sessionId"`
	Timestamp Time            `json:"timestamp"`
	AgentID   string          `json:"agentId"`
	Type      string          `json:"type"`
	ProjectID string          `json:"projectId"`
	Cwd       string          `json:"cwd"`
	Files     []string        `json:"files"`
	Command   string          `json:"command"`
	ExitCode  *int            `json:"exitCode"`
	Text      string          `json:"text"`
	Metadata  json.RawMessage `json:"metadata"`
	Carried   string          `json:"-"`
}

// Kind implements Record.
func (*Session) Kind() Kind { return KindSession }

// RecordID implements Record.
func (s *Session) RecordID() string { return s.ID }

// Kind implements Record.
func (*Observation) Kind() Kind { return KindObservation }

// RecordID implements Record.
func (o *Observation) RecordID() string { return o.ID }

func (s *Session) columns() []column {
	return []column{
		{"id", plain(&s.ID)}, {"project_id", text{&s.ProjectID}}, {"folder", text{&s.Cwd}},
		{"agent_id", text{&s.AgentID}}, {"agent_role", text{&s.AgentRole}}, {"trust_level", text{&s.TrustLevel}},
		{"started_at", plain(&s.StartedAt)}, {"ended_at", plain(&s.EndedAt)}, {"updated_at", plain(&s.UpdatedAt)},
		{"status", text{&s.Status}}, {"observations", plain(&s.ObservationCount)},
		{"linked_commits", list{&s.LinkedCommits}}, {"linked_failures", list{&s.LinkedFailures}},
		{"linked_episodes", list{&s.LinkedEpisodes}}, {"summary", text{&s.Summary}}, {"created_by", text{&s.CreatedBy}},
		{"agent_identity", asJSON(&s.AgentIdentity)}, {"carried", carried{&s.Carried}},
	}
}

func (o *Observation) columns() []column {
	return []column{
		{"id", plain(&o.ID)}, {"session_id", plain(&o.SessionID)}, {"project_id", text{&o.ProjectID}},
		{"at", plain(&o.Timestamp)}, {"agent_id", text{&o.AgentID}}, {"type", text{&o.Type}}, {"folder", text{&o.Cwd}},
		{"files", list{&o.Files}}, {"command", text{&o.Command}}, {"exit_code", plain(&o.ExitCode)},
		{"text", text{&o.Text}}, {"metadata", asJSON(&o.Metadata)}, {"carried", carried{&o.Carried}},
	}
}

func (o *Observation) derive() {
	if len(o.Metadata) == 0 {
		o.Metadata = json.RawMessage("{}")
	}
}
