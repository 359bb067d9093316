package search_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/search"
)

func TestQueriesAsPeopleTypeThem(t *testing.T) {
	records := []db.Record{
		memory("cache", "The cache expires hourly."), memory("japanese", "明日は設定ファイルを直す"),
		memory("version", "Pin the linter to v4.12.7."), memory("other-version", "Node 12.7.4 is too old."),
		memory("symbols", "Import @acme/ui, not std::vec; see OPS-42."),
		memory("k8s", "Kubernetes manifests need a deployment review."),
		memory("hamlet", "To be or not to be."), memory("scrambled", "Hourly jobs: the lock expires, then the cache."),
	}
	inEveryIndexState(t, records, func(t *testing.T, w *world) {
		for query, want := range map[string]string{
			"when does the cache expire?": "cache scrambled", `"cache expires"`: "cache",
			`“THE CACHE  expires”`: "cache", `"caches expire"`: "",
			`hourly "the lock expires"`: "scrambled cache", "設定": "japanese",
			`"設定ファイル"`: "japanese",
			"4.12.7":   "version other-version", `"4.12.7"`: "version",
			"@acme/ui": "symbols", "std::vec": "symbols", "OPS-42": "symbols",
			"kuberntes":  "k8s",
			"kubernetse": "k8s", "manifets": "k8s", "deploymnet": "k8s", `"not to be"`: "hamlet",
			"be":      "hamlet",
			"giraffe": "", "": "", " ": "", "(": "", "*": "", `a"b`: "", `"`: "",
			`""`: "", `"*"`: "", "NEAR(x y)": "", "'; --": "", "terms:x": "", "\x00\xff": "",
		} {
			if got := w.find(query); got != want {
				t.Errorf("%q: got %q, want %q", query, got, want)
			}
		}
	})
}

func TestFiltersApplyBeforeTheCut(t *testing.T) {
	records := []db.Record{memory("wanted", "A long note that mentions the heron once among many other words.",
		critical)}
	for i := range 400 {
		records = append(records, memory(fmt.Sprint(i), fmt.Sprint("heron heron ", i)))
	}

	inEveryIndexState(t, records, func(t *testing.T, w *world) {
		if got := ids(w.search(search.Query{
			Text:   "heron",
			Filter: db.Filter{Level: db.LevelCritical},
		})); got != "wanted" {
			t.Errorf("got %q", got)
		}
	})
}

func TestCloseCallsAreAdjustedAndBetterMatchesNotBuried(t *testing.T) {
	const text = "Rotate the signing keys."

	w := newWorld(t)
	often := storetest.Lesson("often", "disk quota exceeded", "Prune.")
	often.Occurrences = 9

	w.put(&db.Project{ID: "here"}, &db.Project{ID: "there"},
		storetest.Lesson("a-once", "disk quota exceeded", "Prune."), often,
		memory("a-plain", text), memory("critical", text, critical), memory("here", text, inProject("here")),
		memory("recent", text, func(m *db.Memory) { m.CreatedAt = db.TimeOf(now) }),
		memory("better", "Rotate the webhook signing keys.", inProject("there"), func(m *db.Memory) {
			m.Level = db.LevelNote
		}))

	for query, want := range map[string]string{
		"rotate webhook keys": "better here critical recent a-plain",
		"quota":               "often a-once",
	} {
		if got := ids(w.search(search.Query{Text: query, Project: "here"})); got != want {
			t.Errorf("%q: got %q, want %q", query, got, want)
		}
	}
}

func TestDatesInTheQuery(t *testing.T) {
	records := []db.Record{episode("march", "2025-03-03", "We changed the retry policy."),
		episode("may", "2026-05-08", "We changed the retry policy."),
		episode("yesterday", "2026-06-14", "We changed the retry policy.")}
	for i := range 200 {
		records = append(records, episode(fmt.Sprint(i), "2024-10-20", "Retry policy, retry policy."))
	}

	inEveryIndexState(t, records, func(t *testing.T, w *world) {
		for when, want := range map[string]string{
			"on 3 March 2025": "march", "on March 3rd, 2025": "march", "2025-03-03": "march",
			"in 2025": "march", "in May 2026": "may", "in May": "may", "on 8 May": "may",
			"08.05.2026": "may", "yesterday": "yesterday", "last week": "yesterday",
		} {
			if got := w.search(search.Query{Text: "retry policy " + when})[0].Record.RecordID(); got != want {
				t.Errorf("%s: got %s, want %s", when, got, want)
			}
		}
	})
}

