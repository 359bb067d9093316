package parsers

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agent-kernel/internal/architecture/scan"
)

func specifiers(source scan.Source) (list []string) {
	for _, imported := range source.Imports {
		list = append(list, imported.Specifier)
	}
	return list
}

func topNames(source scan.Source) (list []string) {
	for _, symbol := range source.Symbols {
		if symbol.Parent == "" {
			list = append(list, symbol.Name)
		}
	}
	return list
}

// Random words in a body stand for syntax that a language will have one day.
func TestUnknownSyntaxLosesNoImportOrDeclaration(t *testing.T) {
	t.Parallel()
	words := strings.Fields("when -> => :: | ? , = a B 1 is in . + (a) [b] {c} <D> ! where else")

	for file, text := range map[string]string{
		"a.ts": "import a from 'a'\nexport class A {\n  m() { %s }\n}\nimport type { B } from 'b'\n" +
			"export * from 'c'\nconst r = /['{]/, s = `}${1}`\nexport function f() { return import('d') }\n",
		"a.kt":    "package p\nimport a.B\nclass A {\n  fun m() { %s }\n  val inner = \"}\"\n}\nfun <T> List<T>.f() = 1\nobject C\n",
		"A.java":  "package p;\nimport a.B;\nclass A {\n  void m() { %s }\n}\nrecord C(int d) {}\n",
		"A.cs":    "using A.B;\nnamespace P\n{\n  class A {\n    void M() { %s }\n  }\n  public struct C {}\n}\n",
		"a.php":   "<?php\nnamespace P;\nclass A {\n  function m() { %s }\n}\nuse B\\C;\nrequire 'd.php';\nfunction f() {}\n",
		"a.swift": "struct A {\n  func m() { %s }\n}\nimport B\nfunc f() {}\n",
		"a.rs":    "fn m() { %s }\nuse crate::b::C;\nmod d;\npub struct E<'a>(&'a str);\n",
		"a.py":    "def m():\n    f( %s )\nfrom b import c\nclass D:\n    pass\n",
		"a.rb":    "def m\n  f( %s )\nend\nrequire 'b'\nclass C\nend\n",
	} {
		random := rand.New(rand.NewPCG(3, 4)) // one for each file, since a map has no order
		want := New().Parse(file, fmt.Appendf(nil, text, ""))
		for range 40 {
			var unknown []string
			for range 1 + random.IntN(8) {
				unknown = append(unknown, words[random.IntN(len(words))])
			}

			got := New().Parse(file, fmt.Appendf(nil, text, strings.Join(unknown, " ")))
			for _, lists := range [][2][]string{
				{specifiers(want), specifiers(got)}, {topNames(want), topNames(got)}, {want.Declares, got.Declares},
			} {
				lost := slices.ContainsFunc(lists[0], func(name string) bool { return !slices.Contains(lists[1], name) })
				if lost || got.Fault != "" {
					t.Errorf("%s with %q: got %q, want %q; %s", file, unknown, lists[1], lists[0], got.Fault)
				}
			}
		}
	}
}

func TestKotlinThatTheGrammarMisreadsKeepsItsNames(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		"@Suppress(\"unused\")\n@Singleton\nclass A\n@Inject\nconstructor(val b: Int) {\n  val open = 1\n}": {"p.A"},
		"expect class A\n// why\ninternal constructor(b: Int) {\n  fun c()\n}\nval D = 1":                   {"p.A", "p.D"},
		"@Preview(a = 1)\n@Composable\ninternal fun A() {\n  B {}\n}":                                       {"p.A"},
		"context(log: Log)\nfun <T : A<T>> Map<T, B>.c() = when (d) {\n  is E if f -> 1\n}":                 {"p.c"},
	} {
		source := New().Parse("a.kt", []byte("package p\n"+text))
		if !slices.Equal(source.Declares, want) || source.Fault != "" {
			t.Errorf("%q declares %q; %s", text, source.Declares, source.Fault)
		}
	}
}

func TestMembersAfterAConstructorOnItsOwnLineKeepTheirPlace(t *testing.T) {
	t.Parallel()
	text := "class A\n@Inject\nconstructor(val b: Int) : B() {\n  /** Pays. */\n  fun pay() {}\n}\n"
	symbols := New().Parse("a.kt", []byte(text)).Symbols
	if len(symbols) != 2 || symbols[1].Parent != "A" || symbols[1].Line != 5 || symbols[1].Doc != "Pays." {
		t.Errorf("got %+v", symbols)
	}
}

func TestOnlyWhatMayHideImportsIsReported(t *testing.T) {
	t.Parallel()
	for _, sample := range []struct {
		file, text string
		line       int
	}{
		{"a.ts", "interface A {\n  <\n    T,\n  >(a: T): B<T>\n  <\n    T,\n  >(): B<T>\n}", 0},
		{"a.ts", "import source a from 'a'", 0},
		{"a.tsx", "const = 1\nconst a = <p>It's at https://a {b ? <i>isn't</i> : c('d')}</p>", 0},
		{"a.ts", "\nimport { a from 'a'", 2},
		{"a.ts", "\nimport a from b", 2},
		{"a.ts", "\nimport { a } from './b\n", 2},
		{"a.ts", "\nconst a = `\nimport 'b'", 2},
		{"a.kt", "\nimport a..B\nclass C", 2},
		{"a.kt", "\nclass C {\n", 2},
		{"A.java", "\nimport a.;\nclass C {}", 2},
		{"a.py", "\nfrom import a", 2},
		{"a.rs", "\nuse a::::b;", 2},
		{"a.vue", "\n<script>\nimport a from 'a'", 2},
		{"a.vue", "\n<script lang='coffee'>\n</script>", 2},
		{"a.svelte", "<p/>\n<script>\nimport { a from 'a'\n</script>", 3},
		{"a.astro", "---\nimport a from 'a'\n<p/>", 1},
	} {
		source := New().Parse(sample.file, []byte(sample.text))
		if source.FaultLine != sample.line || strings.Contains(source.Fault, "syntax error") {
			t.Errorf("%s: %q: line %d: %s", sample.file, sample.text, source.FaultLine, source.Fault)
		}
	}
}
