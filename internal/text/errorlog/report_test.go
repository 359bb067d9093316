package errorlog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"agent-kernel/internal/text/errorlog"
)

func TestSignatureIgnoresRepeatsAndOrder(t *testing.T) {
	const failure = " ERROR could not reach the payment gateway\n"
	var repeated strings.Builder
	for i := range 50 {
		repeated.WriteString(time.Unix(1_800_000_000+int64(i)*86_461, 0).UTC().Format(time.DateTime) + failure)
	}
	if signature(repeated.String()) != signature(failure) {
		t.Error("repeats change the signature")
	}

	const a, b = "--- FAIL: TestA (0.1s)\n    a_test.go:1: no rows\n", "--- FAIL: TestB (0.1s)\n    b_test.go:2: bad total\n"
	if signature(a+b) != signature(b+a) {
		t.Error("the order of tests changes the signature")
	}
}

func TestSignaturesDiffer(t *testing.T) {
	seen := map[string]string{"": "a blank log"}
	for _, log := range []string{
		`ERROR: relation "entries" already exists`, "ERROR: permission denied for schema public",
		"a.go:1:1: undefined: Config", "a.go:1:1: undefined: config",
		"a.go:1:1: undefined: config\na.go:2:1: undefined: other",
		"expected 1999 to equal 2000", "expected 3 to equal 4", "exit status 1", "exit status 137",
		"error TS2322: bad type", "error TS2345: bad type", "404", "500", "???", "ok 1 - fine", "build failed",
		"No lock file found\nthe moon is too bright", "No lock file found\nthe tide is too low",
	} {
		if other, ok := seen[signature(log)]; ok {
			t.Errorf("%q has the signature of %q", log, other)
		}
		seen[signature(log)] = log
	}

	if got := signature(" \x1b[0m\n\t"); got != "" {
		t.Errorf("a blank log has the signature %q", got)
	}
}

func drawRun(t *rapid.T) run {
	return run{
		folder: rapid.StringMatching(`(/[a-z][a-z0-9_-]{1,9}){2,4}`).Draw(t, "folder"),
		file:   rapid.SampledFrom([]string{"app", "cli", "worker", "sync_rows"}).Draw(t, "file"),
		number: rapid.IntRange(10, 999).Draw(t, "number"),
		id:     rapid.Uint64Range(1<<40, 1<<48-1).Draw(t, "id"),
		at:     time.Unix(rapid.Int64Range(1e9, 4e9).Draw(t, "time"), 0).UTC(),
	}
}

func TestVolatileChangesKeepTheSignature(t *testing.T) {
	samples := loadSamples(t)
	rapid.Check(t, func(t *rapid.T) {
		r := drawRun(t)
		around := rapid.SampledFrom(surroundings()).Draw(t, "surrounding")
		for _, s := range samples {
			if log := around.wrap(s.render(s.subjects[0], r)); signature(log) != signature(s.render(s.subjects[0], firstRun())) {
				t.Fatalf("%s has another signature as:\n%s", s.name, log)
			}
		}
	})
}

func TestAChangedSubjectChangesTheFailure(t *testing.T) {
	formats := []string{
		"ModuleNotFoundError: No module named '%s'", "./a.go:3:1: undefined: %s",
		"--- FAIL: Test_%s (0.1s)\n    a_test.go:4: no rows",
		"sh: 1: %s: not found", "open /srv/app/%s.json: permission denied", "error: request to %s timed out after 3s",
	}

	name := rapid.StringMatching(`[g-r]{2}[a-z]{0,6}_?q`)
	rapid.Check(t, func(t *rapid.T) {
		format := rapid.SampledFrom(formats).Draw(t, "format")
		names := rapid.SliceOfNDistinct(name, 2, 2, rapid.ID).Draw(t, "names")
		a := fmt.Sprintf(format, names[0])
		b := fmt.Sprintf(format, names[1])
		if m := compare(a, b); m.Same || signature(a) == signature(b) {
			t.Fatalf("%q and %q: %+v", a, b, m)
		}
	})
}

