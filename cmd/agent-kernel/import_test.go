package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"database/sql"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agent-kernel/ingest"
	"agent-kernel/ingest/foreign"
)

// sources copies the fixtures out of this repository, and makes their databases and archives.
func sources(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a b#c%41")
	must(t, os.CopyFS(dir, os.DirFS("../../fixtures/moving-in")))
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		return content
	}

	gzipped := func(name string) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write(read(name))
		must(t, err)
		must(t, w.Close())
		return packed.Bytes()
	}

	for _, name := range []string{"engram/engram", "claude-mem/claude-mem"} {
		alter(t, filepath.Join(dir, name+".db"), "PRAGMA journal_mode = WAL;"+string(read(name+".sql")))
	}

	put(t, filepath.Join(dir, "synced/.engram/chunks/a1.jsonl.gz"), string(gzipped("engram/engram-export.json")))
	var backup bytes.Buffer
	archive := zip.NewWriter(&backup)
	member, err := archive.Create("memories.jsonl.gz")
	must(t, err)
	_, err = member.Write(gzipped("mem0/memories.jsonl"))
	must(t, err)
	must(t, archive.Close())
	put(t, filepath.Join(dir, "mem0/backup.zip"), backup.String())
	return dir
}

func put(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func alter(t *testing.T, database, statements string) {
	t.Helper()
	pool, err := sql.Open("sqlite3", database)
	must(t, err)
	defer pool.Close()
	_, err = pool.Exec(statements)
	must(t, err)
}

// bytesIn returns the content of every file below a folder.
func bytesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	eachFile(t, dir, func(path string, _ fs.DirEntry) error {
		content, _ := os.ReadFile(path) // a folder has none
		files[path] = string(content)
		return nil
	})
	return files
}

func (b *sandbox) imports(want ingest.Counts, args ...string) foreign.Result {
	b.t.Helper()
	got := decoded[foreign.Result](b.t, b.ok(append([]string{"import", "--json"}, args...)...))
	explained := 0
	for _, skip := range got.Skips {
		explained += skip.Count
	}
	if got.Counts != want || explained != got.Skipped {
		b.t.Errorf("import %q: want %+v, got %+v", args, want, got)
	}

	return got
}

// found returns the ids of the records that hold a word.
func (b *sandbox) found(kind, word string) (ids []string) {
	b.t.Helper()
	for _, hit := range b.records(kind, "search", word) {
		ids = append(ids, hit.ID)
	}
	return ids
}

func (b *sandbox) proposal(word string) string {
	b.t.Helper()
	for _, p := range decoded[struct{ Items []record }](b.t, b.ok("inbox", "--json")).Items {
		if strings.Contains(p.Text, word) {
			return p.ID
		}
	}
	return ""
}