func TestSynonymsWorkBothWays(t *testing.T) {
	w := newWorld(t)
	w.put(memory("long", "Postgres listens on 5544."), memory("short", "Dump pg nightly."),
		memory("phrase", "Continuous integration is slow."))
	storetest.Update(t, w.store, func(tx *db.Tx) error {
		return errors.Join(tx.PutSynonym(db.Synonym{Word: "pg", Meaning: "postgres"}), tx.PutSynonym(db.Synonym{
			Word:    "CI",
			Meaning: "continuous integration",
		}))
	})

	for query, want := range map[string]string{"pg": "short long", "postgres": "long short", "ci": "phrase"} {
		if got := w.find(query); got != want {
			t.Errorf("%q: got %q, want %q", query, got, want)
		}
	}
}

func TestHugeEpisodeIsSearchableToItsEnd(t *testing.T) {
	w := newWorld(t)
	line := "assistant: the build went through and nothing else happened\n"
	w.put(episode("huge", "2026-01-01", strings.Repeat(line, 10<<20/len(line))+"user: remember the quokka\n"),
		episode("long", "2026-01-01", strings.Repeat(line, 600)+"user: and the wombat\n"))
	if found := w.search(search.Query{Text: "quokka"}); ids(found) != "huge" || !found[0].Partial ||
		found[0].Snippet != "user: remember the quokka" {
		t.Errorf("got %q", ids(found))
	}
	if found := w.search(search.Query{Text: "wombat"}); ids(found) != "long" ||
		len(found[0].Record.(*db.Episode).Text) < 600*len(line) {
		t.Error("an episode of a few parts should come back whole")
	}

	if got := w.find("build"); got != "huge long" && got != "long huge" {
		t.Errorf("each episode should be listed once: %q", got)
	}
}

func TestSnippetHighlightsTheMatch(t *testing.T) {
	w := newWorld(t)
	w.put(episode("e", "2026-01-01", "intro\n"+strings.Repeat("żółw padding ", 30)+
		"the\tDeadlocks in parseConfig \x1b[31m came back "+strings.Repeat("tail ", 20)))
	found := w.search(search.Query{Text: "deadlock parseConfig"})[0]
	var marked []string
	for _, h := range found.Highlights {
		marked = append(marked, found.Snippet[h[0]:h[1]])
	}
	if !slices.Equal(marked, []string{"Deadlocks", "parseConfig"}) || len(found.Snippet) > 320 ||
		strings.ContainsAny(found.Snippet, "\x1b\t\n") {
		t.Errorf("marked %q in %q", marked, found.Snippet)
	}
}

func TestExplanation(t *testing.T) {
	w := newWorld(t)
	w.put(memory("both", "Kubernetes ingress", critical), memory("one", "Ingress only"))
	answer, err := w.engine.Search(t.Context(), search.Query{Text: "kuberntes ingress", Limit: 1, Explain: true})
	if err != nil {
		t.Fatal(err)
	}

	all := fmt.Sprint(answer.Results[0].Why, *answer.Explanation)
	for _, want := range []string{
		"whole text +", "critical ×1.05", "kubernet, typo", "FTS5 alone", "one", "past the limit",
	} {
		if !strings.Contains(all, want) {
			t.Errorf("no %q in %s", want, all)
		}
	}
}

