package scan_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/architecture/parsers"
	"agent-kernel/internal/architecture/scan"
)

func git(t testing.TB, root string, args ...string) {
	t.Helper()
	command := exec.Command("git", args...)
	command.Dir = root
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v: %s", args, err, output)
	}
}

func TestIgnoreRulesHoldWithAndWithoutACheckout(t *testing.T) {
	t.Parallel()
	root := write(t, t.TempDir(), map[string]string{
		".gitignore": "dist/\n*.gen.ts\n!keep.gen.ts\n*.log\n", "sub/.gitignore": "/local.ts\n",
		"ü x.ts":   "import './a.gen'\nimport './keep.gen'\nimport './sub/deep/local'\n",
		"a.gen.ts": "", "keep.gen.ts": "", "dist/a.js": "", "a.log": "", "sub/local.ts": "", "sub/deep/local.ts": "",
		"node_modules/p/index.js": "", "env/pyvenv.cfg": "", "env/lib/site.py": "", "other/a.ts": "",
	})
	git(t, filepath.Join(root, "other"), "init", "-q")
	want := []string{
		`ü x.ts:1 unresolved "./a.gen"`, `ü x.ts:2 keep.gen.ts "./keep.gen"`,
		`ü x.ts:3 sub/deep/local.ts "./sub/deep/local"`,
		"skipped a.gen.ts gitignored", "skipped dist/ gitignored", "skipped sub/local.ts gitignored",
		"skipped node_modules/ dependencies", "skipped env/ dependencies", "skipped other/ nested-repository",
	}
	expect(t, scanner(t, scan.Options{Root: root}), want...)
	if _, err := os.Stat(filepath.Join(root, ".git")); err == nil {
		t.Error("the scan made a repository")
	}
	git(t, root, "init", "-q")
	expect(t, scanner(t, scan.Options{Root: root}), want...)

	// A tracked file counts whatever the rules say, until it is deleted.
	git(t, root, "add", "-f", "a.gen.ts", "keep.gen.ts")
	must(t, os.Remove(filepath.Join(root, "keep.gen.ts")))
	expect(t, scanner(t, scan.Options{Root: root}),
		append([]string{`ü x.ts:1 a.gen.ts "./a.gen"`, `ü x.ts:2 unresolved "./keep.gen"`, want[2]}, want[4:]...)...)

	if found := scanner(t, scan.Options{Root: filepath.Join(root, "dist")}); len(found.Nodes) != 1 {
		t.Errorf("an ignored folder, scanned by itself, gave %v", found.Nodes)
	}
}

func TestOddFilesDoNoHarm(t *testing.T) {
	t.Parallel()
	root := write(t, t.TempDir(), map[string]string{
		"a.ts":     "const nul = '\x00', latin = '\xe9';\nimport './huge'\nimport './loop/loop/b'\nimport './alias'\nimport './out/secret'\n",
		"b.ts":     "",
		"huge.ts":  strings.Repeat("import './a'\n", scan.DefaultMaxFileBytes/10),
		"video.ts": strings.Repeat("G\x00\x11\x00", 500),
	})

	outside := write(t, t.TempDir(), map[string]string{"secret.ts": "import 'secret'"})
	for name, to := range map[string]string{
		"loop":     ".",
		"alias.ts": "loop/b.ts",
		"self.ts":  "self.ts",
		"out.ts":   filepath.Join(outside, "secret.ts"),
		"out":      outside,
	} {
		if err := os.Symlink(to, filepath.Join(root, name)); err != nil {
			t.Skip("no symbolic links here")
		}
	}

	expect(t, scanner(t, scan.Options{Root: root}), `a.ts:2 huge.ts "./huge"`, "skipped huge.ts too-large",
		"skipped video.ts binary",
		`a.ts:3 b.ts "./loop/loop/b"`, `a.ts:4 b.ts "./alias"`, `a.ts:5 unresolved "./out/secret"`,
		"skipped alias.ts symlink",
		"skipped loop/ symlink", "skipped out/ symlink", "skipped self.ts symlink", "skipped out.ts symlink")
}

func TestImportsResolveBeyondTheIncludedFiles(t *testing.T) {
	t.Parallel()
	root := write(t, t.TempDir(), map[string]string{
		"in/A.java": "import p.B; class A {}", "out/B.java": "package p; import q.C; class B {",
		"in/a.ts": "import '../out/b'\nimport '../old/c'", "out/b.ts": "import 'x'", "old/c.ts": "import 'y'",
	})
	found := scanner(t, scan.Options{
		Root:    root,
		Include: func(file string) bool { return strings.HasPrefix(file, "in/") },
		Exclude: func(file string) bool { return strings.HasPrefix(file, "old/") },
	})

	expect(t, found, `in/A.java:1 out/B.java "p.B"`, `in/a.ts:1 out/b.ts "../out/b"`, `in/a.ts:2 old/c.ts "../old/c"`,
		"skipped out/B.java outside-source-roots", "skipped out/b.ts outside-source-roots", "skipped old/c.ts excluded")
	if len(found.Nodes) != 2 || found.FilesParsed != 3 {
		t.Errorf("got %d files and parsed %d, want 2 and 3", len(found.Nodes), found.FilesParsed)
	}
}

