package architecture

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/text/analysis"
)

// This file repeats the choices of the npm tool that found their way into its fingerprints.

// sortAsOriginal orders imports by package, and then as JavaScript's localeCompare orders their files.
func sortAsOriginal(imports []graph.ExternalImport) {
	keys := map[string]string{}
	for _, imported := range imports {
		if keys[imported.From] == "" {
			keys[imported.From] = collationKey(imported.From)
		}
	}

	slices.SortStableFunc(imports, func(a, b graph.ExternalImport) int {
		if a.Package != b.Package {
			return strings.Compare(a.Package, b.Package)
		}
		return strings.Compare(keys[a.From], keys[b.From])
	})
}

// orderForms settles the order of one file's imports of one package, where a finding will list them.
// The npm tool searched for one form of statement after another.
func orderForms(root string, imports []graph.ExternalImport, atFault func(graph.ExternalImport) bool) {
	for len(imports) > 0 {
		first := imports[0]
		n := 1
		for n < len(imports) && imports[n].From == first.From && imports[n].Package == first.Package {
			n++
		}

		tied := imports[:n]
		imports = imports[n:]
		if n == 1 || !atFault(first) {
			continue
		}

		content, _ := os.ReadFile(filepath.Join(root, first.From)) // unread, they stay in the order of their lines
		lines := strings.Split(string(content), "\n")
		form := func(i graph.ExternalImport) int {
			switch line := strings.TrimSpace(lines[min(max(i.Line, 1), len(lines))-1]); {
			case strings.Contains(line, "require("), i.Language == "python" && strings.HasPrefix(line, "import"):
				return 1
			case strings.Contains(line, "import(") && i.Language != "go":
				return 2
			}
			return 0
		}

		slices.SortStableFunc(tied, func(a, b graph.ExternalImport) int { return form(a) - form(b) })
	}
}

// collationKey follows Unicode's root collation for Latin text: letters decide first, then accents, then case.
// The library for that would add to the start of every hook.
func collationKey(name string) string {
	const order = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"

	letters := []byte(analysis.Fold(name))
	lower := strings.ToLower(name)
	for i, b := range letters {
		if b < utf8.RuneSelf {
			letters[i] = byte(strings.IndexByte(order, b) + 2)
		}
	}

	inverted := []byte(name)
	for i := range inverted {
		inverted[i] = ^inverted[i]
	}
	return string(letters) + "\x00" + lower + "\x00" + string(inverted)
}

// seenByOriginal reports whether an import spells out its target's path, which is all that the npm tool resolved.
func seenByOriginal(e graph.Edge) bool {
	if !strings.HasPrefix(e.Specifier, ".") {
		return false
	}
	named := path.Join(path.Dir(e.From), e.Specifier)
	stem := strings.TrimSuffix(e.To, path.Ext(e.To))
	return e.To == named || stem == named || stem == path.Join(named, "index") || stem == path.Join(named, "__init__")
}

// skippedByOriginal reports whether a file is in a folder that the npm tool passed over, whatever the policy said.
func skippedByOriginal(file string) bool {
	top, _, _ := strings.Cut(file, "/")
	return slices.Contains([]string{
		"dist", "build", "coverage", ".next", ".nuxt", ".cache", ".turbo", "vendor", ".venv", "venv",
	},
		top)
}

// traversal is the npm tool's depth-first search. It called each edge back into its own path a cycle.
type traversal struct {
	order  map[string]int
	parent map[string]string
	// back has, for each file, the files on the path to it that it imports.
	back map[string][]string
	// cyclic has the files that are in a cycle of the edges that it saw.
	cyclic map[string]bool
}

func traverseAsOriginal(edges []graph.Edge) *traversal {
	g := graphOf(edges, seenByOriginal)
	t := &traversal{map[string]int{}, map[string]string{}, map[string][]string{}, map[string]bool{}}
	onPath := map[string]bool{}
	var visit func(file string)

	visit = func(file string) {
		t.order[file] = len(t.order) + 1
		onPath[file] = true
		for _, next := range g[file] {
			if t.order[next] == 0 {
				t.parent[next] = file
				visit(next)
			} else if onPath[next] {
				t.back[file] = append(t.back[file], next)
			}
		}

		onPath[file] = false
	}

	for _, file := range slices.Sorted(maps.Keys(g)) {
		if t.order[file] == 0 {
			visit(file)
		}
	}

	for _, members := range g.components() {
		for _, file := range members {
			t.cyclic[file] = true
		}
	}
	return t
}

// sawAll reports whether the npm tool found each of these files in some cycle.
func (t *traversal) sawAll(members []string) bool {
	return !slices.ContainsFunc(members, func(file string) bool { return !t.cyclic[file] })
}

// fingerprints yields those of the npm tool's cycles among some files. All of them together can be very long.
func (t *traversal) fingerprints(members []string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for _, last := range members {
			for _, first := range t.back[last] {
				loop := []string{first, last}
				for file := last; file != first; {
					file = t.parent[file]
					loop = append(loop, file)
				}
				slices.Reverse(loop)
				if !yield(loopFingerprint(loop)) {
					return
				}
			}
		}
	}
}
