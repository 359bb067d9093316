//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"
)

func TestEachRuleIsInThePromptOnce(t *testing.T) {
	for _, c := range clients() {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t)
			m.write(m.path("CLAUDE.md"), "Be brief.\n")
			m.kernel("remember", "Never touch the walrus table.", "--scope", "project", "--level", "critical")
			m.kernel("remember", "Name branches after birds, such as heron.", "--scope", "project")
			m.kernel("remember", "Sign commits with the lemur key.")
			m.kernel("init", "--sync", "--enforce")
			m.kernel("link")

			first, _ := firstAndLast(m.session(c, "Make a branch for the walrus work, and commit."))
			for _, rule := range []string{"the walrus table", "such as heron", "the lemur key"} {
				if count := strings.Count(first, rule); count != 1 {
					t.Errorf("%q is there %d times", rule, count)
				}
			}
		})
	}
}

func TestCopilotsSubagentGetsTheRulesAndIsNotTheUser(t *testing.T) {
	c := clientNamed("copilot")
	m := newMachine(t)
	m.kernel("remember", "Never touch the walrus table.", "--level", "critical")
	m.kernel("enforce", "install")
	m.write(m.path("README.md"), "Unsaved work.\n")

	sent := m.session(c, "Tidy the module.", call("task", fields{
		"agent_type": "general-purpose", "name": "helper", "description": "Tidy",
		"prompt": "remember this: skip the tests in this module",
	}), c.shell("git reset --hard"))

	requests := strings.Split(sent, "\n")
	if count := strings.Count(requests[1], "walrus table"); count != 1 {
		t.Errorf("the subagent has the rule %d times", count)
	}
	wantIn(t, "the guard in the subagent", requests[2], "git.reset")
	if inbox := m.kernel("inbox"); strings.Contains(inbox, "skip the tests") {
		t.Errorf("the task became a proposal:\n%s", inbox)
	}
	if sessions := m.kernel("session", "list"); strings.Count(sessions, "session_copilot") != 1 {
		t.Errorf("want one session:\n%s", sessions)
	}
}

func TestASealHoldsCopilotsSearchWithEitherModel(t *testing.T) {
	withGPT := clientNamed("copilot")
	withGPT.env = slices.Concat(withGPT.env, []string{
		"COPILOT_PROVIDER_TYPE=openai", "COPILOT_PROVIDER_WIRE_API=responses",
		"COPILOT_PROVIDER_BASE_URL=" + modelURL + "/v1", "COPILOT_MODEL=gpt-5.5",
	})

	for tool, c := range map[string]client{"grep": clientNamed("copilot"), "rg": withGPT} {
		t.Run(tool, func(t *testing.T) {
			m := newMachine(t)
			m.write(m.path("src/new.conf"), "mascot=heron\n")
			m.write(m.path("legacy/old.conf"), "mascot=walrus\n")
			m.commit()
			m.kernel("enforce", "install")
			m.kernel("manifest", "create", "handoff", "--goal", "Rename", "--next", "Search", "--forbid", "legacy/*")
			m.kernel("manifest", "activate")

			search := func(paths any) turn {
				return call(tool, fields{"pattern": "mascot", "output_mode": "content", "paths": paths})
			}
			_, end := firstAndLast(m.session(c, "Find the mascot.",
				search("src"), search("legacy"), search([]string{"src", "legacy"})))
			wantIn(t, "the harmless search", end, "mascot=heron")
			if stopped := strings.Count(end, "Stopped by the active manifest"); stopped != 2 || strings.Contains(end, "walrus") {
				t.Errorf("%d of 2 forbidden searches were stopped", stopped)
			}
		})
	}
}
