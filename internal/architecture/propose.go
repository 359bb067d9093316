package architecture

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"agent-kernel/internal/architecture/graph"
)

// maxProposed is about the most layers that a person will read through.
const maxProposed = 30

// folder is a part of the tree of source files, tests aside.
type folder struct {
	path         string
	files, loose int
	below        map[string]*folder
}

func treeOf(nodes []graph.Node) *folder {
	root := &folder{below: map[string]*folder{}}
	for _, n := range nodes {
		if n.Test {
			continue
		}

		at := root
		parts := strings.Split(n.File, "/")
		for _, name := range parts[:len(parts)-1] {
			at.files++
			if at.below[name] == nil {
				at.below[name] = &folder{path: path.Join(at.path, name), below: map[string]*folder{}}
			}
			at = at.below[name]
		}

		at.files++
		at.loose++
	}

	return root
}

func (f *folder) children() (all []*folder) {
	for _, name := range slices.Sorted(maps.Keys(f.below)) {
		all = append(all, f.below[name])
	}
	return all
}

// holdsParts reports whether a folder only gathers the project's parts, rather than being one.
func (f *folder) holdsParts(allFiles int) bool {
	containers := strings.Fields("src source sources Sources internal pkg packages apps libs crates modules")
	customary := slices.Contains(containers, path.Base(f.path))
	return len(f.below) > 0 && (customary || f.files*2 > allFiles ||
		(len(f.below) == 1 && f.loose == 0 && strings.Contains("/"+f.path+"/", "/src/")))
}

// parts divides the code into the folders that look like its main parts. A part is a
// whole folder, or the loose files of one that was divided. Each maps to its pattern.
func parts(nodes []graph.Node) map[string]string {
	root := treeOf(nodes)
	patterns := map[string]string{}
	for queue := []*folder{root}; len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		// The largest folder is divided whatever that gives, since one part would say nothing.
		hasRoom := len(patterns)+len(queue)+len(f.below) <= maxProposed || f.files*2 > root.files
		if f != root && (!hasRoom || !f.holdsParts(root.files)) {
			patterns[f.path] = f.path + "/**"
			continue
		}

		queue = append(queue, f.children()...)
		if f.loose > 0 {
			patterns[f.path] = path.Join(f.path, "*")
		}
	}

	return patterns
}

// proposeLayers names each part by its folder, with as many of the folders above it as tell it from the others.
func proposeLayers(nodes []graph.Node) []Layer {
	patterns := parts(nodes)
	uses := map[string]int{}
	for folder := range patterns {
		for _, name := range namesFor(folder) {
			uses[name]++
		}
	}

	layers := []Layer{}
	for _, folder := range slices.Sorted(maps.Keys(patterns)) {
		name := path.Clean(folder)
		names := namesFor(folder)
		if at := slices.IndexFunc(names, func(name string) bool { return uses[name] == 1 }); at >= 0 {
			name = names[at]
		}
		layers = append(layers, Layer{Name: name, Include: []string{patterns[folder]}, MayDependOn: []string{}})
	}

	return layers
}

// namesFor lists the ends of a folder's path, from the shortest.
func namesFor(folder string) (names []string) {
	steps := strings.Split(cmp.Or(folder, "root"), "/")
	for i := range slices.Backward(steps) {
		names = append(names, path.Join(steps[i:]...))
	}
	return names
}

// Propose describes the code as it is: its folders are the source roots, and each main part is a
// layer that may import what it does today. The map is then that of the proposed policy.
func Propose(m *Map) Policy {
	p := DefaultPolicy()
	for _, n := range m.Nodes {
		if top, _, nested := strings.Cut(n.File, "/"); nested {
			p.SourceRoots = append(p.SourceRoots, top+"/**")
		} else {
			p.SourceRoots = append(p.SourceRoots, "*")
		}
	}

	p.SourceRoots = sortedSet(p.SourceRoots)
	p.Layers = proposeLayers(m.Nodes)
	p.Rules.Dependencies.IgnoreKinds = []graph.Kind{graph.Test}
	m.complete(&p)
	uses := p.layerGraph(m.Edges)
	for i, l := range p.Layers {
		p.Layers[i].MayDependOn = orEmpty(uses[l.Name])
	}
	return p
}

func (p *Policy) layerGraph(edges []graph.Edge) adjacency {
	var between []graph.Edge
	for _, e := range edges {
		if e.FromLayer != "" && e.ToLayer != "" && p.Rules.Dependencies.counts(e) &&
			!slices.Contains(e.Kinds, graph.Submodule) {
			between = append(between, graph.Edge{From: string(e.FromLayer), To: string(e.ToLayer)})
		}
	}
	return graphOf(between, every)
}

// TangledLayers returns the groups of layers that import each other.
func (p *Policy) TangledLayers(m *Map) [][]string { return p.layerGraph(m.Edges).components() }
