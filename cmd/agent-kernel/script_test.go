package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"agent-kernel/search/embedding"
)

// TestMain puts this program on the PATH under both its names, so every test runs it as a process of its own.
func TestMain(m *testing.M) {
	embedding.ExitIfTrial()
	testscript.Main(m, map[string]func(){"agent-kernel": main, "ak": main})
}

// TestScripts runs testdata/script. Each script has a scratch $HOME and
// $AGENT_KERNEL_HOME, $FIXTURES, a git identity, and the commands below.
func TestScripts(t *testing.T) {
	fixtures, err := filepath.Abs("../../fixtures")
	if err != nil {
		t.Fatal(err)
	}

	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(append(env.Vars, scratchEnv(home)...), "FIXTURES="+fixtures)
			return os.MkdirAll(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "json": jsonMatches, "keep": keep, "stored": stored,
		},
	})
}

func scratchEnv(home string) []string {
	return []string{
		"HOME=" + home, "USERPROFILE=" + home, "AGENT_KERNEL_HOME=" + filepath.Join(home, ".agent-kernel"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=Dev", "GIT_AUTHOR_EMAIL=dev@example.com",
		"GIT_COMMITTER_NAME=Dev", "GIT_COMMITTER_EMAIL=dev@example.com",
	}
}

// exits CODE PROGRAM ARGS... runs a program that must end with this exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}

	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json PATH REGEXP matches the whole of a value in the last standard output.
// A path is keys and indexes joined by dots; a quoted '#' is a length, and . the whole output.
func jsonMatches(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: json PATH REGEXP")
	}
	value := jsonValue(ts, args[0])
	if regexp.MustCompile(`(?s)^(?:`+args[1]+`)$`).MatchString(value) == negated {
		ts.Fatalf("%s is %s", args[0], value)
	}
}

// keep NAME PATH sets an environment variable to a value in the last standard output.
func keep(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], jsonValue(ts, args[1]))
}

func jsonValue(ts *testscript.TestScript, path string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for _, step := range strings.FieldsFunc(path, func(r rune) bool { return r == '.' }) {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(parent) {
				value = parent[i]
			} else {
				value = len(parent)
				if step != "#" {
					ts.Fatalf("%s: no item %s among %d", path, step, len(parent))
				}
			}
		default:
			ts.Fatalf("%s: %v has no %s", path, parent, step)
		}
	}

	if text, ok := value.(string); ok {
		return text
	}

	encoded, err := json.Marshal(value)
	ts.Check(err)
	return string(encoded)
}

// stored TEXT looks for text, in any letter case, in every file of the store's home.
func stored(ts *testscript.TestScript, negated bool, args []string) {
	var holders []string
	ts.Check(filepath.WalkDir(ts.Getenv("AGENT_KERNEL_HOME"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if bytes.Contains(bytes.ToLower(data), []byte(strings.ToLower(args[0]))) {
			holders = append(holders, path)
		}
		return err
	}))
	if (len(holders) > 0) == negated {
		ts.Fatalf("%q is in %v", args[0], holders)
	}
}
