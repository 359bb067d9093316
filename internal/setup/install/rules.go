package install

import (
	"strings"

	"agent-kernel/export/guidance"
	"agent-kernel/internal/host"
)

// ruleFiles is a host's folder of rule files, and its dialect of front matter.
type ruleFiles struct {
	folder, extension string
	// always is the name and front matter of the file that is always loaded.
	always, alwaysFields string
	globFields           func(globs []string) string
	limit                int
}

func ruleFilesOf(h host.Name) ruleFiles {
	const description = "description: Rules that the user approved in Agent Kernel\n"

	quoted := func(globs []string, separator string) string {
		return `"` + strings.Join(globs, separator) + `"` + "\n"
	}
	switch h {
	case host.Claude:
		return ruleFiles{
			folder:     ".claude/rules",
			extension:  ".md",
			limit:      pageLimit,
			globFields: func(globs []string) string { return "paths:\n  - " + quoted(globs, "\"\n  - \"") },
		}
	case host.Cursor:
		// Cursor takes quotes for part of the glob.
		return ruleFiles{
			folder:       ".cursor/rules",
			extension:    ".mdc",
			always:       "00-" + programName,
			alwaysFields: description + "alwaysApply: true\n",
			limit:        pageLimit,
			globFields: func(globs []string) string {
				return "globs: " + strings.Join(globs, ",") + "\nalwaysApply: false\n"
			},
		}
	case host.Copilot:
		return ruleFiles{
			folder:     ".github/instructions",
			extension:  ".instructions.md",
			limit:      pageLimit,
			globFields: func(globs []string) string { return "applyTo: " + quoted(globs, ",") },
		}
	case Windsurf, host.Antigravity:
		folder := ".agents/rules"
		if h == Windsurf {
			folder = ".windsurf/rules"
		}
		return ruleFiles{
			folder:       folder,
			extension:    ".md",
			always:       programName,
			alwaysFields: "trigger: always_on\n" + description,
			limit:        ruleFileCut - markerRoom,
			globFields:   func(globs []string) string { return "trigger: glob\nglobs: " + quoted(globs, ",") },
		}
	}

	return ruleFiles{}
}

// putAlways writes the file that a host with rule files always loads.
func (l *linker) putAlways(h host.Name, source guidance.Source, page guidance.Page) error {
	if h == host.Copilot {
		return l.putPage(l.inProject(copilotFile), source, page, 0)
	}
	rules := ruleFilesOf(h)
	return l.putRule(rules, rules.always, rules.alwaysFields, source, page)
}

// putGroups writes a rule file for each set of globs, which the host loads when a matching file is in play.
func (l *linker) putGroups(h host.Name, groups []guidance.Group) error {
	rules := ruleFilesOf(h)
	for _, group := range groups {
		name := programName + "-" + group.Name
		if err := l.putRule(rules, name, rules.globFields(group.Globs), group.Source, guidance.Page{}); err != nil {
			return err
		}
	}
	return nil
}

func (l *linker) putRule(rules ruleFiles, name, fields string, source guidance.Source, page guidance.Page) error {
	path := l.inProject(rules.folder + "/" + name + rules.extension)
	page.Limit = rules.limit - guidance.Size(fields)
	return l.putDocument(path, "---\n"+fields+"---\n", l.render(path, source, page))
}

// Compiled returns the guidance as separate files, by the names that the npm tool gave them.
func Compiled(source guidance.Source) map[string]string {
	document := func(h host.Name) string {
		rules := ruleFilesOf(h)
		return "---\n" + rules.alwaysFields + "---\n" +
			source.Render(guidance.Page{Usage: true, Limit: rules.limit}).Text
	}

	page := source.Render(guidance.Page{Usage: true, Limit: pageLimit}).Text
	return map[string]string{
		agentsFile: page, "CLAUDE.md": page, "GEMINI.md": page, "SKILLS.md": source.SkillIndex(),
		"cursor-rule.mdc": document(host.Cursor), "antigravity-agents.md": document(host.Antigravity),
	}
}
