//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-kernel/db"
)

// beforeTool returns the hook's answer to a tool of Claude Code.
func (b *sandbox) beforeTool(session, tool string, input map[string]string) string {
	b.t.Helper()
	payload, err := json.Marshal(map[string]any{"session_id": session, "cwd": b.dir, "tool_name": tool, "tool_input": input})
	must(b.t, err)
	return b.piped(string(payload), "hook", "PreToolUse", "--host", "claude")
}

func (b *sandbox) beforeCommand(session, command string) string {
	b.t.Helper()
	return b.beforeTool(session, "Bash", map[string]string{"command": command})
}

func (b *sandbox) savedID(args ...string) string {
	b.t.Helper()
	return decoded[record](b.t, b.ok(append(args, "--json")...)).ID
}

func (b *sandbox) wantBlock(want bool, command string) {
	b.t.Helper()
	if answer := b.beforeCommand("blocks", command); strings.Contains(answer, `"deny"`) != want {
		b.t.Errorf("%s: want blocked %v, got %q", command, want, answer)
	}
}

func unreminded(t *testing.T, answer string) {
	t.Helper()
	if strings.Contains(answer, "against the rule") {
		t.Errorf("want no reminder, got %s", answer)
	}
}

func TestARuleAboutACommandArrivesOnceBeforeIt(t *testing.T) {
	box := newSandbox(t)
	contains(t, box.ok("remember", "Use pnpm, never npm.", "--scope", "project"), `Reminds on "run:npm"`)
	box.ok("propose", "Never use yarn.")

	for _, command := range []string{
		"pnpm install", `grep "npm install" README.md`, `git commit -m "npm install"`, "echo npm install", "yarn",
	} {
		unreminded(t, box.beforeCommand("one", command))
	}
	contains(t, box.beforeCommand("one", "mkdir web && cd web && CI=1 npm install zod"), "never npm")
	unreminded(t, box.beforeCommand("one", "npm ci"))
	contains(t, box.beforeCommand("two", "bash -c 'npm ci'"), "never npm")

	box.git("init", "-q", "../other")
	unreminded(t, box.beforeCommand("three", "cd ../other && npm ci"))
}

func TestAmongManyImportedRulesTheOneThatNamesACommandArrives(t *testing.T) {
	box := newSandbox(t)
	rules := []map[string]string{{"text": "Never run `vitest -u` without reading the diff first."}}
	for i := range 400 {
		rules = append(rules, map[string]string{"text": fmt.Sprintf("Never run `vitest --shard=%d` by hand.", i)})
	}
	for i, rule := range rules {
		rule["id"] = fmt.Sprint("rule_", i)
		rule["type"] = db.TypeRule
		rule["level"] = db.LevelStandard
		rule["status"] = db.StatusApproved
	}

	encoded, err := json.Marshal(rules)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(box.dir, "rules.json"), encoded, 0o600))
	box.ok("migrate", "json", "rules.json")
	box.ok("link", "--host", "claude", "--global")

	unreminded(t, box.beforeCommand("one", "pnpm vitest run"))
	contains(t, box.beforeCommand("one", "pnpm vitest run -u"), "reading the diff")
}

func TestOnlyTextThatIsAddedDrawsAReminder(t *testing.T) {
	box := newSandbox(t)
	box.ok("remember", "Never use Math.random.", "--scope", "project", "--file", "*.ts")
	must(t, os.WriteFile(filepath.Join(box.dir, "old.ts"), []byte("a = Math.random()\nb = Math.floor()\n"), 0o600))
	write := func(session, file, text string) string {
		return box.beforeTool(session, "Write", map[string]string{"file_path": file, "content": text})
	}

	unreminded(t, write("one", "old.ts", "a = Math.random() * 2\n"))
	unreminded(t, write("one", "new.js", "a = Math.random()\n"))
	contains(t, write("one", "new.ts", "a = Math.random()\n"), "against the rule")
	contains(t, box.beforeTool("two", "Edit",
		map[string]string{"file_path": "old.ts", "old_string": "floor", "new_string": "random"}), "against the rule")
	contains(t, box.beforeCommand("three", "cat > new.ts <<'EOF'\nMath.random()\nEOF"), "against the rule")
	contains(t, box.beforeCommand("four", "echo 'Math.random()' >> old.ts"), "against the rule")
}

