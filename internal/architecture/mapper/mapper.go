// Package mapper fills an architecture map from the code graph. Only a main package imports it, which keeps the graph's libraries out of the hook.
package mapper

import (
	"context"
	"os/exec"
	"slices"

	"agent-kernel/internal/architecture"
	"agent-kernel/internal/codegraph"
)

// Scanner implements architecture.Scanner.
// Its fields are those of codegraph.Options.
type Scanner struct {
	Parser codegraph.Parser
	Worker func(context.Context) *exec.Cmd
}

// IsTest reports whether a file holds tests.
func (Scanner) IsTest(file string) bool { return codegraph.IsTest(file) }

// Scan reads the code.
func (s Scanner) Scan(ctx context.Context, r architecture.ScanRequest) (*architecture.Map, error) {
	g, err := codegraph.Scan(ctx, codegraph.Options{Root: r.Root, Parser: s.Parser, Worker: s.Worker,
		Include: r.Include, Exclude: r.Exclude, CacheFile: r.CacheFile})
	if err != nil {
		return nil, err
	}
	packages := map[string]string{}
	for _, f := range g.Files {
		packages[f.Path] = packageOf(f.Path, f.Unit)
	}
	return &architecture.Map{
		Nodes: convert(g.Files, node),
		Edges: convert(g.Edges, func(e codegraph.Edge) architecture.Edge {
			return architecture.Edge{From: e.From, To: e.To, Specifier: e.Specifier, Line: e.Line, Kinds: kinds(e.Kind),
				FromPackage: packages[e.From], ToPackage: packageOf(e.To, e.ToUnit)}
		}),
		ExternalImports: convert(g.External, func(e codegraph.External) architecture.ExternalImport {
			return architecture.ExternalImport{From: e.From, Language: string(e.Language), Package: e.Package, Specifier: e.Specifier, Line: e.Line, Kinds: kinds(e.Kind)}
		}),
		Coverage: coverage(g),
	}, nil
}

func convert[From, To any](list []From, one func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = one(item)
	}
	return converted
}

func packageOf(file, unit string) string {
	if unit == file {
		return ""
	}
	return unit
}

func kinds(k codegraph.Kind) []architecture.Kind {
	return convert(k.Names(), func(name string) architecture.Kind { return architecture.Kind(name) })
}

func node(f codegraph.File) architecture.Node {
	return architecture.Node{File: f.Path, Language: string(f.Language), Hash: f.Hash, Test: f.Test,
		Declarations: convert(f.Symbols, func(s codegraph.Symbol) architecture.Declaration {
			return architecture.Declaration{Symbol: s.Name, Kind: string(s.Kind), Parent: s.Parent, Line: s.Line, Exported: s.Exported, Signature: s.Signature, Doc: s.Doc}
		})}
}

func coverage(g *codegraph.Graph) architecture.Coverage {
	chosen := []codegraph.SkipReason{codegraph.GitIgnored, codegraph.Excluded, codegraph.Dependencies, codegraph.NotBuilt, codegraph.NestedRepository}
	return architecture.Coverage{
		FilesParsed: g.Parsed, FilesCached: g.Cached,
		Unresolved: convert(g.Unresolved, func(u codegraph.Unresolved) architecture.UnresolvedImport {
			return architecture.UnresolvedImport{From: u.From, Specifier: u.Specifier, Line: u.Line}
		}),
		Skipped: convert(g.Skipped, func(s codegraph.Skip) architecture.Skip {
			return architecture.Skip{Path: s.Path, Reason: string(s.Reason), Surprising: !slices.Contains(chosen, s.Reason)}
		}),
		Problems: convert(g.Problems, func(p codegraph.Problem) architecture.Problem {
			return architecture.Problem{Location: architecture.Location{File: p.Path, Line: p.Line}, Message: p.Message}
		}),
	}
}
