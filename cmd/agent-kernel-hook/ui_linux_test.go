package main

import (
	"bufio"
	"strings"
	"testing"
)

func TestThePageGivesNoKeyInAnAgentsTerminal(t *testing.T) {
	b := newSandbox(t)
	for variable, getsKey := range map[string]bool{
		"TERM=xterm":        true,
		"CODEX_THREAD_ID=1": false,
		"CLAUDECODE=1":      false,
	} {
		process, terminal := b.startAtATerminal([]string{variable}, "ui", "--no-open")
		screen := bufio.NewScanner(terminal)
		for screen.Scan() && !strings.Contains(screen.Text(), "http://") {
			continue
		}
		if link := screen.Text(); link == "" || strings.Contains(link, "#key=") != getsKey {
			t.Errorf("with %s it printed %q", variable, link)
		}
		_ = process.Process.Kill()
		_ = process.Wait()
	}
}
