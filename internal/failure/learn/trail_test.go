package learn

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/errorlog"
)

const root = "/shop"

// story plays one session. Its checkout never changes but by its own edits.
type story struct {
	trail Trail
	first *Failure
}

func (s *story) fails(command, output string) *Failure {
	failure := s.trail.Ran(Run{
		Line: cmdline.Parse(command, root), Outcome: cmdline.Failed, Output: output, Report: errorlog.Parse(output),
		TreeBefore: "tree",
	})
	failure.Tree = "tree"
	if s.first == nil || s.first.Key == failure.Key {
		s.first = failure
	}
	return failure
}

func (s *story) passes(commands ...string) {
	for _, command := range commands {
		s.trail.Ran(Run{Line: cmdline.Parse(command, root), Outcome: cmdline.Passed, Output: "3 passed", TreeBefore: "tree"})
	}
}

func (s *story) edits(file, before, after string) {
	s.trail.Edited(Edit{File: root + "/" + file, Before: before, After: after})
}

func (s *story) creates(file, text string) {
	s.trail.Edited(Edit{File: root + "/" + file, After: text, Created: true})
}

func (s *story) encounter() db.Encounter {
	return db.Encounter{IsOver: s.first.IsOver, Recovery: s.first.Recovery, Futile: s.first.Futile}
}

// told returns what would be told of some sessions' first failures, given the oldest first.
func told(stories ...*story) string {
	var encounters []db.Encounter
	for _, s := range slices.Backward(stories) {
		encounters = append(encounters, s.encounter())
	}

	remedy := RemedyOf(encounters)
	if remedy == nil || remedy.OneOff {
		return ""
	}
	return strings.TrimSpace(strings.TrimPrefix(remedy.Describe(), db.RemedyStart) + "\n" + remedy.Diff)
}

const (
	noPytest   = "/usr/bin/python3: No module named pytest"
	refused    = "Error: connect ECONNREFUSED 127.0.0.1:6379"
	wrongTotal = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: got 11, want 10\nFAIL\tshop/cart\t0.1s"
	noSqrt     = "main.c:(.text+0x23): undefined reference to `sqrt'\ncollect2: error: ld returned 1 exit status"
)

func TestAnotherSpellingIsTheRemedy(t *testing.T) {
	for _, c := range []struct{ failed, output, worked, want string }{
		{"python3 -m pytest tests/test_a.py", noPytest, "bin/test tests/test_a.py", "bin/test <file>"},
		{"pytest -q", "E   ModuleNotFoundError: No module named 'shop'", "python -m pytest -q", ""},
		{"pytest", "E   KeyError: 'SHOP_DSN'", "SHOP_DSN=x pytest", ""},
		{"go vet ./store", "store/open.go:7:2: no such module: fts5", "go vet -tags fts5 ./store", ""},
		{"gcc main.c -o app", noSqrt, "gcc main.c -o app -lm", ""},
		{"java Main", "Error: Could not find or load main class Main", "java -cp out Main", ""},
		{"jest", "sh: 1: jest: not found", "npx jest", ""},
		{"./build.sh", "bash: ./build.sh: Permission denied", "sh build.sh", ""},
		{"docker-compose up -d", "bash: docker-compose: command not found", "docker compose up -d", ""},
		{"npm install", `npm error Unsupported URL Type "workspace:": workspace:*`, "pnpm install", ""},
		{"npm run test", `npm error Missing script: "test"`, "npm run test:unit", ""},
		{"cargo test", "error: could not find `Cargo.toml` in `/shop` or any parent directory", "cd core && cargo test", ""},
		{"make test", "make: *** No rule to make target 'test'.  Stop.", "make check", ""},
		{"make", "Makefile:2: *** TENANT is not set.  Stop.", "make TENANT=dev", ""},
		{"go test ./db", "panic: no such module: fts5", "make test", ""},
		{
			"git push", "fatal: The current branch fees has no upstream branch.\n    git push --set-upstream origin fees",
			"git push --set-upstream origin fees", "",
		},
	} {
		s := new(story)
		s.fails(c.failed, c.output)
		s.passes("ls", "cat README.md", c.worked)

		if c.want == "" {
			c.want = c.worked
		}
		if got, want := told(s), "running `"+c.want+"` instead."; got != want {
			t.Errorf("after %s: got %q, want %q", c.failed, got, want)
		}
	}
}

