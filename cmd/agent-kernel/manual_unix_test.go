//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/internal/dev/manualtest"
)

// standInAgent keeps the examples from starting a real client.
const standInAgent = "#!/bin/sh\ncat >/dev/null; echo '{\"items\": []}'\n"

// exampleProject is the project in which the manual's examples run. Its tests pass once Redis is said to be up.
var exampleProject = map[string]string{
	"Makefile":             "test:\n\t@test -e ~/redis || { echo 'Error: connect ECONNREFUSED 127.0.0.1:6379'; exit 1; }\n",
	"CLAUDE.md":            "- Keep prices in integer cents.\n",
	"docs/plan.md":         "# Refunds\n\nThey go through the ledger.\n",
	"src/a.ts":             "export function validateCustomerEmail(email: string) { return email.includes('@') }\n",
	"src/cart.ts":          strings.Repeat("\n", 40) + "export const total = 0\n",
	"src/orders/outbox.ts": "export const outbox = []\n",
	"../bin/claude":        standInAgent,
	"../bin/codex":         standInAgent,
	"../bin/gemini":        standInAgent,
}

// exampleNeeds holds what a reader has done before the example that starts with each key.
var exampleNeeds = map[string]string{
	"ak guard --command":                  "echo '// edited' >>src/cart.ts",
	"agent-kernel gate check":             "touch ~/redis && ak gate init",
	"ak gate check":                       "touch ~/redis",
	"agent-kernel migrate json --dry-run": `cp -R "$FIXTURES/store" ~/.agent-kernel`,
	"agent-kernel review handoff":         "touch ~/redis && ak gate init && echo '// edited' >>src/cart.ts",
	"agent-kernel architecture check":     "ak architecture init",
	"ak review handoff":                   "echo '// edited' >>src/cart.ts",
}

// exampleIDs holds, for each id that the manual makes up, a command that prints a real record.
var exampleIDs = map[string]string{
	"3f9a1c":     "ak remember 'Round prices once.' --scope project --json",
	"LESSON_ID":  "ak failure capture --command 'make lint' --text 'Error: no such linter' --json",
	"EPISODE_ID": "ak episode add --title Carts --text 'We picked Redis for carts.' --json",
}

// exampleOutcomes holds the examples that end in a refusal (2), and those that cannot run here (notRun).
var exampleOutcomes = map[string]int{
	"ak guard --command":      2,
	"ak guard allow":          notRun, // it needs a person at a terminal
	"ak semantic enable":      notRun, // it needs the network
	"ak import --from engram": notRun, // it needs that tool's store
}

const notRun = -1

func byPrefix[T any](table map[string]T, example string) (none T) {
	for prefix, value := range table {
		if strings.HasPrefix(example, prefix) {
			return value
		}
	}
	return none
}

// TestTheManualsExamplesRun gives each page a new home and project, and runs in order its lines of shell that call
// the program.
func TestTheManualsExamplesRun(t *testing.T) {
	for _, page := range manualtest.Pages(t) {
		var examples []manualtest.Line
		for _, line := range page.Shell {
			if calls, _ := manualtest.Calls(line.Text); len(calls) > 0 &&
				byPrefix(exampleOutcomes, line.Text) != notRun {
				examples = append(examples, line)
			}
		}

		if len(examples) == 0 {
			continue
		}

		t.Run(filepath.Base(page.Name), func(t *testing.T) {
			t.Parallel()
			box := newExampleSandbox(t)
			for _, example := range examples {
				if needs := byPrefix(exampleNeeds, example.Text); needs != "" {
					box.shell(needs)
				}
				end := box.start("sh", "", "-c", box.withRealNames(example.Text))
				if want := byPrefix(exampleOutcomes, example.Text); end.code != want {
					t.Errorf("%s:%d: %s\nexit %d, want %d\n%s%s", page.Name, example.Number, example.Text, end.code,
						want, end.stdout, end.stderr)
				}
			}
		})
	}
}

func newExampleSandbox(t *testing.T) *sandbox {
	box := newSandbox(t)
	fixtures, err := filepath.Abs("../../fixtures")
	must(t, err)
	box.env = append(box.env, "FIXTURES="+fixtures, "GIT_ALLOW_PROTOCOL=file",
		"PATH="+filepath.Join(box.dir, "../bin")+":"+os.Getenv("PATH"))
	for name, content := range exampleProject {
		path := filepath.Join(box.dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o755))
	}

	box.shell("git checkout -qb main && git add . && git commit -qm Start && git init -q --bare ~/memory.git")
	return box
}

func (b *sandbox) shell(line string) string {
	b.t.Helper()
	end := b.start("sh", "", "-c", line)
	if end.code != 0 {
		b.t.Fatalf("%s: %+v", line, end)
	}
	return end.stdout
}

func (b *sandbox) withRealNames(example string) string {
	for madeUp, command := range exampleIDs {
		if strings.Contains(example, madeUp) {
			example = strings.ReplaceAll(example, madeUp, decoded[struct{ ID string }](b.t, b.shell(command)).ID)
		}
	}
	return strings.ReplaceAll(example, "git@example.com:me/memory.git", "~/memory.git")
}
