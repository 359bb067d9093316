package install

import (
	"slices"
	"strings"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/export/guidance"
	"agent-kernel/internal/host"
	"agent-kernel/internal/host/loaded"
)

func TestAFirstLinkIsForTheHostsThatAreFound(t *testing.T) {
	s := newScratch(t, true)
	t.Setenv("PATH", t.TempDir())
	want := func(hosts ...host.Name) {
		s.apply(func(in *Installer) {
			if got := in.HostsToLink(); !slices.Equal(got, hosts) {
				t.Errorf("got %v, want %v", got, hosts)
			}
		})
	}

	want(host.Codex)
	s.write(".claude/settings.json", "{}")
	s.write(".copilot/config.json", "{}")
	want(host.Claude, host.Copilot)
}

func TestHostsThatShareFilesWithCopilotGetARuleFromOneFile(t *testing.T) {
	const rule = "Never touch the walrus table."
	source := guidance.Source{Memories: []*db.Memory{{Statement: db.Statement{Text: rule, Level: db.LevelCritical}}}}

	for _, hosts := range [][]host.Name{
		{host.Copilot}, {host.Claude, host.Copilot}, {host.Gemini, host.Copilot}, {host.Claude, host.Codex, host.Copilot},
	} {
		s := newScratch(t, true)
		s.write("project/CLAUDE.md", "Be brief.\n")
		s.apply(func(in *Installer) { s.must(in.Link(Link{Hosts: hosts}, source)) })

		files := s.files()
		copies := 0
		for _, text := range files {
			copies += strings.Count(text, rule)
		}
		if copies != 1 || files["project/CLAUDE.md"] != "Be brief.\n" {
			t.Errorf("%v: %d copies in %q", hosts, copies, files)
		}

		for _, h := range hosts {
			session := loaded.Session{Host: h, Home: s.machine.Home, Root: s.project, Dir: s.project, LoadedAt: time.Now().Add(time.Hour)}
			if !loaded.Read(session).Holds(rule, false) {
				t.Errorf("%v: %s lacks the rule", hosts, h)
			}
		}
	}
}