func TestAnotherJobEndsNothing(t *testing.T) {
	for _, c := range []struct{ failed, output, other string }{
		{"go test ./cart", wrongTotal, "go test ./shipping"},
		{"go test ./cart", wrongTotal, "go vet ./cart"},
		{"go test ./cart", wrongTotal, "go test ./cart -run TestDiscount"},
		{"go test ./cart", wrongTotal, "go test ./cart -skip TestTotal"},
		{"go test ./cart", wrongTotal, "gofmt -l ./cart"},
		{"pytest", "bash: pytest: command not found", "pip install pytest"},
		{"make", noSqrt, "make clean"},
		{"cc -Werror a.c", "a.c:1:5: error: unused variable 'n'", "cc -Werror -Wno-unused-variable a.c"},
		{"cc -Werror a.c", "a.c:1:5: error: unused variable 'n' [-Werror=unused-variable]", "cc a.c"},
		{"git commit -m x", "error: the lint hook failed", "git commit -m x --no-verify"},
		{"python manage.py migrate", "SystemCheckError: issues", "python manage.py migrate --skip-checks"},
		{"npm test", refused, "cd docs && npm test"},
	} {
		s := new(story)
		s.fails(c.failed, c.output)
		s.passes(c.other)
		if s.first.IsOver {
			t.Errorf("%s ended the failure of %s", c.other, c.failed)
		}
	}
}

func TestATasksOwnFixOrSlipIsNotTold(t *testing.T) {
	fix := new(story)
	fix.fails("python mail.py", "UnicodeEncodeError: 'ascii' codec can't encode characters")
	fix.edits("shop/dns.py", "name = host", "name = host.encode('idna').decode('ascii')")
	fix.passes("python mail.py")

	slip := new(story)
	slip.fails("python a/test_b.py", "python: can't open file 'a/test_b.py': [Errno 2] No such file or directory")
	slip.passes("python a/tests/test_b.py")

	if !fix.first.IsOver || !slip.first.IsOver || told(fix)+told(slip) != "" {
		t.Errorf("the fix: %q, the slip: %q", told(fix), told(slip))
	}
}

func TestARunMustShowThatTheTestsRan(t *testing.T) {
	for command, output := range map[string]string{
		"pytest --setup-plan":             "no tests ran in 0.01s",
		"python tests/test_a.py":          "",
		"pytest > /dev/null 2>&1 || true": "",
	} {
		s := new(story)
		s.fails("pytest", "E   KeyError: 'vat_rate'")
		line := cmdline.Parse(command, root)
		s.trail.Ran(Run{Line: line, Outcome: line.Judge(new(0), output).Outcome, Output: output, TreeBefore: "tree"})

		if s.first.IsOver {
			t.Errorf("%s ended the failure", command)
		}
	}
}

func TestAWiderRunOrTheFailedTestAloneEndsAFailure(t *testing.T) {
	for _, later := range []string{"go test ./...", "go test -v ./cart", "go test ./cart -run TestTotal", "make test"} {
		s := new(story)
		s.fails("go test ./cart", wrongTotal)
		s.edits("cart/cart.go", "return 11", "return 10")
		s.passes(later)

		if !s.first.IsOver || told(s) != "" {
			t.Errorf("%s: over: %t, told: %q", later, s.first.IsOver, told(s))
		}
	}
}

func TestAScriptOfTheAgentsOwnStandsInForNothing(t *testing.T) {
	s := new(story)
	s.fails("python3 -m pytest tests/test_a.py", noPytest)
	s.creates("run_tests.py", "import unittest\n")
	s.passes("python3 run_tests.py", "./run_tests.py tests/test_a.py")

	if s.first.IsOver {
		t.Errorf("recovery: %+v", s.first.Recovery)
	}
}

