package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/jsonstore/recordjson"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/analysis"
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
		v.OK = false
		v.Failures = append(v.Failures, Finding{v.Checked, kind, id, faults})
	}
	if len(warnings) > 0 {
		v.Warnings = append(v.Warnings, Finding{v.Checked, kind, id, warnings})
	}
	v.Checked++
}

// Validate checks the approved memories, the pending proposals and the policy
// pack. New records are checked as they are saved, so it finds what was imported.
func Validate(ctx context.Context, k *kernel.Kernel) (Validation, error) {
	return kernel.View(ctx, k, func(r *db.Reader) (Validation, error) {
		v := newValidation()
		ids := map[string]bool{}
		texts := map[[2]string]string{}

		check := func(record db.Record) error {
			s := recordjson.StatementOf(record)
			limit := memory.MaxMemoryText
			if record.Kind() == db.KindProposal {
				limit = memory.MaxProposalText
			}

			faults := memory.StatementFaults(s, limit)
			var warnings []string
			if ids[s.ID] {
				faults = append(faults, "an approved memory has the same id: approve or reject the proposal")
			}
			if utf8.RuneCountInString(s.Text) < memory.MinProposalText {
				warnings = append(warnings, "the text is very short")
			}

			key := [2]string{s.ProjectID, kernel.Digest(strings.TrimRight(analysis.Fold(s.Text), ".! "))}
			if first := texts[key]; first != "" {
				warnings = append(warnings, "it repeats "+first)
			}

			ids[s.ID] = true
			texts[key] = cmp.Or(texts[key], s.ID)
			v.add(record, faults, warnings)
			return nil
		}

		for _, kind := range []db.Kind{db.KindMemory, db.KindProposal} {
			if err := r.Each(kind, db.Filter{Live: true}, check); err != nil {
				return v, err
			}
		}

		pack, err := db.Get[*db.Config](r, db.ConfigPolicies)
		if errors.Is(err, db.ErrNotFound) {
			return v, nil
		}
		if err == nil {
			v.add(pack, guard.PolicyFaults(pack.Body), nil)
		}
		return v, err
	})
}

// ValidateLessons checks every failure lesson.
func ValidateLessons(ctx context.Context, k *kernel.Kernel) (Validation, error) {
	return kernel.View(ctx, k, func(r *db.Reader) (Validation, error) {
		v := newValidation()
		err := r.Each(db.KindLesson, db.Filter{}, func(record db.Record) error {
			l := record.(*db.Lesson)
			faults := kernel.Messages(kernel.OneOf("status", l.Status, db.LessonStatuses()))
			var warnings []string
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
