package web

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/kernel"
	"agent-kernel/search/vectors"
)

func pageOfStore(t testing.TB, store *db.Store) *UI {
	return pageWithoutUpkeep(kernel.Options{Home: store.Home(), Dir: t.TempDir()})
}

// pageWithoutUpkeep starts nothing in the background, which could write while the test's folder is removed.
func pageWithoutUpkeep(options kernel.Options) *UI {
	page := NewUI(options)
	page.Close()
	return page
}

func titledLesson(id, output, fix string) *db.Lesson {
	lesson := storetest.Lesson(id, output, fix)
	lesson.ErrorSignature = output
	return lesson
}

// wantPage checks that a page holds each text, or lacks it if it starts with "!".
func wantPage(t *testing.T, page *UI, path string, texts ...string) {
	t.Helper()
	w := ask(page, "GET "+path, "")
	for _, text := range texts {
		text, isUnwanted := strings.CutPrefix(text, "!")
		if w.Code != http.StatusOK || strings.Contains(w.Body.String(), text) == isUnwanted {
			t.Errorf("%s: %d; holding %q should be %t:\n%.6000s", path, w.Code, text, !isUnwanted, w.Body)
		}
	}
}

func daysAgo(days int) db.Time { return db.TimeOf(time.Now().AddDate(0, 0, -days)) }

func TestTheFirstPageIsTheInboxOnlyWhileSomethingWaits(t *testing.T) {
	empty := pageOfStore(t, storetest.Open(t))
	wantPage(t, empty, "/", "<h1>Overview", "enforce install")
	wantPage(t, empty, "/inbox", "<h1>Inbox")
	wantPage(t, empty, "/sessions", "No sessions yet")

	filled := pageWithoutUpkeep(filledStore(t))
	wantPage(t, filled, "/", "<h1>Inbox")
	for _, days := range []string{"", "0", "-3", "1", "soon", "99999999999"} {
		wantPage(t, filled, "/overview?days="+days, "<h1>Overview")
	}
}

func TestTheOverviewAndASessionShowWhatWasTold(t *testing.T) {
	store := storetest.Open(t)
	storetest.Put(t, store,
		storetest.Memory("rule_told", "Use pnpm "+hostile), storetest.Memory("rule_silent", "Caption charts."),
		titledLesson("failure_lesson_1", "Error: no driver", "Install the driver."),
		&db.Session{ID: "new", AgentID: "codex", StartedAt: daysAgo(1)},
		&db.Session{ID: "old", AgentID: "claude", StartedAt: daysAgo(20)},
		&db.Observation{ID: "obs_1", SessionID: "new", Type: "user_prompt", Text: "Add a column", Timestamp: daysAgo(1)},
		&db.Observation{ID: "obs_2", SessionID: "new", Type: "command_run", Command: "ls -la", Timestamp: daysAgo(1)})
	for i, telling := range []db.Telling{
		{SessionID: "old", At: daysAgo(20), About: db.AboutMistakes, Records: []string{"failure_lesson_1"}, Tokens: 1000},
		{SessionID: "new", At: daysAgo(1), About: db.AboutRules, Moment: "prompt", Records: []string{"rule_told", "rule_gone"}, Tokens: 234},
	} {
		storetest.Update(t, store, func(tx *db.Tx) error { return tx.AddTelling(fmt.Sprint(i), telling) })
	}
	page := pageOfStore(t, store)

	wantPage(t, page, "/overview", "<dd>1,234</dd>", "1 told in advance and not made", "Error: no driver",
		"never fired <span>1<", "Caption charts.", "!<script>")
	wantPage(t, page, "/overview?days=7", "<dd>234</dd>", "!Error: no driver")
	wantPage(t, page, "/lesson?id=failure_lesson_1", "Fix: Install the driver.", "told in advance</dt><dd>1<")
	wantPage(t, page, "/sessions?agent=codex", "Add a column", "234 tokens", "!id=old")
	wantPage(t, page, "/sessions?days=7", "id=new", "!id=old")
	wantPage(t, page, "/session?id=new", "Add a column", "at the prompt", "Use pnpm &lt;script", "1 more", "!ls -la")
	wantPage(t, page, "/session?id=new&all=on", "ls -la")
	want(t, ask(page, "GET /session?id=missing", ""), http.StatusNotFound, "missing")
}

