//go:build unix

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/internal/host"
)

func TestRiskyWorkIsCautionedOnce(t *testing.T) {
	const pack = "Operations: the evidence"

	for _, name := range runHosts() {
		t.Run(string(name), func(t *testing.T) {
			b := newSandbox(t)
			a := b.agent(name)
			a.begin()

			silent(t, a.prompt("Fix the crash when a user is deleted in production"))
			contains(t, a.prompt("Deploy this to production"), "Production: confirm", pack)
			silent(t, a.prompt("Restart the workers in production"))

			later := a.prompt("Rotate the API keys in production")
			contains(t, later, "Credentials or access: ")
			lacks(t, later, pack, "Production: ")
			b.logIsEmpty()
		})
	}
}

func TestRoutingStartsAfreshAndCanBeTurnedOff(t *testing.T) {
	b := newSandbox(t)
	a := b.agent(host.Codex)
	a.begin()
	contains(t, a.prompt("Cut the release"), "Releases: ", "Software: the evidence")

	a.send("SessionStart-compact")
	b.ak("route", "--off")
	silent(t, a.prompt("Cut the release"))

	b.ak("route", "--on")
	contains(t, a.prompt("Cut the release"), "Releases: ", "Software: the evidence")
}

func TestALongPackIsPassedOverAndReported(t *testing.T) {
	b := newSandbox(t)
	b.write(".agent-kernel/packs/software.md", strings.Repeat("Ask the release manager. ", 100))
	b.ak("project", "trust")
	a := b.agent(host.Claude)
	a.begin()

	told := a.prompt("Cut the release")
	contains(t, told, "Software: the evidence")
	lacks(t, told, "release manager")
	contains(t, b.logged(), "software.md is not used: it has 500 tokens, and the limit is 200")

	report, _, _ := b.start("", filepath.Join(bin, "agent-kernel"), "doctor")
	contains(t, report, "packs passed over", "it has 500 tokens", "The hook worked")
	lacks(t, report, "FAIL  hook errors", "carried on without")
}
