package db

import "encoding/json"

// Agent is an entry of the trust registry.
type Agent struct {
	ID             string   `json:"agentId"`
	DisplayName    string   `json:"displayName"`
	Aliases        []string `json:"aliases"`
	Surface        string   `json:"surface"`
	TrustLevel     string   `json:"trustLevel"`
	AllowedActions []string `json:"allowedActions"`
	BuiltIn        bool     `json:"builtIn"`
	CreatedAt      Time     `json:"createdAt"`
	UpdatedAt      Time     `json:"updatedAt"`
	Carried        string   `json:"-"`
}

// Skill is an entry of the skill index.
type Skill struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Path        string   `json:"path"`
	Triggers    []string `json:"triggers"`
	// Body is the skill's SKILL.md, if it has one.
	Body    string `json:"body,omitempty"`
	Carried string `json:"-"`
}

// The ids of the configs that the program knows.
const (
	ConfigPolicies       = "policies"
	ConfigSettings       = "config"
	ConfigEpisodeSources = "episode-sources"
)

// Config is a JSON document that is read and written whole, such as the policy pack.
type Config struct {
	ID   string          `json:"id"`
	Body json.RawMessage `json:"body"`
}

// Kind implements Record.
func (*Agent) Kind() Kind { return KindAgent }

// RecordID implements Record.
func (a *Agent) RecordID() string { return a.ID }

// Kind implements Record.
func (*Skill) Kind() Kind { return KindSkill }

// RecordID implements Record.
func (s *Skill) RecordID() string { return s.ID }

// Kind implements Record.
func (*Config) Kind() Kind { return KindConfig }

// RecordID implements Record.
func (c *Config) RecordID() string { return c.ID }

func (a *Agent) columns() []column {
	return []column{
		{"id", plain(&a.ID)}, {"display_name", text{&a.DisplayName}}, {"aliases", list{&a.Aliases}},
		{"surface", text{&a.Surface}}, {"trust_level", text{&a.TrustLevel}},
		{"allowed_actions", list{&a.AllowedActions}},
		{"built_in", plain(&a.BuiltIn)}, {"created_at", plain(&a.CreatedAt)}, {"updated_at", plain(&a.UpdatedAt)},
		{"carried", carried{&a.Carried}},
	}
}

func (s *Skill) columns() []column {
	return []column{
		{"id", plain(&s.ID)}, {"title", text{&s.Title}}, {"description", text{&s.Description}}, {"path", text{&s.Path}},
		{"triggers", list{&s.Triggers}}, {"body", text{&s.Body}}, {"carried", carried{&s.Carried}},
	}
}

func (c *Config) columns() []column {
	return []column{{"id", plain(&c.ID)}, {"body", asJSON(&c.Body)}}
}
