package install

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
)

// codexConfig is the part of a config.toml or requirements.toml that decides whether Codex runs hooks.
type codexConfig struct {
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
	Features struct {
		Hooks *bool
		// FormerHooks is the feature's earlier name, which counts where the present one is not set.
		FormerHooks *bool `toml:"codex_hooks"`
	}
	Hooks struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
			Enabled     *bool
		}
	}
	ManagedHooksOnly bool `toml:"allow_managed_hooks_only"`
}

// trusts reports whether Codex trusts a project. A worktree has its main checkout's trust, unless it has an entry.
func (c codexConfig) trusts(project string) bool {
	level := c.Projects[project].TrustLevel
	if shared := kernel.CheckoutAt(project).Repository.CommonDir; level == "" && shared != "" {
		level = c.Projects[filepath.Dir(shared)].TrustLevel
	}
	return level == "trusted"
}

func (in *Installer) codexConfigFile() string {
	return filepath.Join(in.folder(host.Codex), "config.toml")
}

func (in *Installer) codexConfig() codexConfig { return in.codexConfigAt(in.codexConfigFile()) }

func (in *Installer) codexConfigAt(path string) (config codexConfig) {
	if f, err := in.Plan.File(path); err == nil {
		_ = f.DecodeTOML(&config) // a file that cannot be read grants no trust
	}
	return config
}

// codexSwitches looks at the feature flag, which the last file that sets it decides, and at each hook's own switch.
func (in *Installer) codexSwitches() (off []string) {
	managed := in.managedFolder(host.Codex)
	requirements := filepath.Join(managed, "requirements.toml")
	if in.codexConfigAt(requirements).ManagedHooksOnly {
		off = append(off, switchedOff("allow_managed_hooks_only", requirements))
	}

	files := []string{filepath.Join(managed, "config.toml"), in.codexConfigFile()}
	if top, start := in.startFolders(); start != "" && in.codexConfig().trusts(top) {
		for _, folder := range foldersDown(top, start) {
			files = append(files, filepath.Join(folder, ".codex", "config.toml"))
		}
	}
	files = append(files, filepath.Join(managed, "managed_config.toml"), requirements)

	for _, path := range slices.Backward(files) {
		features := in.codexConfigAt(path).Features
		if enabled := cmp.Or(features.Hooks, features.FormerHooks); enabled != nil {
			if !*enabled {
				off = append(off, switchedOff("[features]", path))
			}
			break
		}
	}

	review := in.codexReview()
	if len(review.disabled) > 0 {
		off = append(off, "the hooks for "+strings.Join(review.disabled, ", ")+
			" are switched off: start codex and switch them on with /hooks")
	}
	if len(review.stale) > 0 {
		off = append(off, "the hooks for "+strings.Join(review.stale, ", ")+
			" have changed since they were trusted, so codex skips them: start it and trust them again with /hooks")
	}
	return off
}

// foldersDown lists the folders from top to one below it.
func foldersDown(top, bottom string) []string {
	if bottom == top || !within(top, bottom) {
		return []string{top}
	}
	return append(foldersDown(top, filepath.Dir(bottom)), bottom)
}

// codexReview names the events whose hooks Codex will skip, by the reason.
type codexReview struct{ unreviewed, stale, disabled []string }

// codexReview compares the hooks that the plan leaves with what the user has said of them in /hooks.
func (in *Installer) codexReview() (review codexReview) {
	path := in.HookFile(host.Codex)
	j, err := in.openJSON(path)
	if err != nil {
		return review
	}

	states := in.codexConfig().Hooks.State
	for _, r := range host.Codex.Registrations() {
		for _, owned := range in.ownedHooks(j, host.Codex, r.Event) {
			handler := owned.path
			if owned.whole {
				handler = handler.Key("hooks").At(0)
			}

			// The path is hooks/EVENT/GROUP/hooks/HANDLER. Codex resolves links in a folder that a variable names.
			position := fmt.Sprintf(":%s:%s:%s", snakeCase(r.Event), handler[2], handler[4])
			state, found := states[path+position]
			if !found {
				state = states[filepath.Join(fspath.Real(filepath.Dir(path)), filepath.Base(path))+position]
			}

			switch {
			case state.Enabled != nil && !*state.Enabled:
				review.disabled = append(review.disabled, r.Event)
			case state.TrustedHash == "":
				review.unreviewed = append(review.unreviewed, r.Event)
			case state.TrustedHash != in.codexHash(j, r.Event, handler):
				review.stale = append(review.stale, r.Event)
			}
		}
	}
	return review
}

// codexHandler is a handler as Codex hashes it, with the fields in the order of their keys.
type codexHandler struct {
	ContextLimit  *int    `json:"additionalContextLimit,omitzero"`
	Async         bool    `json:"async"`
	Command       string  `json:"command"`
	StatusMessage *string `json:"statusMessage,omitzero"`
	Timeout       int     `json:"timeout"`
	Type          string  `json:"type"`
}

// codexHash returns the hash by which Codex knows the handler at a path: that of its event, its matcher and itself,
// as compact JSON with sorted keys and Codex's defaults filled in.
func (in *Installer) codexHash(j *userfile.JSON, event string, path userfile.Path) string {
	handler := codexHandler{Timeout: 600}
	if event == "SessionEnd" {
		handler.Timeout = 1
	}
	j.Get(path, &handler)
	if in.Windows {
		j.Get(path.Key("commandWindows"), &handler.Command)
	}

	handler.Timeout = max(handler.Timeout, 1)
	if event == "SessionEnd" {
		handler.Timeout = min(handler.Timeout, 3)
	}

	var matcher *string
	if event != "UserPromptSubmit" && event != "Stop" { // Codex drops theirs
		j.Get(path[:3].Key("matcher"), &matcher)
	}

	// Unlike the standard library, this encoder escapes no more than Codex's does.
	identity, _ := json.Marshal(struct {
		Event   string         `json:"event_name"`
		Hooks   []codexHandler `json:"hooks"`
		Matcher *string        `json:"matcher,omitzero"`
	}{snakeCase(event), []codexHandler{handler}, matcher}) // what was decoded from JSON encodes
	return fmt.Sprintf("sha256:%x", sha256.Sum256(identity))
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
