package errorlog_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"agent-kernel/internal/text/errorlog"
)

// buildOutput returns about size bytes of a build that goes well.
func buildOutput(size int) string {
	var log strings.Builder
	for i := 0; log.Len() < size; i++ {
		fmt.Fprintf(&log, "[12:%02d:07] \x1b[32mcopied\x1b[0m assets/größe/icon_%d.svg to the bundle in %d ms\n",
			i%60, i, i%97)
	}
	return log.String()
}

func TestExcerptKeepsTheFailureWhereverItIs(t *testing.T) {
	quiet := buildOutput(12_000)
	for _, s := range loadSamples(t) {
		failure := s.render(s.subjects[0], firstRun())
		for place, log := range map[string]string{
			"start":  failure + quiet,
			"middle": quiet + failure + quiet,
			"end":    quiet + failure,
		} {
			excerpt := errorlog.Excerpt(log, 8000)
			if len(excerpt) > 8000 || !strings.Contains(excerpt, failure) {
				t.Errorf("%s at the %s: not whole in an excerpt of %d bytes", s.name, place, len(excerpt))
			}
			if m := compare(failure, excerpt); !m.Same {
				t.Errorf("%s at the %s: %+v", s.name, place, m)
			}
			if signature(excerpt) != signature(log) {
				t.Errorf("%s at the %s: the excerpt has another signature", s.name, place)
			}
		}
	}
}

func TestExcerptKeepsDistantErrorsInOrder(t *testing.T) {
	quiet := buildOutput(100_000)
	repeated := strings.Repeat("2026-03-09T08:05:01Z ERROR the queue is slow\n", 2000)
	excerpt := errorlog.Excerpt(quiet+repeated+quiet+"a.c:1:1: error: first\n"+quiet+"b.c:2:2: error: second\n"+quiet,
		2000)
	rest := excerpt

	for _, want := range []string{"the queue is slow", "\n…\n", "error: first", "\n…\n", "error: second"} {
		var found bool
		_, rest, found = strings.Cut(rest, want)
		if !found {
			t.Fatalf("no %q in its place in:\n%s", want, excerpt)
		}
	}
}

func TestExcerptFindsAnErrorInsideOneHugeLine(t *testing.T) {
	filler := strings.Repeat("größe ", 50_000)
	if excerpt := errorlog.Excerpt(filler+"TypeError: x is not iterable "+filler,
		3000); !strings.Contains(excerpt, "TypeError: x") {
		t.Errorf("the error is missing from %q", excerpt)
	}
}

func TestExcerptRespectsEveryLimit(t *testing.T) {
	log := "日本語\n" + strings.Repeat("größe\n", 20) + "error: 失敗しました\n" + strings.Repeat("é", 40)
	for limit := -1; limit <= len(log); limit++ {
		excerpt := errorlog.Excerpt(log, limit)
		if len(excerpt) > max(limit, 0) || !utf8.ValidString(excerpt) ||
			(limit >= 6 && !strings.Contains(excerpt, "error:")) {
			t.Errorf("limit %d: %q", limit, excerpt)
		}
	}

	if got := errorlog.Excerpt(log, len(log)); got != log {
		t.Errorf("a log that fits became %q", got)
	}
}

func TestExcerptOfALogWithoutErrorsKeepsItsEnds(t *testing.T) {
	excerpt := errorlog.Excerpt("first words\n"+buildOutput(50_000)+"last words", 4000)
	if !strings.HasPrefix(excerpt, "first words") || !strings.HasSuffix(excerpt, "last words") {
		t.Errorf("got:\n%s", excerpt)
	}
}
