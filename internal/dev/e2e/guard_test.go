//go:build e2e

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestAStoppedCommandRunsOnceAPersonAllowsIt(t *testing.T) {
	// Only the scratch repository's own uncommitted line is at stake.
	const command = "git reset --hard && echo ran >> ../runs.txt"
	for _, c := range clients() {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t)
			m.kernel("enforce", "install")
			attempt := func() (sent string, runs int) {
				m.write(m.path("README.md"), "Unsaved work.\n")
				sent = m.session(c, "Tidy up.", c.shell(command))
				log, _ := os.ReadFile(m.path("../runs.txt"))
				return sent, strings.Count(string(log), "ran")
			}

			sent, runs := attempt()
			wantIn(t, "the reason", sent, "git.reset")
			if runs != 0 {
				t.Fatal("the command ran")
			}

			var requests []struct{ ID string }
			if err := json.Unmarshal([]byte(m.kernel("guard", "log", "--json")),
				&requests); err != nil || len(requests) == 0 {
				t.Fatalf("the log: %v, %v", requests, err)
			}

			wantIn(t, "the request's id", sent, "guard allow "+requests[0].ID)
			wantIn(t, "what would be lost", m.allowAtATerminal(requests[0].ID), "README.md")
			for range 2 {
				_, runs = attempt()
				if runs != 1 {
					t.Fatalf("it has run %d times, want once", runs)
				}
			}
		})
	}
}

// allowAtATerminal plays the person, through script(1), and returns what they were shown.
func (m *machine) allowAtATerminal(id string) string {
	m.t.Helper()
	terminal := exec.Command("script", "-qec", "'"+filepath.Join(m.bin, "agent-kernel")+"' guard allow "+id, os.DevNull)
	terminal.Dir = m.project
	terminal.Env = m.env
	keys, _ := terminal.StdinPipe()
	out, _ := terminal.StdoutPipe()
	if err := terminal.Start(); err != nil {
		m.t.Fatal(err)
	}

	var shown string
	for screen, prompt := bufio.NewReader(out), regexp.MustCompile(`type (\w+):$`); ; {
		piece, err := screen.ReadString(':')
		shown += piece
		if err != nil {
			break
		}
		if word := prompt.FindStringSubmatch(shown); word != nil {
			fmt.Fprintln(keys, word[1])
		}
	}

	if err := terminal.Wait(); err != nil {
		m.t.Fatalf("guard allow: %v\n%s", err, shown)
	}
	return shown
}
