package host

import (
	"os"
	"path/filepath"
)

// Folder returns where a host keeps the settings of the user whose home is given. Most let a variable move it.
func (n Name) Folder(home string) string {
	switch n {
	case Claude:
		return FolderFrom("CLAUDE_CONFIG_DIR", filepath.Join(home, ".claude"))
	case Codex:
		return FolderFrom("CODEX_HOME", filepath.Join(home, ".codex"))
	case Gemini:
		return filepath.Join(FolderFrom("GEMINI_CLI_HOME", home), ".gemini")
	case OpenCode:
		return filepath.Join(FolderFrom("XDG_CONFIG_HOME", filepath.Join(home, ".config")), "opencode")
	case Copilot:
		return FolderFrom("COPILOT_HOME", filepath.Join(home, ".copilot"))
	case Antigravity:
		return filepath.Join(home, ".gemini", "config")
	}
	return filepath.Join(home, "."+string(n))
}

// FolderFrom returns the folder that a variable names, or else the usual one.
func FolderFrom(variable, usual string) string {
	if value := os.Getenv(variable); value != "" {
		if folder, err := filepath.Abs(value); err == nil {
			return folder
		}
	}
	return usual
}

// WorkspaceVariable names the project's folder to an MCP server that its host starts elsewhere.
const WorkspaceVariable = "AGENT_KERNEL_WORKSPACE"
