package ingest_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/ingest"
	"agent-kernel/internal/dev/storetest"
)

func TestSampleStoreCounts(t *testing.T) {
	store := storetest.Open(t)
	report := load(t, store, "../fixtures/store", ingest.Counts{Added: 100})
	got := map[string]int{}
	for kind, counts := range report.Kinds {
		got[string(kind)] = counts.Added
	}

	for _, m := range all[*db.Memory](t, store) {
		for _, key := range []string{"in " + m.Bucket, "type " + m.Type, m.Level, "scope " + m.Scope, m.Status} {
			got[key]++
		}
	}

	for _, p := range all[*db.Proposal](t, store) {
		got["inbox "+p.Status]++
	}

	for _, l := range all[*db.Lesson](t, store) {
		got[l.Status]++
		got["occurrences"] += l.Occurrences
	}

	want := map[string]int{
		"memory": 40, "skill": 1, "proposal": 8, "lesson": 25, "episode": 12, "session": 2,
		"observation": 7, "project": 2, "config": 3,
		"in preferences": 7, "in project-notes": 6,
		"in rules": 17, "in workflows": 10,
		"type policy": 6, "type preference": 7,
		"type project-note": 6, "type rule": 11, "type skill-trigger": 3, "type workflow": 7,
		"critical": 12, "note": 10, "standard": 18, "scope global": 20, "scope project": 20,
		"approved":      40,
		"inbox pending": 2, "inbox approved": 4, "inbox rejected": 2, "occurrences": 37,
		"archived": 1, "captured": 22, "proposed": 2,
	}
	if !maps.Equal(got, want) || len(report.Warnings) > 0 || report.SecretsRemoved > 0 {
		t.Errorf("%v\n%+v", got, report)
	}

	if at := get[*db.Proposal](t, store,
		"policy_20261225084152_9a7633").DecidedAt.String(); at != "2026-12-25T08:41:53.475Z" {
		t.Errorf("rejected at %s", at)
	}
	load(t, store, "../fixtures/store", ingest.Counts{Unchanged: 100})
}

func TestFlatLayout(t *testing.T) {
	store := storetest.Open(t)
	load(t, store, "../fixtures/flat-store", ingest.Counts{Added: 3})
	load(t, store, "../fixtures/flat-store", ingest.Counts{Unchanged: 3})
	m := get[*db.Memory](t, store, "small-commits")
	if !slices.Equal(m.Tags, []string{"git", "review"}) || m.CreatedAt.String() != "2026-02-03T09:30:00.000Z" ||
		m.Source.Channel != "migration" {
		t.Errorf("%+v", m)
	}
	if m := get[*db.Memory](t, store, "release-steps"); m.Type != db.TypeWorkflow {
		t.Errorf("%+v", m)
	}

	// The npm tool shows only what says that it is approved.
	if out := read(t, save(t, store, t.TempDir()), rules); strings.Count(out, `"status": "approved"`) != 2 {
		t.Error(out)
	}
}

func TestCurrentFilesWinOverFlatLeftovers(t *testing.T) {
	store := storetest.Open(t)
	dir := files{
		rules:               `[{"id":"a","text":"Current."},{"id":"rule_1","text":"Had no id."}]`,
		"source/rules.json": `[{"id":"a","text":"Stale."},{"text":"Had no id."},{"id":"b","text":"Never migrated."}]`,
	}.folder(t)
	load(t, store, dir, ingest.Counts{Added: 3, Skipped: 2})
	load(t, store, dir, ingest.Counts{Unchanged: 3, Skipped: 2})
	inForce(t, store, "Current.", "Had no id.", "Never migrated.")
}

