package scan_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"agent-kernel/internal/architecture/parsers"
	"agent-kernel/internal/architecture/scan"
)

const crashVariable = "CODEGRAPH_TEST_CRASH"

// crasher ends its process without a word, as a fault in C does.
type crasher struct{ scan.Parser }

func (c crasher) Parse(file string, text []byte) scan.Source {
	if file == os.Getenv(crashVariable) {
		os.Exit(134)
	}
	return c.Parser.Parse(file, text)
}

// serveIfAsked lets the test program be a worker.
func serveIfAsked() {
	if os.Getenv(crashVariable) != "" {
		_ = scan.ServeParser(crasher{parsers.New()}, os.Stdin, os.Stdout)
		os.Exit(0)
	}
	parsers.ServeIfWorker()
}

func crashingOn(file string) func(context.Context) *exec.Cmd {
	return func(ctx context.Context) *exec.Cmd {
		command := parsers.Worker(ctx)
		command.Env = append(command.Env, crashVariable+"="+file)
		return command
	}
}

func TestACrashOfAGrammarCostsOneFileOnce(t *testing.T) {
	t.Parallel()
	root := write(t, t.TempDir(), map[string]string{
		"a.ts": "import './b'",
		"b.ts": "import './c'",
		"c.ts": "import './a'",
	})

	options := scan.Options{Root: root, CacheFile: filepath.Join(t.TempDir(), "cache"), Worker: crashingOn("b.ts")}
	expect(t, scanner(t, options), `a.ts:1 b.ts "./b"`, "problem b.ts:0", `c.ts:1 a.ts "./a"`)
	options.Worker = parsers.Worker
	expect(t, scanner(t, options), `a.ts:1 b.ts "./b"`, `b.ts:1 c.ts "./c"`, `c.ts:1 a.ts "./a"`)
}

func TestWorkersChangeNoAnswer(t *testing.T) {
	t.Parallel()
	missing := func(ctx context.Context) *exec.Cmd {
		return exec.CommandContext(ctx, filepath.Join(t.TempDir(), "gone"))
	}
	archives, _ := filepath.Glob("testdata/*.txtar")

	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		must(t, err)
		files := map[string]string{}
		for _, file := range archive.Files {
			files[file.Name] = string(file.Data)
		}

		options := scan.Options{Root: write(t, t.TempDir(), files)}
		want := scanner(t, options)
		for _, options.Worker = range []func(context.Context) *exec.Cmd{parsers.Worker, missing} {
			if got := scanner(t, options); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %v, want %v", name, describe(got), describe(want))
			}
		}
	}
}
