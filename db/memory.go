package db

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"agent-kernel/internal/text/analysis"
)

// Values that the program gives meaning to. An imported record may hold others.
const (
	TypeRule         = "rule"
	TypePolicy       = "policy"
	TypePreference   = "preference"
	TypeWorkflow     = "workflow"
	TypeProjectNote  = "project-note"
	TypeSkillTrigger = "skill-trigger"

	ScopeGlobal  = "global"
	ScopeProject = "project"

	LevelCritical = "critical"
	LevelStandard = "standard"
	LevelNote     = "note"

	StatusPending    = "pending"
	StatusApproved   = "approved"
	StatusRejected   = "rejected"
	StatusSuperseded = "superseded" // memories only
	StatusCaptured   = "captured"   // lessons only
	StatusProposed   = "proposed"   // lessons only
	StatusArchived   = "archived"   // lessons only
)

// Statement is what a memory and a proposal have in common.
type Statement struct {
	ID      string   `json:"id"`
	Type    string   `json:"type"`
	Scope   string   `json:"scope"`
	Level   string   `json:"level"`
	Text    string   `json:"text"`
	Reason  string   `json:"reason,omitempty"`
	Targets []string `json:"targets"`
	Tags    []string `json:"tags"`
	// Files are paths, folders or globs, relative to the project's root.
	Files  []string `json:"files,omitempty"`
	Status string   `json:"status"`
	Source Source   `json:"source"`
	// ProjectID is empty unless Scope is ScopeProject. See also Unassigned.
	ProjectID string `json:"projectId,omitempty"`
	// Personal marks what was imported from a file that git ignores. It reaches no team remote and no committed file.
	Personal bool `json:"personal,omitempty"`
	// Supersedes is the id of the memory that this one replaces.
	Supersedes string `json:"supersedes,omitempty"`
	CreatedAt  Time   `json:"createdAt"`
	UpdatedAt  Time   `json:"updatedAt"`
	Version    int    `json:"version"`

	// AgentID, CreatedBy and TrustLevel repeat AgentIdentity, and are set from it.
	AgentID       string         `json:"agentId,omitempty"`
	CreatedBy     string         `json:"createdBy,omitempty"`
	TrustLevel    string         `json:"trustLevel,omitempty"`
	AgentIdentity *AgentIdentity `json:"agentIdentity,omitempty"`

	// Carried is what an imported file held beyond these fields, as JSON.
	Carried string `json:"-"`
}

// Unassigned reports whether a statement is one project's, but nobody knows whose, as after an import.
func (s *Statement) Unassigned() bool { return s.Scope == ScopeProject && s.ProjectID == "" }

// OwnProposer is the name under which the program itself proposes a fix that keeps working.
const OwnProposer = "agent-kernel"

// Source says where a statement came from.
type Source struct {
	ProposedBy string `json:"proposedBy,omitempty"`
	Cwd        string `json:"cwd,omitempty"`
	CreatedBy  string `json:"createdBy,omitempty"`
	Channel    string `json:"channel,omitempty"`
	// AgentID and TrustLevel are set from the statement's AgentIdentity.
	AgentID    string `json:"agentId,omitempty"`
	TrustLevel string `json:"trustLevel,omitempty"`
}

// AgentIdentity is an agent as it was registered when it acted.
type AgentIdentity struct {
	AgentID     string `json:"agentId"`
	DisplayName string `json:"displayName"`
	Surface     string `json:"surface"`
	TrustLevel  string `json:"trustLevel"`
}

// Enforcement labels where a memory is meant to apply.
type Enforcement struct {
	PromptContext  bool `json:"promptContext,omitempty"`
	PreToolUse     bool `json:"preToolUse,omitempty"`
	PostEditScan   bool `json:"postEditScan,omitempty"`
	PreCommit      bool `json:"preCommit,omitempty"`
	CI             bool `json:"ci,omitempty"`
	FinalChecklist bool `json:"finalChecklist,omitempty"`
}

// Memory is a rule, preference or note. Agents see it while its status is StatusApproved.
type Memory struct {
	Statement
	ApprovedAt   Time         `json:"approvedAt,omitempty"`
	Enforcement  *Enforcement `json:"enforcement,omitempty"`
	SupersededBy string       `json:"supersededBy,omitempty"`
	// Blocks are the patterns, as ban.Parse reads them, that a person has made the guard stop for this rule.
	Blocks []string `json:"blocks,omitempty"`
	// Overrides has the ids of the global memories that do not hold in this one's project while it does.
	Overrides []string `json:"overrides,omitempty"`
	// Bucket is the file it is exported to, without ".json". If empty, it is set by BucketOf.
	Bucket string `json:"bucket,omitempty"`
}

// Proposal is a statement that waits for a person's decision, or has had one.
// Approving it saves a Memory with the same id.
type Proposal struct {
	Statement
	DecidedAt      Time   `json:"decidedAt,omitempty"`
	DecisionReason string `json:"decisionReason,omitempty"`
	// LessonID is the failure lesson that it was promoted from.
	LessonID string `json:"lessonId,omitempty"`
}