func TestFailuresTellSameFromRelated(t *testing.T) {
	missing := func(module string) string {
		return "Traceback (most recent call last):\n  File \"/srv/app/main.py\", line 3, in <module>\nModuleNotFoundError: No module named '" +
			module + "'\n"
	}
	records := []db.Record{storetest.Lesson("yaml", missing("yaml"), "Install PyYAML."),
		storetest.Lesson("attr", missing("attr"), "Install attrs."),
		storetest.Lesson("port", "Error: listen EADDRINUSE: address already in use :::3000", "Stop the old server.")}
	noise := strings.Repeat("Downloading package 17 of 9000 from the mirror ... done\n", 5<<20/112)

	inEveryIndexState(t, records, func(t *testing.T, w *world) {
		for log, want := range map[string]string{
			strings.ReplaceAll(missing("yaml"), "/srv/app", "/home/dev/x"): "yaml same, attr related",
			noise + missing("attr") + noise:                                "attr same, yaml related",
			missing("toml"):                                                "attr related, yaml related",
			"fatal: not a git repository\nmake: *** [all] Error 128":       "",
			"old server": "port related",
		} {
			answer, err := w.engine.Failures(t.Context(), search.Query{Text: log})
			if err != nil {
				t.Fatal(err)
			}

			var got []string
			for _, r := range answer.Results {
				got = append(got, r.Record.RecordID()+" "+string(r.Match))
			}
			if strings.Join(got, ", ") != want {
				t.Errorf("%.60q: got %q, want %q", log, got, want)
			}
		}
	})
}

func TestSearchAgreesWithTheTablesWhateverHappensToTheIndex(t *testing.T) {
	words := strings.Fields("otter heron walrus lemur gecko bison")
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(t)
		texts := map[string]string{}
		folder := filepath.Join(w.store.Home(), "bleve")

		for step := range 120 {
			id := fmt.Sprint(random.IntN(25))
			word := words[random.IntN(len(words))]
			switch action := random.IntN(20); {
			case action < 11:
				texts[id] = word + " " + words[random.IntN(len(words))]
				w.put(memory(id, texts[id]))
			case action < 14 && texts[id] != "":
				delete(texts, id)
				storetest.Update(t, w.store, func(tx *db.Tx) error { return tx.Forget(db.KindMemory, id) })
			case action < 19:
				w.refresh()
			default:
				files, _ := filepath.Glob(filepath.Join(folder, "*", "*"))
				if len(files) > 0 {
					victim := files[random.IntN(len(files))]
					content, _ := os.ReadFile(victim)
					if err := os.WriteFile(victim, []byte(strings.Repeat("x", len(content)*random.IntN(2))),
						0o600); err != nil {
						t.Fatal(err)
					}
				}
			}

			var want []string
			for id, text := range texts {
				if strings.Contains(text, word) {
					want = append(want, id)
				}
			}

			got := strings.Fields(ids(w.search(search.Query{Text: word, Limit: 100})))
			slices.Sort(got)
			if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				t.Fatalf("seed %d, step %d, %s: got %v, want %v", seed, step, word, got, want)
			}
		}
	}
}

func FuzzQuery(f *testing.F) {
	w := newWorld(f)
	w.put(memory("m", "The cache expires hourly 設定."), storetest.Lesson("l", "panic: cache is nil", "Make it."),
		episode("e", "2026-05-08", "user: cache?\nassistant: yes"))
	w.refresh()
	for _, seed := range []string{`"cache`, "when on 31 February 2026", "cahce 設", "a\nb\"c\"", "\xf0\x9f", `"設"`} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, text string) {
		_, err := w.engine.Search(t.Context(), search.Query{Text: text, Explain: true})
		_, failuresErr := w.engine.Failures(t.Context(), search.Query{Text: text})
		c, contextErr := w.engine.Context(t.Context(), search.ContextQuery{Text: text, Budget: 40})
		err = errors.Join(err, failuresErr, contextErr)
		if err != nil || c.Tokens > 40 {
			t.Fatalf("%v, %+v", err, c)
		}
	})
}

func TestAFewEpisodesWithCommonWordsDoNotBeatTheMemoryThatHasAll(t *testing.T) {
	records := []db.Record{&db.Episode{
		ID:   "long",
		Text: strings.Repeat("We talked for a while.\n", 3000) + "The queue service.",
	}}
	for i := range 80 {
		records = append(records, storetest.Memory(fmt.Sprint("rule_", i),
			fmt.Sprintf("The queue service of tenant t%d is shared.", i)))
	}

	inEveryIndexState(t, records, func(t *testing.T, w *world) {
		answer, err := w.engine.Search(t.Context(), search.Query{Text: "queue service 57"})
		if err != nil || answer.Results[0].Record.RecordID() != "rule_57" {
			t.Errorf("%+v, %v", answer.Results[0], err)
		}
	})
}