func TestABlockLastsAsLongAsItsRule(t *testing.T) {
	box := newSandbox(t)
	box.refused("--block-pattern", "", "remember", "Be kind.", "--block")
	id := box.savedID("remember", "Use pnpm, never npm.", "--scope", "project", "--block")
	contains(t, box.ok("memory", "list"), `Blocks: "run:npm"`)
	contains(t, box.beforeCommand("blocks", "npm ci"), "Use pnpm, never npm.")
	box.wantBlock(false, "pnpm install")

	writer := openRaw(t, filepath.Join(box.store, db.FileName))
	column(t, writer, "BEGIN IMMEDIATE")
	box.wantBlock(true, "npm ci")
	column(t, writer, "ROLLBACK")

	for _, step := range []struct {
		args   []string
		blocks bool
	}{
		{[]string{"memory", "edit", id, "--level", "critical"}, true},
		{[]string{"memory", "edit", id, "--unblock"}, false},
		{[]string{"remember", "Use pnpm, never npm.", "--scope", "project", "--block"}, true},
		{[]string{"memory", "forget", id}, false},
		{[]string{"memory", "restore", id}, true},
		{[]string{"memory", "edit", id, "--text", "Use npm, never pnpm."}, false},
		{[]string{"memory", "edit", id, "--block-pattern", "npm ci"}, true},
		{[]string{"remember", "Use any package manager.", "--supersedes", id}, false},
	} {
		box.ok(step.args...)
		box.wantBlock(step.blocks, "npm ci")
	}
}

func TestOnlyAPersonMakesARuleBlock(t *testing.T) {
	box := newSandbox(t)
	id := box.savedID("propose", "Never run `make deploy`.", "--from", "claude")
	agent := *box
	agent.env = append([]string{"CLAUDECODE=1"}, box.env...)

	agent.refused("only a person", "", "approve", id, "--block")
	box.wantBlock(false, "make deploy")
	contains(t, box.ok("approve", id, "--block"), `Blocks "run:make deploy"`)
	agent.refused("only a person", "", "memory", "edit", id, "--unblock")
	box.ok("mode", "set", "bypass")
	successor := agent.savedID("propose", "Deploy at will.", "--from", "claude", "--supersedes", id)
	agent.refused("only a person", "", "approve", successor)
	box.wantBlock(true, "make deploy")
	if end := box.start("ak", "", "guard", "--command", "make deploy"); end.code != 2 {
		t.Errorf("the guard's command disagrees with its hook: %+v", end)
	}
}

func TestABlockTravelsToItsOwnerAndNotToATeam(t *testing.T) {
	box := newSandbox(t)
	box.git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "start", "--allow-empty")
	box.git("remote", "add", "origin", "https://example.com/shop.git")
	box.ok("remember", "Use pnpm, never npm.", "--scope", "project", "--block")
	otherMachine := func() *sandbox {
		other := newSandbox(t)
		other.dir = box.dir
		return other
	}

	bundle := filepath.Join(t.TempDir(), "bundle.json")
	box.ok("export", bundle)
	imported := otherMachine()
	imported.ok("migrate", "json", bundle)
	imported.wantBlock(true, "npm ci")

	syncThrough := func(machine *sandbox, branch string, scope ...string) {
		machine.ok(append([]string{"remote", "add", filepath.Base(branch), branch}, scope...)...)
		machine.ok("remote", "sync")
	}
	personal := filepath.Join(t.TempDir(), "personal")
	box.git("init", "-q", "--bare", personal)
	syncThrough(box, personal)

	laptop := otherMachine()
	syncThrough(laptop, personal)
	laptop.wantBlock(true, "npm ci")

	// To this machine the branch is a team's, on which somebody has written a block.
	teammate := otherMachine()
	syncThrough(teammate, personal, "--project", ".")
	contains(t, teammate.beforeCommand("one", "npm ci"), "against the rule")
	teammate.wantBlock(false, "npm ci")

	team := filepath.Join(t.TempDir(), "team")
	box.git("init", "-q", "--bare", team)
	syncThrough(box, team, "--project", ".")
	box.wantBlock(true, "npm ci")
	if sent := box.start("git", "", "-C", team, "log", "--all", "-p").stdout; !strings.Contains(sent, "never npm") ||
		strings.Contains(sent, "run:npm") {
		t.Errorf("want the rule without its block, got %s", sent)
	}
}

