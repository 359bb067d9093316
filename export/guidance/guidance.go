// Package guidance renders approved memories and skills as the Markdown that agents read.
// The same records always give the same text, with no times or home folder in it.
package guidance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/text/visible"
)

// Source is what guidance is made from.
type Source struct {
	Memories []*db.Memory
	Skills   []*db.Skill
	// Home is the user's folder, which is written as ~.
	Home string
}

// Where returns the source with only some of its memories.
func (s Source) Where(keep func(*db.Memory) bool) Source {
	s.Memories = slices.DeleteFunc(slices.Clone(s.Memories), func(m *db.Memory) bool { return !keep(m) })
	return s
}

// Page says what surrounds the memories, and how much room there is.
type Page struct {
	// Intro follows the title. Without Usage, the page does not say how to use the program.
	Intro string
	Usage bool
	// Limit is the most bytes, counted as Size does.
	Limit int
}

// Rendered is a page, and how many of the memories are not on it.
type Rendered struct {
	Text    string
	Omitted int
}

// Size is a text's length in bytes if git checks it out with CRLF line endings.
func Size(text string) int { return len(text) + strings.Count(text, "\n") }

const (
	title = "# Agent Kernel\n\nGenerated from memory that the user approved. Edits here are overwritten: " +
		"use `agent-kernel remember`.\n"
	usage = "\n## Shared memory\n\n" +
		"- Hooks bring rules and known fixes. Only without them, run `agent-kernel context \"TASK\"` first, " +
		"and pipe errors to `agent-kernel failure search`.\n" +
		"- Suggest a lasting rule with `agent-kernel propose \"TEXT\" --from YOUR_NAME`.\n"
	omissions = "\nLeft out for lack of room: %d. Find them with `agent-kernel memory search \"TOPIC\"`.\n"
)

// The sections, in the order in which they are shown and given room.
const (
	critical = iota
	rules
	preferences
	workflows
	skillTriggers
	projectNotes
	otherNotes
)

func heading(section int) string {
	return "\n## " + [...]string{
		"Critical rules", "Rules", "Preferences", "Workflows", "Skill triggers", "Project notes",
		"Other notes",
	}[section] + "\n\n"
}

func sectionOf(m *db.Memory) int {
	if m.Level == db.LevelCritical {
		return critical
	}

	switch m.Type {
	case db.TypeRule, db.TypePolicy:
		return rules
	case db.TypePreference:
		return preferences
	case db.TypeWorkflow:
		return workflows
	case db.TypeSkillTrigger:
		return skillTriggers
	case db.TypeProjectNote:
		return projectNotes
	}

	return otherNotes
}

func rank(last bool) int {
	if last {
		return 1
	}
	return 0
}

// byWeight orders memories by their claim to room: level, then the project's own, then section, then age.
func byWeight(a, b *db.Memory) int {
	return cmp.Or(
		rank(a.Level != db.LevelCritical)-rank(b.Level != db.LevelCritical),
		rank(a.Level == db.LevelNote)-rank(b.Level == db.LevelNote),
		rank(a.Scope != db.ScopeProject)-rank(b.Scope != db.ScopeProject), sectionOf(a)-sectionOf(b),
		cmp.Compare(a.CreatedAt, b.CreatedAt), strings.Compare(a.ID, b.ID))
}

// Render lists the memories under their headings, each whole or not at all.
func (s Source) Render(page Page) Rendered {
	head := title
	foot := ""
	if page.Intro != "" {
		head += "\n" + page.Intro + "\n"
	}
	if page.Usage {
		foot = usage
	}

	room := page.Limit - Size(head+foot+fmt.Sprintf(omissions, len(s.Memories)))
	var sections [otherNotes + 1]strings.Builder
	var result Rendered
	seen := map[string]bool{}

	for _, m := range slices.SortedFunc(slices.Values(s.Memories), byWeight) {
		item := s.item(m)
		section := &sections[sectionOf(m)]
		if seen[item] || item == "" {
			continue
		}

		seen[item] = true
		if section.Len() == 0 {
			item = heading(sectionOf(m)) + item
		}

		if Size(item) > room {
			result.Omitted++
			continue
		}
		room -= Size(item)
		section.WriteString(item)
	}

	result.Text = head
	for i := range sections {
		result.Text += sections[i].String()
	}
	if result.Omitted > 0 {
		result.Text += fmt.Sprintf(omissions, result.Omitted)
	}
	result.Text += foot
	return result
}

// item is one memory as a list item. Its further lines are indented, so that none can end the list, and none is a
// heading.
func (s Source) item(m *db.Memory) string {
	text := s.plain(m.Text)
	if text == "" {
		return ""
	}
	if len(m.Files) > 0 {
		text = "For `" + visible.Flat(s.plain(strings.Join(m.Files, "`, `"))) + "`: " + text
	}

	var item strings.Builder
	for i, line := range strings.Split(visible.Markdown(inert(text)), "\n") {
		indent := "  "
		if i == 0 {
			indent = "- "
		}
		item.WriteString(strings.TrimRight(indent+line, " \t") + "\n")
	}
	return item.String()
}