func TestOnlyTheStepsThatHelpedAreTheRemedy(t *testing.T) {
	s := new(story)
	s.fails("npm test", refused)
	s.passes("npm install")
	s.fails("npm test", refused)
	s.passes("docker ps", "git add -A", "docker compose up -d redis", "npm test")

	if got := told(s); got != "running `docker compose up -d redis` first." {
		t.Errorf("got %q", got)
	}
}

func TestWhatGitPutsInPlaceIsNoRemedy(t *testing.T) {
	for _, move := range []string{"git pull", "git checkout main", "git restore .", "git reset --hard", "git stash", "rm main.c"} {
		s := new(story)
		s.fails("make", noSqrt)
		s.edits("Makefile", "cc main.c", "cc -O2 main.c")
		s.passes(move, "make")

		if s.first.Recovery != nil {
			t.Errorf("after %s: %+v", move, s.first.Recovery)
		}
	}

	s := new(story)
	s.fails("git push", "error: failed to push some refs to 'origin'")
	s.passes("git pull --rebase", "git push")
	if got := told(s); got != "running `git pull --rebase` first." {
		t.Errorf("a failure of git's own: got %q", got)
	}
}

func TestAFixLosesItsPlace(t *testing.T) {
	mended := func() *story {
		s := new(story)
		s.fails("make", noSqrt)
		s.edits("Makefile", "cc main.c", "cc main.c -lm")
		s.passes("make")
		return s
	}
	if got := told(mended()); !strings.Contains(got, "+cc main.c -lm") {
		t.Fatalf("got %q", got)
	}

	discarded := mended()
	discarded.passes("git checkout Makefile")
	replaced := mended()
	replaced.edits("Makefile", "cc main.c -lm", "cc main.c $(LDLIBS)")
	replaced.passes("make")
	silenced := new(story)
	silenced.fails("npx tsc", "a.ts(2,1): error TS2304: Cannot find name 'fetch'.")
	silenced.edits("a.ts", "fetch(u)", "// @ts-ignore\nfetch(u)")
	silenced.passes("npx tsc")

	if told(discarded) != "" || told(silenced) != "" || strings.Contains(told(replaced), "-lm") ||
		!strings.Contains(told(replaced), "LDLIBS") {
		t.Errorf("discarded: %q, silenced: %q, replaced: %q", told(discarded), told(silenced), told(replaced))
	}
}

func TestARemedyThatStopsHelpingGivesWay(t *testing.T) {
	after := func(step string, helps bool) *story {
		s := new(story)
		s.fails("npm test", refused)
		s.passes(step)
		if helps {
			s.passes("npm test")
		} else {
			s.fails("npm test", refused)
		}
		return s
	}
	old := []*story{after("make redis", true), after("make redis", true)}

	if got := told(append(old, after("make redis", false))...); !strings.Contains(got, "make redis") {
		t.Errorf("after one miss: %q", got)
	}
	if got := told(append(old, after("make redis", false), after("make redis", false))...); got != "" {
		t.Errorf("after two misses: %q", got)
	}
	if got := told(append(old, after("make cache", true), after("make cache", true))...); !strings.Contains(got, "cache") {
		t.Errorf("after its replacement: %q", got)
	}
}

func TestOneMistakeAcrossChosenNames(t *testing.T) {
	script := func(name, model, extra string) *story {
		s := new(story)
		text := fmt.Sprintf("APPS = ['%s']\nclass %s(Model):\n", name, model)
		s.creates("try_"+name+".py", text)
		s.fails("python try_"+name+".py", "OperationalError: no such table: "+name+"_"+strings.ToLower(model))
		s.edits("try_"+name+".py", text, text+extra+"\neditor.create_model("+model+")\nprint('created')\n")
		s.passes("python try_" + name + ".py")
		return s
	}
	books := script("myshelf", "Book", "shelves = sorted(catalogue)")
	carts := script("testmarket", "Cart", "discount = percentage(3)")

	if books.first.Key != carts.first.Key {
		t.Errorf("%q and %q are two mistakes", books.first.Error, carts.first.Error)
	}
	if got := told(books, carts); !strings.HasSuffix(got, "try_myshelf.py\n+editor.create_model(Book)") {
		t.Errorf("got %q", got)
	}
}

