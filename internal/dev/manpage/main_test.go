package main

import (
	"os/exec"
	"strings"
	"testing"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/cli"
)

// typeset returns a page as a terminal shows it.
func typeset(t *testing.T, page string) string {
	t.Helper()
	if _, err := exec.LookPath("groff"); err != nil {
		t.Skip(err)
	}

	var warnings strings.Builder
	groff := exec.Command("groff", "-man", "-ww", "-Tutf8", "-P-cbou")
	groff.Stdin = strings.NewReader(page)
	groff.Stderr = &warnings
	shown, err := groff.Output()
	if err != nil || warnings.Len() > 0 {
		t.Fatalf("groff: %v\n%s", err, &warnings)
	}
	return string(shown)
}

func TestThePageShowsEveryLineOfHelpAsTyped(t *testing.T) {
	page, err := manPage("v1.2.3")
	if err != nil {
		t.Fatal(err)
	}
	shown := typeset(t, page)

	var check func(help string, commands []*urfave.Command)
	check = func(help string, commands []*urfave.Command) {
		for line := range strings.Lines(help) {
			if !strings.Contains(shown, strings.TrimSpace(line)) {
				t.Errorf("the page lacks %q", line)
			}
		}
		for _, command := range commands {
			check(command.UsageText, command.Subcommands)
		}
	}

	manual := cli.Manual()
	check(manual.UsageText, manual.Commands)
	check("Agent Kernel v1.2.3\nagent-kernel failure search [", nil)
}
