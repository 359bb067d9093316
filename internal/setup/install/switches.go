package install

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
)

// HooksOff says why a host that is started in the working folder will skip hooks that the plan leaves it with.
func (in *Installer) HooksOff(h host.Name) []string {
	switch h {
	case host.Claude:
		return in.claudeSwitches()
	case host.Codex:
		return in.codexSwitches()
	case host.Gemini:
		return in.geminiSwitches()
	case host.Copilot:
		return in.copilotSwitches()
	}
	return nil
}

func switchedOff(setting, path string) string {
	return "hooks are switched off by " + setting + " in " + path
}

// startFolders returns the folder in which the host is taken to start, and the top of its checkout.
// Both are "" if there is no working folder.
func (in *Installer) startFolders() (top, start string) {
	if in.Project != "" || in.Dir == "" {
		return in.Project, in.Project
	}
	checkout := kernel.CheckoutAt(in.Dir)
	return cmp.Or(checkout.Repository.Root, checkout.Dir), checkout.Dir
}

// inFolder returns the paths of files in a folder, or none if there is no folder.
func inFolder(folder string, names ...string) (paths []string) {
	if folder == "" {
		return nil
	}
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, filepath.FromSlash(name)))
	}
	return paths
}

// managedFolder returns where an administrator keeps the settings of Claude Code, Codex or Gemini CLI.
func (m Machine) managedFolder(h host.Name) string {
	folders := map[host.Name]string{
		host.Claude: "/etc/claude-code",
		host.Codex:  "/etc/codex",
		host.Gemini: "/etc/gemini-cli",
	}
	switch runtime.GOOS {
	case "darwin":
		folders[host.Claude] = "/Library/Application Support/ClaudeCode"
		folders[host.Gemini] = "/Library/Application Support/GeminiCli"
	case "windows":
		folders[host.Claude] = `C:\Program Files\ClaudeCode`
		folders[host.Codex] = `C:\ProgramData\OpenAI\Codex`
		folders[host.Gemini] = `C:\ProgramData\gemini-cli`
	}
	return filepath.Join(m.systemRoot, folders[h])
}

// readSetting decodes one value of a host's JSON file, and reports whether it is there.
// It only reads, so unlike open it follows a project's links wherever the host would.
func (in *Installer) readSetting(path string, key userfile.Path, into any) bool {
	f, err := in.Plan.File(path)
	if err != nil || !f.Exists() {
		return false
	}
	j, err := f.JSON()
	return err == nil && j.Get(key, into)
}

// decidingFile returns the last of the files that sets a flag, if it sets it to the given value, and "" otherwise.
func (in *Installer) decidingFile(files []string, key userfile.Path, value bool) string {
	for _, path := range slices.Backward(files) {
		var flag *bool
		if !in.readSetting(path, key, &flag) || flag == nil {
			continue
		}
		if *flag == value {
			return path
		}
		break
	}
	return ""
}

const disableAllHooks = "disableAllHooks"

func (in *Installer) claudeSwitches() (off []string) {
	folder := in.managedFolder(host.Claude)
	dropIns, _ := filepath.Glob(filepath.Join(folder, "managed-settings.d", "*.json"))
	managed := append(inFolder(folder, "managed-settings.json"), dropIns...)
	if path := in.decidingFile(managed, userfile.Path{"allowManagedHooksOnly"}, true); path != "" {
		off = append(off, switchedOff("allowManagedHooksOnly", path))
	}

	// A project's shared settings can switch hooks off, but not on again.
	key := userfile.Path{disableAllHooks}
	top, start := in.startFolders()
	files := inFolder(in.folder(host.Claude), "settings.json")
	if shared := in.decidingFile(inFolder(start, ".claude/settings.json"), key, true); shared != "" {
		files = append(files, shared)
	}

	// From a subfolder, Claude Code reads the top's local settings, though not its shared ones.
	const local = ".claude/settings.local.json"
	files = slices.Concat(files, inFolder(start, local), inFolder(top, local), managed)
	if path := in.decidingFile(files, key, true); path != "" {
		off = append(off, switchedOff(disableAllHooks, path))
	}
	return off
}

// copilotSwitches leaves out the user's own settings: Copilot CLI takes no switch from them.
func (in *Installer) copilotSwitches() (off []string) {
	top, _ := in.startFolders()
	project := inFolder(top, ".claude/settings.json", ".claude/settings.local.json",
		".github/copilot/settings.json", ".github/copilot/settings.local.json")

	for _, files := range [][]string{project, {in.HookFile(host.Copilot)}} {
		if path := in.decidingFile(files, userfile.Path{disableAllHooks}, true); path != "" {
			off = append(off, switchedOff(disableAllHooks, path))
		}
	}
	return off
}

func (in *Installer) geminiSwitches() (off []string) {
	system := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"),
		filepath.Join(in.managedFolder(host.Gemini), "settings.json"))
	defaults := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"),
		filepath.Join(filepath.Dir(system), "system-defaults.json"))
	user := filepath.Join(in.folder(host.Gemini), "settings.json")

	_, start := in.startFolders()
	if cause := in.geminiDistrust(start, []string{defaults, user, system}); cause != "" {
		return []string{"gemini runs no hooks in " + start + ", because " + cause + " says not to trust it"}
	}

	files := slices.Concat([]string{defaults, user}, inFolder(start, ".gemini/settings.json"), []string{system})
	if path := in.decidingFile(files, userfile.Path{"hooksConfig", "enabled"}, false); path != "" {
		off = append(off, switchedOff("hooksConfig.enabled", path))
	}

	// The lists of all files add up. A hook without a name is listed by its command.
	hooks, _ := in.InstalledHooks(host.Gemini)
	for _, path := range files {
		var disabled, events []string
		in.readSetting(path, userfile.Path{"hooksConfig", "disabled"}, &disabled)
		for _, hook := range hooks {
			if slices.Contains(disabled, cmp.Or(hook.name, hook.Line)) {
				events = append(events, hook.Event)
			}
		}
		if len(events) > 0 {
			off = append(off, switchedOff("hooksConfig.disabled", path)+" for "+strings.Join(events, ", "))
		}
	}
	return off
}

// geminiDistrust names the variable or the file that marks a folder as untrusted, where even the user's hooks are
// skipped. It returns "" for a folder that is trusted, or that Gemini has yet to ask about.
func (in *Installer) geminiDistrust(folder string, settings []string) string {
	trustVariable := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE")
	switch {
	case folder == "":
		return ""
	case os.Getenv("GEMINI_RESTRICTED_MODE") == "true":
		return "GEMINI_RESTRICTED_MODE"
	case trustVariable == "false":
		return "GEMINI_CLI_TRUST_WORKSPACE"
	case trustVariable == "true",
		in.decidingFile(settings, userfile.Path{"security", "folderTrust", "enabled"}, false) != "":
		return ""
	}

	path := cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"),
		filepath.Join(in.folder(host.Gemini), "trustedFolders.json"))
	var levels map[string]string
	in.readSetting(path, nil, &levels)

	// The longest rule that covers the folder decides.
	var longest string
	for rule, level := range levels {
		covered := rule
		if level == "TRUST_PARENT" {
			covered = filepath.Dir(rule)
		}
		if within(fspath.Real(covered), folder) && len(rule) > len(longest) {
			longest = rule
		}
	}

	if levels[longest] == "DO_NOT_TRUST" {
		return path
	}
	return ""
}
