package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/db/upgrade"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/session"
)

func hookOptionsWithBrokenStore(t *testing.T) session.CallOptions {
	options := session.CallOptions{Options: kernel.Options{Home: t.TempDir(), Dir: t.TempDir(), Upgrade: upgrade.Run}}
	if err := os.WriteFile(filepath.Join(options.Home, db.FileName), []byte(strings.Repeat("junk", 2000)),
		0o600); err != nil {
		t.Fatal(err)
	}
	return options
}

func TestGuardDecidesWithoutTheStore(t *testing.T) {
	options := hookOptionsWithBrokenStore(t)
	event := host.Event{
		Host: host.Codex,
		Kind: host.BeforeTool,
		Tool: host.Tool{Action: host.Shell, Command: "rm -rf /"},
	}

	for _, home := range []string{options.Home, filepath.Join(options.Home, db.FileName, "unusable")} {
		options.Home = home
		if verdict, _ := Answer(t.Context(), options, event, false); verdict.Decision != host.Deny {
			t.Errorf("%s: %+v", home, verdict)
		}
	}
}

func TestContextWaitsForAnEventThatCanCarryIt(t *testing.T) {
	options := session.CallOptions{Options: kernel.Options{Home: t.TempDir(), Dir: t.TempDir(), Upgrade: upgrade.Run}}
	k, err := kernel.Open(t.Context(), options.Options)
	if err != nil {
		t.Fatal(err)
	}
	defer k.Close()

	if _, err := memory.Remember(t.Context(), k, memory.Draft{
		Text:  "Migrations must be reversible.",
		Level: db.LevelCritical,
	}); err != nil {
		t.Fatal(err)
	}

	for name, events := range map[host.Name][]string{
		host.Cursor:      {"beforeSubmitPrompt", "+postToolUse", "postToolUse", "preCompact", "+postToolUse"},
		host.Copilot:     {"+userPromptSubmitted", "preToolUse", "preCompact", "+preToolUse", "postToolUse"},
		host.Antigravity: {"+PreInvocation", "PreInvocation"},
	} {
		for i, step := range events {
			eventName, wanted := strings.CutPrefix(step, "+")
			event, _ := name.Decode(eventName, []byte(`{"prompt":"write the migrations"}`))
			if verdict, err := Answer(t.Context(), options, event, false); err != nil ||
				strings.Contains(verdict.Context, "reversible") != wanted {
				t.Errorf("%s, event %d: %+v, %v", name, i, verdict, err)
			}
		}
	}
}

func TestFindWishes(t *testing.T) {
	for prompt, want := range map[string]string{
		"AK remember: use pnpm":                      "use pnpm",
		"fix it\n  Remember this - use pnpm\nthanks": "use pnpm",
		"remember this always use pnpm":              "always use pnpm",
		"remember this: --force is banned":           "--force is banned",
		"save this:\n\nuse pnpm\nnever npm\n\ngo on": "use pnpm\nnever npm",
		"save this as a rule: use pnpm":              "use pnpm",
		"احفظ دي use pnpm":                           "use pnpm",
		"Remember this is old code, so take care":    "",
		"save this to notes.md":                      "",
		"remember this bug from May?":                "",
		"remember thistles":                          "",
		"I remember this: it broke":                  "",
	} {
		if got := strings.Join(memory.FindRememberRequests(prompt).Texts, "|"); got != want {
			t.Errorf("%q: got %q", prompt, got)
		}
	}
}
