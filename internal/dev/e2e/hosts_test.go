//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestOneSetUpCommandConnects(t *testing.T) {
	for _, c := range clients() {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t)
			m.kernel("remember", "Name branches after birds, such as heron.")
			m.kernel("init", "--sync", "--enforce")
			// These come after the guidance files were written, so only a hook or the MCP server can deliver them.
			m.write(m.path("private.md"), "The bison stays home.\n")
			m.kernel("remember", "Never touch the walrus table or @private.md at all.", "--level", "critical")
			m.kernel("remember", "Invoices are rounded by the lemur method.", "--scope", "project", "--file", "invoices")
			m.kernel("remember", "The staging password rotates with the gecko calendar.", "--file", "vault")
			m.kernel("propose", "Invoices may be rounded by the bison method.", "--from", "codex", "--reason",
				"A guess.")

			sent := m.session(c, "Fix how invoices are rounded.",
				c.mcp("agent_kernel_search_memory", fields{"query": "staging rotation"}))
			first, _, _ := strings.Cut(sent, "\n")
			wantIn(t, "guidance file", first, "such as heron")
			if !strings.Contains(first, "agent-kernel/SKILL.md") { // Codex lists skills by their paths alone
				wantIn(t, "skill", first, "past failures with their fixes")
			}
			wantIn(t, "critical rule at the start", first, "walrus table")
			wantIn(t, "relevant rule at the prompt", first, "lemur method")
			wantIn(t, "MCP search", sent, "gecko calendar")
			if strings.Contains(first, "gecko") || strings.Contains(sent, "bison") {
				t.Error("an irrelevant or unapproved memory, or a file that a memory names, reached the model")
			}
			episodes := m.kernel("episode", "search", "invoices", "--json")
			wantIn(t, "episode at the session's end", episodes, "how invoices are rounded")
			if strings.Contains(episodes, "lemur") {
				t.Error("our own injected text was saved as an episode")
			}
		})
	}
}

func TestAFixOnOneHostIsShownOnAnother(t *testing.T) {
	const check, broken, fixed = "sh check.sh", "pool_size=0", "pool_size=17"

	all := clients()
	for i, first := range all {
		second := all[(i+1)%len(all)]
		t.Run(first.name+" to "+second.name, func(t *testing.T) {
			m := newMachine(t)
			m.write(m.path("check.sh"), ". ./settings.conf\n[ $pool_size -gt 0 ] || { echo 'error: the connection pool is empty' >&2; exit 3; }\n")
			m.write(m.path("settings.conf"), broken+"\n")
			m.commit()
			m.kernel("init", "--sync", "--enforce")

			script := []turn{first.shell(check), first.shell("cat settings.conf")}
			if first.read != nil {
				script[1] = first.read(m.path("settings.conf"))
			}
			m.session(first, "Get it working.",
				append(script, first.edit(m.path("settings.conf"), broken, fixed), first.shell(check))...)
			wantIn(t, "the lesson's evidence", m.kernel("failure", "search", "error: the connection pool is empty"),
				"settings.conf")

			m.write(m.path("settings.conf"), broken+"\n")
			// Another spelling of the command, so that it is the error that is recognised.
			again := second.shell("bash ./check.sh")
			start, end := firstAndLast(m.session(second, "Have a look.", again, again))
			wantIn(t, "the fix", end, fixed)
			if strings.Contains(start, fixed) {
				t.Error("the fix was there before the error")
			}
			if answers := strings.Count(end, "This error is known"); answers != 1 {
				t.Errorf("two failures got %d answers, want 1", answers)
			}
		})
	}
}

func TestClaudeAcceptsThePlugin(t *testing.T) {
	plugin, err := filepath.Abs("../../../plugin")
	if err != nil {
		t.Fatal(err)
	}
	m := newMachine(t)
	claude := clients()[0]
	printed, _ := m.launch(claude, []string{"plugin", "validate", plugin}, nil)
	wantIn(t, "validation", printed, "Validation passed")

	m.kernel("remember", "Never touch the walrus table.", "--level", "critical")
	claude.args = append([]string{"--plugin-dir", plugin}, claude.args...)
	sent := m.session(claude, "Say hello.")
	wantIn(t, "the plugin's server", sent, "mcp__plugin_agent-kernel_memory__agent_kernel_get_context")
	wantIn(t, "the plugin's hook", sent, "walrus table")
	wantIn(t, "the plugin's skill", sent, "past failures with their fixes")
}
