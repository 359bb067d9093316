package architecture

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/file/jsonfile"
)

// Scanner reads source code. It is an interface so that the hook does not link the parsers.
type Scanner interface {
	Scan(ctx context.Context, r graph.Request) (*graph.Graph, error)
	IsTest(file string) bool
}

// Map is a project's import graph, and the content of MapFile.
type Map struct {
	Version          int                    `json:"version"`
	GeneratedAt      string                 `json:"generatedAt"`
	Root             string                 `json:"root"`
	FileCount        int                    `json:"fileCount"`
	Languages        map[string]int         `json:"languages"`
	ExternalPackages []string               `json:"externalPackages"`
	ExternalImports  []graph.ExternalImport `json:"externalImports"`
	Nodes            []graph.Node           `json:"nodes"`
	Edges            []graph.Edge           `json:"edges"`
	// ConditionalEdges is filled only by Published.
	ConditionalEdges []graph.Edge `json:"conditionalEdges"`
	// Cycles has one loop of each group, and CycleGroups all its members.
	Cycles      [][]string `json:"cycles"`
	CycleGroups [][]string `json:"cycleGroups"`
	graph.Coverage
	Fingerprint string `json:"fingerprint"`

	groups []cycleGroup
}

// Published returns the map as it is printed and saved. Its Edges are those of one build, as the go command lists them,
// since the imports of builds that exclude each other make no graph together. The rules judge both lists.
func (m *Map) Published() *Map {
	split := *m
	split.Edges = make([]graph.Edge, 0, len(m.Edges))
	split.ConditionalEdges = []graph.Edge{}

	for _, e := range m.Edges {
		if slices.Contains(e.Kinds, graph.Conditional) {
			split.ConditionalEdges = append(split.ConditionalEdges, e)
		} else {
			split.Edges = append(split.Edges, e)
		}
	}
	return &split
}

func edgeLocation(e graph.Edge) Location { return Location{e.From, e.Line, e.Specifier} }

func edgeEvidence(e graph.Edge) jsonfile.Value {
	return object(object(text("from", e.From), text("to", e.To), text("specifier", e.Specifier),
		textOrNull("fromLayer", e.FromLayer), textOrNull("toLayer", e.ToLayer)).Named("edge"))
}

// Discover maps the code under root, as far as the policy includes it.
func Discover(ctx context.Context, scanner Scanner, root, cacheFile string, p *Policy, now time.Time) (*Map, error) {
	request := graph.Request{Root: root, CacheFile: cacheFile, Exclude: compile(p.Ignore).match}
	if len(p.SourceRoots) > 0 {
		request.Include = compile(p.SourceRoots).match
	}

	found, err := scanner.Scan(ctx, request)
	if err != nil {
		return nil, err
	}

	m := &Map{
		Version: version, GeneratedAt: timestamp(now), Root: filepath.Base(root),
		Nodes: found.Nodes, Edges: found.Edges, ExternalImports: found.ExternalImports, Coverage: found.Coverage,
	}
	m.complete(p)
	orderForms(root, m.ExternalImports, p.refusesPackage())
	return m, nil
}

// complete adds all that follows from the scan and the policy.
func (m *Map) complete(p *Policy) {
	layerOf := p.layering()
	layers := map[string]graph.Layer{}
	layer := func(file string) graph.Layer {
		if _, known := layers[file]; !known {
			layers[file] = graph.Layer(layerOf(file))
		}
		return layers[file]
	}

	digest := sha256.New()
	m.FileCount = len(m.Nodes)
	m.Languages = map[string]int{}

	for i := range m.Nodes {
		n := &m.Nodes[i]
		n.Layer = layer(n.File)
		m.Languages[n.Language]++
		fmt.Fprintln(digest, n.File, n.Layer, n.Hash)
	}

	for i := range m.Edges {
		e := &m.Edges[i]
		e.FromLayer, e.ToLayer = layer(e.From), layer(e.To)
		fmt.Fprintln(digest, e.From, e.To)
	}

	sortAsOriginal(m.ExternalImports)
	for _, imported := range m.ExternalImports {
		m.ExternalPackages = append(m.ExternalPackages, imported.Package)
	}

	m.ExternalPackages = sortedSet(slices.Compact(m.ExternalPackages))
	m.Fingerprint = hex.EncodeToString(digest.Sum(nil))[:16]
	m.groups = findCycles(m.Edges, p.Rules.Cycles.IgnoreKinds)
	m.Cycles = [][]string{}
	m.CycleGroups = [][]string{}
	for _, g := range m.groups {
		m.Cycles = append(m.Cycles, g.loop)
		m.CycleGroups = append(m.CycleGroups, g.members)
	}
}

// Warnings says what the scan missed that the user would have expected it to see.
func (m *Map) Warnings() (warnings []string) {
	const most = 10

	for _, problem := range m.Problems[:min(len(m.Problems), most)] {
		place := Location{File: problem.File, Line: problem.Line}
		warnings = append(warnings, fmt.Sprintf("%s: %s", place, problem.Message))
	}

	if len(m.Problems) > most {
		warnings = append(warnings, fmt.Sprintf("%d more files have faults; --json lists them under problems.",
			len(m.Problems)-most))
	}

	var reasons []string
	skipped := map[string][]string{}
	for _, skip := range m.Skipped {
		if skip.Reason.Surprising() {
			reason := string(skip.Reason)
			reasons = append(reasons, reason)
			skipped[reason] = append(skipped[reason], skip.Path)
		}
	}

	for _, reason := range sortedSet(reasons) {
		warnings = append(warnings, fmt.Sprintf("Not scanned (%s): %s", strings.ReplaceAll(reason, "-", " "),
			some(skipped[reason], 3)))
	}

	if m.FileCount == 0 {
		warnings = append(warnings, "No source file was scanned, so no import was judged. "+
			"Look at sourceRoots and ignore in the policy.")
	}
	return warnings
}
