package install

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/export/guidance"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/host"
)

// Link is what a project's guidance covers.
type Link struct {
	Hosts []host.Name
	// ProjectOnly leaves out the skills and the note on how to use the program, for users who sync those.
	ProjectOnly bool
}

// Each block states its link, so that any clone can refresh or check the files without being told how they were made.
const (
	linkPrefix      = "<!-- agent-kernel link"
	linkHosts       = " --host "
	linkProjectOnly = " --project-only"
)

func (l Link) serves(h host.Name) bool { return slices.Contains(l.Hosts, h) }

func (l Link) comment() string {
	comment := linkPrefix
	if len(l.Hosts) < len(Hosts()) {
		comment += linkHosts + JoinHosts(l.Hosts, ",")
	}
	if l.ProjectOnly {
		comment += linkProjectOnly
	}
	return comment + " -->"
}

// JoinHosts spells a list of hosts.
func JoinHosts(hosts []host.Name, separator string) string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = string(h)
	}
	return strings.Join(names, separator)
}

// Linked reads the project's link from its files. The npm tool's blocks count as a link for every host.
func (in *Installer) Linked() (link Link, found bool) {
	shared, generated := in.projectGuidance()
	for _, path := range slices.Concat(shared, generated) {
		if !in.hasBlock(path) {
			continue
		}

		_, parts, _ := in.split(path) // a broken file is reported when it is written
		_, rest, stated := strings.Cut(parts.Body, "\n"+linkPrefix)
		found = true

		if stated {
			flags, _, _ := strings.Cut(rest, "\n")
			_, names, _ := strings.Cut(flags, linkHosts)
			names, _, _ = strings.Cut(names, " ")
			link.Hosts, _ = ParseHosts(strings.Split(names, ","))
			link.ProjectOnly = strings.Contains(flags, linkProjectOnly)
			break
		}
	}

	if len(link.Hosts) == 0 {
		link.Hosts = Hosts()
	}
	return link, found
}

// HostsToLink chooses the hosts of a project's first link: those on this machine, or else one that reads AGENTS.md.
func (in *Installer) HostsToLink() []host.Name {
	if found := in.Found(); len(found) > 0 {
		return found
	}

	in.Note("No agent was found here, so the guidance is in %s, which most of them read. Choose agents with --host.",
		agentsFile)
	return []host.Name{host.Codex}
}

// NoteUnserved tells of the hosts on this machine that a project's link leaves out.
func (in *Installer) NoteUnserved(link Link) {
	unserved := slices.DeleteFunc(in.Found(), link.serves)
	if len(unserved) > 0 {
		in.Note("This project has no guidance for %s. `%s publish --project --host %s` adds it.",
			JoinHosts(unserved, ", "), programName, JoinHosts(unserved, ","))
	}
}

func (in *Installer) inProject(name string) string {
	return filepath.Join(in.Project, filepath.FromSlash(name))
}

const (
	agentsFile   = "AGENTS.md"
	overrideFile = "AGENTS.override.md"
	copilotFile  = ".github/copilot-instructions.md"
)

// projectGuidance lists the project's files that may hold guidance: the user's, and those that are generated.
func (in *Installer) projectGuidance() (shared, generated []string) {
	readByHosts := []string{agentsFile, overrideFile, "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", copilotFile}
	leftByNPMTool := []string{".agents/agents.md", ".agents/skills/README.md"}
	for _, name := range slices.Concat(readByHosts, in.geminiFileNames(), leftByNPMTool) {
		shared = append(shared, in.inProject(name))
	}

	for _, h := range Hosts() {
		if rules := ruleFilesOf(h); rules.folder != "" {
			folder := in.inProject(rules.folder)
			generated = slices.Concat(generated, entries(folder, programName), entries(folder, "00-"+programName))
		}
	}
	return shared, slices.Concat(generated, in.skillFiles(host.Claude), in.skillFiles(host.Codex))
}

// linker writes a project's guidance.
type linker struct {
	guidanceWriter
	link Link
	// viaAgents is set if AGENTS.md holds the memories. Every host reads or imports that file.
	viaAgents bool
}

// Link makes the project's guidance what link says, and takes ours out of all other files. Without hosts, it is the
// undo.
func (in *Installer) Link(link Link, source guidance.Source) error {
	if link.ProjectOnly {
		source.Skills = nil
	}

	l := &linker{guidanceWriter: guidanceWriter{Installer: in, source: source}, link: link}
	l.viaAgents = link.serves(host.Codex) || link.serves(host.OpenCode) ||
		(link.serves(host.Gemini) && slices.Contains(in.geminiFileNames(), agentsFile)) ||
		(link.serves(host.Copilot) && (link.serves(host.Claude) || link.serves(host.Gemini))) // it reads their files too
	if l.viaAgents {
		if err := l.putAgents(); err != nil {
			return err
		}
	}

	for _, h := range link.Hosts {
		if err := l.putHost(h); err != nil {
			return err
		}
		if err := l.putSkills(h); err != nil {
			return err
		}
	}

	shared, generated := in.projectGuidance()
	if err := l.sweep(shared, false); err != nil {
		return err
	}
	return l.sweep(generated, true)
}

