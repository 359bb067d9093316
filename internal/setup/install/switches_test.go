package install

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/host"
)

// hooksOff asks why the user's hooks would be skipped in a folder of the home.
func (s scratch) hooksOff(h host.Name, folder string) (off string) {
	s.apply(func(in *Installer) {
		in.Dir = filepath.Join(s.machine.Home, folder)
		off = strings.Join(in.HooksOff(h), "\n")
	})
	return off
}

// The cases without a file in etc were observed with the real clients, but for Gemini's list and its nested rules.
func TestEachLevelOfSettingsCanSwitchHooksOff(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the administrator's folders are Linux's")
	}

	type files = map[string]string
	const (
		off, on             = `{"disableAllHooks": true}`, `{"disableAllHooks": false}`
		user, shared, local = ".claude/settings.json", "p/.claude/settings.json", "p/.claude/settings.local.json"
		managed             = "etc/claude-code/managed-settings.json"
		managedOnly         = `{"allowManagedHooksOnly": true}`

		codex, codexProject = ".codex/config.toml", "p/.codex/config.toml"
		codexOff, trusted   = "[features]\nhooks = false\n", "[projects.'HOME/p']\ntrust_level = 'trusted'\n"

		gemini, geminiProject = ".gemini/settings.json", "p/.gemini/settings.json"
		geminiOff, geminiOn   = `{"hooksConfig": {"enabled": false}}`, `{"hooksConfig": {"enabled": true}}`
		folders               = ".gemini/trustedFolders.json"

		copilot = "p/.github/copilot/settings.json"
	)

	for _, c := range []struct {
		host  host.Name
		start string
		files files
		cause string // the file that must be named, or "" if the hooks run
	}{
		{host.Claude, "p", files{local: off}, local},
		{host.Claude, "p", files{local: "\ufeff// mine\r\n" + off}, local},
		{host.Claude, "p", files{user: on, shared: off}, shared},
		{host.Claude, "p", files{user: off, shared: on}, user},
		{host.Claude, "p", files{user: off, local: on}, ""},
		{host.Claude, "p", files{shared: off, local: on}, ""},
		{host.Claude, "p/sub", files{shared: off}, ""},
		{host.Claude, "p/sub", files{local: off, "p/sub/.claude/settings.local.json": on}, local},
		{host.Claude, "p", files{managed: off, local: on}, managed},
		{host.Claude, "p", files{managed: on, local: off}, ""},
		{host.Claude, "p", files{managed: managedOnly}, managed},
		{host.Claude, "p", files{"etc/claude-code/managed-settings.d/1.json": off}, "etc/claude-code"},
		{host.Claude, "p", files{user: managedOnly, shared: managedOnly}, ""},

		{host.Codex, "p", files{codex: codexOff}, codex},
		{host.Codex, "p", files{codex: "[features]\ncodex_hooks = false\n"}, codex},
		{host.Codex, "p", files{codex: "[features]\ncodex_hooks = false\nhooks = true\n"}, ""},
		{host.Codex, "p/sub", files{codex: trusted, codexProject: codexOff}, codexProject},
		{host.Codex, "p", files{codexProject: codexOff}, ""},
		{host.Codex, "p", files{"etc/codex/requirements.toml": "allow_managed_hooks_only = true"}, "etc/codex"},
		{host.Codex, "p", files{codex: "allow_managed_hooks_only = true"}, ""},

		{host.Gemini, "p", files{geminiProject: geminiOff}, geminiProject},
		{host.Gemini, "p/sub", files{geminiProject: geminiOff}, ""},
		{host.Gemini, "p", files{gemini: geminiOff, geminiProject: geminiOn}, ""},
		{host.Gemini, "p", files{"etc/gemini-cli/settings.json": geminiOff, geminiProject: geminiOn}, "etc/gemini-cli"},
		{host.Gemini, "p", files{geminiProject: `{"hooksConfig": {"disabled": ["theirs"]}}`}, ""},
		{host.Gemini, "p", files{geminiProject: `{"hooksConfig": {"disabled": [LINE]}}`}, geminiProject},
		{host.Gemini, "p", files{folders: `{"HOME": "TRUST_FOLDER", "HOME/p": "DO_NOT_TRUST"}`}, folders},
		{host.Gemini, "p", files{folders: `{"HOME": "DO_NOT_TRUST", "HOME/p/sub": "TRUST_PARENT"}`}, ""},

		{host.Copilot, "p", files{copilot: off}, copilot},
		{host.Copilot, "p", files{shared: off}, shared},
		{host.Copilot, "p", files{local: off, copilot: on}, ""},
		{host.Copilot, "p", files{".copilot/hooks/agent-kernel.json": off}, ".copilot/hooks/agent-kernel.json"},
		{host.Copilot, "p", files{".copilot/settings.json": off, user: off}, ""},
	} {
		s := newScratch(t, false)
		home := s.machine.Home
		s.machine.systemRoot = home
		s.write("p/sub/file", "")
		s.must(gitInit(filepath.Join(home, "p")))

		hook := Command{[]string{s.machine.Program, "hook", "BeforeTool", "--host", "gemini"}, s.machine.Store}
		filled := strings.NewReplacer("HOME", home, "LINE", fmt.Sprintf("%q", hook.hookLine()))
		for name, text := range c.files {
			s.write(name, filled.Replace(text))
		}
		s.apply(func(in *Installer) { s.must(in.InstallHooks(c.host)) })

		got := s.hooksOff(c.host, c.start)
		if (got == "") != (c.cause == "") || (got != "" && !strings.Contains(got, filepath.Join(home, c.cause))) {
			t.Errorf("%s in %s with %v: got %q, want the cause %q", c.host, c.start, c.files, got, c.cause)
		}
	}
}

