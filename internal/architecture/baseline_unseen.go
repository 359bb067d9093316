package architecture

import (
	"slices"

	"agent-kernel/internal/architecture/graph"
)

// scanVersion is raised when the scan starts to find imports that it missed, so that an upgrade fails no check.
// Version 1 added components, and the files that a grammar cannot follow.
const scanVersion = 1

// unseen returns the imports that were there when an earlier scan wrote the baseline, and that it overlooked:
// those that it does not list, of files that have not changed since or that it never read.
// Of a component nothing is known but whether it is among the changed files.
func (b *Baseline) unseen(m *Map, changed []string) (edges []graph.Edge, imports []graph.ExternalImport) {
	if b.AllImports && b.ScanVersion >= scanVersion {
		return nil, nil
	}

	then := map[string]string{}
	for _, n := range b.Architecture.Nodes {
		then[n.File] = n.Hash
	}

	unchanged := map[string]bool{}
	added := map[string]bool{}
	for _, n := range m.Nodes {
		if graph.IsComponent(n.File) && then[n.File] == "" {
			unchanged[n.File] = !slices.Contains(changed, n.File)
		} else {
			unchanged[n.File] = then[n.File] == n.Hash || (!b.AllImports && skippedByOriginal(n.File))
			added[n.File] = b.AllImports && then[n.File] == ""
		}
	}

	listed := map[[3]string]bool{}
	for _, e := range b.Architecture.Edges {
		listed[[3]string{e.From, e.To}] = true
	}
	for _, i := range b.Architecture.ExternalImports {
		listed[[3]string{i.From, "", i.Package}] = true
	}

	for _, e := range m.Edges {
		wasListed := listed[[3]string{e.From, e.To}]
		overlooked := !wasListed && unchanged[e.From] && !added[e.To]
		// An import of a component was listed as one of an asset, and so was part of no cycle.
		if overlooked || (wasListed && graph.IsComponent(e.To)) {
			edges = append(edges, e)
		}
	}

	for _, i := range m.ExternalImports {
		if unchanged[i.From] && !listed[[3]string{i.From, "", i.Package}] {
			imports = append(imports, i)
		}
	}
	return edges, imports
}

// lacksImports reports whether an earlier release wrote the baseline, and missed imports of this code.
func (b *Baseline) lacksImports(m *Map) bool {
	if b == nil || !b.AllImports {
		return false
	}
	edges, imports := b.unseen(m, nil)
	return len(edges)+len(imports) > 0
}