func (l *linker) page(intro string) guidance.Page {
	return guidance.Page{Intro: strings.TrimSpace(intro + "\n\n" + l.link.comment()), Usage: !l.link.ProjectOnly}
}

func (l *linker) putAgents() error {
	intro := ""
	path := l.inProject(agentsFile)
	if !l.hasOwnText(path) && l.hasOwnText(l.inProject("CLAUDE.md")) {
		// OpenCode read that file only while there was no AGENTS.md.
		intro = "The project's own instructions are in `CLAUDE.md`. Read it, unless you have it already."
	}
	if err := l.putPage(path, l.source, l.page(intro), codexCut); err != nil {
		return err
	}
	if override := l.inProject(overrideFile); l.link.serves(host.Codex) && l.hasOwnText(override) {
		return l.putPage(override, l.source, l.page(""), codexCut)
	}

	return nil
}

func (l *linker) putHost(h host.Name) error {
	switch h {
	case host.Codex, host.OpenCode:
		return nil
	case host.Copilot:
		if l.viaAgents {
			return nil
		}
	case host.Claude:
		return l.putClaude()
	case host.Gemini:
		names := l.geminiFileNames()
		if slices.Contains(names, agentsFile) {
			return nil
		}
		path := l.inProject(names[0])
		if l.viaAgents {
			return l.putImport(path, path, "@./"+agentsFile)
		}
		return l.putPage(path, l.source, l.page(""), 0)
	}

	if l.viaAgents {
		// These hosts have not been seen to read AGENTS.md, so what must not be missed is said twice.
		critical := l.source.Where(func(m *db.Memory) bool { return m.Level == db.LevelCritical })
		page := l.page("The project's other rules are in `AGENTS.md`. Read it, unless you have it already.")
		page.Usage = false
		return l.putAlways(h, critical, page)
	}

	always, groups := l.source.ByFiles()
	if err := l.putAlways(h, always, l.page("")); err != nil {
		return err
	}
	return l.putGroups(h, groups)
}

func (l *linker) putClaude() error {
	path := l.inProject("CLAUDE.md")
	nested := l.inProject(".claude/CLAUDE.md")
	agents := "@" + agentsFile
	if !l.hasOwnText(path) && l.hasOwnText(nested) {
		path = nested
		agents = "@../" + agentsFile
	}

	if l.viaAgents && l.link.serves(host.Copilot) {
		// Copilot CLI would follow an import in CLAUDE.md, and have AGENTS.md twice. It does not read the other file.
		return l.putImport(path, nested, "@../"+agentsFile)
	}
	if l.viaAgents {
		return l.putImport(path, path, agents)
	}

	intro := ""
	source := l.source
	if _, imported, err := l.split(l.inProject(agentsFile)); err == nil && imported.Own() != "" && !l.hasOwnText(path) {
		intro = agents // Claude read that file only while there was no CLAUDE.md
		source = lackingFrom(imported.Own(), source)
	}

	always, groups := source.ByFiles()
	if err := l.putPage(path, always, l.page(intro), 0); err != nil {
		return err
	}
	return l.putGroups(host.Claude, groups)
}

// putImport gives a host AGENTS.md through an import in the file at path, unless it gets it already. usersPath is where
// the user writes for that host, which is mostly the same file.
func (l *linker) putImport(usersPath, path, line string) error {
	usersFile, users, err := l.split(usersPath)
	if err != nil || slices.Contains(l.filled, usersFile) || importsAgents(users) {
		return err
	}
	f, parts, err := l.split(path)
	if err != nil || slices.Contains(l.filled, f) || importsAgents(parts) {
		return err
	}

	// An import would add the user's text for another host, or repeat the memories that came from this one.
	lacking := lackingFrom(users.Own(), l.source)
	hasSome := len(lacking.Memories) < len(l.source.Memories)
	if hasSome || (users.Own() != "" && l.hasOwnText(l.inProject(agentsFile))) {
		return l.putPage(path, lacking, l.page(""), 0)
	}
	l.filled = append(l.filled, f)
	return f.PutBlock(l.block(), line)
}

func importsAgents(parts userfile.Parts) bool {
	return slices.ContainsFunc(strings.Fields(parts.Own()), func(word string) bool {
		path, isImport := strings.CutPrefix(word, "@")
		return isImport && strings.TrimLeft(path, "./") == agentsFile
	})
}
