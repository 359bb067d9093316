// Package plugin is the Claude Code plugin's folder. It embeds the skills, which the other hosts get too.
package plugin

import (
	"embed"
	"strings"
)

//go:embed skills/*/SKILL.md
var files embed.FS

// Skill is one SKILL.md, and the name of its folder.
type Skill struct{ Name, Description, Text string }

// Skills returns our own skills, by name.
func Skills() (skills []Skill) {
	folders, _ := files.ReadDir("skills") // what is embedded can be read
	for _, folder := range folders {
		text, _ := files.ReadFile("skills/" + folder.Name() + "/SKILL.md")
		_, rest, _ := strings.Cut(string(text), "\ndescription: ")
		description, _, _ := strings.Cut(rest, "\n")
		skills = append(skills, Skill{folder.Name(), strings.TrimSpace(description), string(text)})
	}
	return skills
}
