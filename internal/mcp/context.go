package mcp

import (
	"cmp"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/text/visible"
	"agent-kernel/search"
)

const maxBudget = 6000

type contextLimits struct {
	ProjectID string `json:"projectId,omitempty" jsonschema:"Default: the current project"`
	Budget    number `json:"budget,omitempty" jsonschema:"Tokens; default 1200"`
	Limit     number `json:"limit,omitempty" jsonschema:"Records per section"`
}

type contextArguments struct {
	Query     string `json:"query,omitempty" jsonschema:"The task, in plain words"`
	Files     list   `json:"files,omitempty"`
	SessionID string `json:"sessionId,omitempty"`
	contextLimits
}

type fileContextArguments struct {
	Files       list   `json:"files"`
	ProjectRoot string `json:"projectRoot,omitempty"`
	contextLimits
}

type contextResult struct {
	Version     string   `json:"version"`
	ProjectID   *string  `json:"projectId"`
	SessionID   *string  `json:"sessionId"`
	ProjectRoot string   `json:"projectRoot"`
	Query       string   `json:"query"`
	Files       []string `json:"files"`
	Budget      int      `json:"budget"`
	BudgetUsed  int      `json:"budgetUsed"`
	Omitted     int      `json:"omitted"`
	Context     string   `json:"context"`
	// Sections only names the records: their text a second time would double the cost.
	Sections map[string][]source `json:"sections"`
	Counts   map[string]int      `json:"counts"`
}

type source struct {
	ID string `json:"id"`
}

func getFileContext(c *call, a fileContextArguments) (any, error) {
	if len(a.Files) == 0 {
		return nil, fault.Invalid(`the argument "files" is empty: name at least one file`)
	}
	a.ProjectID = cmp.Or(a.ProjectID, a.ProjectRoot)
	return getContext(c, contextArguments{Files: a.Files, contextLimits: a.contextLimits})
}

func getContext(c *call, a contextArguments) (any, error) {
	request := recall.ContextRequest{
		Text:    a.Query,
		Files:   a.Files,
		Project: a.ProjectID,
		Budget:  a.Budget.within(1, maxBudget, search.DefaultBudget),
		Limit:   a.Limit.within(1, 20, 0),
	}
	if a.ProjectID == "" && fspath.TooWide(fspath.Real(c.kernel.Options.Absolute(""))) {
		c.notify("This server was started outside any project, so no project's rules are here. " +
			"Call it again with your project's folder as projectId, and pass that to the other tools too.")
	}

	for ; ; request.Budget = request.Budget * 3 / 4 {
		b, err := recall.Context(c.ctx, c.kernel, request)
		if err != nil {
			return nil, err
		}

		result := contextResult{
			Version:     c.version,
			ProjectID:   orNull(b.ProjectID),
			SessionID:   orNull(visible.Clip(a.SessionID, 200)),
			ProjectRoot: b.Root,
			Query:       visible.Clip(a.Query, 200),
			Files:       clipAll(b.Files, 30, 200),
			Budget:      b.Budget,
			BudgetUsed:  b.Tokens,
			Omitted:     b.Omitted,
			Context:     b.Text,
			Sections:    map[string][]source{},
			Counts:      map[string]int{},
		}

		for name, hits := range map[string][]recall.Hit{
			"approvedMemory":      b.Rules,
			"failureLessons":      b.Lessons,
			"episodes":            b.Episodes,
			"sessionObservations": nil,
			"guardPolicies":       nil,
			"pendingProposals":    nil,
		} {
			result.Sections[name] = []source{}
			result.Counts[name] = len(hits)
			for _, hit := range hits {
				result.Sections[name] = append(result.Sections[name], source{hit.Record.RecordID()})
			}
		}

		if fits(result) || request.Budget < 100 {
			return result, nil
		}
	}
}

func getStatus(c *call, _ struct{}) (any, error) {
	status, err := recall.Status(c.ctx, c.kernel)
	if err != nil {
		return nil, err
	}

	pending, err := c.kernel.ImportPending(c.ctx)
	if err != nil {
		return nil, err
	}

	strict, err := c.kernel.StrictMode(c.ctx)
	return struct {
		Version          string `json:"version"`
		ApprovedMemories int    `json:"approvedMemories"`
		StrictMode       bool   `json:"strictMode"`
		ImportPending    bool   `json:"importPending,omitempty"`
		kernel.Status
	}{c.version, status.ApprovedRules, strict, pending, status}, err
}
