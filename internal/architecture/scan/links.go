package scan

import (
	"cmp"
	"slices"

	"agent-kernel/internal/architecture/graph"
)

// link is an import with one of its targets.
type link struct {
	target
	specifier string
	line      int
	kind      Kind
}

// addFile puts a file and its imports in the graph.
func addFile(g *graph.Graph, file *sourceFile, links []link) {
	node := graph.Node{
		File: file.Path, Language: string(file.Language), Hash: file.hash, Test: IsTest(file.Path),
		Symbols: namesOf(file.Symbols), Declarations: file.Symbols,
	}
	g.Nodes = append(g.Nodes, node)

	for _, l := range links {
		if node.Test {
			l.kind |= Test
		}

		switch {
		case l.external != "":
			g.ExternalImports = append(g.ExternalImports, graph.ExternalImport{
				From: node.File, Language: node.Language, Package: l.external,
				Specifier: l.specifier, Line: l.line, Kinds: l.kind.list(),
			})
		case l.file == "":
			g.Unresolved = append(g.Unresolved, graph.UnresolvedImport{
				From: node.File, Specifier: l.specifier, Line: l.line, Kinds: l.kind.list(),
			})
		case l.file != node.File:
			if LanguageOf(l.file) == "" {
				l.kind |= Asset
			}
			g.Edges = append(g.Edges, graph.Edge{
				From: node.File, To: l.file, Specifier: l.specifier, Line: l.line, Kinds: l.kind.list(),
				FromPackage: importedFolder(node.File), ToPackage: importedFolder(l.file),
			})
		}
	}
}

func namesOf(declarations []graph.Declaration) []string {
	names := make([]string, len(declarations))
	for i, declaration := range declarations {
		names[i] = declaration.Name
	}

	slices.Sort(names)
	return slices.Compact(names)
}

// linksOf resolves a file's imports, and merges those that repeat.
func linksOf(file *sourceFile, r resolver) (links []link) {
	var mentions []link
	seen := map[link]int{}
	imports := file.Imports
	if names, ok := r.(*nameResolver); ok {
		imports = slices.Concat(imports, names.implied(file))
	}

	for _, imported := range imports {
		for _, to := range r.resolve(file, imported) {
			next := link{
				target{file: to.file, external: to.external},
				imported.Specifier,
				imported.Line,
				imported.Kind | to.marks,
			}

			key := link{target: next.target, specifier: next.specifier, kind: next.kind & Submodule}
			if imported.Form == Mention {
				mentions = append(mentions, next)
			} else if at, repeats := seen[key]; repeats {
				links[at].merge(next)
			} else {
				seen[key] = len(links)
				links = append(links, next)
			}
		}
	}

	links = addMentions(links, mentions)
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(a.line, b.line) })
	return links
}

// addMentions adds one link for each target that the imports do not already account for.
func addMentions(links, mentions []link) []link {
	if len(mentions) == 0 {
		return links
	}

	imported := map[target]Kind{}
	added := map[target]int{}
	for _, l := range links {
		if kind, found := imported[l.target]; !l.kind.Has(Submodule) && (!found || kind.Has(Test)) {
			imported[l.target] = l.kind
		}
	}

	for _, mention := range mentions {
		if kind, found := imported[mention.target]; mention.target == (target{}) ||
			(found && (!kind.Has(Test) || mention.kind.Has(Test))) {
			continue
		}
		if at, repeats := added[mention.target]; repeats {
			links[at].merge(mention)
		} else {
			added[mention.target] = len(links)
			links = append(links, mention)
		}
	}

	return links
}

// merge takes in a later import of the same thing. The place is that of the one which binds most tightly.
func (l *link) merge(later link) {
	merged := mergeKinds(l.kind, later.kind)
	if merged != l.kind && merged == later.kind {
		*l = later
	}
	l.kind = merged
}

// mergeKinds keeps the marks that two imports share. If neither is loaded with the file, nor is the pair.
func mergeKinds(a, b Kind) Kind {
	merged := a & b
	if a.Has(TypeOnly|Dynamic) && b.Has(TypeOnly|Dynamic) && !merged.Has(TypeOnly) {
		merged |= Dynamic
	}
	return merged
}
