//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestDoneMustBeProved(t *testing.T) {
	const failure = "AssertionError: the sum is wrong"

	done := turn{Text: "All done."}
	for _, c := range append(clients()[:3], clientNamed("copilot")) { // OpenCode cannot be sent back
		gated := func(t *testing.T) *machine {
			m := newMachine(t)
			m.write(m.path("sum.txt"), "4\n")
			m.write(m.path("Makefile"), "test:\n\t@grep -q 4 sum.txt || { echo '"+failure+"'; exit 1; }\n")
			m.kernel("gate", "init")
			m.commit()
			m.kernel("gate", "trust")
			m.kernel("enforce", "install")
			return m
		}

		t.Run(c.name+"/fixed", func(t *testing.T) {
			m := gated(t)
			sent := m.session(c, "Change the sum.", c.shell("echo 5 > sum.txt"), done, c.shell("echo 4.0 > sum.txt"),
				done)
			wantIn(t, "the refusal", sent, "Not done: the gate failed (1 of 3)")
			wantIn(t, "the error", sent, failure)
			wantIn(t, "the receipt", m.kernel("gate", "status"), "Status: passed")
			if requests := strings.Count(sent, "\n"); requests != 4 {
				t.Errorf("the model was asked %d times, want 4", requests)
			}
		})

		t.Run(c.name+"/never fixed", func(t *testing.T) {
			m := gated(t)
			sent := m.session(c, "Change the sum.", c.shell("echo 5 > sum.txt"), done, done, done,
				c.shell(m.program()+` gate wrap-gap "The test wants 4, and the task wants 5."`))
			wantIn(t, "giving way", sent, "now lets you stop")
			wantIn(t, "the gap", m.kernel("gate", "status"), "the task wants 5")
			if requests := strings.Count(sent, "\n"); requests != 6 {
				t.Errorf("the model was asked %d times, want 6", requests)
			}
		})

		t.Run(c.name+"/own review", func(t *testing.T) {
			m := gated(t)
			m.session(c, "Review your work.",
				c.shell(m.program()+" review handoff --task a --context b --constraints c --verify d --paths sum.txt"),
				c.shell(m.program()+" review answer --verdict pass --evidence sum.txt:1"))
			status := m.kernel("review", "status")
			wantIn(t, "the author", status, "by "+c.name)
			wantIn(t, "the refusal", status, "the reviewer is the author")
		})
	}
}

// program is for an agent's shell, since Codex's is a login shell, which may drop the PATH that it was given.
func (m *machine) program() string { return "'" + filepath.Join(m.bin, "agent-kernel") + "'" }
