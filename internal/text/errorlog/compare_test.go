package errorlog_test

import (
	"strings"
	"sync"
	"testing"

	"agent-kernel/internal/text/errorlog"
)

func compare(query, stored string) errorlog.Match {
	return errorlog.Compare(errorlog.Parse(query), errorlog.Parse(stored))
}

func TestRecurrenceIsTheSame(t *testing.T) {
	for _, s := range loadSamples(t) {
		for _, around := range surroundings() {
			stored := s.render(s.subjects[0], firstRun())
			query := around.wrap(s.render(s.subjects[0], secondRun()))
			if m := compare(query, stored); !m.Same {
				t.Errorf("%s %s: %+v", s.name, around.name, m)
			}
			if m := compare(stored, query); !m.Same {
				t.Errorf("%s, stored %s: %+v", s.name, around.name, m)
			}
			if a, b := errorlog.Parse(stored), errorlog.Parse(query); a.Signature() != b.Signature() {
				t.Errorf("%s %s: signatures differ:\n%q\n%q", s.name, around.name, a.Symptoms(9), b.Symptoms(9))
			}
		}
	}
}

func TestAnotherSubjectIsOnlyRelated(t *testing.T) {
	for _, s := range loadSamples(t) {
		stored := s.render(s.subjects[0], firstRun())
		for _, subject := range s.subjects[1:] {
			for _, around := range surroundings() {
				query := around.wrap(s.render(subject, firstRun()))
				if m := compare(query, stored); m.Same || m.Score < 0.25 {
					t.Errorf("%s about %s, %s: %+v", s.name, subject, around.name, m)
				}
				if signature(query) == signature(stored) {
					t.Errorf("%s about %s, %s: one signature", s.name, subject, around.name)
				}
			}
		}
	}
}

func TestDifferentFailuresNeverMatch(t *testing.T) {
	samples := loadSamples(t)
	reports := make([]*errorlog.Report, len(samples))
	for i, s := range samples {
		reports[i] = errorlog.Parse(inCI(underMake(s.render(s.subjects[0], firstRun()))))
	}

	for i, query := range reports {
		for j, stored := range reports {
			if m := errorlog.Compare(query, stored); m.Same != (i == j) ||
				(query.Signature() == stored.Signature()) != (i == j) {
				t.Errorf("%s against %s: %+v", samples[i].name, samples[j].name, m)
			}
		}
	}
}

