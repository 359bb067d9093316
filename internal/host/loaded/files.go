package loaded

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/host"
)

// userFiles returns the guidance that the host reads in every project.
func (s Session) userFiles() []string {
	folder := s.Host.Folder(s.Home)
	switch s.Host {
	case host.Claude:
		return []string{filepath.Join(folder, "CLAUDE.md")}
	case host.Codex:
		return firstOf(inFolder(folder, "AGENTS.override.md", "AGENTS.md"))
	case host.Gemini:
		return inFolder(folder, s.geminiNames()...)
	case host.OpenCode:
		return firstOf([]string{filepath.Join(folder, "AGENTS.md"), filepath.Join(s.Home, ".claude", "CLAUDE.md")})
	case host.Copilot:
		return []string{filepath.Join(folder, "copilot-instructions.md")}
	case host.Antigravity:
		return []string{filepath.Join(s.Home, ".gemini", "GEMINI.md")}
	}
	return nil
}

// folderFiles returns the guidance that the host reads in one folder of a project.
func (s Session) folderFiles(folder string) []string {
	switch s.Host {
	case host.Claude:
		if own := inFolder(folder, "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"); len(firstOf(own)) > 0 {
			return own
		}
		return inFolder(folder, "AGENTS.md")
	case host.Codex:
		return firstOf(inFolder(folder, "AGENTS.override.md", "AGENTS.md"))
	case host.Gemini:
		return inFolder(folder, s.geminiNames()...)
	case host.OpenCode:
		return firstOf(inFolder(folder, "AGENTS.md", "CLAUDE.md"))
	case host.Cursor:
		return inFolder(folder, "AGENTS.md", ".cursor/rules/00-agent-kernel.mdc")
	case host.Copilot:
		if s.InVSCode {
			return inFolder(folder, "AGENTS.md", ".github/copilot-instructions.md")
		}
		return inFolder(folder, "AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
	case host.Antigravity:
		return inFolder(folder, ".agents/rules/agent-kernel.md")
	}
	return nil
}

// readsSubfolders reports whether the host loads a subfolder's guidance once a file there is read.
func (s Session) readsSubfolders() bool {
	return s.Host == host.Claude || s.Host == host.Gemini || s.Host == host.OpenCode || s.isCopilotCLI()
}

func (s Session) isCopilotCLI() bool { return s.Host == host.Copilot && !s.InVSCode }

// followsImports reports whether "@path" in a guidance file brings that file in.
func (s Session) followsImports(path string) bool {
	if s.isCopilotCLI() {
		return slices.Contains([]string{"AGENTS.md", "CLAUDE.md", "copilot-instructions.md"}, filepath.Base(path))
	}
	return s.Host == host.Claude || s.Host == host.Gemini
}

// ruleFiles lists the files in the host's folders of rules.
func (s Session) ruleFiles() (paths []string) {
	var folders []string
	if s.Host == host.Claude {
		folders = append(inFolder(s.Host.Folder(s.Home), "rules"), inFolder(s.Root, ".claude/rules")...)
	} else if s.isCopilotCLI() {
		folders = inFolder(s.Root, ".claude/rules")
	}

	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // most projects have none
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".md" {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return paths
}

// copilotPathFiles lists the files that Copilot CLI loads when it reads a file that their front matter names.
func (s Session) copilotPathFiles() (paths []string) {
	if !s.isCopilotCLI() || len(s.Files) == 0 {
		return nil
	}

	folder := filepath.Join(s.Root, ".github", "instructions")
	entries, _ := os.ReadDir(folder) // most projects have none
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".instructions.md") {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// geminiNames returns the names that Gemini's settings give its guidance file. A project's setting wins.
func (s Session) geminiNames() []string {
	for _, folder := range []string{filepath.Join(s.Root, ".gemini"), s.Host.Folder(s.Home)} {
		var settings struct {
			Context struct{ FileName json.RawMessage }
		}
		plain, err := hujson.Standardize([]byte(textfile.Start(filepath.Join(folder, "settings.json"), maxFileBytes)))
		if err != nil || json.Unmarshal(plain, &settings) != nil {
			continue
		}

		var name string
		var names []string
		if json.Unmarshal(settings.Context.FileName, &name) == nil && name != "" {
			return []string{name}
		}
		if json.Unmarshal(settings.Context.FileName, &names) == nil && len(names) > 0 {
			return names
		}
	}
	return []string{"GEMINI.md"}
}

// foldersDownTo lists the project's folders from its top down to one of them.
func (s Session) foldersDownTo(folder string) []string {
	folders := []string{s.Root}
	relative, err := filepath.Rel(s.Root, folder)
	if err != nil || !filepath.IsLocal(relative) || relative == "." {
		return folders
	}

	for name := range strings.SplitSeq(relative, string(filepath.Separator)) {
		folders = append(folders, filepath.Join(folders[len(folders)-1], name))
	}
	return folders
}

func inFolder(folder string, names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, filepath.FromSlash(name)))
	}
	return paths
}

// firstOf returns the first of the paths that exists, or none.
func firstOf(paths []string) []string {
	i := slices.IndexFunc(paths, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
	if i < 0 {
		return nil
	}
	return paths[i : i+1]
}
