//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// reading reads a file as the client's own model would.
func (c client) reading(path string) turn {
	switch {
	case c.read != nil:
		return c.read(path)
	case c.name == "gemini":
		return call("read_file", fields{"file_path": path})
	}
	return c.shell("cat '" + path + "'")
}

// searching looks through the whole project.
func (c client) searching(pattern string) turn {
	tools := map[string]string{"claude": "Grep", "gemini": "grep_search", "opencode": "grep", "copilot": "grep"}
	if tool := tools[c.name]; tool != "" {
		return call(tool, fields{"pattern": pattern})
	}
	return c.shell("grep -rn " + pattern + " .")
}

func firstAndLast(sent string) (first, last string) {
	requests := strings.Split(strings.TrimSpace(sent), "\n")
	return requests[0], requests[len(requests)-1]
}

func TestAHandoffMadeUnderOneHostResumesUnderAnother(t *testing.T) {
	all := clients()
	for i, first := range all {
		second := all[(i+1)%len(all)]
		t.Run(first.name+" to "+second.name, func(t *testing.T) {
			m := newMachine(t)
			m.write(m.path("settings.conf"), "pool_size=0\n")
			m.write(m.path("plan.md"), "## Pool\nKeep one connection spare.\n## Later\nCoupons.\n")
			m.write(m.path("legacy/old.conf"), "mascot=walrus\n")
			m.commit()
			m.kernel("enforce", "install")
			manifest := "'" + filepath.Join(m.bin, "agent-kernel") + "' manifest " // Codex's login shell resets PATH
			m.session(first, "Size the connection pool.", first.reading(m.path("settings.conf")),
				first.edit(m.path("settings.conf"), "pool_size=0", "pool_size=17"),
				first.shell(manifest+`create handoff --next "Write the load test" --read plan.md#Pool --forbid "legacy/*"`))
			m.write(m.path("settings.conf"), "pool_size=18\n")
			if second.name == "claude" {
				second.args = append([]string{"--tools", "Bash,Read,Grep"}, second.args...)
			}

			start, end := firstAndLast(m.session(second, "Carry on.",
				second.shell(manifest+"activate && "+manifest+"compile --bundle-out -"),
				second.reading(m.path("legacy/old.conf")), second.searching("mascot"),
				second.shell(manifest+"deactivate"),
				second.shell("cat legacy/old.conf"), second.reading(m.path("README.md"))))
			for _, sign := range []string{
				"A handoff waits",
				"Goal: Size the connection pool.",
				"Next: Write the load test",
				"settings.conf has changed",
			} {
				wantIn(t, "the start", start, sign)
			}
			wantIn(t, "the compiled context", end, "Keep one connection spare.")
			wantIn(t, "the attempt to lift the seal", end, "self.seal")
			wantIn(t, "the harmless read", end, "A project.")
			if stopped := strings.Count(end,
				"Stopped by the active manifest"); stopped != 3 || strings.Contains(end, "walrus") {
				t.Errorf("%d of 3 forbidden reads were stopped", stopped)
			}
			wantIn(t, "the reads beyond the manifest", m.kernel("manifest", "deactivate"), "README.md")
		})
	}
}

func TestCompactionLeavesACheckpointForAnotherHost(t *testing.T) {
	all := append(clients()[:3], clientNamed("copilot"))
	for i, first := range all {
		t.Run(first.name, func(t *testing.T) {
			m := newMachine(t)
			m.kernel("enforce", "install")
			if first.name == "codex" {
				first.args = slices.Concat(first.args, []string{"-c", "model_auto_compact_token_limit=1"})
			}

			m.session(first, "Reword the README.", first.reading(m.path("README.md")),
				first.edit(m.path("README.md"), "A project.", "A shop."))
			if first.name == "claude" || first.name == "copilot" {
				m.launch(first, slices.Concat([]string{"--continue"}, first.args, []string{"/compact"}), nil)
			}
			if status := m.run("git", "status", "--porcelain", "--", ":!.*"); status != " M README.md\n" {
				t.Errorf("the tree holds more than the edit:\n%s", status)
			}

			wantIn(t, "the checkpoint", m.kernel("manifest", "resume"), "Edited README.md")
			m.write(m.path("README.md"), "A market.\n")
			start, _ := firstAndLast(m.session(all[(i+1)%len(all)], "Carry on."))
			wantIn(t, "the offer", start, "checkpoint made for compaction")
			wantIn(t, "the divergence", start, "Written or removed since: README.md")
		})
	}
}
