package install

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/host"
)

// HookSteps says what the user still has to do before a host runs the hooks that the plan leaves it with.
// Granting trust is the user's decision, so nothing here does it.
func (in *Installer) HookSteps(h host.Name) (steps []string) {
	if in.hooksSwitchedOff(h) {
		steps = append(steps, "hooks are switched off in "+in.HookFile(h))
	}

	inProject := in.Project != ""
	switch h {
	case host.Codex:
		config := in.codexConfig()
		if inProject && !config.trusts(in.Project) {
			steps = append(steps, trustCodexProject)
		}
		if !in.codexReviewed(config) {
			steps = append(steps, "start codex and trust the hooks with /hooks; "+
				"until then it skips them without a word")
		}
	case host.Gemini:
		steps = append(steps, trustGeminiFolder)
	case host.Cursor:
		if inProject {
			steps = append(steps, "trust the workspace when Cursor asks")
		}
	}

	if inProject && (h == host.Claude || h == host.Gemini) {
		steps = append(steps, "start it in the project's top folder, since it loads a project's hooks only there")
	}
	return steps
}

// NoteDoubleHooks warns where a host would call the hook from both the user's settings and the project's.
func (in *Installer) NoteDoubleHooks(hosts []host.Name) {
	user := Installer{Machine: in.Machine, Plan: in.Plan}
	for _, h := range hosts {
		if hooks, _ := user.InstalledHooks(h); len(hooks) > 0 && in.Project != "" {
			in.Note("%s: your own settings have the hooks too, so here each is called twice. "+
				"`%s enforce uninstall --host %[1]s` removes those.",
				h, programName)
		}
	}
}

// ServerSteps is HookSteps for the MCP server.
func (in *Installer) ServerSteps(h host.Name) []string {
	switch {
	case h == host.Gemini:
		return []string{trustGeminiFolder}
	case in.Project == "":
	case h == host.Claude:
		return []string{"approve the server " + ServerName + " when it asks"}
	case h == host.Codex && !in.codexConfig().trusts(in.Project):
		return []string{trustCodexProject}
	case h == host.Copilot:
		return []string{"trust the folder when it asks"}
	}
	return nil
}

const (
	trustCodexProject = "trust the project when codex asks"
	trustGeminiFolder = "trust each project's folder when gemini asks"
)

func (in *Installer) hooksSwitchedOff(h host.Name) bool {
	if h != host.Claude && h != host.Gemini {
		return false
	}
	j, err := in.openJSON(in.HookFile(h))
	return err == nil && (j.Equals(userfile.Path{"disableAllHooks"}, true) ||
		j.Equals(userfile.Path{"hooksConfig", "enabled"}, false))
}

// codexConfig is the part of Codex's config.toml that records trust.
type codexConfig struct {
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
	Hooks struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
		}
	}
}

func (c codexConfig) trusts(project string) bool { return c.Projects[project].TrustLevel == "trusted" }

func (in *Installer) codexConfig() (config codexConfig) {
	if f, err := in.Plan.File(filepath.Join(in.folder(host.Codex), "config.toml")); err == nil {
		_ = f.DecodeTOML(&config) // a file that cannot be read grants no trust
	}
	return config
}

// codexReviewed reports whether Codex has a verdict on each of our hooks. Any change to them revokes it.
func (in *Installer) codexReviewed(config codexConfig) bool {
	path := in.HookFile(host.Codex)
	j, err := in.openJSON(path)
	if err != nil {
		return false
	}

	for _, change := range in.Plan.Changes() {
		if change.Path == path {
			return false
		}
	}

	for _, r := range host.Codex.Registrations() {
		for _, owned := range in.ownedHooks(j, host.Codex, r.Event) {
			key := fmt.Sprintf("%s:%s:%s:0", path, snakeCase(r.Event), owned.path[2])
			if config.Hooks.State[key].TrustedHash == "" {
				return false
			}
		}
	}
	return true
}

func snakeCase(name string) string {
	var snake strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}
