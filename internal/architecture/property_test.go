package architecture

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"agent-kernel/internal/architecture/graph"
)

func fileAt(i int) string { return fmt.Sprintf("src/f%d.js", i) }

func edgeOf(from, to int) graph.Edge {
	return graph.Edge{From: fileAt(from), To: fileAt(to), Specifier: fmt.Sprintf("./f%d.js", to), Line: to + 1}
}

func mapOf(p *Policy, files int, edges []graph.Edge) *Map {
	m := &Map{Edges: slices.Clone(edges)}
	for i := range files {
		m.Nodes = append(m.Nodes, graph.Node{File: fileAt(i), Language: "javascript"})
	}
	m.complete(p)
	return m
}

func randomEdges(random *rand.Rand, files int) (edges []graph.Edge) {
	for from := range files {
		for to := range files {
			if from != to && random.IntN(files) == 0 {
				edges = append(edges, edgeOf(from, to))
			}
		}
	}
	return edges
}

// reaches is the slow and obvious answer.
func reaches(edges []graph.Edge, from, to string) bool {
	reached := map[string]bool{}
	for range edges {
		for _, e := range edges {
			if e.From == from || reached[e.From] {
				reached[e.To] = true
			}
		}
	}
	return reached[to]
}

func run(p *Policy, m *Map, b *Baseline, exceptions ...Exception) *Report {
	return Check{
		Policy:     p,
		Map:        m,
		Baseline:   b,
		Contract:   new(emptyContract("")),
		Exceptions: Exceptions{List: exceptions},
		Now:        time.Now(),
	}.Run()
}

func TestGroupsAreTheFilesThatReachEachOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	p := new(DefaultPolicy())
	for range 200 {
		files := 2 + random.IntN(9)
		m := mapOf(p, files, randomEdges(random, files))
		for _, a := range m.Nodes {
			for _, b := range m.Nodes {
				together := slices.ContainsFunc(m.CycleGroups, func(g []string) bool {
					return slices.Contains(g, a.File) && slices.Contains(g, b.File)
				})
				if want := reaches(m.Edges, a.File, b.File) && reaches(m.Edges, b.File, a.File); together != want {
					t.Fatalf("%s and %s: together is %v in %v of %v", a.File, b.File, together, m.CycleGroups, m.Edges)
				}
			}
		}

		for _, loop := range m.Cycles {
			for i := range loop[1:] {
				if loop[0] != loop[len(loop)-1] || !slices.ContainsFunc(m.Edges, func(e graph.Edge) bool {
					return e.From == loop[i] && e.To == loop[i+1]
				}) {
					t.Fatalf("%v is no loop of %v", loop, m.Edges)
				}
			}
		}
	}
}

func TestOnlyAnAddedImportMakesANewFinding(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	p := new(DefaultPolicy())
	p.Layers = []Layer{{Name: "low", Include: []string{"src/f{0,1}.js"}}, {
		Name:        "high",
		Include:     []string{"**"},
		MayDependOn: []string{"low"},
	}}

	for range 300 {
		files := 3 + random.IntN(8)
		edges := randomEdges(random, files)
		baseline := NewBaseline(mapOf(p, files, edges), p, time.Now())
		if r := run(p, mapOf(p, files, edges), baseline); len(r.New)+len(r.Resolved) > 0 ||
			len(r.PreExisting) != len(baseline.FindingFingerprints) {
			t.Fatalf("without a change: new %v, resolved %v", r.New, r.Resolved)
		}

		fewer := slices.DeleteFunc(slices.Clone(edges), func(graph.Edge) bool { return random.IntN(4) == 0 })
		for i := range fewer {
			fewer[i].Line, fewer[i].Specifier = 99, "@/"+fewer[i].To
		}
		if r := run(p, mapOf(p, files, fewer), baseline); len(r.New) > 0 {
			t.Fatalf("removing, moving and respelling imports gave %v", r.New)
		}

		added := edgeOf(2+random.IntN(files-2), random.IntN(files))
		if added.From == added.To || slices.ContainsFunc(edges, func(e graph.Edge) bool {
			return e.From == added.From && e.To == added.To
		}) {
			continue
		}
		r := run(p, mapOf(p, files, append(edges, added)), baseline)
		if closes := reaches(edges, added.To, added.From); closes != (len(r.New) == 1) {
			t.Fatalf("%v closes a loop: %v, but the new findings are %v", added, closes, r.New)
		}
	}
}

