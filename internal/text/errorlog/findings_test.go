package errorlog

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func isNewAfter(before, after string) bool {
	var ids []string
	for _, finding := range Findings(before) {
		ids = append(ids, finding.ID)
	}
	return len(NewFindings(Findings(after), ids)) > 0
}

func TestOnlyFurtherErrorsAreNew(t *testing.T) {
	const (
		goTest = "--- FAIL: TestA (0.01s)\n    a_test.go:9: no db in /tmp/TestA4105/001\nFAIL\nFAIL\tshop\t0.020s\n"
		tsc    = "src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.\n"
		eslint = "./a.js\n  3:7  error  'x' is never used  no-unused-vars\n"
		pytest = "FAILED tests/test_a.py::test_sum[1] - assert 5 == 4\n"
	)

	for name, c := range map[string]struct {
		before, after string
		isNew         bool
	}{
		"other times and lines": {goTest, strings.NewReplacer("0.0", "1.3", ":9", ":41", "4105", "77").Replace(goTest), false},
		"a package that passes": {goTest, goTest + "ok  \tcart\t0.1s\n", false},
		"a further test":        {goTest, "--- FAIL: TestB (0.00s)\n" + goTest, true},
		"another error":         {goTest, strings.Replace(goTest, "no db", "nil map", 1), true},
		"the same error twice":  {tsc, tsc + strings.Replace(tsc, "3,7", "9,1", 1), true},
		"in another file":       {tsc, strings.Replace(tsc, "a.ts", "b.ts", 1), true},
		"fewer of a kind":       {tsc + tsc + "Found 2 errors in 1 file.", tsc + "Found 1 error in 1 file.", false},
		"under another heading": {eslint + "✖ 1 problem (1 error)", strings.Replace(eslint, "a.js", "b.js", 1) + "✖ 1 problem (1 error)", true},
		"moved to another file": {eslint + "  4:1  error  No var  no-var\n./b.js\n  1:1  error  No eval  no-eval\n",
			eslint + "./b.js\n  1:1  error  No eval  no-eval\n  4:1  error  No var  no-var\n", true},
		"another case":       {pytest, strings.Replace(pytest, "[1]", "[2]", 1), true},
		"more passes":        {pytest + "=== 1 failed, 3 passed in 0.1s ===", pytest + "== 1 failed, 12 passed in 2.5s ==", false},
		"a higher count":     {pytest + "=== 1 failed in 0.1s ===", pytest + "=== 2 failed in 0.1s ===", true},
		"a formatter's list": {"cart/a.go\n", "cart/a.go\ncart/b.go\n", true},
		"a list of warnings": {"[warn] a.js\n", "[warn] a.js\n[warn] b.js\n", true},
		"a list in words":    {"Would reformat: a.py\n", "Would reformat: b.py\n", true},
	} {
		if got := isNewAfter(c.before, c.after); got != c.isNew || len(Findings(c.before)) == 0 {
			t.Errorf("%s: new is %t: %v", name, got, Findings(c.after))
		}
	}
}

func TestALogThatNamesNoErrorHasNoFindings(t *testing.T) {
	for _, log := range []string{"", "make: *** [Makefile:2: test] Error 1\n", "FAIL\n", "3 failed\n"} {
		if found := Findings(log); found != nil {
			t.Errorf("%q: %v", log, found)
		}
	}
}

func TestAnySubsetIsOldAndAnyFurtherTestIsNew(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, style := range []string{
		"--- FAIL: TestCase%d (0.%02ds)\n    a_test.go:9: wrong sum\n",
		"FAILED tests/test_a.py::test_sum[%d] - timed out after 0.%02ds\n",
		"not ok 7 - case %d\n  duration_ms: 0.%02d\n",
		"  ✕ adds case %d (%d ms)\n",
	} {
		logOf := func(tests []int) (log string) {
			for _, test := range tests {
				log += fmt.Sprintf(style, test, random.IntN(100))
			}
			return log
		}

		for range 10 {
			tests := random.Perm(600)
			before := logOf(tests[:500])
			some := tests[random.IntN(250) : 250+random.IntN(250)]
			if isNewAfter(before, logOf(some)) || !isNewAfter(before, logOf(some)+logOf(tests[599:])) {
				t.Fatalf("wrong for %q", style)
			}
		}
	}
}