// The hashes are those that Codex 0.177.3 lists for these hooks.
func TestTheHashIsCodexs(t *testing.T) {
	for _, c := range []struct{ event, group, want string }{
		{
			"PreToolUse", `{"matcher": "Bash", "hooks": [{"type": "command", "command": "hook pre", "timeout": 5}]}`,
			"c233f75348cc3d47df16bd31b32f4e7d9cd6525902b644c4c1f3243c1a23229b",
		},
		{
			"SessionStart", `{"hooks": [{"type": "command", "command": "hook"}]}`,
			"7c4a5e15616296d0d0034a4fc349f528618e6aefe6eabd9e29ca557b627035b9",
		},
		{
			"PostToolUse",
			`{"matcher": "", "hooks": [{"type": "command", "command": "hook", "additionalContextLimit": 0}]}`,
			"ba453619a3082a42d37571ad0c30a39c6e3e6af9c2bd2d0d27efdf28a751e7bf",
		},
		{
			"SessionEnd",
			`{"hooks": [{"type": "command", "command": "hook", "timeout": 10}]}`,
			"815d4a82f857bfe7c9a85b7c085da6cb8620669e8d0b7c3d00e7bae296d81c9a",
		},
		{
			"Stop",
			`{"matcher": "x", "hooks": [{"type": "command", "command": "a <b> & \u00e9\u2028", "statusMessage": "hi", "commandWindows": "w"}]}`,
			"b0fa48062b63132142cf38842d7e6dcef6bd522283cb1ed28c3e8d314d9a5726",
		},
	} {
		s := newScratch(t, false)
		s.write(".codex/hooks.json", fmt.Sprintf(`{"hooks": {%q: [%s]}}`, c.event, c.group))
		s.apply(func(in *Installer) {
			j, err := in.openJSON(in.HookFile(host.Codex))
			s.must(err)
			handler := userfile.Path{"hooks", c.event, "0", "hooks", "0"}
			if got := in.codexHash(j, c.event, handler); got != "sha256:"+c.want {
				t.Errorf("%s: got %s", c.group, got)
			}
		})
	}
}

func TestCodexsTrustGoesStaleWhenTheProgramMoves(t *testing.T) {
	s := newScratch(t, false)
	s.write(".codex/hooks.json", `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}`)

	var trust strings.Builder
	s.apply(func(in *Installer) {
		s.must(in.InstallHooks(host.Codex))
		j, err := in.openJSON(in.HookFile(host.Codex))
		s.must(err)
		for _, r := range host.Codex.Registrations() {
			group := in.ownedHooks(j, host.Codex, r.Event)[0].path
			fmt.Fprintf(&trust, "[hooks.state.'%s:%s:%s:0']\ntrusted_hash = %q\n", in.HookFile(host.Codex),
				snakeCase(r.Event), group[2], in.codexHash(j, r.Event, group.Key("hooks").At(0)))
		}
	})

	s.write(".codex/config.toml", trust.String())
	s.apply(func(in *Installer) {
		if steps := in.HookSteps(host.Codex); len(steps) > 0 {
			t.Errorf("trusted hooks need %q", steps)
		}
	})

	s.write(".codex/config.toml", trust.String()+"enabled = false\n")
	if got := s.hooksOff(host.Codex, ""); !strings.Contains(got, "for SessionEnd are switched off") {
		t.Errorf("with the last one disabled: %q", got)
	}

	s.write(".codex/config.toml", trust.String())
	s.machine.Program = "/elsewhere/agent-kernel"
	s.apply(func(in *Installer) { s.must(in.InstallHooks(host.Codex)) })
	if got := s.hooksOff(host.Codex, ""); !strings.Contains(got, "Stop, SessionEnd have changed since") {
		t.Errorf("after a move: %q", got)
	}
}

func gitInit(folder string) error { return exec.Command("git", "init", "-q", folder).Run() }