func TestFileFacts(t *testing.T) {
	t.Parallel()
	root := write(t, t.TempDir(), map[string]string{
		"a.py": "abc", "go.mod": "module m\n", "q/c.go": "package q\n",
		"p/a_test.go": "package p\nimport \"m/q\"\n",
		"p/b.go":      "package p\nimport \"m/q\"\nfunc Z() {}\nfunc A() {}\n",
	})
	found := scanner(t, scan.Options{Root: root})

	want := graph.Node{File: "a.py", Language: "python", Hash: "ba7816bf8f01cfea", Symbols: []string{}}
	if !reflect.DeepEqual(found.Nodes[0], want) {
		t.Errorf("got %+v, want %+v", found.Nodes[0], want)
	}

	test := found.Nodes[1]
	code := found.Nodes[2]
	if !test.Test || code.Test || !slices.Equal(code.Symbols, []string{"A", "Z"}) {
		t.Errorf("got %+v and %+v", test, code)
	}

	fromTest := found.Edges[0]
	fromCode := found.Edges[1]
	if fromTest.Source() != "p/a_test.go" || fromCode.Source() != "p" || fromCode.Target() != "q" {
		t.Errorf("got %+v and %+v", fromTest, fromCode)
	}
}

func TestScanErrors(t *testing.T) {
	t.Parallel()
	missing := filepath.Join(t.TempDir(), "missing")
	if _, err := scan.Scan(t.Context(), scan.Options{Root: missing, Parser: parsers.New()}); err == nil ||
		!strings.Contains(err.Error(), missing) {
		t.Errorf("a missing root gave %v", err)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := scan.Scan(cancelled, scan.Options{
		Root:   t.TempDir(),
		Parser: parsers.New(),
	}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled scan gave %v", err)
	}
}

// recorder notes which files are really parsed.
type recorder struct {
	scan.Parser
	version string
	mutex   sync.Mutex
	parsed  []string
}

func (r *recorder) Version() string { return r.version }

func (r *recorder) Parse(file string, text []byte) scan.Source {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.parsed = append(r.parsed, file)
	return r.Parser.Parse(file, text)
}

func TestOnlyChangedFilesAreParsedAgain(t *testing.T) {
	t.Parallel()
	root := write(t, t.TempDir(), map[string]string{"a.ts": "import '@/b'", "b.ts": "let b", "c.ts": "let c"})
	parser := &recorder{Parser: parsers.New(), version: "1"}
	options := scan.Options{Root: root, Parser: parser, CacheFile: filepath.Join(t.TempDir(), "new", "cache")}
	step := func(edge string, parsed ...string) {
		t.Helper()
		parser.parsed = nil
		found := scanner(t, options)
		expect(t, found, edge)
		slices.Sort(parser.parsed)
		if !slices.Equal(parser.parsed, parsed) || found.FilesParsed != len(parsed) ||
			found.FilesCached != 3-len(parsed) {
			t.Errorf("parsed %v and counted %d and %d, want %v", parser.parsed, found.FilesParsed, found.FilesCached,
				parsed)
		}
	}
	step(`a.ts:1 b.ts "@/b"`, "a.ts", "b.ts", "c.ts")
	step(`a.ts:1 b.ts "@/b"`)

	// Neither the size nor the time tells this edit.
	before, err := os.Stat(filepath.Join(root, "a.ts"))
	must(t, err)
	write(t, root, map[string]string{"a.ts": "import '@/c'"})
	must(t, os.Chtimes(filepath.Join(root, "a.ts"), before.ModTime(), before.ModTime()))
	step(`a.ts:1 c.ts "@/c"`, "a.ts")

	write(t, root, map[string]string{"tsconfig.json": `{"compilerOptions": {"paths": {"@/c": ["./b"]}}}`})
	step(`a.ts:1 b.ts "@/c"`)

	cache, err := os.ReadFile(options.CacheFile)
	must(t, err)
	must(t, os.WriteFile(options.CacheFile, []byte(strings.Replace(string(cache), "@/c", "@/x", 1)), 0o600))
	step(`a.ts:1 b.ts "@/c"`, "a.ts", "b.ts", "c.ts")

	parser.version = "2"
	step(`a.ts:1 b.ts "@/c"`, "a.ts", "b.ts", "c.ts")

	options.CacheFile = filepath.Join(root, "a.ts", "cannot be made")
	step(`a.ts:1 b.ts "@/c"`, "a.ts", "b.ts", "c.ts")
}

type panicker struct{ scan.Parser }

func (p panicker) Parse(file string, text []byte) scan.Source {
	if file == "b.ts" {
		panic("out of range")
	}
	return p.Parser.Parse(file, text)
}

func TestAFaultOfTheParserCostsOneFile(t *testing.T) {
	t.Parallel()
	root := write(t, t.TempDir(), map[string]string{"a.ts": "import './b'", "b.ts": "import './a'"})
	expect(t, scanner(t, scan.Options{
		Root:   root,
		Parser: panicker{parsers.New()},
	}), `a.ts:1 b.ts "./b"`, "problem b.ts:0")
}
