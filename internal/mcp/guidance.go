package mcp

import (
	"strings"

	"agent-kernel/internal/kernel"
)

type constitutionRequest struct {
	MaxChars number `json:"maxChars,omitempty" jsonschema:"Default 16000"`
}

func getConstitution(c *call, a constitutionRequest) (any, error) {
	return constitution(c, a.MaxChars.within(1000, maxResultBytes, 16_000))
}

// constitution returns the guidance, cut at a line's end if it has more than limit bytes.
func constitution(c *call, limit int) (string, error) {
	b, err := c.kernel.Context(c.ctx, kernel.ContextRequest{Budget: maxBudget})
	text := b.Text
	if len(text) > limit {
		c.notify("The guidance has %d bytes, and only its start is shown. Search for the rest.", len(text))
		text = text[:strings.LastIndexByte(text[:limit], '\n')+1]
	}
	return text, err
}

// publish rewrites the guidance files. The approval stands even if that fails.
func (c *call) publish() bool {
	c.notify("Run `agent-kernel publish` to rewrite the guidance files.")
	return false
}
