package architecture

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/jsonfile"
)

// Scanner reads source code. It is an interface so that the hook does not link the parsers.
type Scanner interface {
	// Scan fills in what the code says: the nodes, edges and imports without their layers, and what it could not read.
	Scan(ctx context.Context, r ScanRequest) (*Map, error)
	IsTest(file string) bool
}

// ScanRequest says what a Scanner reads. Excluded files do not even resolve imports.
type ScanRequest struct {
	Root, CacheFile  string
	Include, Exclude func(file string) bool
}

// Map is a project's import graph, and the content of MapFile.
type Map struct {
	Version          int              `json:"version"`
	GeneratedAt      string           `json:"generatedAt"`
	Root             string           `json:"root"`
	FileCount        int              `json:"fileCount"`
	Languages        map[string]int   `json:"languages"`
	ExternalPackages []string         `json:"externalPackages"`
	ExternalImports  []ExternalImport `json:"externalImports"`
	Nodes            []Node           `json:"nodes"`
	Edges            []Edge           `json:"edges"`
	// ConditionalEdges is filled only by Published.
	ConditionalEdges []Edge `json:"conditionalEdges"`
	// Cycles has one loop of each group, and CycleGroups all its members.
	Cycles      [][]string `json:"cycles"`
	CycleGroups [][]string `json:"cycleGroups"`
	Coverage
	Fingerprint string `json:"fingerprint"`

	groups []cycleGroup
}

// Published returns the map as it is printed and saved. Its Edges are those of one build, as the go command lists them,
// since the imports of builds that exclude each other make no graph together. The rules judge both lists.
func (m *Map) Published() *Map {
	split := *m
	split.Edges, split.ConditionalEdges = make([]Edge, 0, len(m.Edges)), []Edge{}
	for _, e := range m.Edges {
		if slices.Contains(e.Kinds, Conditional) {
			split.ConditionalEdges = append(split.ConditionalEdges, e)
		} else {
			split.Edges = append(split.Edges, e)
		}
	}
	return &split
}

// Coverage says what a scan could not see, and how much work it was.
type Coverage struct {
	Unresolved  []UnresolvedImport `json:"unresolvedImports"`
	Skipped     []Skip             `json:"skipped"`
	Problems    []Problem          `json:"problems"`
	FilesParsed int                `json:"filesParsed"`
	FilesCached int                `json:"filesCached"`
}

// UnresolvedImport points into the project, at nothing that is there.
type UnresolvedImport struct {
	From      string `json:"from"`
	Specifier string `json:"specifier"`
	Line      int    `json:"line"`
}

// Skip is a source file, or a folder with a closing slash, that was not scanned.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Surprising is set unless the user or the language's customs chose this.
	Surprising bool `json:"-"`
}

// Problem is a fault that the scan went past, such as a syntax error.
type Problem struct {
	Location
	Message string `json:"message"`
}

// Node is a source file.
type Node struct {
	File     string   `json:"file"`
	Language string   `json:"language"`
	Layer    nullable `json:"layer"`
	Symbols  []string `json:"symbols"`
	Hash     string   `json:"hash"`

	Test         bool          `json:"-"`
	Declarations []Declaration `json:"-"`
}

// Declaration is a function, type or the like.
type Declaration struct {
	Symbol    string `json:"symbol"`
	Kind      string `json:"kind"`
	Parent    string `json:"parent,omitempty"`
	Line      int    `json:"line"`
	Exported  bool   `json:"exported"`
	Signature string `json:"signature"`
	Doc       string `json:"doc,omitempty"`
}

// Kind is a mark on an import. A plain import has none.
type Kind string

// The marks that rules care about.
const (
	TypeOnly Kind = "type-only"
	Dynamic  Kind = "dynamic"
	Test     Kind = "test"
	// Conditional is in a Go file for another platform, or behind a build tag.
	Conditional Kind = "conditional"
	// submodule only says where a Rust module lives.
	submodule Kind = "submodule"
	asset     Kind = "asset"
)