func TestWhatIsOneMistake(t *testing.T) {
	key := func(command, output string) string {
		s := new(story)
		s.creates("try.py", "import numpy\nimport yaml\n")
		return s.fails(command, output).Key
	}

	if key("pytest", "bash: pytest: command not found") != key("python3 -m pytest x.py", noPytest) {
		t.Error("one missing tool is two mistakes")
	}
	if key("python try.py", "ModuleNotFoundError: No module named 'numpy'") ==
		key("python try.py", "ModuleNotFoundError: No module named 'yaml'") {
		t.Error("two missing packages are one mistake")
	}
	tap := "# Error: Cannot find module '%s'\nnot ok 1 - a.test.js\n  ---\n  error: 'test failed'\n  ...\n# fail 1"
	if key("node --test", fmt.Sprintf(tap, "alpha")) == key("node --test", fmt.Sprintf(tap, "beta")) {
		t.Error("two errors under one verdict are one mistake")
	}
	constraints := "package shop/%s\n\timports shop/store: build constraints exclude all Go files in /shop/store"
	if key("go build ./a", fmt.Sprintf(constraints, "a")) != key("go build ./b", fmt.Sprintf(constraints, "b")) {
		t.Error("one error in two packages is two mistakes")
	}
	if key("python a.py", "SyntaxError: invalid syntax") == key("python b.py", "SyntaxError: invalid syntax") {
		t.Error("two slips are one mistake")
	}
}

func TestARetryIsFlakyOnlyIfNothingCanHaveChanged(t *testing.T) {
	for name, c := range map[string]struct {
		between func(*story)
		isRetry bool
	}{
		"nothing":            {func(s *story) { s.passes("sleep 1") }, true},
		"a prompt":           {func(s *story) { s.trail.Prompted() }, false},
		"somebody else":      {func(s *story) { s.first.Tree = "an earlier tree" }, false},
		"the agent's script": {func(s *story) { s.passes("python -c 'write_patch()'") }, false},
	} {
		s := new(story)
		s.fails("go test ./cart", wrongTotal)
		c.between(s)
		s.passes("go test ./cart")

		if isRetry := s.first.Recovery != nil && s.first.Recovery.Retry; isRetry != c.isRetry || !s.first.IsOver {
			t.Errorf("%s: %+v", name, s.first.Recovery)
		}
	}
}

// Hooks keep a trail as JSON between events, and a transcript is replayed in memory. Both must learn the same.
func TestATrailLearnsTheSameFromItsEncodedForm(t *testing.T) {
	commands := []string{
		"make", "npm test", "X=1 npm test", "cd a && make test | tail", "git stash", "git stash pop", "git checkout a.c",
		"make redis", "python -c 'print(1)'", "pytest -k", "-", "env", "X=1", "a | b", "(", "sudo -u", "python3 -m",
	}
	outputs := []string{noSqrt, refused, wrongTotal, noPytest, "", "SyntaxError: bad"}

	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		live, decoded := new(story), new(story)
		for range 30 {
			command := commands[random.IntN(len(commands))]
			output := outputs[random.IntN(len(outputs))]
			kind := random.IntN(3)
			for _, s := range []*story{live, decoded} {
				switch kind {
				case 0:
					s.fails(command, output)
				case 1:
					s.passes(command)
				default:
					s.edits("a.c", command, output)
				}
			}

			encoded := encode(t, decoded.trail)
			decoded.trail = Trail{}
			if err := json.Unmarshal([]byte(encoded), &decoded.trail); err != nil {
				t.Fatal(err)
			}
		}

		if got, want := encode(t, decoded.trail), encode(t, live.trail); got != want {
			t.Fatalf("seed %d:\n%s\n%s", seed, got, want)
		}
	}
}

func encode(t *testing.T, trail Trail) string {
	t.Helper()
	encoded, err := json.Marshal(trail)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}
