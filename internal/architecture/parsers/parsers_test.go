package parsers

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"

	"agent-kernel/internal/architecture/scan"
)

func readArchive(t *testing.T, name string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestSymbols(t *testing.T) {
	t.Parallel()
	for pair := range slices.Chunk(readArchive(t, "testdata/symbols.txtar"), 2) {
		source := New().Parse(pair[0].Name, pair[0].Data)
		var got strings.Builder
		for _, s := range source.Symbols {
			exported := map[bool]string{true: "+", false: "-"}[s.Exported]
			line := fmt.Sprintf("%d %s %s %s | %s | %s", s.Line, exported, s.Kind,
				strings.TrimPrefix(s.Parent+"."+s.Name, "."), s.Signature, s.Doc)
			got.WriteString(strings.TrimSpace(line) + "\n")
		}

		if got.String() != string(pair[1].Data) || source.Fault != "" {
			t.Errorf("%s: %s\ngot\n%swant\n%s", pair[0].Name, source.Fault, &got, pair[1].Data)
		}
	}
}

func TestSyntaxNewerThanTheGrammarsIsNoError(t *testing.T) {
	t.Parallel()
	for _, sample := range [][2]string{
		{"a.ts", "export type * as types from 'a'"},
		{"a.ts", "import defer * as a from 'a'"},
		{"a.ts", "interface Box<in out T> { a: T }"},
		{"a.ts", "class A {\n  static accessor b = 1\n}"},
		{"a.ts", "interface Each {\n  <T extends any[]>(a: T): B<T>\n  <T>(a: T[]): B<T>\n}"},
		{"a.jsx", "const a = <p>Q & A</p>"},
		{"a.js", "// @flow\nimport type {A} from 'a';\nfunction f(a: A): void {}"},
		{"a.py", "class Box[T = int]: pass"},
		{"a.py", "a = t'{b}'"},
		{"a.rs", "unsafe extern \"C\" { pub safe fn f(); }"},
		{"a.rs", "fn f() -> impl Sized + use<> { let p = &raw const A; g(async || 1) }"},
		{"a.rs", "macro_rules! m { ($a:pat_param) => {} }"},
		{"a.java", "import module java.base;\nclass A { void f(String @Nullable ... a) {} }"},
		{"a.kt", "fun interface A {\n fun f()\n}\ndata object B\nval c = 0..<3"},
		{
			"a.cs",
			"class Empty;\nclass A {\n#if X\n void F(params Span<int> a)\n#else\n void F(object?[]? a)\n#endif\n { G(this, [a]); } }",
		},
		{"a.php", "<?php enum A {\n public const int B = 1;\n}\nclass C { public private(set) int $d; }"},
		{"a.swift", "struct A {\n @Option() var b: Int\n func f() throws(E) {\n #expect(b == 1)\n }\n}"},
	} {
		if source := New().Parse(sample[0], []byte(sample[1])); source.Fault != "" {
			t.Errorf("%s: %q: line %d: %s", sample[0], sample[1], source.FaultLine, source.Fault)
		}
	}
}

func checkSound(t *testing.T, name, text string) {
	t.Helper()
	source := New().Parse(name, []byte(text))
	lines := strings.Count(text, "\n") + 1
	for _, imported := range source.Imports {
		if imported.Line < 1 || imported.Line > lines || imported.Specifier == "" {
			t.Errorf("%s: %.200q gave %+v", name, text, imported)
		}
	}

	for _, s := range source.Symbols {
		if s.Line < 1 || s.Line > lines || s.Name == "" || len(s.Signature) > 3*maxSignature ||
			!utf8.ValidString(s.Signature+s.Doc) {
			t.Errorf("%s: %.200q gave %+v", name, text, s)
		}
	}

	if source.FaultLine > lines {
		t.Errorf("%s: %.200q has a fault on line %d", name, text, source.FaultLine)
	}
}

// A file is often scanned halfway through an edit.
func TestDamagedFilesGiveSoundAnswers(t *testing.T) {
	t.Parallel()
	projects, _ := filepath.Glob("../scan/testdata/*.txtar")
	random := rand.New(rand.NewPCG(1, 2))

	for _, archive := range append(projects, "testdata/symbols.txtar") {
		for _, file := range readArchive(t, archive) {
			text := string(file.Data)
			if scan.LanguageOf(file.Name) == "" || len(text) < 60 {
				continue
			}

			for range 20 {
				from := random.IntN(len(text))
				to := min(len(text), from+random.IntN(12))
				checkSound(t, file.Name, text[:from])
				checkSound(t, file.Name, text[from:])
				checkSound(t, file.Name, text[:from]+string("({[\"'`<@#\\\xff"[random.IntN(11)])+text[to:])
			}
		}
	}
}

// The grammars' scanners are in C and have buffers of a fixed size, so a fault in one would end the program.
func TestDeepAndLongConstructsDoNoHarm(t *testing.T) {
	t.Parallel()
	nest := func(open, inner, end string) string {
		return strings.Repeat(open, 1200) + inner + strings.Repeat(end, 1200)
	}
	long := strings.Repeat("A", 300)

	for _, sample := range [][2]string{
		{"a.ts", "a = " + nest("[[[", "require('a')", "]]]")},
		{"a.ts", "a = " + nest("`${", "1", "}`")},
		{"a.ts", nest("namespace a {", "", "}")},
		{"a.svelte", nest("{{{", "<a b=", "")},
		{"a.py", "a = " + nest("f'{", "1", "}'")},
		{"a.go", "package a\nvar a = " + nest("(((", "1", ")))")},
		{"a.rs", nest("mod a {", "use b::c;", "}")},
		{"a.rs", "const A: &str = r" + nest("#", `"a"`, "#") + ";"},
		{"a.java", nest("class A {", "", "}")},
		{"a.kt", "val a = " + nest(`"${`, "1", `}"`)},
		{"a.kt", "class A {\nval a: Int\n@"},
		{"a.cs", "var a = " + nest(`$"{`, "1", `}"`) + ";"},
		{"a.rb", "a = " + nest(`"#{`, "1", `}"`)},
		{"a.rb", "a = <<" + long + "\nb\n" + long},
		{"a.rb", "f(" + nest("<<A, ", "1", "") + ")\n"},
		{"a.php", "<?php $a = <<<" + long + "\nb\n" + long + ";"},
		{"a.swift", "let a = " + nest(`#"\#(`, "1", `)"#`)},
	} {
		checkSound(t, sample[0], sample[1])
	}
}

func TestANoBreakSpaceHidesNoImport(t *testing.T) {
	t.Parallel()
	for file, text := range map[string]string{
		"a.ts":  "import\u00a0a\u00a0from\u00a0'b'",
		"a.vue": "<script>import\u00a0'b'</script>",
	} {
		if got := specifiers(New().Parse(file, []byte(text))); !slices.Equal(got, []string{"b"}) {
			t.Errorf("%s imports %q", file, got)
		}
	}
}
