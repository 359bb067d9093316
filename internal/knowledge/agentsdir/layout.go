// Package agentsdir reads and writes a repository's .agents/ folder: rules, skills and five types of knowledge,
// each a Markdown file with front matter, and a list of MCP servers.
package agentsdir

import (
	"path"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/text/markdown"
)

// Paths count from the top of the checkout, with forward slashes.
const (
	Folder        = ".agents"
	PendingFolder = Folder + "/knowledge/pending"
	ServersFile   = Folder + "/mcp/config.yaml"
)

// Type is the kind of thing that a file holds.
type Type string

// The types.
const (
	Rule         Type = "rule"
	Skill        Type = "skill"
	Architecture Type = "architecture"
	Pattern      Type = "pattern"
	Lesson       Type = "lesson"
	Convention   Type = "convention"
	Dependency   Type = "dependency"
)

type typeInfo struct {
	Type
	folder, heading, memoryType string
}

var types = [...]typeInfo{
	{Rule, "rules", "Rules", db.TypeRule},
	{Skill, "skills", "Skills", db.TypeSkillTrigger},
	{Architecture, "knowledge/architecture", "Architecture", db.TypeProjectNote},
	{Pattern, "knowledge/patterns", "Patterns", db.TypeWorkflow},
	{Lesson, "knowledge/lessons", "Lessons", db.TypeProjectNote},
	{Convention, "knowledge/conventions", "Conventions", db.TypePreference},
	{Dependency, "knowledge/dependencies", "Dependencies", db.TypeProjectNote},
}

// TypeNames lists the types.
func TypeNames() (names []string) {
	for _, t := range types {
		names = append(names, string(t.Type))
	}
	return names
}

func (t Type) info() typeInfo {
	if i := slices.IndexFunc(types[:], func(info typeInfo) bool { return info.Type == t }); i >= 0 {
		return types[i]
	}
	return typeInfo{}
}

// MemoryType returns the type that the store gives it, or "" for an unknown one.
func (t Type) MemoryType() string { return t.info().memoryType }

// TypeOf returns the type under which a memory is written out.
func TypeOf(m *db.Memory) Type {
	for _, t := range types {
		if t.Type != Skill && t.memoryType == m.Type && slices.Contains(m.Tags, string(t.Type)) {
			return t.Type
		}
	}

	switch m.Type {
	case db.TypeRule, db.TypePolicy:
		return Rule
	case db.TypePreference:
		return Convention
	case db.TypeWorkflow, db.TypeSkillTrigger:
		return Pattern
	}
	return Architecture
}

// place returns the type that a file's folder gives it, which pending/ does not. It reports false for a file that is
// no item.
func place(name string) (t Type, isItem bool) {
	base := path.Base(name)
	if !strings.EqualFold(path.Ext(base), ".md") || strings.EqualFold(base, "README.md") || base[0] == '_' ||
		base[0] == '.' {
		return "", false
	}

	for _, info := range types {
		if below, found := strings.CutPrefix(name, Folder+"/"+info.folder+"/"); found {
			return info.Type, info.Type != Skill || (base == "SKILL.md" && strings.Count(below, "/") == 1)
		}
	}
	return "", strings.HasPrefix(name, Folder+"/knowledge/")
}

func isItem(name string) bool {
	_, found := place(name)
	return found
}

// Scaffold returns the files of a new folder, by path. Git keeps no empty folders, so the rest come with their first
// item.
func Scaffold(parser markdown.Parser, projectName string) map[string]string {
	return map[string]string{
		Folder + "/config.yaml": parser.YAML(struct{ Name string }{projectName}),
		Folder + "/knowledge/README.md": "# Project knowledge\n\n" +
			"One Markdown file for each thing that coding agents should know, in `architecture/`, `patterns/`, " +
			"`lessons/`, `conventions/`\n" +
			"or `dependencies/`. Rules are in `../rules/` and skills in `../skills/`.\n\n" +
			"Add one with `agent-kernel knowledge add`. " +
			"It applies once it is committed, for everyone who has run `agent-kernel project trust`.\n",
		PendingFolder + "/README.md": "# Suggestions\n\nAgents may write here. " +
			"These files go to the inbox, and apply only once a person approves them.\n",
	}
}
