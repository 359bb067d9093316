package db_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/db/upgrade"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/migrations"
)

func rawExec(t *testing.T, home, statement string) {
	t.Helper()
	raw, err := sql.Open("sqlite3", filepath.Join(home, db.FileName))
	if err != nil {
		t.Fatal(err)
	}
	defer raw.Close()
	if _, err := raw.Exec(statement); err != nil {
		t.Fatal(err)
	}
}

func everyKindOfRecord() []db.Record {
	three := 3
	mtime := 1798188185604.6558
	identity := &db.AgentIdentity{AgentID: "codex", DisplayName: "Codex", Surface: "cli", TrustLevel: "propose-only"}

	statement := db.Statement{
		ID:            "m",
		Type:          "odd",
		Scope:         db.ScopeProject,
		Level:         "loud",
		Text:          "żółw 猫\x00",
		Status:        db.StatusPending,
		Tags:          []string{"a,b", `"`},
		Files:         []string{"src/**"},
		ProjectID:     "p",
		CreatedAt:     5,
		AgentIdentity: identity,
		Carried:       `{"x":1}`,
	}

	return []db.Record{
		&db.Project{ID: "p", Name: "Shop"},
		&db.Memory{Statement: statement, Enforcement: &db.Enforcement{CI: true}},
		&db.Proposal{Statement: statement, DecisionReason: "no"},
		&db.Lesson{ID: "l", Occurrences: 2, Evidence: db.Evidence{ExitCode: &three, OutputExcerpt: "boom"}},
		&db.Episode{ID: "e", SourceMtimeMs: &mtime, Text: strings.Repeat("a long line of talk 猫\n", 4000)},
		&db.Session{ID: "s", AgentIdentity: identity},
		&db.Observation{ID: "o", SessionID: "s", Metadata: []byte(`{"a":"<b>"}`)},
		&db.Agent{ID: "a", BuiltIn: true, Aliases: []string{"b"}},
		&db.Skill{ID: "k", Body: "# Skill"},
		&db.Config{ID: db.ConfigPolicies, Body: []byte(`{"version":1}`)},
	}
}

func TestEveryKindComesBackAsItWasSaved(t *testing.T) {
	store := storetest.Open(t)
	records := everyKindOfRecord()
	if len(records) != len(db.Kinds()) {
		t.Fatalf("%d samples for %d kinds", len(records), len(db.Kinds()))
	}

	storetest.Put(t, store, records...)
	for _, want := range records {
		got := storetest.Read(t, store, func(r *db.Reader) (db.Record, error) {
			return r.Get(want.Kind(), want.RecordID())
		})
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", want.Kind(), got, want)
		}
	}

	if health := storetest.Read(t, store, (*db.Reader).Check); len(health.Damage)+len(health.Drift) > 0 {
		t.Errorf("unsound: %+v", health)
	}
}

func TestFailedUpdateChangesNothing(t *testing.T) {
	store := storetest.Open(t)
	stop := errors.New("stop")
	err := store.Update(t.Context(), func(tx *db.Tx) error {
		return errors.Join(tx.Put(storetest.Memory("m", "text")), stop)
	})
	if !errors.Is(err, stop) {
		t.Fatalf("got %v", err)
	}
	if storetest.Read(t, store, func(r *db.Reader) (bool, error) { return r.Has(db.KindMemory, "m") }) {
		t.Error("the memory was saved")
	}
}

