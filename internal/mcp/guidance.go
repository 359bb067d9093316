package mcp

import (
	"encoding/json"

	"agent-kernel/internal/setup"
)

type constitutionRequest struct {
	MaxChars number `json:"maxChars,omitempty" jsonschema:"Default 16000"`
}

func getConstitution(c *call, a constitutionRequest) (any, error) {
	return setup.Constitution(c.ctx, c.kernel, a.MaxChars.within(1000, maxResultBytes, 16_000))
}

func readConstitution(c *call) (any, error) {
	return setup.Constitution(c.ctx, c.kernel, maxResultBytes)
}

// readPolicy gives the whole pack, and as many of the rules as fit beside it.
func readPolicy(c *call) (any, error) {
	compiled, err := setup.CompiledPolicy(c.ctx, c.kernel)
	if err != nil {
		return nil, err
	}

	var policy map[string]json.RawMessage
	var rules []json.RawMessage
	if err := json.Unmarshal([]byte(compiled), &policy); err != nil {
		return nil, err
	}

	err = json.Unmarshal(policy["rules"], &rules)
	return fitting(c, rules, func(shown []json.RawMessage) any {
		policy["rules"], _ = json.Marshal(shown) // they were JSON a moment ago
		return policy
	}), err
}

// publish rewrites the guidance files. The approval stands even if that fails.
func (c *call) publish() bool {
	report, err := setup.Publish(c.ctx, c.kernel, setup.Request{})
	c.notices = append(c.notices, report.Notes...)
	if err != nil {
		c.notify("The memory is approved, but `agent-kernel publish` failed: %v", err)
	}
	return err == nil
}
