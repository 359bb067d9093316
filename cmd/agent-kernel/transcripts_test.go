package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/session"
)

const (
	exclusionMarker = session.ExclusionMarker
	recordedLogs    = "../../ingest/transcript/testdata"
	claudeSession   = "67438fdf-e0a6-49fc-821d-69fd7616a968"
	claudeLog       = ".claude/projects/p/" + claudeSession + ".jsonl"
)

// inHome returns a path in the scratch home.
func (b *sandbox) inHome(path string) string { return filepath.Join(filepath.Dir(b.store), path) }

// grow appends to a file in the scratch home, and returns its path.
func (b *sandbox) grow(path, text string) string {
	b.t.Helper()
	path = b.inHome(path)
	must(b.t, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(b.t, err)
	_, err = file.WriteString(text)
	must(b.t, err)
	must(b.t, file.Close())
	return path
}

// replay returns a recorded transcript as if it had been made in the sandbox's project.
func (b *sandbox) replay(name string) string {
	content, err := os.ReadFile(filepath.Join(recordedLogs, name))
	must(b.t, err)
	return strings.ReplaceAll(string(content), "/home/dev/project", filepath.ToSlash(b.dir))
}

func (b *sandbox) turn(role, text string) string {
	line, err := json.Marshal(map[string]any{
		"type":      role,
		"sessionId": claudeSession,
		"cwd":       b.dir,
		"timestamp": "2026-03-04T05:06:07Z",
		"message":   map[string]string{"content": text},
	})
	must(b.t, err)
	return string(line) + "\n"
}

func (b *sandbox) syncs(want string, args ...string) {
	b.t.Helper()
	contains(b.t, b.ok(append([]string{"episode", "sync"}, args...)...), want)
}

// episodes returns all episodes with their text, and checks their number.
func (b *sandbox) episodes(want int) (all []db.Episode) {
	b.t.Helper()
	for _, listed := range b.records("episode", "list") {
		all = append(all, decoded[db.Episode](b.t, b.ok("episode", "show", listed.ID, "--json")))
	}
	if len(all) != want {
		b.t.Fatalf("want %d episodes, got %.2000v", want, fmt.Sprint(all))
	}
	return all
}

func (b *sandbox) neverStores(words ...string) {
	b.t.Helper()
	eachFile(b.t, b.store, func(path string, entry fs.DirEntry) error {
		if entry.IsDir() {
			return nil
		}

		content, err := os.ReadFile(path)
		for _, word := range words {
			if bytes.Contains(content, []byte(word)) {
				b.t.Errorf("%q is in %s", word, path)
			}
		}
		return err
	})
}

// openCodeDatabase holds the recorded session as "ses_main", in the columns that are read, and stays open.
func (b *sandbox) openCodeDatabase(folder string) *sql.DB {
	pool, err := sql.Open("sqlite3", b.grow(folder+"/opencode/opencode.db", "")+"?_journal_mode=WAL")
	must(b.t, err)
	b.t.Cleanup(func() { pool.Close() })

	_, err = pool.Exec(`CREATE TABLE session (id, parent_id, directory, time_created, time_updated);
		CREATE TABLE message (id, session_id, time_created, time_updated, data);
		CREATE TABLE part (id, message_id, session_id, time_created, time_updated, data);
		CREATE TEMP TABLE export AS SELECT value FROM json_each(?, '$.messages');
		INSERT INTO session VALUES ('ses_main', NULL, ?, 1, 1);
		INSERT INTO message SELECT value ->> '$.info.id', 'ses_main', value ->> '$.info.time.created', 1, value -> 'info' FROM export;
		INSERT INTO part SELECT p.value ->> 'id', e.value ->> '$.info.id', 'ses_main', 1, 1, p.value FROM export e, json_each(e.value, '$.parts') p`,
		b.replay("opencode/basic.export.json"), b.dir)
	must(b.t, err)
	return pool
}

func TestSyncReadsAllFourHosts(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	box.env = append(box.env, "CLAUDE_CONFIG_DIR="+box.inHome("cl"), "CODEX_HOME="+box.inHome("co"),
		"XDG_DATA_HOME="+box.inHome("data"))
	box.grow("cl/projects/p/a.jsonl", box.replay("claude/basic-then-compacted.jsonl"))
	box.grow("cl/projects/p/a/tool-results/big.txt", "a dump")
	box.grow("co/sessions/2026/12/25/rollout-a.jsonl", box.replay("codex/basic.jsonl"))
	box.grow(".gemini/tmp/shop/chats/session-a.jsonl", box.replay("gemini/basic.jsonl"))
	box.grow(".gemini/projects.json", fmt.Sprintf(`{"projects":{%q:"shop"}}`, box.dir))
	must(t, box.openCodeDatabase("data").Close())
	box.dir = box.inHome("cl") // the transcripts say where they belong

	box.syncs("scanned=4 saved=4 skipped=0", "--dry-run")
	box.syncs("scanned=1 saved=1 skipped=0", "--agent", "claude-code")
	box.syncs("scanned=2 saved=1 skipped=1", "--limit", "1")
	box.syncs("scanned=4 saved=2 skipped=2\n")
	box.syncs("scanned=4 saved=0 skipped=4\n")
	for _, e := range box.episodes(4) {
		const want = "user: Do the scripted task.\ntool: failed with exit 3: echo partial; echo boom >&2; exit 3\ntool: edited new.txt\ntool: edited notes.txt\nassistant: All done."
		if strings.ReplaceAll(e.Text, `"`, "") != want || strings.Trim(e.Title, `"`) != "Do the scripted task." ||
			e.ProjectID != "project" ||
			!slices.Equal(e.Files, []string{"new.txt", "notes.txt"}) ||
			!strings.HasPrefix(e.CreatedAt.String(), "2026-12-25T08") || e.UpdatedAt <= e.CreatedAt {
			t.Errorf("%+v", e)
		}
	}
	if left, _ := os.ReadDir(box.inHome("data/opencode")); len(left) != 1 {
		t.Errorf("files beside OpenCode's database: %v", left)
	}
	box.refused("unknown agent", "", "episode", "sync", "--agent", "clod")
	box.refused("read the transcript", "", "episode", "sync", "--transcript", "missing.jsonl")
}

func TestSyncLeavesOutHookContext(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	for _, host := range []string{"claude", "codex", "gemini"} {
		// Gemini logs a stop hook's words as the user's, so ours are known only by their markers.
		log := strings.NewReplacer(`"TOK_stopblock"`, `"[agent-kernel]\nTOK_\n[/agent-kernel]"`, `"TOK_stopexit2"`,
			`""`).Replace(box.replay(host + "/hook-context-and-stop.jsonl"))
		box.syncs("saved=1", "--agent", host, "--transcript", box.grow(host+".jsonl", log))
	}
	box.neverStores("TOK_", "built-in text")
}

func TestSyncFollowsAGrowingTranscript(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	const token = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
	start := box.turn("user", "Why is żółw 猫 slow?") + `{"type":"novel","blob":"` + strings.Repeat("x", 3<<20) + "\"}\n"
	path := box.grow(claudeLog, start+strings.Repeat(box.turn("assistant", "It waits for a lock."), 10_000))
	box.syncs("saved=1 skipped=0 unknown-records=1\n")

	half := box.turn("assistant", "the heron knows")
	box.grow(claudeLog, box.turn("user", "use "+token+" <private>zyxplum</private>")+half[:40])
	inParallel(4, func(int) { box.ok("episode", "sync", "--agent", "claude", "--transcript", path) })
	if e := box.episodes(1)[0]; *e.MessageCount != 10_002 || e.Version != 2 || e.Title != "Why is żółw 猫 slow?" ||
		!strings.HasSuffix(e.Text, "lock.\nuser: use [REDACTED_SECRET] [PRIVATE]") {
		t.Errorf("%d turns, version %d, title %q, ending %q", *e.MessageCount, e.Version, e.Title,
			e.Text[len(e.Text)-80:])
	}
	box.neverStores(token, "zyxplum")
	box.grow(claudeLog, half[40:])
	box.syncs("saved=1 skipped=0 updated=1\n")
	contains(t, box.ok("episode", "search", "heron"), "the heron knows")

	// A file of the same size and time is not opened.
	info, err := os.Stat(path)
	must(t, err)
	must(t, os.WriteFile(path, make([]byte, info.Size()), 0o600))
	must(t, os.Chtimes(path, time.Time{}, info.ModTime()))
	contains(t, box.ok("episode", "sync", "--json"), `"unreadableLines": 0`)

	must(t, os.WriteFile(path, []byte(box.turn("user", "shrunk")), 0o600))
	box.syncs("updated=1")
	e := box.episodes(1)[0]
	if e.Text != "user: shrunk" || e.CreatedAt.String() != "2026-03-04T05:06:07.000Z" {
		t.Errorf("%+v", e)
	}

	box.ok("episode", "forget", e.ID)
	box.grow(claudeLog, box.turn("user", "more"))
	box.grow(".claude/projects/moved/"+claudeSession+".jsonl", box.turn("user", "shrunk"))
	box.syncs("scanned=2 saved=0")
}

func TestSyncHonoursALateExclusionMarker(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	path := box.grow(claudeLog, box.replay("claude/errors-and-subagent.jsonl"))
	subagents := strings.TrimSuffix(claudeLog, ".jsonl") + "/subagents/"
	box.grow(subagents+"agent-a6ae84a4226e293f5.jsonl", box.replay("claude/subagent.jsonl"))
	box.syncs("scanned=2 saved=2", "--transcript", path)
	if found := box.records("episode", "list", "--tag", "subagent", "--project", "project"); len(found) != 1 {
		t.Errorf("subagents: %v", found)
	}

	box.grow(claudeLog, box.turn("user", exclusionMarker))
	box.grow(subagents+"agent-later.jsonl",
		strings.ReplaceAll(box.replay("claude/subagent.jsonl"), "Sub done", "zyxlater"))
	box.syncs("saved=0 skipped=3 excluded=2 removed=2")
	box.grow(claudeLog, box.turn("user", "zyxafter"))
	box.syncs("saved=0")
	box.episodes(0)
	box.neverStores("Do the scripted task", "Run echo sub", "zyxlater", "zyxafter")
}

func TestSyncTakesOverTheNpmToolsEpisodes(t *testing.T) {
	t.Parallel()
	for _, hookFirst := range []bool{false, true} {
		box := newSandbox(t)
		path := box.grow("logs/a.jsonl", box.turn("user", "one")+box.turn("assistant", "two"))
		dropped := box.grow("logs/b.jsonl", box.turn("user", "dropped"))
		box.grow(".agent-kernel/episodes/sources.json", `{"sources":[{"agent":"claude","path":"~/logs"}]}`)
		box.grow(".agent-kernel/source/memories/rules.json", "[]")
		for id, source := range map[string]string{"old": path, "new": path, "dropped": dropped} {
			box.grow(".agent-kernel/episodes/archive/episode_"+id+".json",
				fmt.Sprintf(`{"id":"episode_%s","type":"episode","title":"t","text":"user: %[1]s","project":"2026","messageCount":9,"sourcePath":%q}`,
					id, source))
		}

		if hookFirst {
			box.syncs("saved=1", "--agent", "claude", "--transcript", path)
			contains(t, box.piped(toolRequest(1, "get_status", "{}"), "mcp", "serve"), `importPending`)
		}

		box.ok("episode", "forget", "episode_dropped")
		box.syncs("scanned=2")
		box.ok("migrate", "json")
		if e := box.episodes(1)[0]; e.Text != "user: one\nassistant: two" || e.ProjectID != "project" {
			t.Errorf("%+v", e)
		}
	}
}

func TestSyncReadsOneOpenCodeSessionWhileItIsOpen(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	pool := box.openCodeDatabase(".local/share")
	_, err := pool.Exec(`INSERT INTO session VALUES ('ses_child', 'ses_main', 'D:\w\shop', 2, 2), ('ses_other', NULL, '', 3, 3);
		INSERT INTO message VALUES ('m', 'ses_child', 1798195511634, 2, '{"role":"user"}');
		INSERT INTO part VALUES ('p', 'm', 'ses_child', 2, 2, '{"type":"text","text":"draft"}')`)
	must(t, err)
	box.syncs("scanned=2 saved=2", "--agent", "opencode", "--session", "ses_main")
	_, err = pool.Exec(`UPDATE part SET time_updated = 3, data = '{"type":"text","text":"final"}' WHERE id = 'p'`)
	must(t, err)
	box.syncs("scanned=2 saved=1 skipped=1 updated=1", "--agent", "opencode", "--session", "ses_main")
	if e := box.episodes(2)[0]; e.Text != "assistant: final" || e.Project != "shop" || e.ProjectID != "" {
		t.Errorf("%+v", e)
	}
	box.refused("no session", "", "episode", "sync", "--agent", "opencode", "--session", "ses_none")

	box.grow(".local/share/opencode/opencode-beta.db", "not a database")
	box.grow(claudeLog, box.turn("user", "still read"))
	box.refused("opencode-beta.db", "", "episode", "sync")
	box.episodes(3)
}
