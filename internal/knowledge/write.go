package knowledge

import (
	"cmp"
	"net/url"
	"path"
	"strconv"
	"strings"

	"agent-kernel/internal/project"
	"agent-kernel/internal/visible"
)

// quote spells text as a YAML string, whose escapes include Go's.
func quote(text string) string { return strconv.Quote(text) }

// NameFor makes a file's name of the first words of a text.
func NameFor(text string) string {
	const words, longest = 6, 60
	parts := strings.Split(project.Slug(text), "-")
	name := strings.Join(parts[:min(len(parts), words)], "-")
	if name = strings.Trim(name[:min(len(name), longest)], "-_."); name == "" || name == "readme" {
		return "note"
	}
	return name
}

// PathFor returns where an item of a type and a name belongs.
func PathFor(t Type, name string, pending bool) string {
	switch {
	case pending:
		return path.Join(PendingFolder, name+".md")
	case t == Skill:
		return path.Join(Folder, t.info().folder, name, "SKILL.md")
	}
	return path.Join(Folder, t.info().folder, name+".md")
}

// Markdown returns the item's file.
func (it Item) Markdown() string {
	front := "---\nname: " + quote(it.Name) + "\ndescription: " + quote(it.Description) + "\n"
	field := func(set bool, key, value string) {
		if set {
			front += key + ": " + value + "\n"
		}
	}
	listed := func(texts []string) string {
		quoted := make([]string, len(texts))
		for i, text := range texts {
			quoted[i] = quote(text)
		}
		return "[" + strings.Join(quoted, ", ") + "]"
	}
	field(it.Type != Skill, "type", string(it.Type))
	field(it.Type != Skill && it.Date != "", "date", it.Date)
	field(it.Mandatory, "mandatory", "true")
	field(len(it.Scope) > 0, "scope", listed(it.Scope))
	field(len(it.Refs) > 0, "refs", listed(it.Refs))
	field(it.Reason != "", "reason", quote(it.Reason))
	field(it.Memory != "", "memory", quote(it.Memory))
	return front + "---\n\n" + it.Body + "\n"
}

// Index is a generated list of items.
type Index struct {
	Path, Text string
	Items      int
}

// Indexes returns the list of the knowledge and that of the skills.
func Indexes(items []Item) []Index {
	knowledge, skills := Index{Path: Folder + "/knowledge/_index.md", Text: "# Knowledge\n"}, Index{Path: Folder + "/skills/_index.md"}
	for _, t := range types {
		index, heading := &knowledge, "\n## "
		if t.Type == Skill {
			index, heading = &skills, "# "
		}
		heading += t.heading + "\n\n"
		for _, it := range items {
			if it.Type == t.Type && it.Type != Rule && !it.Pending() {
				index.Text += heading + it.indexLine(path.Dir(index.Path))
				index.Items++
				heading = ""
			}
		}
	}
	return []Index{knowledge, skills}
}

func (it Item) indexLine(folder string) string {
	const longest, leastSummary = 149, 30
	target := url.URL{Path: strings.TrimPrefix(it.Path, folder+"/")}
	link := "- [" + strings.NewReplacer("[", `\[`, "]", `\]`, "<", `\<`, `\`, `\\`).Replace(it.Name) + "](" + target.EscapedPath() + ") - "
	summary := strings.ReplaceAll(cmp.Or(it.Description, Summary(it.Body)), "<", `\<`)
	return link + visible.Shorten(summary, max(longest-len(link), leastSummary)) + "\n"
}
