package guidance

import (
	"cmp"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/text/markdown"
	"agent-kernel/internal/text/visible"
)

const (
	maxSkillName        = 64
	maxSkillDescription = 1000
)

// Skill is a SKILL.md in parts. Name is its folder's, and has only lower-case letters, digits and dashes.
type Skill struct{ Name, Description, Front, Body string }

// SkillFiles renders the skills. Where two ids give one name, the earlier skill keeps it.
func (s Source) SkillFiles() (files []Skill) {
	for _, skill := range s.Skills {
		name := slug(skill.ID, maxSkillName)
		if name == "" || slices.ContainsFunc(files, func(f Skill) bool { return f.Name == name }) {
			name = "skill-" + uniqueName(skill.ID, skill.ID)
		}
		files = append(files, s.skillFile(name, skill))
	}
	return files
}

func (s Source) skillFile(name string, skill *db.Skill) Skill {
	front, body := markdown.CutFrontMatter(s.plain(skill.Body) + "\n")
	description := cmp.Or(skill.Description, skill.Title, name)
	if len(skill.Triggers) > 0 {
		description += " Use it for: " + strings.Join(skill.Triggers, ", ") + "."
	}
	runes := []rune(visible.Flat(s.plain(description)))
	file := Skill{Name: name, Description: string(runes[:min(len(runes), maxSkillDescription)])}

	// The skill's own front matter stays, except that hosts want the name to be the folder's.
	fields := "name: " + name + "\n"
	for line := range strings.Lines(withoutComments(front)) {
		if strings.TrimSpace(line) != "---" && !strings.HasPrefix(line, "name:") {
			fields += line
		}
	}
	if !strings.Contains(fields, "\ndescription:") {
		fields += "description: " + yamlString(file.Description) + "\n"
	}
	file.Front = "---\n" + fields + "---\n"

	file.Body = strings.TrimSpace(body)
	if file.Body == "" {
		file.Body = inert("# " + visible.Flat(s.plain(cmp.Or(skill.Title, name))) + "\n\n" + file.Description)
	} else if userfile.MarkdownBlock().HoldsMarker(file.Body) {
		file.Body = withoutComments(file.Body)
	}
	return file
}

// SkillIndex lists the skills.
func (s Source) SkillIndex() string {
	index := "# Agent Kernel skills\n\n"
	for _, skill := range s.SkillFiles() {
		index += "- `" + skill.Name + "`: " + inert(skill.Description) + "\n"
	}
	return index
}
