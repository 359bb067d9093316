package reader

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/ingest/foreign"
	"agent-kernel/internal/file/jsonfile"
)

// Machine is where the tools' stores are looked for.
type Machine struct {
	// Home is the user's folder, and Dir the working one.
	Home, Dir string
	Getenv    func(string) string
}

// Find lists the stores in their usual places. It opens no database, so it is quick.
func (m Machine) Find() (found []foreign.Location) {
	for _, at := range m.usual() {
		if at.present() && !slices.Contains(found, at.Location) {
			found = append(found, at.Location)
		}
	}
	return found
}

type candidate struct {
	foreign.Location
	present func() bool
}

// usual lists the places where each tool keeps its data, the likeliest first.
func (m Machine) usual() []candidate {
	file := func(format foreign.Format, path ...string) candidate {
		return candidate{foreign.Location{Format: format, Path: filepath.Join(path...)}, func() bool {
			return isFile(filepath.Join(path...))
		}}
	}

	folder := func(format foreign.Format, path, pattern string) candidate {
		return candidate{foreign.Location{Format: format, Path: path}, func() bool {
			return len(glob(path, pattern)) > 0
		}}
	}

	written := func(path string, files ...string) candidate {
		return candidate{foreign.Location{Format: foreign.Markdown, Path: path}, func() bool {
			return slices.ContainsFunc(files, isHandWritten)
		}}
	}

	root := m.root()
	all := []candidate{
		file(foreign.AgentDB, m.agentDBRoot(), "_meta", "agentdb", "agent.db"),
		file(foreign.AgentDB, m.agentDBRoot(), "_meta", "agentdb", "agent.db.json"),
		file(foreign.Engram, m.folder("ENGRAM_DATA_DIR", ".engram"), "engram.db"),
		folder(foreign.Engram, filepath.Join(root, ".engram"), "chunks/*.jsonl.gz"),
		file(foreign.ClaudeMem, m.claudeMemFolder(), "claude-mem.db"),
		folder(foreign.ClaudeMemory, m.autoMemoryFolder(), "*.md"),
	}
	if all[0].present() {
		all = slices.Delete(all, 1, 2) // the JSON file mirrors the database
	}

	for _, export := range slices.Backward(glob(root, "mem0-export-*.md")) {
		all = append(all, file(foreign.Mem0, export))
	}
	if root != m.Home {
		all = append(all, written(root, rootGuidance(root)...))
	}

	for i, name := range []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md"} {
		path := filepath.Join(m.agentFolders()[i], name)
		all = append(all, written(path, path))
	}
	return all
}

func (m Machine) usualPath(format foreign.Format) (string, error) {
	var tried []string
	for _, at := range m.usual() {
		if at.Format != format {
			continue
		}
		// The user's own guidance is imported only by name, so that a project's import stays within the project.
		if (format == foreign.Markdown && at.Path == m.root()) || (format != foreign.Markdown && at.present()) {
			return at.Path, nil
		}
		tried = append(tried, at.Path)
	}

	if len(tried) == 0 || format == foreign.Markdown {
		return "", fmt.Errorf("name the file to import from %s", format)
	}
	return "", fmt.Errorf("found no data of %s at %s: name its file or folder", format, strings.Join(tried, " or "))
}

func (m Machine) root() string { return cmp.Or(rootAround(m.Dir), m.Dir) }

func (m Machine) folder(variable, inHome string) string {
	return cmp.Or(m.Getenv(variable), filepath.Join(m.Home, inHome))
}

// agentFolders returns the user's own folders of Claude Code, Codex and Gemini CLI.
func (m Machine) agentFolders() []string {
	return []string{
		m.folder("CLAUDE_CONFIG_DIR", ".claude"),
		m.folder("CODEX_HOME", ".codex"),
		filepath.Join(m.folder("GEMINI_CLI_HOME", ""), ".gemini"),
	}
}

// isUsersOwn reports whether guidance applies to all the user's projects.
func (m Machine) isUsersOwn(path string) bool {
	return (filepath.Dir(path) == m.Home && !isFolder(path)) ||
		slices.ContainsFunc(m.agentFolders(), func(folder string) bool {
			below, err := filepath.Rel(folder, path)
			return err == nil && filepath.IsLocal(below)
		})
}

func (m Machine) agentDBRoot() string {
	if root := m.Getenv("AGENTDB_ROOT"); root != "" {
		return root
	}
	for dir := m.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if isFolder(filepath.Join(dir, "_meta", "agentdb")) {
			return dir
		}
	}
	return m.root()
}

// settingsIn reads a tool's settings. Without readable ones, its defaults hold.
func settingsIn(path ...string) row {
	text, _ := readText(filepath.Join(path...))
	settings, _ := jsonfile.Parse(text)
	return row{fields: settings}
}

func (m Machine) withHome(path string) string {
	if below, inHome := strings.CutPrefix(path, "~/"); inHome {
		return filepath.Join(m.Home, below)
	}
	return path
}

// claudeMemFolder takes the variable from the environment, or else from the settings in the usual folder.
func (m Machine) claudeMemFolder() string {
	const variable = "CLAUDE_MEM_DATA_DIR"

	usual := filepath.Join(m.Home, ".claude-mem")
	settings := settingsIn(usual, "settings.json")
	return m.withHome(cmp.Or(m.Getenv(variable), settings.object("env").text(variable), settings.text(variable), usual))
}

func (m Machine) autoMemoryFolder() string {
	claude := m.agentFolders()[0]
	if moved := settingsIn(claude, "settings.json").text("autoMemoryDirectory"); moved != "" {
		return m.withHome(moved)
	}
	return filepath.Join(claudeFolderOf(filepath.Join(claude, "projects"), m.mainRoot()), "memory")
}

var errFound = errors.New("found")

// firstItem is a sink that stops at the first item to import.
type firstItem struct{}

func (firstItem) Warn(string, string) {}

func (firstItem) Add(item foreign.Item) error {
	if item.Skip == "" {
		return errFound
	}
	return nil
}

// isHandWritten reports whether a guidance file has more than generated blocks and comments.
func isHandWritten(file string) bool {
	return errors.Is(readFiles([]string{file}, guidance{to: firstItem{}}.read), errFound)
}