func TestAGrownCyclePointsAtItsNewImport(t *testing.T) {
	p := new(DefaultPolicy())
	ring := []graph.Edge{edgeOf(0, 1), edgeOf(1, 2), edgeOf(2, 3), edgeOf(3, 0)}
	r := run(p, mapOf(p, 4, append(ring, edgeOf(3, 2))), NewBaseline(mapOf(p, 4, ring), p, time.Now()))
	if len(r.New) != 1 || r.New[0].Locations[0].String() != "src/f3.js:3" ||
		r.New[0].Message != "src/f3.js -> src/f2.js -> src/f3.js (one loop in a group of 4)" {
		t.Errorf("got %+v", r.New)
	}
}

func TestAnExceptionOutlastsAChangeOfWhereItsLoopStarts(t *testing.T) {
	p := new(DefaultPolicy())
	loop := []graph.Edge{edgeOf(1, 2), edgeOf(2, 1)}
	first := run(p, mapOf(p, 4, loop), nil).New[0]
	e := Exception{ID: "e", Fingerprint: nullable(first.Fingerprint), Status: Active, ExpiresAt: "2999-01-01"}
	if r := run(p, mapOf(p, 4, append(loop, edgeOf(0, 2))), nil,
		e); len(r.Suppressed) != 1 || r.Suppressed[0].Fingerprint == first.Fingerprint {
		t.Errorf("entered elsewhere: %+v", r)
	}
	if r := run(p, mapOf(p, 4, append(loop, edgeOf(2, 3), edgeOf(3, 2))), nil, e); len(r.New) != 1 {
		t.Errorf("a larger cycle is excused: %+v", r)
	}
}

func TestGlobs(t *testing.T) {
	for _, c := range []struct{ pattern, in, out string }{
		{"src/**", "src/a/b.ts", "srcs/a.ts"}, {"./src/*.ts", "src/a.ts", "src/a/b.ts"}, {"*.ts", "a.ts", "src/a.ts"},
		{"**/*.ts", "a.ts", "a.tsx"}, {"src/**.ts", "src/a/b.ts", "src/a/b.js"},
		{"app/[id]/*", "app/[id]/page.tsx", "app/i/page.tsx"},
		{"src/billing/", "src/billing/a.ts", "src/billing2/a.ts"},
		{`src\billing`, "src/billing/a.ts", "src/billing.ts"},
		{"{src,lib}/*.{ts,js}", "lib/a.js", "bin/a.js"}, {"*/{{name}}/?.py", "a/{{name}}/é.py", "a/name/b.py"},
		{"**/żółw/(a)+", "x/żółw/(a)+", "x/żółw/aa"},
	} {
		if g := compile([]string{c.pattern}); !g.match(c.in) || g.match(c.out) {
			t.Errorf("%s: %s gives %v, and %s gives %v", c.pattern, c.in, g.match(c.in), c.out, g.match(c.out))
		}
	}
}

func TestImportsAreOrderedAsJavaScriptWould(t *testing.T) {
	want := []string{
		"_a.js", "a_b.js", "a-b.js", "a.js", "A.js", "a/b.js", "a1.js", "ab.js", "B.js", "e.js", "é.js",
		"f.js",
	}
	var imports []graph.ExternalImport
	for _, i := range rand.New(rand.NewPCG(5, 6)).Perm(len(want)) {
		imports = append(imports, graph.ExternalImport{From: want[i]})
	}

	sortAsOriginal(imports)
	if !slices.EqualFunc(imports, want, func(i graph.ExternalImport, file string) bool { return i.From == file }) {
		t.Errorf("got %v", imports)
	}
}

func TestOneFilesImportsAreOrderedByTheirForm(t *testing.T) {
	root := t.TempDir()
	code := "await import('p/late');\nconst b = require('p/required');\nimport 'p/static';\n"
	if err := os.WriteFile(filepath.Join(root, "a.js"), []byte(code), 0o600); err != nil {
		t.Fatal(err)
	}

	imports := []graph.ExternalImport{{From: "a.js", Line: 1}, {From: "a.js", Line: 2}, {From: "a.js", Line: 3}}
	orderForms(root, imports, func(graph.ExternalImport) bool { return true })
	if imports[0].Line != 3 || imports[2].Line != 1 {
		t.Errorf("got %v", imports)
	}
}

// BenchmarkCheck judges one tangle that holds nearly all files, which is the worst case.
func BenchmarkCheck(b *testing.B) {
	for _, files := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			random := rand.New(rand.NewPCG(7, 8))
			p := new(DefaultPolicy())
			var edges []graph.Edge
			for i := range files * 4 {
				edges = append(edges, edgeOf(i/4, random.IntN(files)))
			}

			baseline := NewBaseline(mapOf(p, files, edges[1:]), p, time.Now())
			for b.Loop() {
				run(p, mapOf(p, files, edges), baseline)
			}
		})
	}
}
