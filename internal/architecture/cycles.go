package architecture

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"agent-kernel/internal/architecture/graph"
)

// adjacency lists what each file or package imports, in order.
type adjacency map[string][]string

func graphOf(edges []graph.Edge, keep func(graph.Edge) bool) adjacency {
	g := adjacency{}
	for _, e := range edges {
		if e.Source() != e.Target() && keep(e) {
			g[e.Source()] = append(g[e.Source()], e.Target())
		}
	}

	for from, targets := range g {
		g[from] = sortedSet(targets)
	}
	return g
}

// components returns the strongly connected groups that have several members, by Tarjan's algorithm.
func (g adjacency) components() (groups [][]string) {
	const placed = -1

	order := map[string]int{}
	var stack []string
	var visit func(node string) (lowest int)

	visit = func(node string) int {
		own := len(order) + 1
		base := len(stack)
		lowest := own
		order[node] = own
		stack = append(stack, node)

		for _, next := range g[node] {
			if reached := order[next]; reached == 0 {
				lowest = min(lowest, visit(next))
			} else if reached != placed {
				lowest = min(lowest, reached)
			}
		}

		if lowest == own {
			if len(stack) > base+1 {
				groups = append(groups, sortedSet(stack[base:]))
			}
			for _, member := range stack[base:] {
				order[member] = placed
			}
			stack = stack[:base]
		}

		return lowest
	}

	for node := range maps.Keys(g) {
		if order[node] == 0 {
			visit(node)
		}
	}
	slices.SortFunc(groups, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	return groups
}

// shortestPath has at least one step, so a path from a node to itself is a loop. It is nil if there is none.
func (g adjacency) shortestPath(from, to string) []string {
	before := map[string]string{}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		for _, next := range g[queue[0]] {
			if _, reached := before[next]; reached {
				continue
			}

			before[next] = queue[0]
			queue = append(queue, next)
			if next != to {
				continue
			}

			steps := []string{to, before[to]}
			for node := before[to]; node != from; steps = append(steps, node) {
				node = before[node]
			}
			slices.Reverse(steps)
			return steps
		}
	}

	return nil
}

// cycleGroup is a set of files or packages that can all reach each other.
type cycleGroup struct {
	members []string
	edges   []graph.Edge
	inner   adjacency
	// loop is one way round, and ends where it starts. simple says that it is the only one.
	loop   []string
	simple bool
	// original yields the fingerprints that the npm tool gave to its loops here. It is nil if that saw only part of
	// the group.
	original iter.Seq[string]
}

func every(graph.Edge) bool { return true }

func findCycles(edges []graph.Edge, ignored []graph.Kind) []cycleGroup {
	counts := Rule{
		Enabled:     true,
		IgnoreKinds: append([]graph.Kind{graph.Submodule, graph.Asset, graph.Conditional}, ignored...),
	}.counts
	var groups []cycleGroup
	groupOf := map[string]int{}

	for i, members := range graphOf(edges, counts).components() {
		groups = append(groups, cycleGroup{members: members})
		for _, member := range members {
			groupOf[member] = i + 1
		}
	}

	if len(groups) == 0 {
		return nil
	}

	for _, e := range edges {
		if i := groupOf[e.Source()]; i > 0 && i == groupOf[e.Target()] && e.Source() != e.Target() && counts(e) {
			groups[i-1].edges = append(groups[i-1].edges, e)
		}
	}

	original := traverseAsOriginal(edges)
	for i := range groups {
		g := &groups[i]
		g.inner = graphOf(g.edges, every)
		start := g.members[0]
		g.simple = !slices.ContainsFunc(g.members, func(member string) bool { return len(g.inner[member]) > 1 })

		if original.sawAll(g.members) {
			g.original = original.fingerprints(g.members)
			if g.simple {
				start = slices.MinFunc(g.members, func(a, b string) int {
					return original.order[a] - original.order[b]
				})
			}
		}
		g.loop = g.inner.shortestPath(start, start)
	}

	return groups
}

func loopFingerprint(loop []string) string {
	return fingerprint(cycleRule, Cycle, loop, object(texts("cycle", loop)))
}

func (g cycleGroup) finding(severity Severity) Finding {
	f := Finding{
		RuleID:      cycleRule,
		Type:        Cycle,
		Severity:    severity,
		Enforcement: blocks,
		Title:       "Imports form a cycle",
		Remediation: "Remove one of these imports, " +
			"for example by moving what both sides need into a module of its own.",
		Evidence: object(texts("cycle", g.loop)),
		edges:    g.edges,
		group:    g.inner,
		parts:    g.original,
	}

	for _, e := range g.edges {
		f.Files = append(f.Files, e.From)
	}

	f.Files = slices.Compact(f.Files)
	// Where a loop starts depends on the imports around it, which must not end an exception.
	const longestRotated = 64

	for i := 1; g.simple && i < len(g.members) && len(g.members) <= longestRotated; i++ {
		f.aliases = append(f.aliases, loopFingerprint(slices.Concat(g.loop[i:], g.loop[1:i+1])))
	}

	f = f.sealed()
	f.showLoop(g.loop)
	return f
}

// showLoop words a cycle's finding by one of its loops.
func (f *Finding) showLoop(loop []string) {
	const mostShown = 12

	shown := loop[:min(len(loop), mostShown)]
	f.Message = strings.Join(shown, " -> ")
	f.Locations = nil
	if len(shown) < len(loop) {
		f.Message += " -> … -> " + loop[0]
	}

	for i := 1; i < len(shown); i++ {
		step := slices.IndexFunc(f.edges, func(e graph.Edge) bool {
			return e.Source() == loop[i-1] && e.Target() == loop[i]
		})
		f.Locations = append(f.Locations, edgeLocation(f.edges[step]))
	}

	if len(f.group) >= len(loop) {
		f.Message += fmt.Sprintf(" (one loop in a group of %d)", len(f.group))
	}
}

// pointAt makes a cycle's finding show the shortest loop through one of its imports.
func (f *Finding) pointAt(e graph.Edge) {
	f.showLoop(append([]string{e.Source()}, f.group.shortestPath(e.Target(), e.Source())...))
	f.Locations[0] = edgeLocation(e)
}
