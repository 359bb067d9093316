package architecture

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf16"

	"agent-kernel/internal/architecture/graph"
	"agent-kernel/internal/file/jsonfile"
)

// Type is the sort of fault that a finding is.
type Type string

// The types of finding.
const (
	LayerDependency     Type = "layer-dependency"
	ForbiddenDependency Type = "forbidden-dependency"
	Cycle               Type = "cycle"
	ExternalPackage     Type = "external-package"
	NewDependency       Type = "new-dependency"
	MissingContract     Type = "missing-contract"
	Scope               Type = "scope"
	ScopeSize           Type = "scope-size"
	ExpectedFile        Type = "expected-file"
	TestCompanion       Type = "test-companion"
)

// Finding is one breach of the policy or the contract.
type Finding struct {
	RuleID   string   `json:"ruleId"`
	Type     Type     `json:"type"`
	Severity Severity `json:"severity"`
	// Confidence is always 1: no rule guesses.
	Confidence  float64        `json:"confidence"`
	Title       string         `json:"title"`
	Message     string         `json:"message"`
	Files       []string       `json:"files"`
	Evidence    jsonfile.Value `json:"evidence"`
	Remediation string         `json:"remediation"`
	Enforcement Enforcement    `json:"enforcement"`
	Fingerprint string         `json:"fingerprint"`
	// Locations has the place to look at first, and then the related ones. It is no part of the fingerprint.
	Locations []Location `json:"locations"`

	SuppressedBy      string `json:"suppressedBy,omitempty"`
	SuppressionReason string `json:"suppressionReason,omitempty"`

	// aliases are other fingerprints that stand for the same finding. parts stand for it only all together.
	aliases []string
	parts   iter.Seq[string]
	// edges or imports are what a finding about the code consists of.
	edges   []graph.Edge
	imports []graph.ExternalImport
	// group is the graph of a cycle's edges.
	group adjacency
}

// Location is a file, and where there is one, the line and text of an import in it.
type Location struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Import string `json:"import,omitempty"`
}

func (l Location) String() string {
	if l.Line == 0 {
		return l.File
	}
	return fmt.Sprintf("%s:%d", l.File, l.Line)
}

// sealed completes a finding.
func (f Finding) sealed() Finding {
	f.Confidence = 1
	f.Files = sortedSet(f.Files)
	f.Fingerprint = fingerprint(f.RuleID, f.Type, f.Files, f.Evidence)
	return f
}

// fingerprint must never change: baselines and exceptions hold its results.
func fingerprint(ruleID string, t Type, files []string, evidence jsonfile.Value) string {
	return shortHash(object(text("ruleId", ruleID), text("type", string(t)), texts("files", sortedSet(files)),
		evidence.Named("evidence")).AppendCompact(nil),
		20)
}

func shortHash(content []byte, digits int) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])[:digits]
}

func object(members ...jsonfile.Value) jsonfile.Value {
	return jsonfile.Value{Kind: jsonfile.Object, Items: members}
}

func text(key, value string) jsonfile.Value { return jsonfile.Text(value).Named(key) }

func textOrNull(key string, value graph.Layer) jsonfile.Value {
	if value == "" {
		return jsonfile.Value{Key: key}
	}
	return text(key, string(value))
}

func texts(key string, values []string) jsonfile.Value {
	list := jsonfile.Value{Kind: jsonfile.Array, Key: key}
	for _, value := range values {
		list.Items = append(list.Items, jsonfile.Text(value))
	}
	return list
}

// sortedSet sorts as JavaScript does, by UTF-16 code units, and drops repeats. It is never nil.
func sortedSet(items []string) []string {
	sorted := slices.Clone(items)
	slices.Sort(sorted)
	// Byte order differs only for the characters that take four bytes.
	if slices.ContainsFunc(sorted, func(item string) bool { return strings.IndexByte(item, 0xf0) >= 0 }) {
		slices.SortFunc(sorted, func(a, b string) int {
			return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
		})
	}
	return orEmpty(slices.Compact(sorted))
}

// some lists the first few items, and counts the rest.
func some(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}
