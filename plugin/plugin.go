// Package plugin is the Claude Code plugin's folder. It embeds the skill, which the other hosts get too.
package plugin

import _ "embed"

//go:embed skills/agent-kernel/SKILL.md
var skill string

// Skill returns the SKILL.md that teaches agents the commands.
func Skill() string { return skill }
