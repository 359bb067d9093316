//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/host"
)

// withoutFullProgram leaves the lean program alone in a folder, and returns where the full one would be.
func (b *sandbox) withoutFullProgram() string {
	alone := filepath.Join(b.home, "agent-kernel-hook")
	b.succeed("cp", b.hookProgram[0], alone)
	b.hookProgram = []string{alone}
	return filepath.Join(b.home, "agent-kernel")
}

func TestEveryRecordedPayloadIsUnderstood(t *testing.T) {
	for _, name := range runHosts() {
		t.Run(string(name), func(t *testing.T) {
			b := newSandbox(t)
			b.dir = filepath.Join(b.dir, "a", "b")
			must(t, os.MkdirAll(b.dir, 0o755))
			a := b.agent(name)
			b.succeed("cp", absolute(t, "testdata/codex-commands.jsonl"), a.transcript())
			recordings, _ := filepath.Glob(filepath.Join("testdata/payloads", string(name), "*.json"))

			for _, path := range recordings {
				recording := strings.TrimSuffix(filepath.Base(path), ".json")
				switch eventOf(recording) {
				case "SessionEnd", "session.idle": // they start a process that would outlive the test
				case "tool", "read":
					silent(t, b.hook(a.payload(recording), "--host", string(name)))
				default:
					a.send(recording)
				}
			}

			a.prompt("Fold the journal")
			b.logIsEmpty()
			silent(t, b.sh("git status --porcelain --ignored"))
			types := ""
			for _, o := range stored[*db.Observation](b) {
				types += o.Type + " "
			}

			contains(t, types, "user_prompt", "command_run", "command_failure", "file_edit")
			failures := ""
			for _, l := range b.lessons() {
				if l.Evidence.ExitCode != nil && *l.Evidence.ExitCode == 3 {
					failures += l.Evidence.Command + " " + l.Evidence.OutputExcerpt
				}
			}
			contains(t, failures, "echo partial; echo boom >&2; exit 3 ", "boom")
			lacks(t, failures, "Exit", "PGID")
		})
	}
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	must(t, err)
	return path
}

func TestBadInputIsLoggedAndAllowed(t *testing.T) {
	b := newSandbox(t)
	for _, program := range [][]string{b.hookProgram, {filepath.Join(bin, "agent-kernel"), "hook"}} {
		b.hookProgram = program
		for cause, call := range map[string][]string{
			"not valid JSON":        {`{"hook_event_name":`, "PreToolUse"},
			"not a JSON object":     {`[]`, "Stop"},
			"names no event":        {""},
			"unknown event":         {`{"hook_event_name":"Later"}`},
			"unknown host":          {"{}", "Stop", "--host", "emacs"},
			"unexpected argument":   {"{}", "--frob"},
			"larger than the limit": {strings.Repeat(" ", 33<<20), "Stop"},
		} {
			must(t, os.RemoveAll(b.store))
			silent(t, b.hook(call[0], call[1:]...))
			contains(t, b.logged(), cause)
		}
	}
}

func TestOtherHostsOnClaudesRegistrationAndProbesChangeNothing(t *testing.T) {
	b := newSandbox(t)
	a := b.agent(host.Claude)
	for _, mark := range []fields{
		{"cursor_version": "2.1", "conversation_id": "c"},
		{"timestamp": "2026-01-01T00:00:00Z"},
	} {
		silent(t, a.send("PostToolUseFailure-shell-fail", mark))
	}

	for _, name := range host.All() {
		event, payload := name.Probe(b.dir)
		answer := b.hook(string(payload), event, "--host", string(name))
		if name != host.Cursor {
			silent(t, answer)
		} else if answer != "{}\n" {
			t.Errorf("Cursor got %q, want an empty object", answer)
		}
	}

	if _, err := os.Stat(b.store); err == nil {
		t.Errorf("the store's folder was created: %s", b.logged())
	}
}

// wholeTurn sends every kind of event, and returns all that the model got.
func (a *agent) wholeTurn() string {
	a.t.Helper()
	text := a.begin() + a.prompt("Fix the check") + a.run(check)
	before, after := a.edit("app.conf", "pad = off", "pad = on")
	return text + before + after + a.run(check) + a.stop()
}

func TestBrokenStoreFailsOpen(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	must(t, os.MkdirAll(b.store, 0o700))
	must(t, os.WriteFile(filepath.Join(b.store, db.FileName), []byte(strings.Repeat("junk", 2000)), 0o600))
	silent(t, b.agent(host.Claude).wholeTurn())
	contains(t, b.logged(), "Stop: ", "damaged")
}

func TestHomeThatCannotBeMadeFailsOpen(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.store = filepath.Join(b.dir, "README.md", "store")
	silent(t, b.agent(host.Claude).wholeTurn())
}

func TestLockedStoreStillAnswersAndKeepsTheJournal(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.ak("remember", "Never force-push to main.", "--level", "critical")
	b.ak("failure", "capture", checkError, "--fix", "Turn padding on.")
	store, err := db.Open(t.Context(), db.Options{Home: b.store})
	must(t, err)
	defer store.Close()

	a := b.agent(host.Claude)
	must(t, store.Update(t.Context(), func(*db.Tx) error {
		contains(t, a.wholeTurn(), "force-push", "This error is known")
		return nil
	}))
	contains(t, b.logged(), "another process is writing")
	lacks(t, b.logged(), "gave up")
	a.stop()
	if observations := stored[*db.Observation](b); len(observations) != 6 {
		t.Errorf("%d observations reached the store", len(observations))
	}
}

