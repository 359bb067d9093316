package architecture

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/file/textfile"
)

// Baseline is the code, and its findings, at a moment that a person accepted. It is the content of BaselineFile.
type Baseline struct {
	Version             int      `json:"version"`
	CreatedAt           string   `json:"createdAt"`
	MapFingerprint      string   `json:"mapFingerprint"`
	FindingFingerprints []string `json:"findingFingerprints"`
	// AllImports is false in the npm tool's baselines, which hold only relative imports.
	AllImports bool `json:"allImports"`
	// ScanVersion is the scanVersion of the release that wrote it, or 0.
	ScanVersion  int      `json:"scanVersion"`
	Architecture Snapshot `json:"architecture"`
}

// Snapshot is a Map without what changes at every edit.
type Snapshot struct {
	Cycles           [][]string             `json:"cycles"`
	Edges            []graph.Edge           `json:"edges"`
	ExternalImports  []graph.ExternalImport `json:"externalImports"`
	ExternalPackages []string               `json:"externalPackages"`
	Nodes            []graph.Node           `json:"nodes"`
}

// NewBaseline accepts a map with all its findings.
func NewBaseline(m *Map, p *Policy, now time.Time) *Baseline {
	b := &Baseline{
		Version:        version,
		CreatedAt:      timestamp(now),
		MapFingerprint: m.Fingerprint,
		AllImports:     true,
		ScanVersion:    scanVersion,
		Architecture: Snapshot{
			m.Cycles,
			slices.Clone(m.Edges),
			slices.Clone(m.ExternalImports),
			m.ExternalPackages,
			m.Nodes,
		},
	}

	for i := range b.Architecture.Edges {
		b.Architecture.Edges[i].Line = 0
	}
	for i := range b.Architecture.ExternalImports {
		b.Architecture.ExternalImports[i].Line = 0
	}
	for _, f := range p.judgeCode(m) {
		b.FindingFingerprints = append(b.FindingFingerprints, f.Fingerprint)
	}

	b.FindingFingerprints = sortedSet(b.FindingFingerprints)
	return b
}

const maxBaselineBytes = 128 << 20

// ReadBaseline returns nil for a missing file.
func ReadBaseline(file string) (*Baseline, error) {
	reader, err := jsonfile.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer reader.Close()

	// The standard decoder is the quicker, and has no limit on values. Ours copes with what editors do, and names a
	// fault's place.
	b := new(Baseline)
	content, err := textfile.Read(file, maxBaselineBytes)
	if err == nil && json.Unmarshal([]byte(content), b) != nil {
		var value jsonfile.Value
		value, err = reader.Document()
		if err == nil {
			err = json.Unmarshal(value.AppendCompact(nil), b)
		}
	}

	if wrong := new(json.UnmarshalTypeError); errors.As(err, &wrong) {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "$"), wrong.Value)
	} else if err == nil && (b.FindingFingerprints == nil || b.Version > version) {
		err = errors.New("it needs findingFingerprints, and version 1")
	}

	if err != nil {
		return nil, fmt.Errorf("the baseline %s is invalid: %w; "+
			"restore it, or write a new one with `agent-kernel architecture baseline`",
			file, err)
	}
	return b, nil
}

// Changes is what one collection has gained and lost.
type Changes[T any] struct {
	Added   []T `json:"added"`
	Removed []T `json:"removed"`
}

func changes[T any, K comparable](before, after []T, key func(T) K) Changes[T] {
	only := func(these, others []T) []T {
		has := make(map[K]bool, len(others))
		for _, item := range others {
			has[key(item)] = true
		}
		return orEmpty(slices.DeleteFunc(slices.Clone(these), func(item T) bool { return has[key(item)] }))
	}
	return Changes[T]{only(after, before), only(before, after)}
}

// Diff is how the code differs from a baseline. A file that was edited is both removed and added.
type Diff struct {
	Nodes            Changes[graph.Node]           `json:"nodes"`
	Edges            Changes[graph.Edge]           `json:"edges"`
	ExternalPackages Changes[string]               `json:"externalPackages"`
	ExternalImports  Changes[graph.ExternalImport] `json:"externalImports"`
	Cycles           Changes[[]string]             `json:"cycles"`
}

// Diff compares a map with the baseline. Against nil, everything is added.
func (b *Baseline) Diff(m *Map) Diff {
	var then Snapshot
	if b != nil {
		then = b.Architecture
	}

	return Diff{
		changes(then.Nodes, m.Nodes, func(n graph.Node) [3]string {
			return [3]string{n.File, n.Hash, string(n.Layer)}
		}),
		changes(then.Edges, m.Edges, func(e graph.Edge) [5]string {
			return [5]string{e.From, e.Target(), e.Specifier, string(e.FromLayer), string(e.ToLayer)}
		}),
		changes(then.ExternalPackages, m.ExternalPackages, func(name string) string { return name }),
		changes(then.ExternalImports, m.ExternalImports, func(i graph.ExternalImport) [2]string {
			return [2]string{i.From, i.Specifier}
		}),
		changes(then.Cycles, m.Cycles, func(loop []string) string { return fmt.Sprintf("%q", sortedSet(loop)) }),
	}
}