func TestFiltersNarrowLessonsAndEpisodes(t *testing.T) {
	store := storetest.Open(t)
	muted := titledLesson("failure_lesson_1", "Error: the port is taken", "Free it.")
	muted.Status = db.StatusRejected
	muted.Project = "shop"
	storetest.Put(t, store, muted, titledLesson("failure_lesson_2", "Error: no driver", "Install it."),
		&db.Episode{ID: "episode_1", Title: "Caching", Text: "About redis.", Agent: "codex", CreatedAt: daysAgo(40)},
		&db.Episode{ID: "episode_2", Title: "Billing", Text: "About cents.", Agent: "claude", CreatedAt: daysAgo(2)})
	page := pageOfStore(t, store)

	for _, filter := range []string{"status=rejected", "project=shop", "q=port", "q=error&status=rejected"} {
		wantPage(t, page, "/lessons?"+filter, "port is taken", "!no driver")
	}
	for _, filter := range []string{"agent=claude", "days=7", "q=cents"} {
		wantPage(t, page, "/episodes?"+filter, "Billing", "!Caching")
	}
	wantPage(t, page, "/episodes?agent=codex&days=7", "Nothing passes", "!No episodes yet")
}

func TestTheGuardLogShowsTheOffendingPart(t *testing.T) {
	store := storetest.Open(t)
	filler := strings.Repeat("echo é && ", 500)
	for level, request := range map[rules.Level][]string{
		rules.Deny: {filler + "git reset --hard && " + filler + "rm -rf ~", "git reset --hard", "rm -rf ~"},
		rules.Warn: {`git "clean" -f`, "git clean -f"},
	} {
		var findings []rules.Finding
		for _, part := range request[1:] {
			findings = append(findings, rules.Finding{Level: level, Rule: "rule." + level.String(), Part: part})
		}
		encoded, _ := json.Marshal(findings)
		storetest.Update(t, store, func(tx *db.Tx) error {
			return tx.AddGuardRequest(&db.GuardRequest{Action: request[0], Level: level.String(), Findings: encoded})
		})
	}
	page := pageOfStore(t, store)

	wantPage(t, page, "/guard", "<mark>git reset --hard</mark> &amp;&amp; echo", "<mark>rm -rf ~</mark>",
		"<mark>git clean -f</mark>", "Whole command")
	for _, filter := range []string{"status=warn", "q=CLEAN", "q=rule.warn"} {
		wantPage(t, page, "/guard?"+filter, "git clean", "!git reset")
	}
	wantPage(t, page, "/guard?q=%25", "Nothing passes")
}

func TestAHitShowsAMemorysTextAndAReasonInWords(t *testing.T) {
	store := storetest.Open(t)
	memory := storetest.Memory("rule_1", "Round half to even.\nAuditors ask for it.")
	memory.Files = []string{"billing/invoices.go"}
	memory.Tags = []string{"money", "half"}
	storetest.Put(t, store, memory, storetest.Memory("rule_2", strings.Repeat("Keep it plain. ", 90)+"Mind the walrus."))
	page := pageOfStore(t, store)

	for _, query := range []string{"invoices.go", "money", "half"} {
		wantPage(t, page, "/search?q="+query, "to even. Auditors ask for it.")
	}
	wantPage(t, page, "/search?q=auditors+money", "<mark>Auditors</mark> ask", "<summary>mentions ")
	wantPage(t, page, "/search?q=walrus", "<mark>walrus</mark>", "Whole text")
	wantPage(t, page, "/context?q=walrus&budget=50&files=web/app.js", "Left out", "Round half to even.")
}

