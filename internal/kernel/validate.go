package kernel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/analysis"
	"agent-kernel/internal/recordjson"
)

// Finding is what is wrong with one record.
type Finding struct {
	// Index is the record's place among those that were checked.
	Index  int      `json:"index"`
	Kind   db.Kind  `json:"kind"`
	ID     string   `json:"id"`
	Errors []string `json:"errors"`
}

// Validation is the result of checking records. Warnings do not make it fail.
type Validation struct {
	OK       bool      `json:"ok"`
	Checked  int       `json:"checked"`
	Failures []Finding `json:"failures"`
	Warnings []Finding `json:"warnings"`
}

func newValidation() Validation {
	return Validation{OK: true, Failures: []Finding{}, Warnings: []Finding{}}
}

func (v *Validation) add(record db.Record, faults, warnings []string) {
	v.addFinding(record.Kind(), record.RecordID(), faults, warnings)
}

func (v *Validation) addFinding(kind db.Kind, id string, faults, warnings []string) {
	if len(faults) > 0 {
		v.OK, v.Failures = false, append(v.Failures, Finding{v.Checked, kind, id, faults})
	}
	if len(warnings) > 0 {
		v.Warnings = append(v.Warnings, Finding{v.Checked, kind, id, warnings})
	}
	v.Checked++
}

func messages(errs ...error) (all []string) {
	for _, err := range errs {
		if err != nil {
			all = append(all, err.Error())
		}
	}
	return all
}

func statementFaults(s *db.Statement, maxText int) []string {
	return messages(oneOf("type", s.Type, MemoryTypes()), oneOf("scope", s.Scope, Scopes()), oneOf("level", s.Level, Levels()),
		needText(strings.TrimSpace(s.Text), 1), atMost("text", maxText, s.Text))
}

// Validate checks the approved memories, the pending proposals and the policy
// pack. New records are checked as they are saved, so it finds what was imported.
func (k *Kernel) Validate(ctx context.Context) (Validation, error) {
	return view(ctx, k, func(r *db.Reader) (Validation, error) {
		v := newValidation()
		ids, texts := map[string]bool{}, map[[2]string]string{}
		check := func(record db.Record) error {
			s, limit := recordjson.StatementOf(record), MaxMemoryText
			if record.Kind() == db.KindProposal {
				limit = MaxProposalText
			}
			faults, warnings := statementFaults(s, limit), []string(nil)
			if ids[s.ID] {
				faults = append(faults, "an approved memory has the same id: approve or reject the proposal")
			}
			if utf8.RuneCountInString(s.Text) < MinProposalText {
				warnings = append(warnings, "the text is very short")
			}
			key := [2]string{s.ProjectID, digest(strings.TrimRight(analysis.Fold(s.Text), ".! "))}
			if first := texts[key]; first != "" {
				warnings = append(warnings, "it repeats "+first)
			}
			ids[s.ID], texts[key] = true, cmp.Or(texts[key], s.ID)
			v.add(record, faults, warnings)
			return nil
		}
		if err := firstError(r.Each(db.KindMemory, db.Filter{Live: true}, check), r.Each(db.KindProposal, db.Filter{Live: true}, check)); err != nil {
			return v, err
		}
		pack, err := db.Get[*db.Config](r, db.ConfigPolicies)
		if errors.Is(err, db.ErrNotFound) {
			return v, nil
		} else if err == nil {
			v.add(pack, policyFaults(pack.Body), nil)
		}
		return v, err
	})
}

func policyFaults(body json.RawMessage) (faults []string) {
	var pack map[string]json.RawMessage
	if json.Unmarshal(body, &pack) != nil {
		return []string{"the policy pack is not a JSON object"}
	}
	if patterns := []string(nil); json.Unmarshal(pack["secretPatterns"], &patterns) != nil || patterns == nil {
		faults = append(faults, "secretPatterns must be a list of strings")
	}
	type rule struct{ ID, Pattern string }
	for _, key := range []string{"denyCommands", "forbiddenContentPatterns"} {
		var rules []rule
		if json.Unmarshal(pack[key], &rules) != nil || rules == nil || slices.ContainsFunc(rules, func(r rule) bool { return r.ID == "" || r.Pattern == "" }) {
			faults = append(faults, key+" must be a list of rules, each with an id and a pattern")
		}
	}
	if len(faults) > 0 {
		return faults
	}
	return packProblems(body)
}

// ValidateLessons checks every failure lesson.
func (k *Kernel) ValidateLessons(ctx context.Context) (Validation, error) {
	return view(ctx, k, func(r *db.Reader) (Validation, error) {
		v := newValidation()
		err := r.Each(db.KindLesson, db.Filter{}, func(record db.Record) error {
			l := record.(*db.Lesson)
			faults, warnings := messages(oneOf("status", l.Status, lessonStatuses())), []string(nil)
			if strings.TrimSpace(l.Log()) == "" {
				faults = append(faults, "it has no output, symptom or signature")
			}
			if l.Occurrences < 1 {
				faults = append(faults, fmt.Sprintf("it is said to have happened %d times", l.Occurrences))
			}
			if len(l.FixRecipe) == 0 {
				warnings = append(warnings, "it has no fix yet: add one with `agent-kernel failure resolve`")
			}
			v.add(l, faults, warnings)
			return nil
		})
		return v, err
	})
}