func TestRulesFromBeforeTheUpgradeRemind(t *testing.T) {
	box := newSandbox(t)
	path := filepath.Join(box.store, db.FileName)
	writeOldStore(t, 9, path)
	raw := openRaw(t, path)
	column(t, raw, "UPDATE memories SET text = 'Never use yarn.', files = '[]' WHERE scope = 'global'")
	must(t, raw.Close())

	contains(t, box.beforeCommand("one", "yarn add zod"), "Never use yarn.")
}

func TestALongRuleIsQuotedFromTheSentenceThatForbids(t *testing.T) {
	box := newSandbox(t)
	box.ok("remember", strings.Repeat("The shop has many parts. ", 30)+"Never use yarn. It breaks the lock file.")
	contains(t, box.beforeCommand("one", "yarn"), "the rule: … Never use yarn. It breaks")
}

func TestImpactCountsRemindersAndBlocks(t *testing.T) {
	box := newSandbox(t)
	blocking := box.savedID("remember", "Never use yarn.", "--block")
	reminding := box.savedID("remember", "Never use npm.")
	for _, command := range []string{"npm ci", "npm ci", "yarn", "yarn add zod"} {
		box.beforeCommand("one", command)
	}
	box.piped(fmt.Sprintf(`{"session_id": "one", "cwd": %q}`, box.dir), "hook", "Stop")

	type share struct {
		ID                string
		Reminders, Blocks int
	}
	rules := decoded[struct{ Rules []share }](t, box.ok("impact", "--json")).Rules
	if len(rules) != 2 || rules[0] != (share{blocking, 0, 2}) || rules[1] != (share{reminding, 1, 0}) {
		t.Errorf("got %+v", rules)
	}
}

func TestANestedSubmoduleIsHeldToItsParentsCriticalRules(t *testing.T) {
	box := newSandbox(t)
	for _, folder := range []string{"lib/core", "lib", "clone"} {
		box.git("init", "-q", folder)
		box.git("-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com",
			"commit", "-qm", folder, "--allow-empty")
	}
	box.git("-C", "lib", "submodule", "add", "./core", "core")
	box.git("submodule", "add", "./lib", "lib")
	box.ok("remember", "Never use npm.", "--scope", "project", "--level", "critical", "--block")
	box.ok("remember", "Never use yarn.", "--scope", "project", "--block")

	top := box.dir
	box.dir = filepath.Join(top, "lib", "core")
	box.wantBlock(true, "npm ci")
	box.wantBlock(false, "yarn")
	box.dir = filepath.Join(top, "clone")
	box.wantBlock(false, "npm ci")
}

func TestARepositorysRuleRemindsOnceItIsTrusted(t *testing.T) {
	box := newSandbox(t)
	folder := filepath.Join(box.dir, ".agents", "rules")
	must(t, os.MkdirAll(folder, 0o700))
	must(t, os.WriteFile(filepath.Join(folder, "tools.md"), []byte("Never use yarn.\n"), 0o600))
	box.git("add", "-A")
	box.git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "rule")

	box.ok("context")
	unreminded(t, box.beforeCommand("one", "yarn"))
	box.ok("project", "trust")
	box.ok("context")
	contains(t, box.beforeCommand("one", "yarn"), "Never use yarn.")
}

func TestEveryCommandThatChangesAPathEditsIt(t *testing.T) {
	box := newSandbox(t)
	box.ok("remember", "Do not edit `dist/`.", "--scope", "project", "--block")
	must(t, os.Mkdir(filepath.Join(box.dir, "dist"), 0o700))
	must(t, os.WriteFile(filepath.Join(box.dir, "dist", "a.js"), []byte("a\n"), 0o600))

	for _, command := range []string{
		"sed -i s/a/b/ dist/a.js", "cp x dist/", "mv x dist/b.js", "mv dist/a.js x", "date | tee dist/a.js", "rm dist/a.js",
	} {
		contains(t, box.beforeCommand("one", command), "made this rule block")
	}
	for _, command := range []string{"sed s/a/b/ dist/a.js", "cp dist/a.js x", "cat dist/a.js", "pnpm build"} {
		box.wantBlock(false, command)
	}
}

func TestABlockLeavesOpenTheWayThatItsRuleAsksFor(t *testing.T) {
	box := newSandbox(t)
	box.ok("remember", "Use pnpm, never npm.", "--scope", "project", "--block")

	contains(t, box.beforeCommand("one", "npm i"), "Do as the rule says")
	contains(t, box.beforeCommand("one", "npm i && git push --force origin main"), "Do not try another way")
}