func TestEachImporterCountsAndAddsNothingTwice(t *testing.T) {
	for _, c := range []struct {
		path, format                                    string
		proposals, episodes, lessons, synonyms, skipped int
		has, lacks                                      string
	}{
		{"agentdb/agent.db", "agentdb", 28, 5, 5, 1, 2, "order 8841", "negotiated by hand"},
		{"engram", "engram", 2, 3, 1, 0, 1, "Round each line", "Beanstalk"},
		{"engram/engram-export.json", "engram", 2, 3, 1, 0, 1, "Why do carts vanish", "Beanstalk"},
		{"synced", "engram", 2, 3, 1, 0, 1, "from cookies to Redis", "Beanstalk"},
		{"claude-mem/claude-mem.db", "claude-mem", 0, 5, 1, 0, 2, "40 items mean 41 queries", "plum"},
		{"claude-memory", "claude-memory", 4, 0, 0, 0, 2, "heron", "name: answers"},
		{"mem0/listing.json", "mem0", 2, 0, 0, 0, 2, "deploy/staging.yml", "winter sale"},
		{"mem0/mem0-export-shop-2026-03-04.md", "mem0", 2, 0, 0, 0, 0, "Floats are only for display", "confidence:"},
		{"mem0/backup.zip", "mem0", 1, 0, 0, 0, 1, "per calendar year", "by fax"},
		{"markdown", "markdown", 8, 1, 0, 0, 5, "src/{ui,pages}/**", "walruses"},
	} {
		t.Run(c.path, func(t *testing.T) {
			b := newSandbox(t)
			dir := sources(t)
			before := bytesIn(t, dir)
			path := filepath.Join(dir, c.path)
			want := ingest.Counts{Added: c.proposals + c.episodes + c.lessons + c.synonyms, Skipped: c.skipped}
			b.imports(want, path, "--dry-run")
			first := b.imports(want, path)
			if k := first.Kinds; string(first.Format) != c.format || k["proposal"].Added != c.proposals ||
				k["episode"].Added != c.episodes || k["lesson"].Added != c.lessons {
				t.Errorf("got %+v", first)
			}

			stored := bytesIn(t, b.store)
			all := stored[filepath.Join(b.store, "kernel.db")] + stored[filepath.Join(b.store, "kernel.db-wal")]
			if !strings.Contains(all, c.has) || strings.Contains(all, c.lacks) || len(b.records("memory", "list")) > 0 {
				t.Errorf("the store must have %q, and neither %q nor a memory", c.has, c.lacks)
			}

			second := decoded[foreign.Result](t, b.ok("import", "--from", c.format, path, "--json"))
			if second.Changed() || second.Unchanged+second.Skipped != want.Added+want.Skipped {
				t.Errorf("a second run gave %+v", second)
			}

			b.ok("import", path, "--approve")
			if memories := b.records("memory", "list", "--limit", "100"); len(memories) != c.proposals {
				t.Errorf("--approve made %d memories", len(memories))
			}

			b.ok("validate")
			if !maps.Equal(before, bytesIn(t, dir)) {
				t.Error("the source changed")
			}
		})
	}
}

func TestImportUndoesNoDecision(t *testing.T) {
	b := newSandbox(t)
	dir := sources(t)
	source := filepath.Join(dir, "agentdb/agent.db")
	b.ok("import", source)
	forgotten := b.proposal("Webhook signature")
	edited := b.proposal("Refund retries")
	b.ok("reject", b.proposal("Golden files"))
	b.ok("approve", forgotten, edited)
	b.ok("memory", "forget", forgotten)
	b.ok("memory", "edit", edited, "--text", "Refunds need an idempotency key.")
	b.ok("episode", "forget", b.found("episode", "CSV")[0])
	b.ok("failure", "forget", b.found("failure", "EADDRINUSE")[0])
	b.ok("synonym", "remove", "hang")
	b.imports(ingest.Counts{Unchanged: 35, Skipped: 6}, filepath.Join(sources(t), "agentdb/agent.db"))
	contains(t, b.ok("synonym", "list", "--json"), "[]")

	// Reworded, they are still the records that were turned down.
	alter(t, source, `UPDATE learnings SET insight = insight || ', twice over' WHERE insight GLOB 'Webhook sig*' OR insight GLOB 'Golden*' OR insight GLOB 'Refund ret*'`)
	b.imports(ingest.Counts{Updated: 26, Unchanged: 9, Skipped: 6}, source, "--approve")
	contains(t, b.ok("memory", "show", edited), "Refunds need")
	if b.proposal("Refund retries") == "" || strings.Contains(b.ok("memory", "list", "--limit", "100"), "twice over") {
		t.Error("the source's version of an edited memory must wait in the inbox")
	}
}

