//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each client is both the agent whose session ends and, with the documented command, the model that reads its changes.
func TestASessionIsCapturedThroughItsOwnClient(t *testing.T) {
	const lesson = "Sums are kept in sum.txt, one to a line."

	commands := map[string]string{
		"claude": "claude -p --model haiku",
		"codex": `codex exec --skip-git-repo-check --sandbox read-only -m gpt-5.5 -c model_provider=scripted ` +
			`-c 'model_providers.scripted={name="scripted",wire_api="responses",env_key="SCRIPTED_KEY",base_url="` +
			modelURL + `/v1"}' -`,
		"gemini": `gemini --skip-trust -m gemini-2.5-flash -p "Do as the text above says."`,
	}

	for _, c := range clients()[:3] {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t)
			m.kernel("enforce", "install")
			m.kernel("capture", "enable", "--command", commands[c.name])

			// The namespace, and the model in it, last as long as the client, so a wrapper stays until the inbox has
			// something.
			wrappers := t.TempDir()
			m.write(filepath.Join(wrappers, c.name), "#!/bin/sh\n"+c.name+` "$@" || exit
for i in $(seq 60); do agent-kernel inbox | grep -q sum.txt && break; sleep 1; done; sleep 2`)
			if err := os.Chmod(filepath.Join(wrappers, c.name), 0o700); err != nil {
				t.Fatal(err)
			}

			m.clients = wrappers
			sent := m.session(c, "Write the sum.", c.shell("echo $((600+7)) > sum.txt"), turn{Text: "Done."},
				turn{Text: "```json\n" + `{"items": [{"type": "convention", "text": "` + lesson +
					`", "files": ["sum.txt"]}]}` + "\n```"})
			wantIn(t, "the diff", sent, `+607`)
			wantIn(t, "the proposal", m.kernel("inbox"), lesson)
			wantIn(t, "no failure", m.kernel("capture", "status", "--json"), `"errors": []`)
			if requests := strings.Count(sent, "\n"); requests != 3 {
				t.Errorf("the model was asked %d times, want 3", requests)
			}

			if kept := m.kernel("memory", "list") +
				m.kernel("episode", "search",
					"sessions teach nothing"); strings.Contains(kept, lesson) || strings.Contains(kept, "teach") {
				t.Errorf("the capture was approved or recorded: %s", kept)
			}
		})
	}
}
