package cli

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestALinkRunsItsCommand(t *testing.T) {
	for argv, want := range map[string]string{
		"/bin/agent-kernel-safe-link --dry-run": "link --dry-run",
		"agent-kernel-failure.exe failure list": "failure list",
		"agent-kernel-search search":            "search search",
		"agent-kernel-failure-hook":             "hook --host claude",
		"ak search x":                           "search x",
	} {
		if got := strings.Join(Arguments(strings.Fields(argv)), " "); got != want {
			t.Errorf("%s: got %q, want %q", argv, got, want)
		}
	}
}

func TestEveryLinkIsInstalledAndHasItsCommand(t *testing.T) {
	installer, err := os.ReadFile("../../scripts/install.sh")
	if err != nil {
		t.Fatal(err)
	}

	installed := strings.Fields(string(regexp.MustCompile(`(?m)^helpers='(.*)'`).FindSubmatch(installer)[1]))
	if known := slices.Sorted(maps.Keys(links())); !slices.Equal(installed, known) {
		t.Errorf("install.sh has %v, want %v", installed, known)
	}

	for name, words := range links() {
		if commands().subcommand(words[0]) == nil {
			t.Errorf("%s stands for %s, which is no command", name, words[0])
		}
	}
}