func TestQuirksAreKeptWithAWarning(t *testing.T) {
	store := storetest.Open(t)
	report := load(t, store, files{
		"source/memories/team.json": `[{"id":"a","type":"tip","scope":"team","level":"urgent","text":"Cut \ud83d","owner":1,"source":{"host":"x"}},
			{"id":"b","text":"` + strings.Repeat("long ", 1000) +
			`","owner":2,"createdAt":"01/02/2026"}, {"id":"c","text":true}]`,
		lessons:                     `[{"id":"l1","errorSignature":"E","fingerprint":"f"},{"id":"l2","errorSignature":"E","fingerprint":"f"}]`,
		"episodes/archive/e1.json":  `{"id":"e1","title":"In the archive","text":"x"}`,
		"episodes/archive/._e.json": "\x00\x05 a file that macOS leaves",
		"episodes/index.json":       `{"episodes":[{"id":"gone","title":"Only in the index"},{"id":"e1","title":"Stale`,
		"runtime/sessions/s.jsonl":  "",
		"logs/approvals.jsonl":      "{\"at\":\n",
	}.folder(t), ingest.Counts{Added: 6})

	for words, count := range map[string]int{
		`type "tip"`: 1, "counts as global": 1, `level "urgent"`: 1, "surrogate": 1, `field "owner"`: 2,
		`field "source.host"`: 1, "more than 4000": 1, "unambiguous date": 1, "fingerprint": 1,
		"log of decisions": 1,
	} {
		warned(t, report, words, count)
	}

	if m := get[*db.Memory](t, store, "a"); m.Text != "Cut \uFFFD" || m.Bucket != "team" || m.Scope != "team" {
		t.Errorf("%+v", m)
	}
	if episodes := all[*db.Episode](t, store); len(episodes) != 1 || episodes[0].Title != "In the archive" {
		t.Errorf("%+v", episodes)
	}
}

func TestListsInAnyWrapping(t *testing.T) {
	const a, b = `{"id":"a","text":"One."}`, `{"id":"b","text":"Two."}`
	for _, content := range []string{
		"[" + a + "," + b + "]", a + "\n\n" + b + "\n", `{"count":2,"meta":{"by":"x"},"items":[` + a + "," + b + "]}",
		`{"a":{"text":"One."},"b":{"text":"Two."}}`, `{"data":{"rules":[` + a + `],"more":[` + b + "]}}",
	} {
		for _, name := range []string{"", rules} {
			store := storetest.Open(t)
			load(t, store, filepath.Join(files{rules: content}.folder(t), name), ingest.Counts{Added: 2})
			if m := get[*db.Memory](t, store, "b"); m.Text != "Two." {
				t.Errorf("%s: %+v", content, m)
			}
		}
	}
}

func TestOneFileOfMixedKinds(t *testing.T) {
	want := map[db.Kind]ingest.Counts{
		db.KindMemory:   {Added: 1},
		db.KindProposal: {Added: 1},
		db.KindLesson:   {Added: 1},
		db.KindEpisode:  {Added: 1},
	}

	if report := load(t, storetest.Open(t), "../fixtures/mixed.jsonl",
		ingest.Counts{Added: 4}); !maps.Equal(report.Kinds, want) {
		t.Errorf("%+v", report.Kinds)
	}

	for file, kind := range map[string]db.Kind{
		"source/policies/policies.json":                          db.KindConfig,
		"config.json":                                            db.KindConfig,
		"source/projects/projects.json":                          db.KindProject,
		"source/memories/skills.json":                            db.KindSkill,
		"inbox/rejected/policy_20261225084152_9a7633.json":       db.KindProposal,
		"runtime/sessions/session_20261225084310_2dd142b7.json":  db.KindSession,
		"runtime/sessions/session_20261225084310_2dd142b7.jsonl": db.KindObservation,
	} {
		report, err := try(t, storetest.Open(t), ingest.JSONOptions{Path: "../fixtures/store/" + file})
		if err != nil || len(report.Kinds) != 1 || report.Kinds[kind].Added == 0 {
			t.Errorf("%s: %+v, %v", file, report.Kinds, err)
		}
	}
}