func TestFilesArePrivate(t *testing.T) {
	home := filepath.Join(t.TempDir(), "a home?#%é")
	store := storetest.OpenAt(t, home)
	storetest.Put(t, store, storetest.Memory("m", "text"))
	store.Close()

	for name, want := range map[string]os.FileMode{
		".":             0o700,
		"kernel.db":     0o600,
		"kernel.db-wal": 0o600,
		"kernel.db-shm": 0o600,
	} {
		if info, err := os.Stat(filepath.Join(home, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want mode %o", name, info, err, want)
		}
	}
}

func TestCurrentStoreOpensWithoutGoose(t *testing.T) {
	home := t.TempDir()
	if _, err := db.Open(t.Context(), db.Options{Home: home}); !errors.Is(err, db.ErrNeedsUpgrade) {
		t.Fatalf("missing store: got %v", err)
	}

	storetest.OpenAt(t, home).Close()
	store, err := db.Open(t.Context(), db.Options{Home: home})
	if err != nil {
		t.Fatal(err)
	}
	store.Close()
}

func TestNewerStoreIsRefused(t *testing.T) {
	home := t.TempDir()
	storetest.OpenAt(t, home).Close()
	rawExec(t, home, "PRAGMA user_version = 999")
	_, err := db.Open(t.Context(), db.Options{Home: home, Upgrade: upgrade.Run})
	if err == nil || !strings.Contains(err.Error(), "install a newer agent-kernel") {
		t.Fatalf("got %v", err)
	}
}

func TestJunkIsReportedAsDamageAndLeftAlone(t *testing.T) {
	home := t.TempDir()
	junk := strings.Repeat("junk", 2000)
	path := filepath.Join(home, db.FileName)
	if err := os.WriteFile(path, []byte(junk), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := db.Open(t.Context(), db.Options{Home: home, Upgrade: upgrade.Run}); !errors.Is(err, db.ErrDamaged) {
		t.Fatalf("got %v", err)
	}
	if after, _ := os.ReadFile(path); string(after) != junk {
		t.Error("the file was changed")
	}
}

func TestUpgradeBacksUpAndKeepsRecords(t *testing.T) {
	home := t.TempDir()
	first, err := migrations.Files.ReadFile("00001_records.sql")
	if err != nil {
		t.Fatal(err)
	}

	rawExec(t, home, string(first)+`;
		CREATE TABLE goose_db_version (id INTEGER PRIMARY KEY AUTOINCREMENT, version_id INTEGER NOT NULL, is_applied INTEGER NOT NULL, tstamp TIMESTAMP DEFAULT (datetime('now')));
		INSERT INTO goose_db_version (version_id, is_applied) VALUES (0, 1), (1, 1);
		INSERT INTO episodes VALUES (1, 'e', NULL, '', '', 0, 0, 1, '', '', NULL, NULL, '[]', '[]', '', '', '');
		INSERT INTO episode_parts VALUES (1, 0, 'a quokka')`)

	store := storetest.OpenAt(t, home)
	if found := storetest.Read(t, store, func(r *db.Reader) ([]db.Posting, error) {
		return r.Postings(db.KindEpisode, "quokka")
	}); len(found) != 1 {
		t.Errorf("the old episode is not indexed: %v", found)
	}

	if backups, _ := filepath.Glob(filepath.Join(home, "backups", "format-1-*.db")); len(backups) != 1 {
		t.Errorf("backups: %v", backups)
	}
}

func TestAnotherAnalyserRebuildsTermsAndSignatures(t *testing.T) {
	home := t.TempDir()
	lesson := storetest.Lesson("l", "panic: heron", "Feed it.")
	store := storetest.OpenAt(t, home)
	storetest.Put(t, store, lesson)
	before := storetest.Read(t, store, (*db.Reader).Mark)
	store.Close()
	rawExec(t, home, `UPDATE settings SET value = '0.0' WHERE name = 'analyser'; UPDATE lessons SET signature = 'old';
		INSERT INTO lesson_fts (lesson_fts) VALUES ('delete-all')`)

	store = storetest.OpenAt(t, home)
	got := storetest.Read(t, store, func(r *db.Reader) (*db.Lesson, error) { return db.Get[*db.Lesson](r, "l") })
	found := storetest.Read(t, store, func(r *db.Reader) ([]db.Posting, error) {
		return r.Postings(db.KindLesson, "heron")
	})
	if got.Signature != lesson.Signature || len(found) != 1 {
		t.Errorf("signature %q, want %q; postings %v", got.Signature, lesson.Signature, found)
	}
	if storetest.Read(t, store, func(r *db.Reader) (bool, error) { return r.HasMark(before) }) {
		t.Error("an index built with the old analyser would still be accepted")
	}
}

func TestCheckNamesDriftAndMissingColumns(t *testing.T) {
	home := t.TempDir()
	store := storetest.OpenAt(t, home)
	storetest.Put(t, store, storetest.Memory("m", "heron"))
	rawExec(t, home, "DELETE FROM memory_fts; ALTER TABLE lessons DROP COLUMN root_cause")
	health := storetest.Read(t, store, (*db.Reader).Check)
	if len(health.Drift) != 1 || len(health.Damage) != 1 || !strings.Contains(health.Damage[0], "root_cause") {
		t.Errorf("got %+v", health)
	}
}