// Edge is an import of a file in the project.
type Edge struct {
	From      string   `json:"from"`
	To        string   `json:"to"`
	Specifier string   `json:"specifier"`
	FromLayer nullable `json:"fromLayer"`
	ToLayer   nullable `json:"toLayer"`
	Line      int      `json:"line,omitempty"`
	Kinds     []Kind   `json:"kinds,omitempty"`
	// These are set where the language imports folders and not files. To then stands for its folder.
	FromPackage string `json:"fromPackage,omitempty"`
	ToPackage   string `json:"toPackage,omitempty"`
}

func (e Edge) source() string     { return cmp.Or(e.FromPackage, e.From) }
func (e Edge) target() string     { return cmp.Or(e.ToPackage, e.To) }
func (e Edge) location() Location { return Location{e.From, e.Line, e.Specifier} }

func (e Edge) evidence() jsonfile.Value {
	return object(object(text("from", e.From), text("to", e.To), text("specifier", e.Specifier),
		textOrNull("fromLayer", e.FromLayer), textOrNull("toLayer", e.ToLayer)).Named("edge"))
}

// ExternalImport is an import of someone else's package.
type ExternalImport struct {
	From      string `json:"from"`
	Language  string `json:"language"`
	Package   string `json:"package"`
	Specifier string `json:"specifier"`
	Line      int    `json:"line,omitempty"`
	Kinds     []Kind `json:"kinds,omitempty"`
}

// Discover maps the code under root, as far as the policy includes it.
func Discover(ctx context.Context, scanner Scanner, root, cacheFile string, p *Policy, now time.Time) (*Map, error) {
	request := ScanRequest{Root: root, CacheFile: cacheFile, Exclude: compile(p.Ignore).match}
	if len(p.SourceRoots) > 0 {
		request.Include = compile(p.SourceRoots).match
	}
	m, err := scanner.Scan(ctx, request)
	if err != nil {
		return nil, err
	}
	m.Version, m.GeneratedAt, m.Root = version, timestamp(now), filepath.Base(root)
	m.complete(p)
	orderForms(root, m.ExternalImports, p.refusesPackage())
	return m, nil
}

// complete adds all that follows from the scan and the policy.
func (m *Map) complete(p *Policy) {
	layerOf, layers := p.layering(), map[string]nullable{}
	layer := func(file string) nullable {
		if _, known := layers[file]; !known {
			layers[file] = nullable(layerOf(file))
		}
		return layers[file]
	}
	digest := sha256.New()
	m.FileCount, m.Languages = len(m.Nodes), map[string]int{}
	for i := range m.Nodes {
		n := &m.Nodes[i]
		n.Layer, n.Symbols = layer(n.File), make([]string, len(n.Declarations))
		for j, d := range n.Declarations {
			n.Symbols[j] = d.Symbol
		}
		n.Symbols = sortedSet(n.Symbols)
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
	m.ExternalPackages, m.Fingerprint = sortedSet(slices.Compact(m.ExternalPackages)), hex.EncodeToString(digest.Sum(nil))[:16]
	m.groups, m.Cycles, m.CycleGroups = findCycles(m.Edges, p.Rules.Cycles.IgnoreKinds), [][]string{}, [][]string{}
	for _, g := range m.groups {
		m.Cycles, m.CycleGroups = append(m.Cycles, g.loop), append(m.CycleGroups, g.members)
	}
}

// Warnings says what the scan missed that the user would have expected it to see.
func (m *Map) Warnings() (warnings []string) {
	const most = 10
	for _, problem := range m.Problems[:min(len(m.Problems), most)] {
		warnings = append(warnings, fmt.Sprintf("%s: %s", problem.Location, problem.Message))
	}
	if len(m.Problems) > most {
		warnings = append(warnings, fmt.Sprintf("%d more files have faults; --json lists them under problems.", len(m.Problems)-most))
	}
	var reasons []string
	skipped := map[string][]string{}
	for _, skip := range m.Skipped {
		if skip.Surprising {
			reasons, skipped[skip.Reason] = append(reasons, skip.Reason), append(skipped[skip.Reason], skip.Path)
		}
	}
	for _, reason := range sortedSet(reasons) {
		warnings = append(warnings, fmt.Sprintf("Not scanned (%s): %s", strings.ReplaceAll(reason, "-", " "), some(skipped[reason], 3)))
	}
	if m.FileCount == 0 {
		warnings = append(warnings, "No source file was scanned, so no import was judged. Look at sourceRoots and ignore in the policy.")
	}
	return warnings
}
