package cmdline

import "testing"

func TestARunnersVerdictOutranksWhatTestsLog(t *testing.T) {
	const logged = "    a_test.go:4: error: not found, as expected\n"
	for _, c := range []struct {
		command, output string
		passed          bool
	}{
		{"go test -v | tail", logged + "--- PASS: TestA\nPASS\nok  \tx\t0.1s", true},
		{"go test -v | tail", logged + "--- FAIL: TestA\nFAIL\tx\t0.1s\nok  \ty\t0.1s", false},
		{"go test ./... | head -1", "ok  \tx\t0.1s", false},
		{"npm test | tail", "# Subtest: throws an error on bad input\nok 1\n# pass 2\n# fail 0\n# duration_ms 4", true},
		{"npm test | tail", "# pass 1\n# fail 1\nError: no", false},
		{"python3 -m unittest | head -50", ".\nRan 1 test in 0.0s\n\nOK", true},
		{"pytest | tail", "ERROR root: retrying\n=== 3 passed in 0.1s ===", true},
		{"pytest | tail", "=== 1 failed, 3 passed in 0.1s ===", false},
		{"make check | tail", "=== 3 passed in 0.1s ===\nmake: *** [lint] Error 1", false},
	} {
		if got := Parse(c.command, "/").Judge(new(0), c.output).Outcome; (got == SeemsPassed) != c.passed {
			t.Errorf("%s, %q: outcome %v", c.command, c.output, got)
		}
	}
}
