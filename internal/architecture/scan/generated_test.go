package scan_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/architecture/scan"
)

// dialect writes the files of a made-up project, each of which is known by its number and that of its package.
type dialect struct {
	file, head, imports, function, tail string
}

const filesPerPackage = 20

// generate returns a project in five languages with a known graph: each file imports five others, and declares eight
// functions.
func generate(count int, seed uint64) (files map[string]string, edges map[[2]string]bool) {
	dialects := []dialect{
		{
			"ts/pP/mN.ts",
			"",
			"import { fN_0 } from '@/pP/mN';\n",
			"/** Doubles. */\nexport function fN_F(a: number): number {\n  return a * 2;\n}\n",
			"",
		},
		{
			"py/app/pP/mN.py",
			"",
			"from app.pP.mN import fN_0\n",
			"def fN_F(a: int) -> int:\n    \"\"\"Doubles.\"\"\"\n    return a * 2\n",
			"",
		},
		{
			"go/pP/mN.go",
			"package pP\n",
			"import _ \"app/pP\"\n",
			"// FN_F doubles.\nfunc FN_F(a int) int {\n\treturn a * 2\n}\n",
			"",
		},
		{
			"rs/src/pP/mN.rs",
			"",
			"use crate::pP::mN::fN_0;\n",
			"/// Doubles.\npub fn fN_F(a: i32) -> i32 {\n    a * 2\n}\n",
			"",
		},
		{
			"java/pP/MN.java",
			"package app.pP;\n",
			"import app.pP.MN;\n",
			"/** Doubles. */\npublic int fF(int a) {\n  return a * 2;\n}\n",
			"}\n",
		},
	}

	files = map[string]string{
		"ts/tsconfig.json":  `{"compilerOptions": {"paths": {"@/*": ["./*"]}}}`,
		"py/pyproject.toml": "",
		"go/go.mod":         "module app",
		"rs/Cargo.toml":     "[package]\nname = 'app'\nedition = '2021'",
		"rs/src/lib.rs":     "",
	}

	edges = map[[2]string]bool{}
	random := rand.New(rand.NewPCG(seed, 0))
	each := count / len(dialects)
	fill := func(text string, n, function int) string {
		return strings.NewReplacer("pP", fmt.Sprint("p", n/filesPerPackage), "N", fmt.Sprint(n), "_F",
			fmt.Sprint("_", function), "fF", fmt.Sprint("f", function)).Replace(text)
	}

	for _, d := range dialects {
		for n := range each {
			name := fill(d.file, n, 0)
			text := fill(d.head, n, 0)
			for range 5 {
				other := (n + 1 + random.IntN(each-1)) % each
				to := fill(d.file, other, 0)
				if strings.HasSuffix(to, ".go") {
					to = filepath.ToSlash(filepath.Dir(to))
					if other/filesPerPackage == n/filesPerPackage {
						continue
					}
				}
				text = text + fill(d.imports, other, 0)
				edges[[2]string{name, to}] = true
			}

			if d.tail != "" {
				text += fill("public class MN {\n", n, 0)
			}
			for function := range 8 {
				text += fill(d.function, n, function)
			}
			files[name] = text + d.tail
		}
	}

	for n := range each {
		files[fill("rs/src/pP/mod.rs", n, 0)] += fill("pub mod mN;\n", n, 0)
		if n%filesPerPackage == 0 {
			files["rs/src/lib.rs"] += fill("mod pP;\n", n, 0)
		}
	}
	return files, edges
}

func TestGeneratedProjectsGiveTheirGraphs(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		files, want := generate(250, seed)
		found := scanner(t, scan.Options{Root: write(t, t.TempDir(), files)})
		edges := slices.DeleteFunc(found.Edges, func(e graph.Edge) bool {
			return slices.Contains(e.Kinds, graph.Submodule)
		})
		for _, edge := range edges {
			if !want[[2]string{edge.From, edge.Target()}] {
				t.Errorf("seed %d: unwanted %+v", seed, edge)
			}
		}

		if len(edges) != len(want) || len(found.ExternalImports)+len(found.Unresolved)+len(found.Problems) > 0 {
			t.Errorf("seed %d: got %d edges of %d, and %v %v %v", seed, len(edges), len(want), found.ExternalImports,
				found.Unresolved, found.Problems)
		}
	}
}

func BenchmarkScan(b *testing.B) {
	for _, count := range []int{500, 5_000, 50_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			files, _ := generate(count, 1)
			root := write(b, b.TempDir(), files)
			git(b, root, "init", "-q")

			b.Run("cold", func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					scanner(b, scan.Options{Root: root, CacheFile: filepath.Join(b.TempDir(), "cache")})
				}
			})

			b.Run("one-change", func(b *testing.B) {
				b.ReportAllocs()
				options := scan.Options{Root: root, CacheFile: filepath.Join(b.TempDir(), "cache")}
				scanner(b, options)
				for edit := 0; b.Loop(); edit++ {
					write(b, root, map[string]string{"ts/p0/m0.ts": fmt.Sprint("export const edit = ", edit)})
					if found := scanner(b, options); found.FilesParsed != 1 {
						b.Fatalf("parsed %d files", found.FilesParsed)
					}
				}
			})
		})
	}
}
