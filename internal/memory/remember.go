package memory

import (
	"cmp"
	"context"
	"fmt"

	"agent-kernel/db"
	"agent-kernel/internal/jsonstore/recordjson"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
)

// Outcome says what became of a draft.
type Outcome string

// The outcomes of Remember and Propose. Only the first saves anything.
const (
	OutcomeSaved    Outcome = "saved"
	OutcomeKnown    Outcome = "already-remembered"
	OutcomePending  Outcome = "already-pending"
	OutcomeRejected Outcome = "already-rejected"
)

// Saved is the memory or proposal that a draft became, or the one that it repeats.
type Saved struct {
	Record  db.Record `json:"-"`
	Outcome Outcome   `json:"outcome"`
	Replaced
	Similar []Lookalike `json:"similar"`
}

// Statement returns the fields that memories and proposals share.
func (s Saved) Statement() *db.Statement { return recordjson.StatementOf(s.Record) }

// MarshalJSON gives the record's own fields, and then those of Saved.
func (s Saved) MarshalJSON() ([]byte, error) {
	type added Saved
	return kernel.JoinObjects(s.Record, added(s))
}

// Remember saves an approved memory on a person's word.
func Remember(ctx context.Context, k *kernel.Kernel, d Draft) (saved Saved, err error) {
	if err := CheckDraft(k, &d, MaxMemoryText); err != nil {
		return saved, err
	}
	if err := NeedText(d.Text, 1); err != nil {
		return saved, err
	}

	if err := d.Block.check(k); err != nil {
		return saved, err
	}

	var rejected *db.Proposal
	err = writeDraft(ctx, k, d, func(tx *db.Tx, here kernel.Workspace) error {
		s, err := NewStatement(k, tx, d, here)
		if err != nil {
			return err
		}

		saved, err = RepeatOf(&tx.Reader, &s)
		if err != nil {
			return err
		}
		if saved.Outcome == OutcomePending {
			return d.Block.refuseForPending(saved.Record.RecordID())
		}

		if saved.Outcome != OutcomeKnown {
			rejected, _ = saved.Record.(*db.Proposal)
			if s.ID, err = tx.NewID(db.KindMemory, cmp.Or(d.Type, "memory")); err != nil {
				return err
			}

			s.Status = db.StatusApproved
			s.Source.CreatedBy = kernel.Person
			memory := &db.Memory{Statement: s, Enforcement: EnforcementOf(s.Level)}
			if err := d.Block.applyTo(memory); err != nil {
				return err
			}

			saved = Saved{Record: memory, Outcome: OutcomeSaved}
			if err := putAndAudit(tx, "remember", memory, ""); err != nil {
				return err
			}
		} else if err := d.Block.addToKnown(tx, saved.Record.(*db.Memory)); err != nil {
			return err
		}

		known := saved.Statement()
		if asksForMore(d, &s, known) {
			k.Notify(fmt.Sprintf("The memory keeps its own type, level, files and tags. "+
				"To change them, run `agent-kernel memory edit %s` with the same flags.", known.ID))
		}

		saved.Replaced, err = replaceAndSave(tx, saved.Record.(*db.Memory), []string{s.Supersedes}, nil)
		return err
	})
	if err != nil {
		return Saved{}, err
	}

	if rejected != nil {
		k.Notify(fmt.Sprintf("This text was rejected before, as %s (%s). It is saved all the same.", rejected.ID,
			cmp.Or(rejected.DecisionReason, "no reason given")))
	}
	return withLookalikes(ctx, k, saved), nil
}

// asksForMore reports whether a draft, filled in as s, gives a level, type, file or tag that the known memory lacks.
func asksForMore(d Draft, s, known *db.Statement) bool {
	otherLevel := d.Level != "" && s.Level != known.Level
	otherType := d.Type != "" && s.Type != known.Type
	moreFiles := len(lists.Distinct(known.Files, s.Files)) > len(known.Files)
	moreTags := len(lists.Distinct(known.Tags, s.Tags)) > len(known.Tags)
	return otherLevel || otherType || moreFiles || moreTags
}

// putAndAudit saves a record, and notes the action in the audit table.
func putAndAudit(tx *db.Tx, action string, record db.Record, detail string) error {
	if err := tx.Put(record); err != nil {
		return err
	}
	return kernel.Audit(tx, action, record, detail)
}

// EnforcementOf says where a memory of some level is applied. Only a critical one is checked after edits and commits.
func EnforcementOf(level string) *db.Enforcement {
	critical := level == db.LevelCritical
	return &db.Enforcement{PromptContext: true, PostEditScan: critical, PreCommit: critical}
}

// RepeatOf returns the record that already says what s says. Its Outcome is empty if there is none.
func RepeatOf(r *db.Reader, s *db.Statement) (Saved, error) {
	if memory, err := sameStatement[*db.Memory](r, s, db.StatusApproved); err != nil || memory != nil {
		return Saved{Record: memory, Outcome: OutcomeKnown}, err
	}
	if proposal, err := sameStatement[*db.Proposal](r, s, db.StatusPending); err != nil || proposal != nil {
		return Saved{Record: proposal, Outcome: OutcomePending}, err
	}
	if proposal, err := sameStatement[*db.Proposal](r, s, db.StatusRejected); err != nil || proposal != nil {
		return Saved{Record: proposal, Outcome: OutcomeRejected}, err
	}

	return Saved{}, nil
}
