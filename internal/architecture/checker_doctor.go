package architecture

import (
	"fmt"
	"slices"
)

// Health is the state of a project's architecture files.
type Health struct {
	OK     bool          `json:"ok"`
	Checks []HealthCheck `json:"checks"`
}

// HealthCheck is one look at them. Detail is a path for policy-present, and otherwise a list of issues.
type HealthCheck struct {
	ID       string  `json:"id"`
	OK       bool    `json:"ok"`
	Detail   any     `json:"detail"`
	Warnings []Issue `json:"warnings,omitempty"`
}

// Doctor validates the files. Only the policy has to be there.
func (checker *Checker) Doctor() Health {
	p := checker.readPolicy()
	exceptions := ReadExceptions(checker.project.Path(ExceptionsFile))
	for i, e := range exceptions.List {
		if e.Expired(checker.options.Clock()) && exceptions.Err() == nil {
			exceptions.Warnings = append(exceptions.Warnings, Issue{
				Path:    fmt.Sprintf("exceptions[%d]", i),
				Message: e.ID + " expired on " + e.ExpiresAt,
			})
		}
	}

	var baseline Source
	if b, err := ReadBaseline(checker.project.Path(BaselineFile)); err != nil {
		baseline.Issues = []Issue{{Path: "$", Message: err.Error()}}
	} else if b != nil && !b.AllImports {
		baseline.Warnings = []Issue{{Path: "$", Message: partialBaseline}}
	}

	check := func(id string, s Source, optional bool) HealthCheck {
		s.Missing = s.Missing && !optional
		v := s.Validate()
		return HealthCheck{ID: id, OK: v.OK, Detail: v.Issues, Warnings: v.Warnings}
	}

	checks := []HealthCheck{
		{ID: "policy-present", OK: !p.Missing, Detail: p.File},
		check("policy-valid", p.Source, false),
		check("contract-valid", checker.readContract().Source, true),
		check("exceptions-valid", exceptions.Source, true),
		check("baseline-valid", baseline, true),
	}
	failed := slices.ContainsFunc(checks, func(c HealthCheck) bool { return !c.OK })
	return Health{OK: !failed, Checks: checks}
}
