//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// at returns a path below the sandbox's home. The project is project/.
func (b *sandbox) at(name string) string { return filepath.Join(filepath.Dir(b.dir), name) }

func (b *sandbox) putFile(name, content string) {
	must(b.t, os.MkdirAll(filepath.Dir(b.at(name)), 0o755))
	must(b.t, os.WriteFile(b.at(name), []byte(content), 0o750))
}

func (b *sandbox) fileText(name string) string {
	data, _ := os.ReadFile(b.at(name))
	return string(data)
}

// userFiles describes all that is in the home, but for stores and git's own files.
func (b *sandbox) userFiles() string {
	var all strings.Builder
	eachFile(b.t, b.at(""), func(path string, entry fs.DirEntry) error {
		if path == b.store || entry.Name() == ".git" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		data, _ := os.ReadFile(path)
		fmt.Fprintf(&all, "%s %v %q\n", strings.TrimPrefix(path, b.at("")), info.Mode(), data)
		return err
	})

	return all.String()
}

func (b *sandbox) expectFiles(want, after string) {
	b.t.Helper()
	if got := b.userFiles(); got != want {
		b.t.Fatalf("after %s:\n%s\nwant:\n%s", after, got, want)
	}
}

func TestEveryInstallerHasADryRunASecondRunAndAnExactUndo(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"no files": {},
		"awkward files": {
			".claude/settings.json":                        "\ufeff{\r\n\t\"hooks\": {},\r\n\t\"x\": 1\r\n}",
			".claude.json":                                 "{}",
			".claude/CLAUDE.md":                            "mine",
			".codex/hooks.json":                            `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"say done"}]}],"SessionEnd":[]}}`,
			".codex/config.toml":                           "model = 'x' # mine",
			".codex/AGENTS.md":                             "",
			".gemini/settings.json":                        "{ // mine\n}\n",
			".config/opencode/opencode.jsonc":              "{\"mcp\": {\"m\": {},},}",
			".cursor/hooks.json":                           `{"version": 1}`,
			".cursor/mcp.json":                             "",
			"project/AGENTS.md":                            "# Mine\r\n",
			"project/GEMINI.md":                            "\xff\xfeh\x00i\x00",
			"project/.mcp.json":                            "{\"mcpServers\": { }}\n",
			"project/.claude/skills/agent-kernel/SKILL.md": "my own skill",
			"project/.github/copilot-instructions.md":      "\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := newSandbox(t)
			box.ok("remember", "Never force-push.", "--level", "critical")
			must(t, os.MkdirAll(box.at(".agents/skills"), 0o700))
			must(t, os.Symlink("AGENTS.md", box.at("project/CLAUDE.md")))
			for name, content := range files {
				box.putFile(name, content)
			}

			before := box.userFiles()
			for _, command := range []string{
				"init --sync --enforce --host all",
				"link --hooks --host all",
				"mcp install all --project .",
			} {
				args := strings.Fields(command)
				start := box.userFiles()
				contains(t, box.ok(append(args, "--dry-run")...), "- create: ")
				box.expectFiles(start, command+" --dry-run")
				box.ok(args...)
				installed := box.userFiles()
				contains(t, box.ok(args...), "Nothing to change.")
				box.expectFiles(installed, "a second "+command)
			}

			for _, command := range []string{
				"enforce uninstall",
				"sync --undo",
				"unlink --hooks",
				"mcp uninstall",
				"mcp uninstall --project .",
			} {
				box.ok(strings.Fields(command)...)
			}

			box.expectFiles(before, "the undo")
		})
	}
}

func TestOneBrokenFileStopsTheWholeSetUp(t *testing.T) {
	for name, content := range map[string]string{
		".gemini/settings.json": `{"a": `,
		".codex/config.toml":    "a = ",
		".codex/AGENTS.md":      "<!-- agent-kernel:start -->\n",
		".codex/hooks.json":     `{"hooks": []}`,
	} {
		box := newSandbox(t)
		box.putFile(name, content)
		before := box.userFiles()
		box.refused(name, "", "init", "--sync", "--enforce", "--host", "all")
		box.expectFiles(before, name)
	}
}

func TestProjectSetUpLeavesTheUsersSettingsAndNamesNoMachinePath(t *testing.T) {
	box := newSandbox(t)
	box.putFile(".claude/settings.json", `{"x":1}`)
	box.ok("remember", "Keep notes in "+box.at("notes")+".")
	box.ok("link", "--hooks", "--host", "all")
	box.ok("mcp", "install", "all", "--project", ".")
	if files := box.userFiles(); strings.Contains(files, os.TempDir()) ||
		box.fileText(".claude/settings.json") != `{"x":1}` {
		t.Errorf("got\n%s", files)
	}

	box.refused("cannot be a project", "", "enforce", "install", "--project", box.at(""))
	must(t, os.Remove(box.at("project/.claude/settings.json")))
	must(t, os.Symlink(box.at(".claude/settings.json"), box.at("project/.claude/settings.json")))
	box.refused("not the project's to change", "", "enforce", "install", "--project", ".", "--host", "claude")
}

