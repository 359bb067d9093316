//go:build unix

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/internal/host"
)

func TestAStartTellsOfThisCheckoutsUnfinishedWork(t *testing.T) {
	b := newSandbox(t)
	b.sh("git worktree add -q ../second -b second")
	work := b.agent(host.Claude)
	work.prompt("Add the CSV export")
	work.edit("export.py", "", "raise NotImplementedError")
	contains(t, b.agent(host.Codex).begin(), "Another agent (claude-code) is working in this checkout right now", "export.py")

	work.send("Stop-first", fields{"last_assistant_message": strings.Repeat("So far so good. ", 300) + "The quoting is left."})
	b.claudeTranscript(work.session, "tests/csv.py")
	b.ak("episode", "sync")

	aside := b.agent(host.Claude)
	aside.prompt("What time zone is the CI in?")
	aside.stop()
	second := *b
	second.dir = filepath.Join(b.home, "second")
	neighbour := second.agent(host.Claude)
	neighbour.prompt("Delete the legacy importer")
	neighbour.edit("importer.py", "", "gone")
	neighbour.stop()

	start := b.agent(host.Codex).begin()
	contains(t, start, "Unfinished work here (claude", "Add the CSV export", "The quoting is left.", "episode show ")
	lacks(t, start, "time zone", "importer", "right now")

	b.sh("git add -A && git commit -qm export")
	silent(t, b.agent(host.Codex).begin())
}

func TestAFailureThatALaterSessionEndedIsNotStillFailing(t *testing.T) {
	b := newSandbox(t)
	first := b.agent(host.Claude)
	first.prompt("Why is the fee wrong?")
	first.fails("pytest tests/test_shop.py", pytestFailure("test_fee", "assert 1 == 3"))
	first.stop()
	contains(t, b.agent(host.Claude).begin(), "Still failing: `pytest tests/test_shop.py`: assert 1 == 3 (test_fee)")

	second := b.agent(host.Claude)
	second.passes("python -m pytest", "12 passed")
	second.stop()
	silent(t, b.agent(host.Claude).begin())
}