func TestImportFollowsTheSource(t *testing.T) {
	b := newSandbox(t)
	dir := sources(t)
	agentdb := filepath.Join(dir, "agentdb/agent.db")
	engram := filepath.Join(dir, "engram/engram.db")
	b.ok("import", agentdb, "--approve")
	alter(t, agentdb, `UPDATE learnings SET archived_at = '2027-01-01' WHERE insight GLOB 'Webhook sig*';
		UPDATE learnings SET visibility = 'human_only' WHERE insight GLOB 'Golden*'; UPDATE learnings SET hit_count = 9;
		INSERT INTO errors (tool, error) VALUES ('Bash', 'pq: deadlock detected')`)
	b.imports(ingest.Counts{Updated: 1, Unchanged: 37, Skipped: 2, Removed: 2}, agentdb)
	b.imports(ingest.Counts{Unchanged: 38, Skipped: 4}, agentdb)
	if context := b.ok("context", "--query",
		"golden files line endings; JSON middleware"); strings.Contains(context, "Golden") ||
		strings.Contains(context, "middleware runs") {
		t.Errorf("a withdrawn row is in:\n%s", context)
	}
	if lessons := b.records("failure", "search", "pq: deadlock detected"); lessons[0].Occurrences != 2 {
		t.Errorf("got %+v", lessons)
	}

	b.ok("import", engram, "--approve", "--project", ".")
	alter(t, engram, `ALTER TABLE observations ADD COLUMN sync_id TEXT; UPDATE observations SET sync_id = 'obs-' || id`)
	b.imports(ingest.Counts{Unchanged: 6, Skipped: 1}, engram)
	alter(t, engram, `UPDATE observations SET content = 'It moved to Valkey.', updated_at = '2026-04-01 00:00:00' WHERE id IN (1, 2, 4)`)
	b.imports(ingest.Counts{Updated: 3, Unchanged: 3, Skipped: 1}, engram, "--approve", "--project", ".")
	b.imports(ingest.Counts{Unchanged: 6, Skipped: 1}, filepath.Join(dir, "engram/engram-export.json"))
	if current := b.ok("memory", "list", "--limit", "100"); !strings.Contains(current, "Valkey") ||
		strings.Contains(current, "Carts live in Redis") {
		t.Errorf("the new version must supersede the old:\n%s", current)
	}
}

func TestEngramsChunksMayComeInAnyOrder(t *testing.T) {
	const note = `{"prompts": null, "observations": [{"sync_id": "obs-1", "content": "Jobs go through Beanstalk.", "updated_at": "2026-03-01 09:00:00"}]}`
	const deletion = `{"prompts": null, "observations": null, "mutations": [{"entity": "observation", "entity_key": "obs-1", "op": "delete", "occurred_at": "2026-03-02 09:00:00"}]}`

	for _, chunks := range [][]string{{note, deletion}, {deletion, note}} {
		b := newSandbox(t)
		for _, chunk := range chunks {
			put(t, filepath.Join(b.dir, "chunk.json"), chunk)
			b.ok("import", "chunk.json")
		}
		if b.proposal("Beanstalk") != "" {
			t.Errorf("the deleted note is there after %q", chunks)
		}
	}
}

func TestImportLeavesALiveDatabaseAlone(t *testing.T) {
	dir := filepath.Join(sources(t), "engram")
	writer, err := sql.Open("sqlite3", filepath.Join(dir, "engram.db"))
	must(t, err)
	defer writer.Close()

	_, err = writer.Exec(`INSERT INTO user_prompts VALUES (2, 's1', 'This is only in the log.', 'shop', '2026-03-05 09:00:00')`)
	must(t, err)
	crashed := t.TempDir()
	bare := t.TempDir()
	must(t, os.CopyFS(crashed, os.DirFS(dir)))
	must(t, os.CopyFS(bare, os.DirFS(dir)))
	must(t, os.Remove(filepath.Join(bare, "engram.db-shm")))

	for _, folder := range []string{dir, crashed, bare} {
		for _, mode := range []fs.FileMode{0o555, 0o755} {
			must(t, os.Chmod(folder, mode))
			before := bytesIn(t, folder)
			newSandbox(t).imports(ingest.Counts{Added: 7, Skipped: 1}, folder)
			if !maps.Equal(before, bytesIn(t, folder)) {
				t.Errorf("%s changed", folder)
			}
		}
	}
}

