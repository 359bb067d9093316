package loaded

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent-kernel/internal/host"
)

const rule = "Invoices are immutable once issued."

// sessionWith writes files under a new home folder, whose project is "p".
func sessionWith(t *testing.T, name host.Name, files map[string]string) Session {
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME", "COPILOT_HOME"} {
		t.Setenv(variable, "")
	}

	home := t.TempDir()
	for file, text := range files {
		path := filepath.Join(home, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	root := filepath.Join(home, "p")
	return Session{Host: name, Home: home, Root: root, Dir: root, LoadedAt: time.Now().Add(time.Hour)}
}

func TestOnlyWhatTheHostLoadsIsHeld(t *testing.T) {
	type files = map[string]string
	for _, c := range []struct {
		host  host.Name
		files files
		want  bool
	}{
		{host.Claude, files{"p/CLAUDE.md": rule}, true},
		{host.Claude, files{".claude/CLAUDE.md": rule}, true},
		{host.Claude, files{"p/AGENTS.md": rule}, true},
		{host.Claude, files{"p/AGENTS.md": rule, "p/CLAUDE.md": "Hello."}, false},
		{host.Claude, files{"p/AGENTS.md": rule, "p/CLAUDE.md": "@AGENTS.md\n@CLAUDE.md"}, true},
		{host.Claude, files{"other.md": rule, "p/CLAUDE.md": "@../other.md"}, false},
		{host.Claude, files{"p/.claude/rules/a.md": rule}, true},
		{host.Claude, files{"p/.claude/rules/a.md": "---\r\npaths:\r\n  - a\r\n---\r\n" + rule}, false},
		{host.Claude, files{"p/sub/CLAUDE.md": rule}, false},
		{host.Codex, files{"p/CLAUDE.md": rule}, false},
		{host.Codex, files{"p/AGENTS.md": rule}, true},
		{host.Codex, files{"p/AGENTS.md": rule, "p/AGENTS.override.md": "Hello."}, false},
		{host.Codex, files{"p/AGENTS.md": strings.Repeat("Filler.\n", 5000) + rule}, false},
		{host.Codex, files{"p/AGENTS.md": "@more.md", "p/more.md": rule}, false},
		{host.Gemini, files{"p/AGENTS.md": rule}, false},
		{host.Gemini, files{"p/GEMINI.md": "@./AGENTS.md", "p/AGENTS.md": rule}, true},
		{host.Gemini, files{
			"p/AGENTS.md": rule, ".gemini/settings.json": `{"context": {"fileName": ["AGENTS.md"]} /* mine */}`,
		}, true},
		{host.Copilot, files{"p/GEMINI.md": rule, "p/AGENTS.md": "Hello."}, true},
		{host.Copilot, files{"p/CLAUDE.md": "@more.md", "p/more.md": rule}, true},
		{host.Copilot, files{"p/GEMINI.md": "@./more.md", "p/more.md": rule}, false},
		{host.Copilot, files{"p/.claude/rules/a.md": rule}, true},
		{host.Copilot, files{"p/.claude/CLAUDE.md": rule, "p/CLAUDE.local.md": rule, ".claude/CLAUDE.md": rule}, false},
		{host.OpenCode, files{"p/CLAUDE.md": rule}, true},
		{host.OpenCode, files{"p/CLAUDE.md": rule, "p/AGENTS.md": "Hello."}, false},
	} {
		if got := Read(sessionWith(t, c.host, c.files)).Holds(rule, false); got != c.want {
			t.Errorf("%s with %.80q: got %v", c.host, c.files, got)
		}
	}
}

func TestClaudeInASubfolderLacksWhatTheTopImports(t *testing.T) {
	s := sessionWith(t, host.Claude, map[string]string{"p/CLAUDE.md": "@AGENTS.md", "p/AGENTS.md": rule})
	s.Dir = filepath.Join(s.Root, "sub")
	if Read(s).Holds(rule, false) {
		t.Error("the rule would never be told")
	}
}

func TestARuleIsHeldInAnyMarkupButOnlyWhole(t *testing.T) {
	const page = "\ufeff# Money\r\n\r\n* **Invoices** are immutable\r\n  once `issued`\r\n- Never use npm.\r\n" +
		"- For `docs/**`: Keep notes in ~/notes.\r\n"

	s := sessionWith(t, host.Claude, map[string]string{"p/CLAUDE.md": page})
	guidance := Read(s)
	for text, want := range map[string]bool{
		rule: true, "Money: " + rule: true, "Keep notes in " + s.Home + "/notes.": true,
		"In drafts too: " + rule: false, "Use npm.": false, "Never use": false, "...": false,
	} {
		if got := guidance.Holds(text, false); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestASubfoldersGuidanceCountsOnceAFileThereIsInPlay(t *testing.T) {
	for name, want := range map[host.Name]bool{host.Claude: true, host.Codex: false} {
		s := sessionWith(t, name, map[string]string{"p/sub/AGENTS.md": rule})
		s.Files = []string{filepath.Join(s.Root, "sub", "deep", "a.go")}
		if guidance := Read(s); guidance.Holds(rule, true) != want || guidance.Holds(rule, false) {
			t.Errorf("%s: want %v for a tied rule, and false for any other", name, want)
		}
	}
}

func TestAFileThatChangedAfterItWasLoadedHoldsNothing(t *testing.T) {
	s := sessionWith(t, host.Claude, map[string]string{"p/CLAUDE.md": rule})
	s.LoadedAt = time.Now().Add(-time.Hour)
	if Read(s).Holds(rule, false) {
		t.Error("the model cannot have it")
	}
}
