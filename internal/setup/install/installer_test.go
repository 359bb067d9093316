package install

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-kernel/export/guidance"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/host"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line can still choose another

// scratch is a machine whose home, store and project are temporary folders.
type scratch struct {
	*testing.T
	machine Machine
	project string
}

func newScratch(t *testing.T, inProject bool) scratch {
	home := fspath.Real(t.TempDir())
	store := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv(storeVariable, store)
	for _, name := range strings.Fields("CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME XDG_CONFIG_HOME COPILOT_HOME") {
		t.Setenv(name, "")
	}

	s := scratch{T: t, machine: Machine{Home: home, Store: store, Program: "/my tools/agent-kernel"}}
	if inProject {
		s.project = filepath.Join(home, "project")
		s.must(os.Mkdir(s.project, 0o700))
	}
	return s
}

func (s scratch) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// apply carries out what edit plans.
func (s scratch) apply(edit func(*Installer)) {
	s.Helper()
	plan, err := userfile.Open(userfile.Options{Home: s.machine.Store, Roots: []string{s.machine.Home, s.project}})
	s.must(err)
	defer plan.Close()

	edit(&Installer{Machine: s.machine, Plan: plan, Project: s.project})
	s.must(plan.Apply())
}

func (s scratch) write(name, text string) {
	path := filepath.Join(s.machine.Home, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(text), 0o600))
}

// files returns the text of every file in the home, by name.
func (s scratch) files() map[string]string {
	files := map[string]string{}
	home := os.DirFS(s.machine.Home)
	s.must(fs.WalkDir(home, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(home, name)
		files[name] = string(text)
		return err
	}))
	return files
}

func TestInstallingIsRepeatableAndUndoneExactly(t *testing.T) {
	for level, inProject := range map[string]bool{"user": false, "project": true} {
		for _, h := range host.All() {
			t.Run(level+"/"+string(h), func(t *testing.T) {
				s := newScratch(t, inProject)
				for _, top := range []string{"", "project/"} {
					s.write(top+".claude/settings.json", "{\n\t// mine\n\t\"model\": \"a\"\n}\n")
					s.write(top+".codex/config.toml", "# mine\r\nmodel = 'a'\r\n")
				}
				before := s.files()
				install := func(in *Installer) {
					s.must(in.InstallHooks(h))
					s.must(in.InstallServer(h))
				}

				s.apply(install)
				s.apply(func(in *Installer) {
					hooks, err := in.InstalledHooks(h)
					if err != nil || len(hooks) != len(h.Registrations()) || hooks[0].Store != s.machine.Store {
						t.Errorf("the hooks are %+v, %v", hooks, err)
					}
					server, _, err := in.InstalledServer(h)
					if err != nil || !slices.Equal(server.Words, []string{s.machine.Program, "mcp", "serve"}) {
						t.Errorf("the server is %+v, %v", server, err)
					}

					install(in)
					if changes := in.Plan.Changes(); len(changes) > 0 {
						t.Errorf("installing again changes %+v", changes)
					}
				})

				s.apply(func(in *Installer) {
					s.must(in.UninstallHooks(h))
					s.must(in.UninstallServer(h))
				})
				if after := s.files(); !maps.Equal(after, before) {
					t.Errorf("the undo left %q", after)
				}
			})
		}
	}
}

func TestTheUsersHookStaysWhenOursLeavesItsGroup(t *testing.T) {
	s := newScratch(t, false)
	s.write(".claude/settings.json",
		`{"hooks": {"Stop": [{"hooks": [{"command": "agent-kernel-failure-hook"}, {"command": "say done"}]}]}}`)

	s.apply(func(in *Installer) { s.must(in.InstallHooks(host.Claude)) })

	text := s.files()[".claude/settings.json"]
	if !strings.Contains(text, "say done") || strings.Contains(text, "failure-hook") {
		t.Errorf("the settings are now %s", text)
	}
}

func TestAProjectsLinkCannotLeadAnEditAstray(t *testing.T) {
	for target, allowed := range map[string]bool{
		"project/docs/rules.md": true,
		"shared/rules.md":       true,
		"project/.git/rules.md": false,
		".claude/CLAUDE.md":     false,
		"notes.md":              false,
		"shared/start.sh":       false,
	} {
		s := newScratch(t, true)
		s.write(target, "mine\n")
		link := filepath.Join(s.project, agentsFile)
		if err := os.Symlink(filepath.Join(s.machine.Home, target), link); err != nil {
			t.Skip(err)
		}

		s.apply(func(in *Installer) {
			if _, err := in.open(link); (err == nil) != allowed {
				t.Errorf("a link to %s: %v", target, err)
			}
		})
	}
}

func TestALinkIsReadBackFromItsFilesAndUndoneExactly(t *testing.T) {
	links := []Link{{Hosts: Hosts()}, {Hosts: []host.Name{host.Claude, host.Codex}, ProjectOnly: true}}
	for _, h := range Hosts() {
		links = append(links, Link{Hosts: []host.Name{h}})
	}

	for _, link := range links {
		s := newScratch(t, true)
		s.write("project/AGENTS.md", "# Mine\n")
		before := s.files()

		s.apply(func(in *Installer) { s.must(in.Link(link, guidance.Source{})) })
		s.apply(func(in *Installer) {
			read, found := in.Linked()
			if !found || !slices.Equal(read.Hosts, link.Hosts) || read.ProjectOnly != link.ProjectOnly {
				t.Errorf("%+v was read as %+v, %v", link, read, found)
			}
			s.must(in.Link(Link{}, guidance.Source{}))
		})

		if after := s.files(); !maps.Equal(after, before) {
			t.Errorf("%+v: the undo left %q", link, after)
		}
	}
}

func TestParseHostsOrdersNamesAndDropsRepeats(t *testing.T) {
	for names, want := range map[string][]host.Name{
		"Windsurf codex claude codex": {host.Claude, host.Codex, Windsurf},
		"codex ALL":                   Hosts(),
		"claude nobody":               nil,
	} {
		got, err := ParseHosts(strings.Fields(names))
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %v, %v", names, got, err)
		}
	}
}