func TestLongNotesAreNotCut(t *testing.T) {
	b := newSandbox(t)
	numbered := func(words int) (text string) {
		for i := range words {
			text += fmt.Sprintf("w%dé ", i)
		}
		return text
	}

	put(t, filepath.Join(b.dir, "long.json"),
		fmt.Sprintf(`[{"id":"0"}, {"id":"1","memory":%q}, {"id":"2","memory":%q}, {"id":"1","memory":"One id, another text."}]`,
			numbered(700), numbered(5000)))
	if got := b.imports(ingest.Counts{Added: 5, Skipped: 1}, "long.json"); len(got.Warnings) != 2 {
		t.Errorf("got %+v", got.Warnings)
	}

	b.imports(ingest.Counts{Unchanged: 5, Skipped: 1}, "long.json")
	b.ok("validate")
	inbox := b.ok("inbox")
	for word := range strings.FieldsSeq(numbered(700)) {
		contains(t, inbox, word)
	}
	contains(t, b.ok("episode", "show", b.found("episode", "w4999é")[0]), "w4999é")
}

func TestInitSaysWhatCanBeImported(t *testing.T) {
	b := newSandbox(t)
	dir := sources(t)
	home := filepath.Dir(b.dir)
	b.ok("remember", "Walruses are welcome.", "--scope", "project")
	b.ok("link", "--host", "claude,codex,cursor")
	contains(t, b.ok("init", "--json"), `"importable": []`)
	contains(t, b.ok("import", "--from", "markdown"), ": 0 added")
	b.refused("found no data of engram", "", "import", "--from", "engram")

	root, err := filepath.EvalSymlinks(b.dir)
	must(t, err)
	notes := filepath.Join(home, ".claude/projects", regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(root, "-"),
		"memory")
	places := map[string]string{
		"agentdb":       filepath.Join(b.dir, "_meta/agentdb"),
		"engram":        filepath.Join(home, ".engram"),
		"claude-mem":    filepath.Join(home, ".claude-mem"),
		"claude-memory": notes,
	}
	for format, place := range places {
		must(t, os.CopyFS(place, os.DirFS(filepath.Join(dir, format))))
		contains(t, b.ok("init"), "import --from "+format+" ")
		b.ok("import", "--from", format)
	}
	put(t, filepath.Join(home, ".claude/CLAUDE.md"), "Answer in English.\n")
	contains(t, b.ok("init"), "import --from markdown ")
	b.ok("import", filepath.Join(home, ".claude/CLAUDE.md"))
	contains(t, b.ok("init", "--json"), `"importable": []`)
	b.ok("approve", b.proposal("English"), b.proposal("heron"))

	contains(t, b.ok("context", "--query", "heron"), "heron")
	b.dir = t.TempDir()
	if elsewhere := b.ok("context", "--query",
		"heron, in English"); !strings.Contains(elsewhere, "Answer in") || strings.Contains(elsewhere, "image cache") {
		t.Errorf("only the user's own guidance is global:\n%s", elsewhere)
	}
}

func TestABrokenSourceImportsNothing(t *testing.T) {
	b := newSandbox(t)
	dir := sources(t)
	files := bytesIn(t, dir)
	export := filepath.Join(dir, "engram/engram-export.json")
	database := filepath.Join(dir, "agentdb/agent.db")
	put(t, filepath.Join(b.dir, "cut.json"), files[export][:1500])
	put(t, filepath.Join(b.dir, "cut.db"), files[database][:9000])
	put(t, filepath.Join(dir, "markdown/api/AGENTS.md"), "caf\xe9")
	b.refused("cut.json:", "", "import", "cut.json")
	b.refused("cut.json:", "", "import", "--from", "engram", "cut.json")
	b.refused("damaged", "", "import", "cut.db")
	b.refused("save it as UTF-8", "", "import", filepath.Join(dir, "markdown"))
	b.refused("looks like data of engram", "", "import", "--from", "mem0", export)
	b.refused("unknown format", "", "import", "--from", "notes", export)
	b.refused("--replace is for a bundle", "", "import", export, "--replace")
	b.refused("not found", "", "import", export, "--project", "nowhere")
	b.refused("does not exist", "", "import", "absent.db")
	if b.proposal("") != "" || len(b.records("episode", "list")) > 0 {
		t.Error("something was imported")
	}
}