func TestOneFaultStopsEverything(t *testing.T) {
	const good = `{"id":"l","errorSignature":"E"}`
	for _, c := range []struct {
		file, content, want string
		salvaged            int
	}{
		{lessons, "", ":1:1: the file is empty", 0},
		{lessons, "[" + good + ",\n{\"id\":", ":2:7: the file is cut off", 1},
		{lessons, "[" + good, ":1:33: the file is cut off", 1},
		{lessons, "[null,\n" + good + "]", ":1:2: expected an object, found null", 1},
		{
			lessons,
			good + "\n{\"id\":\"cut\n" + `{"id":"m","errorSignature":"F"}`,
			":2:11: invalid character '\\n' in string",
			2,
		},
		{lessons, `{"tags":[]}` + "\n" + good, ":1:1: a failure lesson needs", 1},
		{"source/memories/x.json", `[{"id":"x"}]`, `:1:2: a memory or proposal needs a "text"`, 0},
		{"source/memories/x.json", `[{"text":"a","text":"b"}]`, `:1:2: the key "text" appears twice`, 0},
		{"episodes/archive/e.json", "{}", ":1:1: an episode needs a text", 0},
		{"episodes/archive/e.json", "[]", ":1:1: the file holds no records", 0},
		{"source/policies/policies.json", "[]", ":1:1: expected an object, found a list", 0},
	} {
		store := storetest.Open(t)
		dir := files{rules: `[{"id":"a","text":"Fine."}]`, c.file: c.content}.folder(t)
		_, err := try(t, store, ingest.JSONOptions{Path: dir})
		if !errors.Is(err, ingest.ErrInvalid) || !strings.Contains(err.Error(), filepath.Join(dir, c.file)+c.want) {
			t.Errorf("%q: %v, want %s", c.content, err, c.want)
		}

		inForce(t, store)
		report, err := try(t, store, ingest.JSONOptions{Path: dir, SkipInvalid: true})
		if err != nil || report.Counts != (ingest.Counts{Added: 1 + c.salvaged, Skipped: 1}) ||
			len(report.Invalid) != 1 {
			t.Errorf("%q with SkipInvalid: %+v, %v", c.content, report, err)
		}
	}
}

func TestSecretsGoAndPatternsForThemStay(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	const policies = `{"secretPatterns":["OPENAI_API_KEY\\s*=\\s*[\"'][^\"']+[\"']","AIza[0-9A-Za-z\\-_]{35}","sk-[A-Za-z0-9]{20,}","ghp_[A-Za-z0-9]{20,}","ACME-[0-9]{12}","internal_tok_9f"]}`

	store := storetest.Open(t)
	dir := files{
		"source/policies/policies.json": policies,
		rules: `[{"id":"a","text":"Use ` + token + `","tags":"x,<private>plum,plum</private>","extra":{"note":"` +
			token + `"}},
			{"id":"b","text":["One <private>a","plum</private>"]}]`,
	}.folder(t)

	if report := load(t, store, dir, ingest.Counts{Added: 3}); report.SecretsRemoved != 4 {
		t.Errorf("%d secrets removed", report.SecretsRemoved)
	}

	for _, m := range all[*db.Memory](t, store) {
		if stored := fmt.Sprintf("%+v", m); strings.Contains(stored, token) || strings.Contains(stored, "plum") {
			t.Error(stored)
		}
	}

	if got := string(get[*db.Config](t, store, db.ConfigPolicies).Body); got != policies {
		t.Error(got)
	}
	load(t, store, dir, ingest.Counts{Unchanged: 3})
	load(t, store, save(t, store, dir), ingest.Counts{Unchanged: 3})
}

func TestOrderSurvivesTheWorkers(t *testing.T) {
	var content strings.Builder
	var texts []string
	for i := range 1000 {
		texts = append(texts, fmt.Sprint("Rule ", i))
		fmt.Fprintf(&content, "{\"id\":\"%d\",\"text\":%q}\n", i%900, texts[i])
	}

	store := storetest.Open(t)
	dir := files{rules: content.String()}.folder(t)
	warned(t, load(t, store, dir, ingest.Counts{Added: 1000}), "one id", 100)
	load(t, store, dir, ingest.Counts{Unchanged: 1000})
	inForce(t, store, texts...)
}

// FuzzImport requires that whatever imports also exports, and then imports as unchanged.
func FuzzImport(f *testing.F) {
	f.Add(read(f, "../fixtures/mixed.jsonl"))
	f.Add(read(f, "../fixtures/flat-store/source/rules.json"))
	f.Add(`{"data":{"memories":{"../x":[{"id":"..","text":"a"},{"id":"..","text":"b"}],"skills":[{"id":"/","body":"b"}]},"observations":{"":[{"text":"c"}]}}}`)

	f.Fuzz(func(t *testing.T, content string) {
		store := storetest.Open(t)
		if _, err := try(t, store, ingest.JSONOptions{
			Path:        filepath.Join(files{"f": content}.folder(t), "f"),
			SkipInvalid: true,
		}); err != nil {
			if !strings.Contains(err.Error(), "schemaVersion") {
				t.Fatal(err)
			}
			return
		}

		if report, err := try(t, store, ingest.JSONOptions{Path: save(t, store, t.TempDir())}); err != nil || report.Changed() {
			t.Fatalf("%+v, %v", report, err)
		}
	})
}
