package mcp

import (
	"agent-kernel/internal/guard"
	"agent-kernel/internal/guard/rules"
)

type shellCommand struct {
	Command string `json:"command"`
	Cwd     string `json:"cwd,omitempty" jsonschema:"The folder it would run in"`
}

func guardCommand(c *call, a shellCommand) (any, error) {
	j := guard.JudgeCommand(c.ctx, c.kernel, a.Command, a.Cwd)
	c.notices = append(c.notices, j.Problems...)
	return struct {
		OK      bool        `json:"ok"`
		Blocked bool        `json:"blocked"`
		Level   rules.Level `json:"level"`
		Reason  string      `json:"reason"`
	}{!j.Level.Stops(), j.Level.Stops(), j.Level, j.Message()}, nil
}