// exportOf spells a database's tables as its tool's JSON export does. names has each list's table.
func exportOf(t *testing.T, database string, names map[string]string) string {
	t.Helper()
	pool, err := sql.Open("sqlite3", database)
	must(t, err)
	defer pool.Close()

	var lists []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		var members, rows string
		must(t, pool.QueryRow(`SELECT group_concat(quote(name) || ', "' || name || '"') FROM pragma_table_info(?) WHERE type <> 'BLOB'`,
			names[name]).Scan(&members))
		must(t, pool.QueryRow("SELECT json_group_array(json_object("+members+")) FROM "+names[name]).Scan(&rows))
		lists = append(lists, fmt.Sprintf("%q: %s", name, rows))
	}
	return strings.Join(lists, ",\n")
}

func TestAJSONExportGivesWhatItsDatabaseDoes(t *testing.T) {
	for database, c := range map[string]struct {
		frame  string
		tables map[string]string
	}{
		"agentdb/agent.db": {`{"format": 1, "migrations": ["001_init"], "tables": {%s}}`,
			map[string]string{
				"learnings":      "learnings",
				"errors":         "errors",
				"context":        "context",
				"recall_aliases": "recall_aliases",
				"hypotheses":     "hypotheses",
			}},
		"claude-mem/claude-mem.db": {`{"exportedAt": "2026-03-02T09:00:00.000Z", "query": "stock", %s}`,
			map[string]string{
				"observations": "observations",
				"sessions":     "sdk_sessions",
				"summaries":    "session_summaries",
				"prompts":      "user_prompts",
			}},
	} {
		t.Run(database, func(t *testing.T) {
			b := newSandbox(t)
			path := filepath.Join(sources(t), database)
			put(t, path+".json", fmt.Sprintf(c.frame, exportOf(t, path, c.tables)))
			want := decoded[foreign.Result](t, b.ok("import", path, "--dry-run", "--json"))
			if got := b.imports(want.Counts, path+".json"); got.Added == 0 || got.Format != want.Format ||
				!maps.Equal(got.Kinds, want.Kinds) {
				t.Errorf("got %+v, want %+v", got, want)
			}
			for _, again := range []string{path + ".json", path} {
				b.imports(ingest.Counts{Unchanged: want.Added, Skipped: want.Skipped}, again)
			}
		})
	}
}

func TestASourceThatCameWithARepositoryStaysInItsProject(t *testing.T) {
	b := newSandbox(t)
	dir := sources(t)
	must(t, os.CopyFS(b.dir, os.DirFS(filepath.Join(dir, "synced"))))
	must(t, os.Rename(filepath.Join(dir, "mem0/mem0-export-shop-2026-03-04.md"),
		filepath.Join(b.dir, "mem0-export-absent-2026-03-04.md")))
	b.git("add", "-A")
	b.git("-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", "notes")
	b.ok("import", "--from", "engram", "--approve")
	b.ok("import", "--from", "mem0", "--approve")

	for _, words := range []string{"in the imperative", "Floats are only for display", "Round each line"} {
		contains(t, b.ok("context", "--query", words), words)
		if elsewhere := b.ok("context", "--query", words, "--project",
			t.TempDir()); strings.Contains(elsewhere, words) {
			t.Errorf("another project is told:\n%s", elsewhere)
		}
	}
}