func TestHooksWorkFromAnAwkwardFolderAndNeverBlockWithoutIt(t *testing.T) {
	box := newSandbox(t)
	program, err := exec.LookPath("agent-kernel")
	must(t, err)
	binary, err := os.ReadFile(program)
	must(t, err)
	box.putFile("My Tool's $bin/agent-kernel", string(binary))
	plain := box.env
	box.env = append(plain[:len(plain):len(plain)], "AGENT_KERNEL_HOME="+box.at("my \"other\" store"))
	box.ok("remember", "Feed the heron.", "--level", "critical")
	if end := box.start(box.at("My Tool's $bin/agent-kernel"), "", "init", "--enforce", "--host",
		"gemini,codex,opencode"); end.code != 0 {
		t.Fatalf("%+v", end)
	}
	for _, want := range []string{
		"8 commands in " + box.at(".codex/hooks.json") + " ran",
		"ok    codex MCP server",
		"opencode hooks: ",
	} {
		contains(t, box.ok("doctor"), want)
	}

	type group struct{ Hooks []struct{ Command string } }
	line := decoded[struct{ Hooks map[string][]group }](t,
		box.fileText(".gemini/settings.json")).Hooks["SessionStart"][0].Hooks[0].Command
	payload := fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":"SessionStart","source":"startup"}`, box.dir)
	box.env = plain
	contains(t, box.start("sh", payload, "-c", line).stdout, "Feed the heron.")

	must(t, os.RemoveAll(box.at("My Tool's $bin")))
	if end := box.start("sh", payload, "-c", line); end.code != 0 {
		t.Errorf("without the program, Gemini would deny: %+v", end)
	}
	for _, want := range []string{"FAIL  gemini hooks", "FAIL  opencode hooks", "FAIL  codex MCP server"} {
		box.refused(want, "", "doctor")
	}
}

func TestGuidanceFitsCodexsCut(t *testing.T) {
	box := newSandbox(t)
	var notes strings.Builder
	for i := range 200 {
		fmt.Fprintf(&notes, `{"id":"n%d","type":"rule","status":"approved","text":"Note %[1]d. %s"}`+"\n", i,
			strings.Repeat("Keep it tidy. ", 20))
	}

	box.putFile("notes.jsonl", notes.String())
	box.ok("migrate", "json", box.at("notes.jsonl"))
	box.ok("remember", "Feed the heron.", "--level", "critical")

	for own, warning := range map[int]string{
		0:      "AGENTS.md has no room for",
		20_000: "AGENTS.md has no room for",
		31_000: "pushes our block past",
	} {
		box.putFile("project/AGENTS.md", strings.Repeat("x", own))
		contains(t, box.start("ak", "", "link", "--global").stderr, warning)
		text := box.fileText("project/AGENTS.md")
		contains(t, text, "## Critical rules\n\n- Feed the heron.\n\n## Rules\n")
		contains(t, text, fmt.Sprintf("Left out for lack of room: %d.", 200-strings.Count(text, "- Note ")))
		if own < 30_000 && len(text) > 32<<10 {
			t.Errorf("beside %d bytes of the user's, the file has %d", own, len(text))
		}
	}

	box.ok("link", "--host", "windsurf")
	if size := len(box.fileText("project/.windsurf/rules/agent-kernel.md")); size > 12_000 || size < 10_000 {
		t.Errorf("Windsurf's file has %d bytes", size)
	}
}

func TestALinkedProjectKeepsItsHostsWhateverIsFoundLater(t *testing.T) {
	box := newSandbox(t)
	box.ok("remember", "Never force-push.", "--scope", "project")
	box.putFile(".claude/settings.json", "{}")
	box.ok("link")
	contains(t, box.fileText("project/CLAUDE.md"), "<!-- agent-kernel link --host claude")
	if box.fileText("project/.windsurf/rules/agent-kernel.md") != "" {
		t.Error("a host that is not here was linked")
	}

	must(t, os.RemoveAll(box.at(".claude")))
	box.putFile(".codeium/windsurf/mcp_config.json", "{}")
	before := box.userFiles()
	box.ok("link", "--check")
	contains(t, box.start("ak", "", "link").stderr, "no guidance for windsurf")
	box.expectFiles(before, "a teammate's link")
}
