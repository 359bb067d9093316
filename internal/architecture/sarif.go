package architecture

import (
	"net/url"
	"slices"
)

// SARIF is a report in the Static Analysis Results Interchange Format 2.1.0.
type SARIF struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID          string    `json:"id"`
	Description sarifText `json:"shortDescription"`
}

type sarifNotification struct {
	Level     string          `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations"`
}

type sarifResult struct {
	RuleID    string `json:"ruleId"`
	RuleIndex int    `json:"ruleIndex"`
	sarifNotification
	Related       []sarifLocation   `json:"relatedLocations,omitempty"`
	Fingerprints  map[string]string `json:"partialFingerprints"`
	BaselineState string            `json:"baselineState"`
	// Suppressions is empty, which says that the result has no exception.
	Suppressions [0]struct{} `json:"suppressions"`
}

type sarifLocation struct {
	// ID keeps two imports on one line apart, since related locations must all differ.
	ID       int `json:"id,omitempty"`
	Physical struct {
		Artifact struct {
			URI  string `json:"uri"`
			Base string `json:"uriBaseId"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

func (l Location) sarif(id int) (s sarifLocation) {
	s.Physical.Artifact.URI = (&url.URL{Path: l.File}).String()
	s.Physical.Artifact.Base = "%SRCROOT%"
	s.ID = id
	s.Physical.Region.StartLine = max(l.Line, 1)
	return s
}

func (t Type) description() string {
	return map[Type]string{
		LayerDependency:     "A layer imports one that it may not",
		ForbiddenDependency: "An import is forbidden", Cycle: "Imports form a cycle",
		ExternalPackage: "A package is not allowed",
		NewDependency:   "A new package is not in the change contract",
		MissingContract: "No change contract is active",
		Scope:           "A file is outside the change contract",
		ScopeSize:       "The change is too large", ExpectedFile: "Expected files have not changed",
		TestCompanion: "The change has no test",
	}[t]
}

// SARIF gives new findings that strict mode blocks as errors, other new ones as warnings, and the rest as notes.
// It leaves out those with an exception, because GitHub keeps an alert open for a result that is marked as suppressed.
func (r *Report) SARIF(toolVersion string) SARIF {
	run := sarifRun{Results: []sarifResult{}, Invocations: []sarifInvocation{{true, []sarifNotification{}}}}
	driver := &run.Tool.Driver
	driver.Name = "agent-kernel"
	driver.Version = toolVersion
	driver.Rules = []sarifRule{}
	levels := map[string]string{}
	for _, f := range r.New {
		levels[f.Fingerprint] = "warning"
	}
	for _, f := range r.CandidateBlocking {
		levels[f.Fingerprint] = "error"
	}

	for _, f := range slices.Concat(r.New, r.PreExisting) {
		rule := slices.IndexFunc(driver.Rules, func(known sarifRule) bool { return known.ID == f.RuleID })
		if rule < 0 {
			rule = len(driver.Rules)
			driver.Rules = append(driver.Rules, sarifRule{f.RuleID, sarifText{f.Type.description()}})
		}

		result := sarifResult{
			RuleID:        f.RuleID,
			RuleIndex:     rule,
			Fingerprints:  map[string]string{"agentKernel/v1": f.Fingerprint},
			BaselineState: "new",
			sarifNotification: sarifNotification{
				levels[f.Fingerprint],
				sarifText{f.Message + "\n" + f.Remediation},
				[]sarifLocation{f.Locations[0].sarif(0)},
			},
		}

		if result.Level == "" {
			result.Level = "note"
			result.BaselineState = "unchanged"
		}

		for i, l := range f.Locations[1:] {
			result.Related = append(result.Related, l.sarif(i+1))
		}
		run.Results = append(run.Results, result)
	}

	for _, p := range r.Problems {
		place := Location{File: p.File, Line: p.Line}
		notes := &run.Invocations[0].Notifications
		*notes = append(*notes, sarifNotification{"warning", sarifText{p.Message}, []sarifLocation{place.sarif(0)}})
	}
	return SARIF{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}