func TestHeadline(t *testing.T) {
	tests := []struct{ log, want string }{
		{inCI(underMake("# shop\n\x1b[31m./a.go:21:5: undefined: load\x1b[0m\n")), "./a.go:21:5: undefined: load"},
		{
			"Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    raise KeyError(k)\nKeyError: 'id'",
			"KeyError: 'id'",
		},
		{"a.c:1:1: warning: unused variable 'x'\na.c:2:1: error: expected ';'", "a.c:2:1: error: expected ';'"},
		{"thread 'main' panicked at src/main.rs:5:31:\nPORT must be set", "PORT must be set"},
		{"SyntaxError:\n  unexpected end of input", "SyntaxError: unexpected end of input"},
		{"cc -c a.c\nmake: *** [Makefile:2: all] Segmentation fault", "make: *** [Makefile:2: all] Segmentation fault"},
		{"\n  the sky is green \nand so on", "the sky is green"},
		{strings.Repeat("/folder", 40) + "/a.c:1:2: error: oops", "…/a.c:1:2: error: oops"},
		{"error: " + strings.Repeat("é", 200), "error: " + strings.Repeat("é", 85) + "…"},
		{"", ""},
	}
	for _, test := range tests {
		if got := errorlog.Parse(test.log).Headline(); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestSymptoms(t *testing.T) {
	report := errorlog.Parse(underMake("--- FAIL: TestA (0.1s)\n    a_test.go:4: no rows\n    a_test.go:9: no rows\n--- FAIL: TestB (0.2s)\nFAIL\n"))
	want := []string{"--- FAIL: TestA (0.1s)", "a_test.go:4: no rows", "--- FAIL: TestB (0.2s)"}
	for n := -1; n <= 4; n++ {
		if got := report.Symptoms(n); !slices.Equal(got, want[:max(0, min(n, len(want)))]) {
			t.Errorf("Symptoms(%d) = %q", n, got)
		}
	}
}

func TestSearchText(t *testing.T) {
	log := "warming the cache\n2026-03-09T08:05:01Z /srv/app/a.py:12: KeyError: 'user_id' at 0xc000123456 after 31ms\n"
	if got, want := errorlog.Parse(log).SearchText(), "KeyError user_id at after\nwarming the cache"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHasErrors(t *testing.T) {
	for _, s := range loadSamples(t) {
		if !errorlog.Parse(s.render(s.subjects[0], firstRun())).HasErrors() {
			t.Errorf("%s has no errors", s.name)
		}
	}
	for text, want := range map[string]bool{
		"Cannot find module './totals'":          true,
		"pq: deadlock detected":                  true,
		"exit status 1":                          true,
		"why does the build fail?":               false,
		"fix the error in the checkout form":     false,
		"error handling conventions":             false,
		"how do we handle a missing currency":    false,
		"1) add a retry\n2) update the manual":   false,
		"which package manager should I use":     false,
		"ok  \texample.com/ledger\t0.4s\nPASS\n": false,
		"":                                       false,
	} {
		if got := errorlog.Parse(text).HasErrors(); got != want {
			t.Errorf("HasErrors(%q) = %v", text, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range loadSamples(f) {
		f.Add(s.render(s.subjects[0], firstRun()), s.render(s.subjects[1], secondRun()), 200)
	}

	f.Add("\x1b[31m[0m\r\b\xff", "[?25l'\"`://", 3)
	f.Fuzz(func(t *testing.T, log, other string, limit int) {
		clean := errorlog.StripANSI(log)
		if !utf8.ValidString(clean) || strings.ContainsAny(clean, "\x00\x1b\r") || errorlog.StripANSI(clean) != clean {
			t.Errorf("Clean = %q", clean)
		}
		if excerpt := errorlog.Excerpt(log, limit); len(excerpt) > max(limit, 0) || !utf8.ValidString(excerpt) {
			t.Errorf("Excerpt = %q", excerpt)
		}

		report := errorlog.Parse(log)
		blank := strings.TrimSpace(clean) == ""
		if (report.Signature() == "") != blank || (report.Headline() == "") != blank || (blank && report.HasErrors()) {
			t.Errorf("signature %q, headline %q", report.Signature(), report.Headline())
		}

		for _, text := range append(report.Symptoms(5), report.Headline()) {
			if len(text) > 180 || !utf8.ValidString(text) {
				t.Errorf("shown line %q", text)
			}
		}

		if text := report.SearchText(); len(text) > 4096 || !utf8.ValidString(text) {
			t.Errorf("SearchText = %q", text)
		}
		if m := errorlog.Compare(report, errorlog.Parse(log)); m.Same == blank {
			t.Errorf("against itself: %+v", m)
		}
		if m := errorlog.Compare(report, errorlog.Parse(other)); !(m.Score >= 0 && m.Score <= 1) || m.Why == "" {
			t.Errorf("against another: %+v", m)
		}
	})
}
