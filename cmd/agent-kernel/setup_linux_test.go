package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestSetupAsksAPersonAboutEachImport(t *testing.T) {
	if _, err := exec.LookPath("script"); err != nil {
		t.Skip("script, which provides the terminal, is not installed")
	}

	box := newSandbox(t)
	box.putFile("project/CLAUDE.md", "- Prices are whole cents.\n")
	box.putFile(".claude/CLAUDE.md", "- Answer in short sentences.\n")
	box.grow(claudeLog, box.turn("user", "Why do the totals drift?")+box.turn("assistant", "They are floats."))

	inbox := func() []record { return decoded[struct{ Items []record }](t, box.ok("inbox", "--json")).Items }

	byAgent := box.start("script", "y\ny\n", "-qec", "CLAUDECODE=1 ak setup", os.DevNull)
	contains(t, byAgent.stdout, "learned from 1 past session")
	if waiting := inbox(); len(waiting) != 0 {
		t.Fatalf("an agent's answers imported %v", waiting)
	}

	byPerson := box.start("script", "n\ny\n", "-qec", "ak setup", os.DevNull)
	if asked := strings.Count(byPerson.stdout, "Import? [y/N]"); asked != 2 || byPerson.code != 0 {
		t.Errorf("asked %d times: %+v", asked, byPerson)
	}
	if waiting := inbox(); len(waiting) != 1 || !strings.Contains(waiting[0].Text, "short sentences") {
		t.Errorf("want only the accepted rule in the inbox, got %v", waiting)
	}
}

func TestSetupLeavesGuidanceAloneUntilTheNPMStoreIsImported(t *testing.T) {
	box := newSandbox(t)
	must(t, os.CopyFS(box.store, os.DirFS("../../fixtures/store")))
	box.putFile(".claude/CLAUDE.md", "")

	contains(t, box.ok("setup"), "migrate json --publish")
	if guidance := box.fileText(".claude/CLAUDE.md"); guidance != "" {
		t.Errorf("guidance was written without the npm tool's rules:\n%s", guidance)
	}

	contains(t, box.ok("setup", "--yes"), "Imported  the npm tool's store")
	contains(t, box.fileText(".claude/CLAUDE.md"), "agent-kernel")
	contains(t, box.ok("setup"), "nothing new to import")
}
