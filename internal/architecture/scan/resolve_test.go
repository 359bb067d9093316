package scan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/architecture/parsers"
	"agent-kernel/internal/architecture/scan"
)

func TestMain(m *testing.M) {
	serveIfAsked()
	// The user's own ignore rules must not reach the tests.
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"} {
		os.Setenv(name, os.DevNull)
	}
	os.Exit(m.Run())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, root string, files map[string]string) string {
	t.Helper()
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
	return root
}

func scanner(t testing.TB, options scan.Options) *graph.Graph {
	t.Helper()
	if options.Parser == nil {
		options.Parser = parsers.New()
	}
	found, err := scan.Scan(t.Context(), options)
	must(t, err)
	return found
}

// describe gives a line for each import, skip and problem.
func describe(found *graph.Graph) (lines []string) {
	add := func(format string, values ...any) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf(format, values...)))
	}
	for _, e := range found.Edges {
		add("%s:%d %s %q %s", e.From, e.Line, e.To, e.Specifier, joined(e.Kinds))
	}
	for _, e := range found.ExternalImports {
		add("%s:%d external %s %q %s", e.From, e.Line, e.Package, e.Specifier, joined(e.Kinds))
	}
	for _, u := range found.Unresolved {
		add("%s:%d unresolved %q %s", u.From, u.Line, u.Specifier, joined(u.Kinds))
	}

	for _, s := range found.Skipped {
		add("skipped %s %s", s.Path, s.Reason)
	}
	for _, p := range found.Problems {
		add("problem %s:%d", p.File, p.Line)
	}
	return lines
}

func joined(kinds []graph.Kind) string {
	var names []string
	for _, kind := range kinds {
		names = append(names, string(kind))
	}
	return strings.Join(names, ",")
}

func expect(t *testing.T, found *graph.Graph, want ...string) {
	t.Helper()
	got := describe(found)
	for _, line := range want {
		if at := slices.Index(got, line); at >= 0 {
			got = slices.Delete(got, at, at+1)
		} else {
			t.Errorf("missing: %s", line)
		}
	}

	for _, line := range got {
		t.Errorf("unwanted: %s", line)
	}
}

// Each archive is a project, and the file "want" in it is its whole graph, however the files are saved.
func TestProjects(t *testing.T) {
	t.Parallel()
	archives, err := filepath.Glob("testdata/*.txtar")
	must(t, err)

	savedAs := map[string]func(string) string{
		"plain":   func(text string) string { return text },
		"windows": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"utf16": func(text string) string {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return text
		},
	}

	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		must(t, err)
		for encoding, save := range savedAs {
			t.Run(filepath.Base(name)+"/"+encoding, func(t *testing.T) {
				t.Parallel()
				files := map[string]string{}
				for _, file := range archive.Files[1:] {
					files[file.Name] = save(string(file.Data))
				}

				options := scan.Options{
					Root:      write(t, t.TempDir(), files),
					CacheFile: filepath.Join(t.TempDir(), "cache"),
				}
				want := strings.Split(strings.TrimSpace(string(archive.Files[0].Data)), "\n")
				expect(t, scanner(t, options), want...)
				if !t.Failed() {
					expect(t, scanner(t, options), want...) // from the cache
				}
			})
		}
	}
}
