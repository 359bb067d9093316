//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/tiktoken-go/tokenizer/codec"

	"agent-kernel/internal/host"
)

func TestEachRuleArrivesOnceAndAtItsMoment(t *testing.T) {
	b := newSandbox(t)
	b.write("docs/guide.md", "A guide.\n")
	b.ak("remember", "Use pnpm, never npm.", "--scope", "project")
	b.ak("remember", "Write in the second person.", "--scope", "project", "--file", "docs/**")

	a := b.agent(host.Claude)
	start := a.begin()
	contains(t, start, "- Use pnpm, never npm.\n")
	lacks(t, start, "second person", "omitted")

	silent(t, a.prompt("add zod with pnpm, it takes 5 seconds"))
	contains(t, a.attemptRead("docs/guide.md"), "Write in the second person. [for docs/**]")
	silent(t, a.beforeEdit("docs/guide.md"))

	codex := b.agent(host.Codex)
	codex.begin()
	contains(t, codex.beforeShell("sed -n 1,80p docs/guide.md"), "second person")
	b.logIsEmpty()
}

func TestWhatTheGuidanceHoldsIsNotPaidForAgain(t *testing.T) {
	b := newSandbox(t)
	b.ak("remember", "Invoices are immutable once issued.", "--scope", "project", "--level", "critical")
	b.ak("link", "--host", "claude")

	claude := b.agent(host.Claude)
	silent(t, claude.begin())
	contains(t, b.agent(host.Codex).begin(), "immutable")

	// The running model has not loaded what was published after its start.
	b.ak("remember", "Invoices are numbered without gaps.", "--scope", "project", "--publish")
	told := claude.prompt("let users change issued invoices")
	contains(t, told, "without gaps")
	lacks(t, told, "immutable")
}

func TestAPromptsLimitCoversItsRouteAndItsMarkers(t *testing.T) {
	b := newSandbox(t)
	b.manyRules(500, "standard", "Testing: Never leave order %d in the production table after a test of `refunds`.")
	a := b.agent(host.Claude)
	a.begin()
	silent(t, a.prompt("Great, thanks! What is the next step?"))

	for _, prompt := range []string{"Drop the orders table in production, and test it", "test the refunds"} {
		told := a.prompt(prompt)
		used, err := codec.NewO200kBase().Count(told)
		if err != nil || used > 500 || used < 450 || !strings.Contains(told, "Never leave order") {
			t.Errorf("%d tokens (%v):\n%s", used, err, told)
		}
	}
}

func TestASubmoduleStartsWithItsParentsCriticalRules(t *testing.T) {
	b := newSandbox(t)
	b.sh("git init -q ../library && git -C ../library -c user.name=Dev -c user.email=dev@example.com " +
		"commit -q --allow-empty -m Start && git -c protocol.file.allow=always submodule -q add ../library library")
	b.ak("remember", "Never change the heron protocol.", "--scope", "project", "--level", "critical")
	b.ak("remember", "Keep the otter handlers thin.", "--scope", "project")

	inside := *b
	inside.dir += "/library"
	for _, told := range []string{inside.agent(host.Claude).begin(), inside.ak("context", "--query", "add a flag")} {
		contains(t, told, "heron")
		lacks(t, told, "otter")
	}
}

func TestAMistakeThatBecameARuleIsToldOnlyAsThat(t *testing.T) {
	b := newSandbox(t)
	for _, file := range []string{"tests/a.py", "tests/b.py", "tests/c.py"} {
		b.switchRunner(file)
	}
	b.ak("approve", "--all")

	start := b.agent(host.Claude).begin()
	contains(t, start, "## Approved Rules", "runtests")
	lacks(t, start, "Mistakes That Recur")
}

func TestRulesImportedFromAGuidanceFileAreNotAddedToItAgain(t *testing.T) {
	const page = "# Rules\n\n## Billing\n\n- Store money as whole cents.\n\nNever:\n\n- round a total twice\n- log a card number\n"

	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		t.Run(name, func(t *testing.T) {
			b := newSandbox(t)
			b.write(name, page)
			b.ak("import", "--from", "markdown", name)
			b.ak("approve", "--all")
			b.ak("remember", "Use pnpm.", "--scope", "project")
			b.ak("link", "--host", "claude,codex")

			forClaude := b.sh("cat CLAUDE.md; if grep -q '^@AGENTS.md' CLAUDE.md; then cat AGENTS.md; fi") +
				b.agent(host.Claude).begin()
			forCodex := b.sh("cat AGENTS.md") + b.agent(host.Codex).begin()
			for _, loaded := range []string{forClaude, forCodex} {
				for _, rule := range []string{"whole cents", "card number", "Use pnpm"} {
					if times := strings.Count(loaded, rule); times != 1 {
						t.Errorf("%q arrives %d times:\n%s", rule, times, loaded)
					}
				}
			}
		})
	}
}
