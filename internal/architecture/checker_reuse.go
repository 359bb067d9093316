package architecture

import (
	"context"
	"math"
	"path"
	"slices"
	"strings"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/redact"
	"agent-kernel/search"
)

// Reusable is existing code that may do what is wanted.
type Reusable struct {
	graph.Declaration
	File     string  `json:"file"`
	Language string  `json:"language"`
	Layer    *string `json:"layer"`
	Score    float64 `json:"score"`
	// Likely says that the score reaches the policy's rules.reuse.minimumScore.
	Likely bool `json:"likely"`
}

// What is left of the score of code that is less fit to be reused, and of a file beside the declarations in it.
const (
	testWeight    = .4
	privateWeight = .85
	valueWeight   = .7
	moduleWeight  = .6
)

// Reuse finds functions, types and modules by their names, signatures and doc comments. The store gives the user's
// synonyms.
func (checker *Checker) Reuse(ctx context.Context, k *kernel.Kernel, query string, limit int) ([]Reusable, error) {
	p, m, err := checker.scan(ctx, string(checker.project))
	if err != nil {
		return nil, err
	}

	var candidates []Reusable
	var items []search.Item
	for _, n := range m.Nodes {
		found := Reusable{File: n.File, Language: n.Language}
		stem := strings.TrimSuffix(n.File, path.Ext(n.File))
		if n.Layer != "" {
			found.Layer = new(string(n.Layer))
		}

		for _, declaration := range withModule(n, stem) {
			found.Declaration = declaration
			items = append(items, search.Item{
				Name:   found.Name,
				Text:   strings.Join([]string{found.Parent, found.Signature, found.Doc, stem}, "\n"),
				Weight: reuseWeight(declaration, n.Test),
			})
			candidates = append(candidates, found)
		}
	}

	ranked, err := k.Engine.RankItems(ctx, search.ItemQuery{Text: query, Items: items, Limit: limit})
	best := []Reusable{}
	for _, r := range ranked {
		found := candidates[r.Index]
		found.Score = math.Round(r.Score*1000) / 1000
		found.Likely = p.Rules.Reuse.Enabled && r.Score >= p.Rules.Reuse.MinimumScore
		found.Signature, _ = redact.Storable(found.Signature)
		found.Doc, _ = redact.Storable(found.Doc)
		best = append(best, found)
	}

	return best, err
}

// reuseWeight is the share of its score that a declaration keeps.
func reuseWeight(d graph.Declaration, inTest bool) float64 {
	weight := 1.0
	if inTest {
		weight *= testWeight
	}
	if d.Kind == "constant" || d.Kind == "variable" {
		weight *= valueWeight
	}

	if d.Kind == "module" {
		weight *= moduleWeight
	} else if !d.Exported {
		weight *= privateWeight
	}
	return weight
}

// withModule adds the file itself to its declarations. A component is what its file declares, so it always counts.
func withModule(n graph.Node, stem string) []graph.Declaration {
	whole := graph.Declaration{Name: path.Base(stem), Kind: graph.Module, Line: 1, Exported: true}
	if slices.Contains([]string{"index", "mod", "__init__", "+page"}, whole.Name) && path.Dir(stem) != "." {
		whole.Name = path.Base(path.Dir(stem))
	}

	sameName := func(d graph.Declaration) bool { return strings.EqualFold(d.Name, whole.Name) }
	if graph.IsComponent(n.File) {
		whole.Kind = graph.Component
	} else if slices.ContainsFunc(n.Declarations, sameName) {
		return n.Declarations
	}
	return append(slices.Clip(n.Declarations), whole)
}
