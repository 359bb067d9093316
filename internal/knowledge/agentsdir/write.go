package agentsdir

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"agent-kernel/internal/git/project"
	"agent-kernel/internal/text/markdown"
	"agent-kernel/internal/text/visible"
)

// NameFor makes a file's name of the first words of a text.
func NameFor(text string) string {
	const (
		words   = 6
		longest = 60
	)
	parts := strings.Split(project.Slug(text), "-")
	name := strings.Join(parts[:min(len(parts), words)], "-")
	name = strings.Trim(name[:min(len(name), longest)], "-_.")
	if name == "" || name == "readme" {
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
func (it Item) Markdown(parser markdown.Parser) string {
	front := struct {
		Name        string   `yaml:"name"`
		Description string   `yaml:"description"`
		Type        Type     `yaml:"type,omitempty"`
		Date        string   `yaml:"date,omitempty"`
		Mandatory   bool     `yaml:"mandatory,omitempty"`
		Scope       []string `yaml:"scope,omitempty,flow"`
		Refs        []string `yaml:"refs,omitempty,flow"`
		Reason      string   `yaml:"reason,omitempty"`
		Memory      string   `yaml:"memory,omitempty"`
	}{it.Name, it.Description, it.Type, it.Date, it.Mandatory, it.Scope, it.Refs, it.Reason, it.Memory}
	if it.Type == Skill { // hosts have their own uses for these keys there
		front.Type = ""
		front.Date = ""
	}

	return "---\n" + parser.YAML(front) + "---\n\n" + it.Body + "\n"
}

// Index is a generated list of items.
type Index struct {
	Path, Text string
	Items      int
}

// Indexes returns the list of the knowledge and that of the skills.
func Indexes(parser markdown.Parser, items []Item) []Index {
	knowledge := Index{Path: Folder + "/knowledge/_index.md", Text: "# Knowledge\n"}
	skills := Index{Path: Folder + "/skills/_index.md"}
	for _, t := range types {
		index := &knowledge
		heading := "\n## "
		if t.Type == Skill {
			index = &skills
			heading = "# "
		}

		heading += t.heading + "\n\n"
		for _, it := range items {
			if it.Type == t.Type && it.Type != Rule && !it.Pending() {
				index.Text += heading + it.indexLine(parser, path.Dir(index.Path))
				index.Items++
				heading = ""
			}
		}
	}

	return []Index{knowledge, skills}
}

func (it Item) indexLine(parser markdown.Parser, folder string) string {
	const (
		longest      = 149
		leastSummary = 30
	)
	target := url.URL{Path: strings.TrimPrefix(it.Path, folder+"/")}
	link := "- [" + strings.NewReplacer("[", `\[`, "]", `\]`, "<", `\<`, `\`, `\\`).Replace(it.Name) + "](" +
		target.EscapedPath() + ") - "
	summary := strings.ReplaceAll(cmp.Or(it.Description, Summary(parser, it.Body)), "<", `\<`)
	return link + visible.Shorten(summary, max(longest-len(link), leastSummary)) + "\n"
}
