package install

import (
	"path/filepath"
	"slices"

	"agent-kernel/export/guidance"
	"agent-kernel/internal/host"
)

// userGuidance lists the files in which a host looks for the user's own guidance. It reads the first that exists.
func (in *Installer) userGuidance(h host.Name) []string {
	folder := in.folder(h)
	switch h {
	case host.Claude:
		return []string{filepath.Join(folder, "CLAUDE.md")}
	case host.Codex:
		return []string{filepath.Join(folder, "AGENTS.override.md"), filepath.Join(folder, "AGENTS.md")}
	case host.Gemini:
		return []string{filepath.Join(folder, in.geminiFileNames()[0])}
	case host.OpenCode:
		if in.fallsBackOnClaude() {
			return []string{in.claudeFallback()}
		}
		return []string{filepath.Join(folder, "AGENTS.md")}
	case host.Copilot:
		return []string{filepath.Join(folder, "copilot-instructions.md")}
	case host.Antigravity:
		return []string{filepath.Join(in.Home, ".gemini", "GEMINI.md")}
	case Windsurf:
		return []string{filepath.Join(folder, "memories", "global_rules.md")}
	}

	return nil
}

// Sync writes guidance and skills where the hosts read them for every project.
func (in *Installer) Sync(hosts []host.Name, source guidance.Source) error {
	w := &guidanceWriter{Installer: in, source: source}
	for _, h := range hosts {
		paths := in.userGuidance(h)
		if len(paths) == 0 {
			in.Note("%s keeps a user's rules in its settings window, so run `%s publish --project` in each project.",
				h, programName)
			continue
		}

		path := paths[len(paths)-1]
		cut := 0
		if i := slices.IndexFunc(paths, in.hasOwnText); i >= 0 {
			path = paths[i]
		}
		if h == Windsurf {
			cut = windsurfUserCut
		}
		if err := w.putPage(path, source, guidance.Page{Usage: true}, cut); err != nil {
			return err
		}
		if err := w.putSkills(h); err != nil {
			return err
		}
	}

	return w.sweepUser(hosts)
}

func (m Machine) claudeFallback() string { return filepath.Join(m.Home, ".claude", "CLAUDE.md") }

// fallsBackOnClaude reports whether OpenCode reads what the user wrote for Claude, which a file of its own would hide.
func (in *Installer) fallsBackOnClaude() bool {
	return !exists(filepath.Join(in.folder(host.OpenCode), "AGENTS.md")) && in.hasOwnText(in.claudeFallback())
}

func (in *Installer) hasOwnText(path string) bool {
	_, parts, err := in.split(path)
	return err == nil && parts.Own() != ""
}

// Unsync is the inverse of Sync. Files that hosts share stay while one of them is synced.
func (in *Installer) Unsync(hosts []host.Name) error {
	w := &guidanceWriter{Installer: in}
	for _, other := range in.Synced() {
		if slices.Contains(hosts, other) {
			continue
		}
		for _, path := range append(in.skillFiles(other), in.userGuidance(other)...) {
			if f, err := in.open(path); err == nil {
				w.filled = append(w.filled, f)
			}
		}
	}

	return w.sweepUser(hosts)
}

func (w *guidanceWriter) sweepUser(hosts []host.Name) error {
	for _, h := range hosts {
		if err := w.sweep(w.userGuidance(h), false); err != nil {
			return err
		}
		if err := w.sweep(w.skillFiles(h), true); err != nil {
			return err
		}
	}
	return nil
}

// Synced lists the hosts whose user-level guidance has our block.
func (in *Installer) Synced() []host.Name {
	user := Installer{Machine: in.Machine, Plan: in.Plan}
	return slices.DeleteFunc(Hosts(), func(h host.Name) bool { return !user.isSynced(h) })
}

// isSynced needs more than the block where two hosts read one file.
func (in *Installer) isSynced(h host.Name) bool {
	hasSkills := func(h host.Name) bool { return in.hasBlock(in.skillFiles(h)...) }
	switch {
	case !in.hasBlock(in.userGuidance(h)...):
		return false
	case h == host.Antigravity:
		return in.IsFound(h)
	case h == host.OpenCode && in.fallsBackOnClaude():
		return hasSkills(h) && (in.IsFound(h) || !hasSkills(host.Claude))
	case h == host.Claude && in.fallsBackOnClaude():
		return hasSkills(h) || !hasSkills(host.OpenCode)
	}

	return true
}
