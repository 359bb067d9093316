package scan

import "agent-kernel/internal/architecture/graph"

// Kind is a set of marks on an import, as bits so that parsers can combine them and the cache stays small.
type Kind uint8

// The marks, which package graph explains.
const (
	TypeOnly Kind = 1 << iota
	Dynamic
	Test
	ReExport
	Submodule
	Asset
	Conditional
)

// Has reports whether k has any of the marks.
func (k Kind) Has(marks Kind) bool { return k&marks != 0 }

// list returns the marks as the graph has them.
func (k Kind) list() []graph.Kind {
	byBit := [...]graph.Kind{
		graph.TypeOnly, graph.Dynamic, graph.Test, graph.ReExport, graph.Submodule, graph.Asset, graph.Conditional,
	}

	var kinds []graph.Kind
	for bit, kind := range byBit {
		if k.Has(1 << bit) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
