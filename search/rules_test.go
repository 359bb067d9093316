package search_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/search"
)

// ruleBook is a small project's rules, of the kinds that real ones have.
func ruleBook() []db.Record {
	return append(many(40, "Layout: `pkg%d/` contains the helpers of that part of the server."),
		memory("pnpm", "Use pnpm, never npm."),
		memory("timers", "Testing: Never sleep; advance the clock with `vi.useFakeTimers()`."),
		memory("props", "Vue: Never reach into the store from a child; pass `props`."),
		memory("wrap", "Go: Wrap each error with `fmt.Errorf`."),
		memory("subject", "Commits: Keep the subject under 50 characters, as `area: change`."),
		memory("spelling", "Use UK spelling.", naming("docs/**")),
		memory("invoices", "Billing: An invoice is immutable once issued."),
	)
}

func sortedIDs(results []search.Result) string {
	return strings.Join(slices.Sorted(strings.FieldsSeq(ids(results))), " ")
}

func TestAllRulesAreGivenIfTheyFit(t *testing.T) {
	w := newWorld(t)
	w.put(ruleBook()...)

	roomy := w.context(search.ContextQuery{Text: "void an invoice", Budget: 5000})
	if len(roomy.Rules) != 47 || roomy.Rules[0].Record.RecordID() != "invoices" ||
		!strings.Contains(roomy.Text, "Use UK spelling. [spelling; for docs/**]") {
		t.Fatalf("got:\n%s", roomy.Text)
	}

	tight := w.context(search.ContextQuery{Text: "void an invoice", Budget: roomy.Tokens - 1})
	if len(tight.Rules) != 47 || !strings.Contains(tight.Text, "Use UK spelling. [for docs/**]") {
		t.Errorf("the ids should go before a rule does:\n%s", tight.Text)
	}
	if exact := w.context(search.ContextQuery{Text: "void an invoice", Budget: tight.Tokens}); exact.Text != tight.Text {
		t.Errorf("with no token to spare:\n%s", exact.Text)
	}
}

func TestRulesAreRankedByTheKindOfFileAndWork(t *testing.T) {
	w := newWorld(t)
	w.put(ruleBook()...)

	for _, c := range []struct{ text, file, first string }{
		{"round the total", "src/cart.test.ts", "timers"},
		{"round the total", "web/Cart.vue", "props"},
		{"round the total", "cart/total.go", "wrap"},
		{"explain rounding", "docs/cart.md", "spelling"},
		{"the cart's spec is flaky", "", "timers"},
		{"push this", "", "subject"},
	} {
		got := w.context(search.ContextQuery{Text: c.text, Files: strings.Fields(c.file), Budget: 120})
		if got.Rules[0].Record.RecordID() != c.first || got.Tokens < 100 {
			t.Errorf("%q in %q: want %s first and the budget used, got:\n%s", c.text, c.file, c.first, got.Text)
		}
		if c.file != "" && c.first != "spelling" && strings.Contains(got.Text, "UK") {
			t.Errorf("a rule for other files is given for %s", c.file)
		}
	}
}

func TestAmongThousandsOnlyAMatchOrACriticalRuleIsGiven(t *testing.T) {
	w := newWorld(t)
	w.put(many(search.MaxRuleBook+1, "CSS: use grid area %d for the list of cards.")...)
	w.put(memory("keys", "Never print a key.", critical))

	c := w.context(search.ContextQuery{Text: "Please write a SQL query that we can use to list overdue invoices"})
	if ids(c.Rules) != "keys" || !c.IsTooCrowded {
		t.Errorf("got:\n%s", c.Text)
	}
	if c := w.context(search.ContextQuery{Text: "grid area"}); len(c.Rules) < 20 || c.IsTooCrowded {
		t.Errorf("got:\n%s", c.Text)
	}
}

func TestAProjectsRulesStandAmongThousandsOfNotes(t *testing.T) {
	isNote := func(m *db.Memory) { m.Type = db.TypeProjectNote }
	w := newWorld(t)
	w.put(&db.Project{ID: "p"}, memory("pnpm", "Use pnpm, never npm.", inProject("p")))
	w.put(many(search.MaxRuleBook+1, "Saw thing %d.", inProject("p"), isNote)...)

	for _, focus := range []search.Focus{search.FocusAll, search.FocusStanding} {
		if c := w.context(search.ContextQuery{Text: "add a dependency", Project: "p", Focus: focus}); ids(c.Rules) != "pnpm" {
			t.Errorf("focus %d:\n%s", focus, c.Text)
		}
	}
}

func TestAdviceIsOnlyWhatTheTaskCallsFor(t *testing.T) {
	w := newWorld(t)
	w.put(ruleBook()...)

	for _, c := range []struct{ text, file, want string }{
		{"the test waits 5 seconds", "", "timers"},
		{"reword the docs", "", "spelling"},
		{"let users change an invoice", "", "invoices"},
		{"my train is late, so take your time", "", ""},
		{"", "cart/total.go", "pnpm wrap"},
		{"", "docs/cart.md", "spelling"},
		{"", "src/billing/rates.csv", "invoices"},
		{"", "logo.png", ""},
		{"", "/elsewhere/total.go", ""},
	} {
		got := w.context(search.ContextQuery{Text: c.text, Files: strings.Fields(c.file), Focus: search.FocusAdvice})
		if sortedIDs(got.Rules) != c.want {
			t.Errorf("%q in %q: want %q, got:\n%s", c.text, c.file, c.want, got.Text)
		}
	}
}

func TestStandingRulesKeepToTheirBytesAndPutOrdersFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	w := newWorld(t)
	w.put(ruleBook()...)

	for range 40 {
		room := 500 + random.IntN(3000)
		c := w.context(search.ContextQuery{Focus: search.FocusStanding, Budget: 3000, MaxBytes: room})
		shown := fmt.Sprint(" ", ids(c.Rules), " ")
		if len(c.Text) > room || len(c.Rules)+c.Untold != 47 || strings.Contains(shown, " spelling ") ||
			!strings.Contains(shown, " pnpm ") || !strings.Contains(shown, " subject ") {
			t.Fatalf("in %d bytes, with %d untold:\n%s", room, c.Untold, c.Text)
		}
	}
}

func TestAPromptOfTaskWordsDrawsNothingFromAnArchive(t *testing.T) {
	w := newWorld(t)
	w.put(many(search.MaxRuleBook+1, "Record each change to table%d in its audit log.")...)

	if told := w.context(search.ContextQuery{Text: "what did you just change?", Focus: search.FocusAdvice}); told.Text != "" {
		t.Errorf("got:\n%s", told.Text)
	}
}

func TestReasonsAreInAPersonsWords(t *testing.T) {
	w := newWorld(t)
	w.put(ruleBook()...)

	packed := w.context(search.ContextQuery{Text: "explain an invoice", Files: []string{"docs/a.md"}, Budget: 150, Explain: true})
	reasons := map[string][]string{}
	for _, rule := range packed.Rules {
		reasons[rule.Record.RecordID()] = rule.Reasons
	}

	if !slices.Contains(reasons["invoices"], "mentions invoice") || !slices.Contains(reasons["spelling"], "names this file") {
		t.Errorf("got %q", reasons)
	}
	if left := packed.Explanation.LeftOut; len(left) == 0 || !strings.Contains(left[0].Text, "Layout") {
		t.Errorf("what was left out lacks its text: %+v", left)
	}
}