func TestAnEmptySearchSaysWhetherMeaningCounted(t *testing.T) {
	store := storetest.Open(t)
	page := pageOfStore(t, store)
	wantPage(t, page, "/search?q=zebra", "Search goes by words")

	if err := vectors.New(store, nil).SwitchOn(vectors.Setting{Folder: t.TempDir(), Fingerprint: "model"}); err != nil {
		t.Fatal(err)
	}
	wantPage(t, page, "/search?q=zebra", "close to their meaning", "!Search goes by words")
}

func TestARepeatedPromptIsMarkedBeforeItsReply(t *testing.T) {
	const text = "user: Go on.\nassistant: One.\nuser: Go on.\nassistant: Two.\nuser: Go on."
	marks := findQuotes(text, []string{"Go on.", "Two.", "gone", ""})
	if fmt.Sprint(marks) != "[[35 41] [53 57]]" {
		t.Errorf("got %v", marks)
	}
}

func TestPagesHoldEveryTurnAndCutOnlyThoseThatAreTooLong(t *testing.T) {
	const size = 60
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var text, spoken string
		var short []string
		for range random.IntN(12) {
			said := strings.Repeat([]string{"é", "word ", "Error: x\n"}[random.IntN(3)], random.IntN(40)) + "\n"
			text += []string{"user: ", "assistant: ", "tool: "}[random.IntN(3)] + said
			spoken += said
			if len(said) <= size {
				short = append(short, said)
			}
		}

		shown := ""
		for _, page := range pagesOfTurns(text, size) {
			for _, turn := range page {
				part := text[turn.Start:turn.End]
				shown += part
				if len(short) > 0 && part == short[0] {
					short = short[1:]
				}
				if !utf8.ValidString(part) || turn.End-page[0].Start > size+utf8.UTFMax {
					t.Fatalf("%q has the part %q", text, part)
				}
			}
		}
		if shown != spoken || len(short) > 0 {
			t.Fatalf("%q is shown as %q, without the whole turns %q", text, shown, short)
		}
	}
}

func BenchmarkReadingPages(b *testing.B) {
	store := storetest.Open(b)
	storetest.Update(b, store, func(tx *db.Tx) error {
		for i := range 100_000 {
			rule := fmt.Sprint("rule_", i%5000*10)
			lesson := fmt.Sprint("failure_lesson_", i%3000*10+1)
			session := fmt.Sprint("session_", i/10)
			at := daysAgo(i / 10 % 30)

			var record db.Record = &db.Episode{ID: fmt.Sprint("episode_", i), Text: "A talk.", CreatedAt: at}
			telling := db.Telling{SessionID: session, At: at, About: db.AboutRules, Records: []string{rule}, Tokens: 90}
			switch i % 10 {
			case 0:
				record = storetest.Memory(fmt.Sprint("rule_", i), fmt.Sprint("Keep queue ", i))
			case 1, 2, 3:
				record = storetest.Lesson(fmt.Sprint("failure_lesson_", i), fmt.Sprint("Error: no module m", i), "Add it.")
				telling.About = db.AboutRemedy
				telling.Records = []string{lesson}
			case 4:
				record = &db.Session{ID: session, AgentID: "codex", StartedAt: at}
			}
			if err := kernel.FirstError(tx.Put(record), tx.AddTelling(fmt.Sprint(i), telling)); err != nil {
				return err
			}
		}
		return nil
	})

	page := pageOfStore(b, store)
	for _, path := range []string{"overview", "sessions", "session?id=session_7", "lessons", "lesson?id=failure_lesson_11", "episodes"} {
		b.Run(path, func(b *testing.B) {
			for b.Loop() {
				if w := ask(page, "GET /"+path, ""); w.Code != http.StatusOK {
					b.Fatal(w.Body)
				}
			}
		})
	}
}
