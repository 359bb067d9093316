package cmdline

import (
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestValuesAreLeftOut(t *testing.T) {
	got := WithoutValues(`A=1 B="x y" make TENANT=blue --jobs=2 && export C=$(cat D=4)`)
	if want := "A=… B=… make TENANT=… --jobs=2 && export C=…"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAProjectsScriptIsNotTheSystemsProgram(t *testing.T) {
	for command, want := range map[string]Outcome{"bin/test a.py": Failed, "./test": Failed, "/usr/bin/test -e a": Unclear} {
		if got := Parse(command, "/").Judge(new(1), "").Outcome; got != want {
			t.Errorf("%s: got %d", command, got)
		}
	}
}

func TestCore(t *testing.T) {
	for command, want := range map[string]string{
		"make test": "w: make test",
		"cd 'a b' && make test 2>&1 | tail -n 20":    "w/a b: make test",
		"(cd a; make test)":                          "w/a: make test",
		"set -o pipefail; make test |& tee log":      "w: make test",
		"make test || true":                          "w: make test",
		"make test; echo \"exit $?\"":                "w: make test",
		"make gen\nmake test && echo done":           "w: make gen; make test",
		"make test > log 2>&1":                       "w: make test > log 2>&1",
		"cd $DIR && make":                            "w: cd $DIR && make",
		"cat log | tail":                             "w: cat log | tail",
		"make test; echo done > stamp":               "w: make test; echo done > stamp",
		"cd a && cat > f <<X && make\nbody\nX":       "w/a: make",
		"psql <<X && make\nbody\nX":                  "w: psql <<X && make\nbody\nX",
		"Get-ChildItem | Where-Object { $_.Name } (": "w: Get-ChildItem | Where-Object { $_.Name } (",
	} {
		if line := Parse(command, "w"); filepath.ToSlash(line.Dir)+": "+line.Core != want {
			t.Errorf("%q: %+v", command, line)
		}
	}
}

func TestJudge(t *testing.T) {
	const goFails = "--- FAIL: TestSum (0.00s)\n    sum_test.go:9: got 3, want 4\nFAIL\nFAIL\texample.com/sum\t0.01s"

	for _, c := range []struct {
		command string
		code    int
		output  string
		want    Outcome
	}{
		{"make", 2, "", Failed}, {"make", 0, "error: ignored", Passed}, {"make", 130, "", Unclear},
		{"make", -1, "", Unclear},
		{"grep -r x .", 1, "", Unclear}, {"grep x missing", 2, "grep: missing: No such file", Unclear},
		{"git -C a diff --exit-code", 1, "-error: x", Unclear}, {"[[ -f x ]] && echo yes", 1, "", Unclear},
		{"command -v pnpm", 1, "", Unclear}, {"find . | xargs grep x", 123, "", Unclear},
		{"go test ./... | grep FAIL", 1, "", Unclear},
		{"test -f go.mod && go test", 1, goFails, Failed}, {"grep -q x f; false", 1, "", Failed},
		{"go test | tail", 0, goFails, Failed}, {"go test | head -3", 0, "=== RUN TestSum", Unclear},
		{"go build | head", 0, "", SeemsPassed}, {"go build 2>&1 | tail", 0, "./a.go:3:2: undefined: x", Failed},
		{
			"go test -v | tail",
			0,
			"    sum_test.go:9: checked 4 cases\n--- PASS: TestError (0.00s)\nPASS\nok  \texample.com/sum\t0.01s",
			SeemsPassed,
		},
		{"cargo test | tail", 0, "test result: ok. 4 passed; 0 failed; 0 ignored", SeemsPassed},
		{"pytest | tail -1", 0, "==== 1 failed, 4 passed in 0.12s ====", Unclear},
		{"make; echo rc=$?", 0, "boom\nrc=2", Failed}, {"make; echo $?", 0, "0", Passed},
		{"go test | tail; echo $?", 0, goFails + "\n0", Failed},
		{"set -o pipefail; make | tail", 2, "boom", Failed}, {"tail app.log; echo", 0, goFails, Unclear},
	} {
		if got := Parse(c.command, "w").Judge(&c.code, c.output).Outcome; got != c.want {
			t.Errorf("%q exiting %d with %q: got %v, want %v", c.command, c.code, c.output, got, c.want)
		}
	}

	if got := Parse("make", "w").Judge(nil, "boom").Outcome; got != Unclear {
		t.Errorf("without an exit code, nothing may pass: %v", got)
	}
}

func TestPassive(t *testing.T) {
	for command, want := range map[string]bool{
		"git log | head": true, "sed -n 1,9p f": true, "ls 2>/dev/null": true, "go test ./x": true,
		"sed -i s/a/b/ f": false, "echo x > f": false, "npm install": false, "git stash": false,
		"find . -delete": false,
	} {
		if got := Parse(command, "w").Steps[0].Passive; got != want {
			t.Errorf("%q: %v", command, got)
		}
	}
}

func TestAnyLineHasAStep(t *testing.T) {
	words := strings.Split("cd a,make,tail,echo $?,true,&&,||,|,;,\n,(,),&,!,2>&1,>,<<X,X,',git,sudo,set,#,猫", ",")
	rapid.Check(t, func(t *rapid.T) {
		line := Parse(strings.Join(rapid.SliceOf(rapid.SampledFrom(words)).Draw(t, "words"), " "), "w")
		line.Judge(new(1), "x")
		if len(line.Steps) == 0 {
			t.Fatalf("%+v", line)
		}
	})
}
