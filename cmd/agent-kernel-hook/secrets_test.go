//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/host"
	"agent-kernel/internal/text/redact"
)

const (
	acmePattern = `acme_live_[a-z0-9]{20}`
	acmeToken   = "acme_live_" + "k3j9x0q2m8z7w5v1b6n4"
	// acmeStart would be left of a token that was shortened before it was masked.
	acmeStart = "acme_live_k3"
	acmePack  = `{"denyCommands":[],"forbiddenContentPatterns":[],"secretPatterns":["` + acmePattern + `"]}`
)

func (b *sandbox) setProjectPattern(pattern string) {
	b.write(".agent-kernel/config.toml", "[guard]\nsecret_patterns = ['"+pattern+"']\n")
	b.sh("git add -A && git commit -qm settings")
}

func (b *sandbox) setPackPattern() {
	path := filepath.Join(b.home, "pack.json")
	must(b.t, os.WriteFile(path, []byte(acmePack), 0o600))
	b.ak("guard", "policy", "set", path)
}

func TestTheUsersSecretPatternsAreNeverStored(t *testing.T) {
	for level, configure := range map[string]func(*sandbox){
		"project": func(b *sandbox) { b.setProjectPattern(acmePattern) },
		"pack":    (*sandbox).setPackPattern,
	} {
		t.Run(level, func(t *testing.T) {
			b := newSandbox(t)
			b.broken()
			configure(b)

			a := b.agent(host.Claude)
			a.begin()
			a.prompt("Deploy with " + acmeToken)
			a.run("true " + acmeToken)
			b.write("notes.txt", acmeToken+"\n")
			a.run("echo 'Error: upstream rejected " + acmeToken + "'; " + check)
			a.run(check)
			b.neverStored(acmeStart) // the journal exists now

			a.tool("edit", a.editInput("app.conf", "off", "on"), func(string) (string, fields) {
				b.write("app.conf", "pad = on\nuse "+acmeToken+"\n") // the guard would stop a call that spells it out
				return "", nil
			})
			a.run(check)
			a.send("Stop-first", fields{"last_assistant_message": "Done with " + acmeToken})

			// A session of which the hook sees nothing but a result.
			b.agent(host.Claude).send("PostToolUse-shell-ok", fields{"tool_input.command": "./ping " + acmeToken})

			b.ak("remember", "Staging takes "+acmeToken+" for now.")
			b.ak("propose", "Rotate "+acmeToken+" monthly.", "--reason", acmeToken)
			b.ak("failure", "capture", "--text", "Error: 401", "--signature", strings.Repeat("x ", 82)+acmeToken)

			transcript := filepath.Join(b.home, "t.jsonl")
			for length := 20; length < 80; length += 5 {
				line := fmt.Sprintf(`{"type":"user","sessionId":"t%d","cwd":%q,"message":{"role":"user","content":%q}}`+
					"\n",
					length, b.dir, strings.Repeat("x ", length)+acmeToken)
				must(t, os.WriteFile(transcript, []byte(line), 0o600))
				b.ak("episode", "sync", "--agent", "claude", "--transcript", transcript)
			}

			b.neverStored(acmeStart)
			contains(t, b.ak("failure", "list", "--json"), "upstream rejected "+redact.SecretMarker,
				"use "+redact.SecretMarker)
			contains(t, b.ak("memory", "list"), "Staging takes "+redact.SecretMarker)
			if len(stored[*db.Episode](b)) == 0 {
				t.Error("no episode was saved")
			}
			b.logIsEmpty()
		})
	}
}

func TestAnImportObeysThePatternsThatComeWithIt(t *testing.T) {
	b := newSandbox(t)
	b.write("old/source/policies/policies.json", acmePack)
	b.write("old/source/memories/rules.json", `[{"id":"rule_1","text":"Use `+acmeToken+` on staging"}]`)

	b.ak("migrate", "json", "old")

	b.neverStored(acmeStart)
	contains(t, b.ak("memory", "list"), "Use "+redact.SecretMarker)
	contains(t, b.ak("guard", "policy"), acmePattern)
}

func TestAProjectsPatternsLeaveOtherRecordsAlone(t *testing.T) {
	b := newSandbox(t)
	other := b.project("other")
	other.ak("propose", "Freeze the clock in cart tests.")
	b.setProjectPattern("clock")

	b.ak("approve", other.inbox()[0].ID)

	contains(t, other.ak("memory", "list"), "Freeze the clock")
}

func TestToldAndPipedPasswordsReachNeitherTheStoreNorTheNextSession(t *testing.T) {
	const told, piped = "Hunter2" + "Blue9!", "swordfish"
	b := newSandbox(t)
	a := b.agent(host.Claude)

	a.prompt("Log in to staging, my password is " + told)
	a.run("echo " + piped + " | ./registry login --password-stdin")
	a.edit("README.md", "project", "shop")
	a.stop()

	contains(t, b.agent(host.Claude).begin(), "my password is "+redact.SecretMarker)
	contains(t, b.onlyLesson().Evidence.Command, "echo "+redact.SecretMarker)
	b.neverStored(told, piped)
}