func TestHooksLeaveAPendingImportPending(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.succeed("cp", "-R", absolute(t, "../../fixtures/store"), b.store)
	b.agent(host.Claude).wholeTurn()
	if len(stored[*db.Memory](b)) > 0 {
		t.Fatal("a hook imported the JSON files")
	}

	b.ak("status")
	if len(stored[*db.Memory](b)) == 0 {
		t.Error("the import was no longer pending")
	}
}

func TestLeanProgramWorksAlone(t *testing.T) {
	b := newSandbox(t)
	b.ak("remember", "Database migrations must be reversible.")
	b.withoutFullProgram()
	contains(t, b.agent(host.Claude).prompt("Write the database migrations"), "reversible")
	contains(t, b.logged(), "must be installed beside")
}

func TestOrdinaryCallsNeedNeitherTheFullProgramNorAWrite(t *testing.T) {
	b := newSandbox(t)
	b.ak("remember", "Database migrations must be reversible.")
	b.withoutFullProgram()
	a := b.agent(host.Codex)
	silent(t, a.run("echo hello"))
	a.edit("README.md", "project", "ours")
	b.logIsEmpty()
	if len(stored[*db.Observation](b)) > 0 {
		t.Error("an ordinary call wrote to the store")
	}
}

func TestCrashOfTheFullProgramIsNoVerdict(t *testing.T) {
	b := newSandbox(t)
	must(t, os.WriteFile(b.withoutFullProgram(), []byte("#!/bin/sh\necho half; echo 'fatal error' >&2; exit 2\n"),
		0o755))
	silent(t, b.agent(host.Claude).prompt("hello"))
	contains(t, b.logged(), "fatal error")
}

func TestSessionEndStartsTheSyncWithoutWaiting(t *testing.T) {
	b := newSandbox(t)
	b.ak("status")

	// The stand-in cannot end before the test has read its arguments.
	script := "#!/bin/sh\nprintf '%s\\n' \"$AGENT_KERNEL_FROM_HOOK $*\" > \"$HOME/args\"\n"
	must(t, os.WriteFile(b.withoutFullProgram(), []byte(script), 0o755))
	b.succeed("mkfifo", filepath.Join(b.home, "args"))
	a := b.agent(host.Claude)
	plugin := b.agent(host.OpenCode)
	a.run("echo hello")
	a.send("SessionEnd-other", fields{"transcript_path": `D:\w\t.jsonl`})
	contains(t, b.sh(`cat "$HOME/args"`), `1 episode sync --agent claude --transcript D:\w\t.jsonl`)
	plugin.send("event-session.idle")
	contains(t, b.sh(`cat "$HOME/args"`), "1 episode sync --agent opencode --session "+plugin.session)
	journals, _ := filepath.Glob(filepath.Join(b.store, "journal", "sessions", "*claude*"))
	if s := stored[*db.Session](b)[0]; s.Status != "completed" || s.AgentID != "claude-code" ||
		s.ObservationCount != 1 || len(journals) > 0 {
		t.Errorf("session: %+v, journals: %v", s, journals)
	}

	lacks(t, b.logged(), "gave up")
}

func TestInputThatNeverEndsIsGivenUpOn(t *testing.T) {
	b := newSandbox(t)
	process := exec.Command(b.hookProgram[0], "Stop")
	process.Env = []string{"AGENT_KERNEL_HOME=" + b.store}
	process.WaitDelay = time.Second
	stdin, err := process.StdinPipe()
	must(t, err)
	defer stdin.Close()
	must(t, process.Run())
	contains(t, b.logged(), "gave up")
}

func TestHooksLeaveNoProcessBehind(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	b.agent(host.Claude).wholeTurn()
	folders, _ := filepath.Glob("/proc/[0-9]*/cwd")
	if len(folders) == 0 {
		t.Skip("needs /proc")
	}

	for _, link := range folders {
		if folder, _ := os.Readlink(link); strings.HasPrefix(folder, b.home) {
			t.Errorf("%s is still running in %s", filepath.Dir(link), folder)
		}
	}
}

func TestLeanProgramLinksNothingSlow(t *testing.T) {
	t.Parallel()
	deps, err := exec.Command("go", "list", "-tags", "sqlite_fts5", "-deps", ".").Output()
	must(t, err)
	contains(t, string(deps), "go-sqlite3")

	for line := range strings.Lines(string(deps)) {
		lacks(t, line, "blevesearch/bleve", "pressly/goose", "modelcontextprotocol", "urfave", "tree-sitter",
			"architecture/scan", "go/parser", "goldmark", "jsonschema", "net/http", "encoding/gob", "klauspost/compress")
		lacks(t, line, "internal/cli", "internal/web", "internal/doctor", "internal/setup", "internal/backup",
			"internal/remote", "agent-kernel/ingest")
	}
}

func TestReadOnlyStoreStillAnswers(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can write anywhere")
	}

	b := newSandbox(t)
	b.broken()
	b.ak("remember", "Never force-push to main.", "--level", "critical")
	b.ak("failure", "capture", checkError, "--fix", "Turn padding on.")
	b.succeed("chmod", "-R", "a-w", b.store)
	defer b.succeed("chmod", "-R", "u+w", b.store)
	contains(t, b.agent(host.Claude).wholeTurn(), "force-push", "This error is known")
}

func TestPassThatMeetsALockedStoreIsClosedByTheNext(t *testing.T) {
	b := newSandbox(t)
	b.broken()
	a := b.agent(host.Claude)
	a.run(check)
	a.edit("app.conf", "pad = off", "pad = on")
	store, err := db.Open(t.Context(), db.Options{Home: b.store})
	must(t, err)
	defer store.Close()

	must(t, store.Update(t.Context(), func(*db.Tx) error {
		a.run(check)
		return nil
	}))
	a.run(check)
	contains(t, strings.Join(b.onlyLesson().FixRecipe, ""), "app.conf")
}
