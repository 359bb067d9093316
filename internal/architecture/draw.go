package architecture

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"agent-kernel/internal/architecture/graph"
)

// Drawing is the import graph between layers or folders.
type Drawing struct {
	Nodes []Box   `json:"nodes"`
	Edges []Arrow `json:"edges"`
}

// Box is a layer or a folder.
type Box struct {
	Name  string `json:"name"`
	Files int    `json:"files"`
}

// Arrow stands for all the imports from one box to another. Violations counts those that the layers or a forbidden
// dependency rule out.
type Arrow struct {
	From       string `json:"from"`
	To         string `json:"to"`
	Imports    int    `json:"imports"`
	Violations int    `json:"violations"`
}

// DrawLayers groups the files by the policy's layers.
func DrawLayers(m *Map, p *Policy) Drawing {
	layerOf := p.layering()
	return draw(m, p, func(file string) string { return cmp.Or(layerOf(file), "(no layer)") })
}

// DrawFolders groups the files by their first few folders. With a depth of 0, it picks the project's main parts.
func DrawFolders(m *Map, p *Policy, depth int) Drawing {
	main := parts(m.Nodes)
	return draw(m, p, func(file string) string {
		names := strings.Split(path.Dir(file), "/")
		if depth > 0 {
			return path.Join(names[:min(depth, len(names))]...)
		}

		for n := len(names); n > 1; n-- {
			if folder := path.Join(names[:n]...); main[folder] != "" {
				return folder
			}
		}
		return names[0]
	})
}

// draw leaves out tests and assets, which would hide the shape of the product.
func draw(m *Map, p *Policy, boxOf func(file string) string) Drawing {
	files := map[string]int{}
	boxes := map[string]string{}
	arrows := map[[2]string]*Arrow{}
	ruledOut := map[[2]string]bool{}

	for _, n := range m.Nodes {
		if !n.Test {
			boxes[n.File] = boxOf(n.File)
			files[boxes[n.File]]++
		}
	}

	for _, f := range p.judgeEdges(m.Edges) {
		ruledOut[[2]string{f.edges[0].From, f.edges[0].To}] = true
	}

	for _, e := range m.Edges {
		key := [2]string{boxes[e.From], boxes[e.To]}
		if key[0] == key[1] || key[0] == "" || key[1] == "" || slices.Contains(e.Kinds, graph.Test) ||
			slices.Contains(e.Kinds, graph.Submodule) {
			continue
		}
		if arrows[key] == nil {
			arrows[key] = &Arrow{From: key[0], To: key[1]}
		}

		arrows[key].Imports++
		if ruledOut[[2]string{e.From, e.To}] {
			arrows[key].Violations++
		}
	}

	d := Drawing{[]Box{}, []Arrow{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		d.Nodes = append(d.Nodes, Box{name, files[name]})
	}

	for _, key := range slices.SortedFunc(maps.Keys(arrows), func(a, b [2]string) int {
		return slices.Compare(a[:], b[:])
	}) {
		d.Edges = append(d.Edges, *arrows[key])
	}
	return d
}

// ids gives the boxes names of our own, so that no folder's name is read as syntax.
func (d Drawing) ids() map[string]string {
	ids := map[string]string{}
	for i, box := range d.Nodes {
		ids[box.Name] = fmt.Sprintf("n%d", i)
	}
	return ids
}

func (a Arrow) label() string {
	if a.Violations > 0 {
		return fmt.Sprintf("%d, %d not allowed", a.Imports, a.Violations)
	}
	return fmt.Sprint(a.Imports)
}

// Mermaid returns a flowchart.
func (d Drawing) Mermaid() string {
	var out strings.Builder
	out.WriteString("flowchart TD\n")
	ids := d.ids()

	for _, box := range d.Nodes {
		var name strings.Builder
		for _, r := range box.Name {
			if r < ' ' || strings.ContainsRune("\"#<>&`%$\\*", r) {
				fmt.Fprintf(&name, "#%d;", r)
			} else {
				name.WriteRune(r)
			}
		}
		fmt.Fprintf(&out, "  %s[\"%s (%d)\"]\n", ids[box.Name], &name, box.Files)
	}

	for i, a := range d.Edges {
		fmt.Fprintf(&out, "  %s -->|\"%s\"| %s\n", ids[a.From], a.label(), ids[a.To])
		if a.Violations > 0 {
			fmt.Fprintf(&out, "  linkStyle %d stroke:red\n", i)
		}
	}
	return out.String()
}

// DOT returns a graph for Graphviz.
func (d Drawing) DOT() string {
	var out strings.Builder
	out.WriteString("digraph architecture {\n  node [shape=box];\n")
	ids := d.ids()
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "&", "&amp;")
	for _, box := range d.Nodes {
		fmt.Fprintf(&out, "  %s [label=\"%s (%d)\"];\n", ids[box.Name], quoted.Replace(box.Name), box.Files)
	}

	for _, a := range d.Edges {
		colour := ""
		if a.Violations > 0 {
			colour = ", color=red"
		}
		fmt.Fprintf(&out, "  %s -> %s [label=\"%s\"%s];\n", ids[a.From], ids[a.To], a.label(), colour)
	}
	return out.String() + "}\n"
}
