package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/session"
)

// maxListed is more records than fit in one answer.
const maxListed = 200

func (s *server) addResources(protocol *sdk.Server) {
	const (
		markdown = "text/markdown"
		json     = "application/json"
	)
	for _, r := range []struct {
		path, name, mimeType string
		read                 func(*call) (any, error)
	}{
		{"constitution", "Standing guidance for this project", markdown, readConstitution},
		{"policy", "The policy pack", json, readPolicy},
		{"memories/rules", "Approved rules and policies", json, readRules},
		{"episodes/index", "The newest episodes, without their text", json, readEpisodeIndex},
		{"inbox/pending", "Proposals that await approval", json, func(c *call) (any, error) {
			return listPending(c, struct{}{})
		}},
	} {
		uri := "agent-kernel://" + r.path
		protocol.AddResource(&sdk.Resource{URI: uri, Name: r.name, MIMEType: r.mimeType},
			func(ctx context.Context, request *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
				text, notices, err := s.answer(ctx, request.Session, request.ClientInfo(), true, r.read)
				if err != nil {
					return nil, err
				}
				contents := []*sdk.ResourceContents{{URI: uri, MIMEType: r.mimeType, Text: text}}
				for _, notice := range notices {
					contents = append(contents, &sdk.ResourceContents{URI: uri, MIMEType: "text/plain", Text: notice})
				}
				return &sdk.ReadResourceResult{Contents: contents}, nil
			})
	}
}

func readRules(c *call) (any, error) {
	var rules []statement
	for _, kind := range []string{db.TypePolicy, db.TypeRule} {
		memories, err := recall.Memories(c.ctx, c.kernel, kernel.Selection{
			Project: ".",
			Type:    kind,
			Status:  db.StatusApproved,
		})
		if err != nil {
			return nil, err
		}
		for _, memory := range memories {
			rules = append(rules, statementOf(&memory.Statement))
		}
	}

	return fitting(c, rules, asArray), nil
}

func readEpisodeIndex(c *call) (any, error) {
	episodes, err := session.Episodes(c.ctx, c.kernel, kernel.Selection{Limit: maxListed})
	entries := []excerpt{}
	updated := db.Time(0)
	for _, e := range episodes {
		entries = append(entries, excerptOf(e, 0, 0))
		updated = max(updated, e.UpdatedAt)
	}

	return fitting(c, entries, func(shown []excerpt) any {
		return struct {
			Version   int       `json:"version"`
			UpdatedAt db.Time   `json:"updatedAt"`
			Episodes  []excerpt `json:"episodes"`
		}{1, updated, shown}
	}), err
}