func TestCompare(t *testing.T) {
	const (
		module   = "Error [ERR_MODULE_NOT_FOUND]: Cannot find module './totals'\n    at finalizeResolution (node:internal/modules/esm/resolve:283:11)"
		deadlock = "--- FAIL: TestTransfer (0.03s)\n    transfer_test.go:41: pq: deadlock detected\nFAIL\texample.com/ledger\t0.4s"
		sentence = "No signatures found matching the expected signature for payload"
		listen   = "Error: listen EADDRINUSE: address already in use :::3000"
	)

	tests := []struct {
		query, stored string
		same          bool
	}{
		{"Cannot find module './totals'", module, true},
		{"cannot find module ./totals", module, true},
		{"why do I get Cannot find module './totals' when I run the tests?", module, true},
		{
			"Error [ERR_MODULE_NOT_FOUND]: Cannot find module '/srv/shop/src/totals' imported from /srv/shop/src/cart.js",
			module,
			true,
		},
		{module, `Error [ERR_MODULE_NOT_FOUND]: Cannot find module './totals'\n    at finalizeResolution`, true},
		{"Cannot find module './prices'", module, false},
		{"Cannot find module", module, false},
		{"module error", module, false},
		{"ERR_MODULE_NOT_FOUND", module, false},
		{"pq: deadlock detected", deadlock, true},
		{"deadlock detected", deadlock, true},
		{"--- FAIL: TestTransfer", deadlock, true},
		{"deadlock", deadlock, false},
		{"FAIL", deadlock, false},
		{"--- FAIL: TestTransfer (0.01s)\n    transfer_test.go:41: connection reset by peer", deadlock, false},
		{"address already in use", listen, true},
		{
			"Error: listen EADDRINUSE: address already in use 0.0.0.0:8080\n    at Server.listen (node:net:1908:16)",
			listen,
			true,
		},
		{"already", listen, false},
		{sentence, sentence, true},
		{
			"StripeSignatureVerificationError: " + sentence +
				". Are you passing the raw body?\n    at verify (/app/hook.js:3:1)",
			sentence,
			true,
		},
		{"expected signature", sentence, false},
		{
			"FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory",
			"JavaScript heap out of memory",
			true,
		},
		{
			"src/cart/remove.ts 14:1 promise is neither awaited nor handled",
			"src/cart/add.ts 9:3 promise is neither awaited nor handled",
			true,
		},
		{"AssertionError: expected 1999 to equal 2000", "expected 1999 to equal 2000", true},
		{"expected 3 to equal 4", "expected 1999 to equal 2000", false},
		{
			"Timeout 5000ms exceeded waiting for the pay button",
			"Timeout 30000ms exceeded waiting for the pay button",
			true,
		},
		{
			"Timeout 30000ms exceeded waiting for the login form",
			"Timeout 30000ms exceeded waiting for the pay button",
			false,
		},
		{"Error: connect ECONNREFUSED 10.0.0.7:6379", "Error: connect ECONNREFUSED 127.0.0.1:6379", true},
		{"Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED 127.0.0.1:6379", false},
		{`ERROR: relation "entries" does not exist`, `ERROR: relation "entries" already exists`, false},
		{"error: the lock is not held by this session", "error: the lock is held by this session", false},
		{"ValueError: bad input", "TypeError: bad input", false},
		{"open /etc/app/key.pem: permission denied", "Error: permission denied", false},
		{"./a.go:3:1: undefined: load\nmake: *** [all] Error 1", "make: *** [all] Error 1", false},
		{
			"ERROR cache server is unreachable from this runner\nerror: linker `cc` not found",
			"ERROR cache server is unreachable from this runner\nfatal: bad object HEAD",
			false,
		},
		{
			"./a.go:3:1: undefined: load\n./a.go:9:1: undefined: save",
			"./a.go:3:1: undefined: load\n./a.go:9:1: undefined: open",
			true,
		},
		{
			"CMake Error at a.cmake:1 (message):\n  Could NOT find Zip (missing: ZIP_LIB ZIP_DIR)",
			"CMake Error at a.cmake:1 (message):\n  Could NOT find Zip (missing: ZIP_ROOT ZIP_LIB\n  ZIP_DIR)",
			true,
		},
		{
			"1. /docs/a.md moved to /docs/b.md\n2. /docs/c.md moved to /docs/d.md",
			"1. /docs/a.md moved to /docs/b.md\n2. /docs/c.md moved to /docs/d.md\n3. /docs/e.md timed out",
			true,
		},
		{"", module, false},
		{"", "", false},
	}

	for _, test := range tests {
		if m := compare(test.query, test.stored); m.Same != test.same || m.Why == "" {
			t.Errorf("Compare(%q, %q) = %+v, want same = %v", test.query, test.stored, m, test.same)
		}
	}
}

func TestScoreOrdersCandidates(t *testing.T) {
	const query = "KeyError: 'user_id'\n"

	last := 1.1
	for _, stored := range []string{
		query,
		"KeyError: 'email'",
		"TypeError: user_id must be a string, not bytes",
		"disk full",
	} {
		m := compare(query, stored)
		if m.Score >= last {
			t.Errorf("%q scores %v, not below %v", stored, m.Score, last)
		}
		last = m.Score
	}

	if last != 0 {
		t.Errorf("an unrelated lesson scores %v", last)
	}
}

func TestWhyNamesTheConflict(t *testing.T) {
	m := compare("No module named 'celery'", "ModuleNotFoundError: No module named 'redis'")
	if want := `another subject: "redis", not "celery"`; m.Why != want {
		t.Errorf("Why = %s, want %s", m.Why, want)
	}
}

func TestReportsCanBeShared(t *testing.T) {
	query := errorlog.Parse(strings.Repeat("error: no such table: users\n", 3))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if !errorlog.Compare(query, errorlog.Parse("no such table: users")).Same {
				t.Error("not the same")
			}
		})
	}

	group.Wait()
}
