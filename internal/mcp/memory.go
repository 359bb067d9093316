package mcp

import (
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/text/visible"
)

const maxRecords = 50

// statement is what a model needs of a memory or a proposal.
type statement struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	Scope     string    `json:"scope"`
	Level     string    `json:"level"`
	Status    string    `json:"status"`
	Text      string    `json:"text"`
	Reason    string    `json:"reason,omitempty"`
	Targets   []string  `json:"targets"`
	Tags      []string  `json:"tags"`
	Files     []string  `json:"files,omitempty"`
	ProjectID string    `json:"projectId,omitempty"`
	Source    db.Source `json:"source"`
	CreatedAt db.Time   `json:"createdAt"`
	UpdatedAt db.Time   `json:"updatedAt"`
	Version   int       `json:"version"`
	Score     float64   `json:"score,omitempty"`
	Stale     bool      `json:"stale,omitempty"`
}

func statementOf(s *db.Statement) statement {
	return statement{
		ID:        s.ID,
		Type:      s.Type,
		Scope:     s.Scope,
		Level:     s.Level,
		Status:    s.Status,
		Text:      visible.Clip(s.Text, 4*memory.MaxMemoryText),
		Reason:    visible.Clip(s.Reason, 1000),
		Targets:   clipAll(s.Targets, 10, 100),
		Tags:      clipAll(s.Tags, 20, 100),
		Files:     clipAll(s.Files, 20, 200),
		ProjectID: s.ProjectID,
		Source:    s.Source,
		CreatedAt: s.CreatedAt,
		UpdatedAt: s.UpdatedAt,
		Version:   s.Version,
	}
}

type memoryQuery struct {
	Query string     `json:"query,omitempty" jsonschema:"Plain words"`
	Type  memoryType `json:"type,omitempty"`
	Level level      `json:"level,omitempty"`
	Limit number     `json:"limit,omitempty"`
}

func searchMemory(c *call, a memoryQuery) (any, error) {
	which := kernel.Selection{Type: string(a.Type), Level: string(a.Level), Limit: a.Limit.within(1, maxRecords, 12)}
	if strings.TrimSpace(a.Query) == "" {
		which.Project = "." // nothing ranks the current project first, so others are left out
	}

	found, err := recall.SearchMemories(c.ctx, c.kernel, recall.Question{Text: a.Query, Selection: which})
	var memories []statement
	for _, hit := range found.Hits {
		memory := statementOf(&hit.Record.(*db.Memory).Statement)
		memory.Score = hit.Score
		memory.Stale = hit.Stale
		memories = append(memories, memory)
	}
	return fitting(c, memories, asArray), err
}

func listPending(c *call, _ struct{}) (any, error) {
	pending, err := recall.PendingProposals(c.ctx, c.kernel)
	var proposals []statement
	for _, proposal := range pending {
		proposals = append(proposals, statementOf(&proposal.Statement))
	}
	return fitting(c, proposals, asArray), err
}

type proposal struct {
	Text    string     `json:"text" jsonschema:"The rule or note, complete in itself"`
	Reason  string     `json:"reason" jsonschema:"Why it should be kept"`
	Type    memoryType `json:"type,omitempty"`
	Scope   scope      `json:"scope,omitempty" jsonschema:"Default: this project"`
	Level   level      `json:"level,omitempty"`
	Targets csv        `json:"targets,omitempty" jsonschema:"Agents, comma-separated"`
	Tags    csv        `json:"tags,omitempty" jsonschema:"Comma-separated"`
	From    string     `json:"from,omitempty" jsonschema:"Default: this client"`
}

func proposeMemory(c *call, a proposal) (any, error) {
	from, err := c.agent(a.From)
	if err != nil {
		return nil, err
	}

	saved, err := memory.Propose(c.ctx, c.kernel, memory.Suggestion{
		From: from,
		Draft: memory.Draft{
			Text:    a.Text,
			Reason:  a.Reason,
			Type:    string(a.Type),
			Scope:   string(a.Scope),
			Level:   string(a.Level),
			Targets: a.Targets,
			Tags:    a.Tags,
		},
	})
	if err != nil {
		return nil, err
	}

	s := saved.Statement()
	next := ""
	if saved.Outcome == memory.OutcomeRejected {
		return nil, fault.Invalidf("a person has rejected this text, as %s: do not propose it again", s.ID)
	}
	if s.Status == db.StatusPending {
		next = "agent-kernel approve " + s.ID + " --publish"
	}
	for i := range saved.Similar {
		saved.Similar[i].Text = visible.Clip(saved.Similar[i].Text, 500)
	}

	return struct {
		OK      bool               `json:"ok"`
		ID      string             `json:"id"`
		Status  string             `json:"status"`
		Outcome memory.Outcome     `json:"outcome"`
		Similar []memory.Lookalike `json:"similar,omitempty"`
		Next    string             `json:"next,omitempty"`
	}{true, s.ID, s.Status, saved.Outcome, saved.Similar, next}, nil
}

type approval struct {
	ID      string `json:"id"`
	Publish bool   `json:"publish,omitempty" jsonschema:"Also rewrite the agents' guidance files"`
}

func approveMemory(c *call, a approval) (any, error) {
	agent, err := c.agent("")
	if err != nil {
		return nil, err
	}

	approved, err := memory.Approve(c.ctx, c.kernel, memory.Verdict{
		IDs:    []string{a.ID},
		Reason: "Approved over MCP by " + agent + ".",
	})
	if err != nil {
		return nil, err
	}

	return struct {
		OK        bool   `json:"ok"`
		ID        string `json:"id"`
		Published bool   `json:"published"`
	}{true, approved[0].ID, a.Publish && c.publish()}, nil
}
