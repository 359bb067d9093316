package install

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agent-kernel/internal/host"
)

func TestEveryLineIsReadBackAsItsCommand(t *testing.T) {
	word := rapid.StringOfN(rapid.SampledFrom([]rune("a/ '’\\$+`;|&{}(猫")), 1, 8, -1)
	rapid.Check(t, func(r *rapid.T) {
		c := Command{Words: []string{word.Draw(r, "program"), "Stop"}}
		if rapid.Bool().Draw(r, "has a store") {
			c.Store = word.Draw(r, "store")
		}

		m := Machine{Windows: rapid.Bool().Draw(r, "on Windows")}
		line := m.lineFor(rapid.SampledFrom(host.All()).Draw(r, "host"), c)
		if read, ok := parseAnyLine(line); !ok || !reflect.DeepEqual(read, c) {
			r.Fatalf("%s was read as %q", line, read)
		}
		if _, ok := parseAnyLine(line + "; say done"); ok {
			r.Fatalf("%s is ours even with more behind it", line)
		}
	})
}

func TestWindowsHooksAreInstalledOnceAndTakenOutOnAnySystem(t *testing.T) {
	for _, h := range host.All() {
		s := newScratch(t, false)
		s.apply(func(in *Installer) { s.must(in.InstallHooks(h)) })

		s.machine.Windows = true
		s.apply(func(in *Installer) { s.must(in.InstallHooks(h)) })
		s.apply(func(in *Installer) {
			hooks, err := in.InstalledHooks(h)
			if err != nil || len(hooks) != len(h.Registrations()) {
				t.Fatalf("%s has %d hooks (%v)", h, len(hooks), err)
			}
			if hook := hooks[0]; hook.Store != s.machine.Store || hook.Words[0] != s.machine.Program ||
				strings.Contains(hook.Line, "||") {
				t.Errorf("%s: %+v", h, hook)
			}
		})

		s.machine.Windows = false
		s.apply(func(in *Installer) { s.must(in.UninstallHooks(h)) })
		if left := s.files(); len(left) > 0 {
			t.Errorf("%s leaves %v", h, left)
		}
	}
}

func TestAProjectsEntriesAreTheSameOnEverySystem(t *testing.T) {
	hook := Command{Words: []string{hookName}}
	for _, h := range host.All() {
		r := h.Registrations()[0]
		unix := Machine{}.entryFor(h, r, hook)
		if windows := (Machine{Windows: true}).entryFor(h, r, hook); !reflect.DeepEqual(unix, windows) {
			t.Errorf("%s: %+v, but on Windows %+v", h, unix, windows)
		}
	}
}

func TestALineForAnotherShellFailsItsTrialWithoutRunning(t *testing.T) {
	for line, m := range map[string]Machine{
		`agent-kernel-hook Stop || true`:                    {Windows: true},
		`agent-kernel-hook Stop\;calc`:                      {Windows: true},
		Command{Words: []string{hookName}}.powerShellLine(): {},
	} {
		command, _ := parseAnyLine(line)
		if started, err := m.hookTrial(host.Gemini, InstalledHook{Command: command, Line: line}); err == nil {
			t.Errorf("%s would start %q", line, started.Words)
		}
	}
}

func TestLinesRunInPowerShell(t *testing.T) {
	if _, err := exec.LookPath("pwsh"); err != nil || runtime.GOOS == "windows" {
		t.Skip("this needs pwsh, and a POSIX shell to stand in for the hook")
	}

	s := newScratch(t, false)
	s.machine.Windows = true
	t.Setenv(storeVariable, "")
	folder := filepath.Join(s.machine.Home, "My Tool's ’$bin` 猫")
	program := filepath.Join(folder, hookName)
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))

	const payload = `{"prompt":"café 猫"}`
	s.write("payload.json", payload)
	run := func(h host.Name, line string) string {
		args := []string{"-NoProfile", "-NonInteractive", "-Command", line}
		switch h {
		case host.Cursor:
			args[3] = "Get-Content -LiteralPath payload.json -Raw | & { $input | " + line + " }"
		case host.Antigravity:
			args = strings.Fields(line)[1:]
		}

		process := exec.Command("pwsh", args...)
		process.Dir = s.machine.Home
		if h != host.Cursor {
			process.Stdin = strings.NewReader(payload)
		}
		out, err := process.Output()
		if err != nil {
			t.Errorf("%s: %v", line, err)
		}
		return strings.TrimSpace(string(out))
	}

	full := Command{[]string{program, "Stop"}, folder + " store"}
	portable := Command{Words: []string{hookName, "Stop"}}
	for _, c := range []struct {
		host        host.Name
		command     Command
		whenMissing string
	}{
		{host.Gemini, full, ""},
		{host.Gemini, portable, ""},
		{host.Cursor, full, "{}"},
		{host.Antigravity, full, ""},
	} {
		line := s.machine.lineFor(c.host, c.command)
		try := func() error {
			hooks := []InstalledHook{{Command: c.command, Line: line}}
			return s.machine.TryHooks(context.Background(), c.host, hooks, s.machine.Home)
		}

		s.must(os.MkdirAll(folder, 0o700))
		s.must(os.WriteFile(program, []byte("#!/bin/sh\n"+`printf '["%s","%s",%s]' "$AGENT_KERNEL_HOME" "$1" "$(cat)"`), 0o700))
		if got, want := run(c.host, line), `["`+c.command.Store+`","Stop",`+payload+`]`; got != want {
			t.Errorf("%s printed %s, want %s", line, got, want)
		}
		s.must(try())

		s.must(os.WriteFile(program, []byte("#!/bin/sh\nexit 2"), 0o700))
		if got := run(c.host, line); got != "" || try() == nil {
			t.Errorf("after a crash, %s printed %q or passed its trial", line, got)
		}

		s.must(os.Remove(program))
		if got := run(c.host, line); got != c.whenMissing || try() == nil {
			t.Errorf("without its program, %s printed %q or passed its trial", line, got)
		}
	}
}
