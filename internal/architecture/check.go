package architecture

import (
	"cmp"
	"slices"
	"time"

	"agent-kernel/internal/architecture/graph"
)

// Outcome is how a check ended.
type Outcome string

// The outcomes.
const (
	Passed      Outcome = "passed"
	NeedsReview Outcome = "review"
	Failed      Outcome = "failed"
)

// Check is all that a verdict rests on.
type Check struct {
	Policy     *Policy
	Map        *Map
	Contract   *Contract
	Exceptions Exceptions
	// Baseline may be nil.
	Baseline *Baseline
	// Changed lists the files of the change, deleted ones included.
	Changed []string
	IsTest  func(file string) bool
	Now     time.Time
}

// Report is the result of a check, and the content of ReportFile.
type Report struct {
	Version     int     `json:"version"`
	GeneratedAt string  `json:"generatedAt"`
	Mode        Mode    `json:"mode"`
	Status      Outcome `json:"status"`
	Summary     Summary `json:"summary"`
	// CandidateBlocking would fail the check in strict mode, and Blocking does.
	CandidateBlocking []Finding `json:"candidateBlockingFindings"`
	Blocking          []Finding `json:"blockingFindings"`
	New               []Finding `json:"newFindings"`
	PreExisting       []Finding `json:"preExistingFindings"`
	Suppressed        []Finding `json:"suppressed"`
	Resolved          []string  `json:"resolvedFingerprints"`
	Diff              Diff      `json:"architectureDiff"`
	MapFingerprint    string    `json:"mapFingerprint"`
	graph.Coverage
}

// Summary counts what a report lists.
type Summary struct {
	FilesScanned      int              `json:"filesScanned"`
	ChangedFiles      int              `json:"changedFiles"`
	Findings          int              `json:"findings"`
	New               int              `json:"newFindings"`
	PreExisting       int              `json:"preExistingFindings"`
	Suppressed        int              `json:"suppressed"`
	CandidateBlocking int              `json:"candidateBlocking"`
	Blocking          int              `json:"blocking"`
	Counts            map[Severity]int `json:"counts"`
}

// Run judges the code and the change.
func (c Check) Run() *Report {
	changed := judgeable(c.Changed)
	old := debtOf(c.Baseline, c.Map, c.Policy, changed)
	found := slices.Concat(c.Policy.judgeCode(c.Map), c.Contract.judgeChange(c.Policy, changed, c.IsTest))
	if c.Baseline != nil && c.Contract.Status == Active {
		found = append(found, c.Contract.judgeDependencies(c.Map.ExternalImports, old.packages)...)
	}

	r := &Report{
		Version:           version,
		GeneratedAt:       timestamp(c.Now),
		Mode:              c.Policy.Mode,
		Status:            Passed,
		CandidateBlocking: []Finding{},
		Blocking:          []Finding{},
		New:               []Finding{},
		PreExisting:       []Finding{},
		Suppressed:        []Finding{},
		Diff:              c.Baseline.Diff(c.Map),
		MapFingerprint:    c.Map.Fingerprint,
		Coverage:          c.Map.Coverage,
	}

	counts := c.classify(found, old, r)
	slices.SortStableFunc(r.CandidateBlocking, BySeverity)
	if r.Mode == Strict && len(r.CandidateBlocking) > 0 {
		r.Blocking = r.CandidateBlocking
		r.Status = Failed
	}

	r.Resolved = old.resolved()
	r.Summary = Summary{
		FilesScanned:      c.Map.FileCount,
		ChangedFiles:      len(changed),
		Findings:          len(r.New) + len(r.PreExisting),
		New:               len(r.New),
		PreExisting:       len(r.PreExisting),
		Suppressed:        len(r.Suppressed),
		CandidateBlocking: len(r.CandidateBlocking),
		Blocking:          len(r.Blocking),
		Counts:            counts,
	}

	return r
}

// classify lists each finding in the report as suppressed, old or new, and counts the old and new by severity.
func (c Check) classify(found []Finding, old *debt, r *Report) map[Severity]int {
	counts := map[Severity]int{}
	excuse := c.Exceptions.Excuser(c.Now)
	for _, severity := range severities() {
		counts[severity] = 0
	}

	for _, f := range found {
		isOld := old.covers(&f)
		e, excused := excuse(f)
		if rest, by := f.withoutExcused(excuse); !excused && by.ID != "" {
			e = by
			excused = len(rest.imports) == 0
			if !excused {
				f = rest
				isOld = old.covers(&f)
			}
		}

		if excused {
			f.SuppressedBy = e.ID
			f.SuppressionReason = e.Reason
			r.Suppressed = append(r.Suppressed, f)
			continue
		}

		counts[f.Severity]++
		if isOld {
			r.PreExisting = append(r.PreExisting, f)
			continue
		}

		r.New = append(r.New, f)
		r.Status = NeedsReview
		if c.Policy.WouldBlock(f) {
			r.CandidateBlocking = append(r.CandidateBlocking, f)
		}
	}
	return counts
}

// BySeverity orders findings from the gravest.
func BySeverity(a, b Finding) int {
	return cmp.Compare(slices.Index(severities(), b.Severity), slices.Index(severities(), a.Severity))
}