// BucketOf returns the bucket that holds memories of a type.
func BucketOf(memoryType string) string {
	switch memoryType {
	case TypeRule, TypePolicy:
		return "rules"
	case TypePreference:
		return "preferences"
	case TypeProjectNote:
		return "project-notes"
	}
	return "workflows"
}

// Kind implements Record.
func (*Memory) Kind() Kind { return KindMemory }

// Kind implements Record.
func (*Proposal) Kind() Kind { return KindProposal }

// RecordID implements Record.
func (s *Statement) RecordID() string { return s.ID }

func (s *Statement) statementColumns(more ...column) []column {
	return append([]column{
		{"id", plain(&s.ID)}, {"project_id", reference{&s.ProjectID}},
		{"type", text{&s.Type}}, {"scope", text{&s.Scope}}, {"level", text{&s.Level}}, {"status", text{&s.Status}},
		{"text", text{&s.Text}}, {"text_key", keyOf{s}}, {"reason", text{&s.Reason}},
		{"targets", list{&s.Targets}}, {"tags", list{&s.Tags}}, {"files", list{&s.Files}},
		{"created_by", text{&s.Source.CreatedBy}}, {"proposed_by", text{&s.Source.ProposedBy}},
		{"folder", text{&s.Source.Cwd}}, {"channel", text{&s.Source.Channel}},
		{"agent_identity", asJSON(&s.AgentIdentity)}, {"supersedes", plain(&s.Supersedes)},
		{"created_at", plain(&s.CreatedAt)}, {"updated_at", plain(&s.UpdatedAt)}, {"version", plain(&s.Version)},
		{"personal", plain(&s.Personal)}, {"carried", carried{&s.Carried}},
	}, more...)
}

func (m *Memory) columns() []column {
	return m.statementColumns(column{"approved_at", plain(&m.ApprovedAt)},
		column{"enforcement", asJSON(&m.Enforcement)},
		column{"superseded_by", plain(&m.SupersededBy)}, column{"bucket", plain(&m.Bucket)},
		column{"blocks", list{&m.Blocks}}, column{"overrides", list{&m.Overrides}})
}

func (p *Proposal) columns() []column {
	return p.statementColumns(column{"decided_at", plain(&p.DecidedAt)},
		column{"decision_reason", text{&p.DecisionReason}}, column{"lesson_id", plain(&p.LessonID)})
}

func (s *Statement) derive() {
	if s.Scope != ScopeProject {
		s.ProjectID = ""
	}

	var agent AgentIdentity
	if s.AgentIdentity != nil {
		agent = *s.AgentIdentity
	}

	s.AgentID = agent.AgentID
	s.CreatedBy = agent.AgentID
	s.TrustLevel = agent.TrustLevel
	s.Source.AgentID = agent.AgentID
	s.Source.TrustLevel = agent.TrustLevel
}

func (m *Memory) derive() {
	m.Statement.derive()
	if m.Scope != ScopeProject {
		m.Overrides = nil
	}
	if m.Bucket == "" {
		m.Bucket = BucketOf(m.Type)
	}
}

func (s *Statement) namedFiles() []string { return s.Files }

func (s *Statement) searchText(string, int) string {
	return joinLines(s.Text, strings.Join(s.Tags, " "), strings.Join(s.Files, " "))
}

// keyOf stores textKey of a statement. Its column follows the text's, so secrets are gone by then.
type keyOf struct{ s *Statement }

func (f keyOf) target() any                  { return new(string) }
func (f keyOf) value(*redactor) (any, error) { return textKey(f.s.Text), nil }

// textKey is equal for texts that differ only in case, accents, spacing or a final full stop.
func textKey(text string) string {
	key := strings.TrimRight(analysis.Fold(text), ".!。 ")
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(word, "`'\".,")
		if strings.HasPrefix(word, "-") {
			key += "\n" + word // -v and -V are different flags
		}
	}
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:12])
}

func joinLines(lines ...string) string {
	var kept []string
	for _, line := range lines {
		if line != "" {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}

// MarkPersonal makes the records with an id personal, of whatever kind they are. That is not an edit.
func (tx *Tx) MarkPersonal(id string) error {
	for _, kind := range SearchableKinds() {
		query := "UPDATE " + kind.table().name + " SET personal = TRUE WHERE id = ? AND NOT personal"
		if err := tx.exec(query, id); err != nil {
			return err
		}
	}
	return nil
}

// MemoryTypes lists the types that a new memory may have.
func MemoryTypes() []string {
	return []string{TypeRule, TypePolicy, TypePreference, TypeWorkflow, TypeProjectNote, TypeSkillTrigger}
}

// Levels lists the levels that a new memory may have.
func Levels() []string { return []string{LevelCritical, LevelStandard, LevelNote} }

// Scopes lists the scopes that a new memory may have.
func Scopes() []string { return []string{ScopeGlobal, ScopeProject} }
