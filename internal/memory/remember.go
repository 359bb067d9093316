package memory

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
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
	// Retired is the id of the memory that was superseded just now.
	Retired string      `json:"retired,omitempty"`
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

	var rejected *db.Proposal
	err = writeDraft(ctx, k, d, func(tx *db.Tx, here kernel.Workspace) error {
		s, err := NewStatement(k, tx, d, here)
		if err != nil {
			return err
		}

		saved, err = RepeatOf(&tx.Reader, &s)
		if err != nil || saved.Outcome == OutcomePending {
			return err
		}

		if saved.Outcome != OutcomeKnown {
			rejected, _ = saved.Record.(*db.Proposal)
			if s.ID, err = tx.NewID(db.KindMemory, cmp.Or(d.Type, "memory")); err != nil {
				return err
			}

			s.Status = db.StatusApproved
			s.Source.CreatedBy = kernel.Person
			memory := &db.Memory{Statement: s, Enforcement: EnforcementOf(s.Level)}
			saved = Saved{Record: memory, Outcome: OutcomeSaved}
			if err := kernel.FirstError(tx.Put(memory), kernel.Audit(tx, "remember", memory, "")); err != nil {
				return err
			}
		}

		known := saved.Statement()
		if (d.Level != "" && s.Level != known.Level) || (d.Type != "" && s.Type != known.Type) ||
			len(lists.Distinct(known.Files, s.Files)) > len(known.Files) ||
			len(lists.Distinct(known.Tags, s.Tags)) > len(known.Tags) {
			k.Notify(fmt.Sprintf("The memory keeps its own type, level, files and tags. To change them, run `agent-kernel memory edit %s` with the same flags.", known.ID))
		}
		saved.Retired, err = Retire(tx, s.Supersedes, saved.Record.RecordID())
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

// Retire marks a memory as superseded, and returns its id. One that is gone or retired already is left alone.
func Retire(tx *db.Tx, id, successor string) (string, error) {
	if known, err := tx.Has(db.KindMemory, id); err != nil || !known || id == successor {
		return "", err
	}

	old, err := db.Get[*db.Memory](&tx.Reader, id)
	if err != nil || old.Status != db.StatusApproved {
		return "", err
	}

	old.Status = db.StatusSuperseded
	old.SupersededBy = successor
	old.UpdatedAt = tx.Now()
	old.Version = max(old.Version, 1) + 1
	return id, kernel.Revise(tx, "supersede", old, "by "+successor)
}

// Suggestion is a draft that waits for a person's approval.
type Suggestion struct {
	Draft
	// From is the agent that proposes. It defaults to the user.
	From string
	// ID replaces the generated id.
	ID string
}

// Propose puts a suggestion in the inbox, unless the mode approves it at once.
func Propose(ctx context.Context, k *kernel.Kernel, s Suggestion) (Saved, error) {
	return ProposeFrom(ctx, k, s, nil)
}

// ProposeFrom saves a suggestion, and marks the lessons that it was made from.
func ProposeFrom(ctx context.Context, k *kernel.Kernel, s Suggestion, lessonIDs []string) (saved Saved, err error) {
	k.Redact(&s.From)
	s.From = cmp.Or(s.From, kernel.Person)
	if err := CheckDraft(k, &s.Draft, MaxProposalText); err != nil {
		return saved, err
	}
	if err := kernel.FirstError(NeedText(s.Text, MinProposalText),
		kernel.CheckID("proposal's id", cmp.Or(s.ID, "generated"))); err != nil {
		return saved, err
	}

	err = writeDraft(ctx, k, s.Draft, func(tx *db.Tx, here kernel.Workspace) error {
		identity, err := kernel.Proposer(&tx.Reader, s.From)
		if err != nil {
			return err
		}
		tx.Actor = identity.AgentID
		proposal := new(db.Proposal)
		if proposal.Statement, err = NewStatement(k, tx, s.Draft, here); err != nil {
			return err
		}
		saved, err = RepeatOf(&tx.Reader, &proposal.Statement)
		if err != nil || saved.Outcome != "" {
			return err
		}

		// What was learnt in one project is not known to hold in others, until a person says so.
		if s.Scope == "" && s.Supersedes == "" && here.Project != nil && !fspath.TooWide(here.Root) {
			proposal.Scope = db.ScopeProject
			proposal.ProjectID = here.ProjectID()
			saved, err = RepeatOf(&tx.Reader, &proposal.Statement)
			if err != nil || saved.Outcome != "" {
				return err
			}
		}
		if proposal.ID, err = NewID(tx, db.KindProposal, s.ID, cmp.Or(s.Type, "proposal")); err != nil {
			return err
		}
		proposal.Status = db.StatusPending
		proposal.AgentIdentity = identity
		proposal.Reason = cmp.Or(s.Reason, NoReason)
		proposal.Source.ProposedBy = s.From
		proposal.Source.CreatedBy = identity.AgentID
		if len(lessonIDs) == 1 {
			proposal.LessonID = lessonIDs[0]
		}
		saved = Saved{Record: proposal, Outcome: OutcomeSaved}
		// What comes of a lesson is nobody's word yet, and waits for a person in every mode.
		if err := kernel.FirstError(tx.Put(proposal), kernel.Audit(tx, "propose", proposal, ""),
			markProposed(tx, proposal, lessonIDs)); err != nil || len(lessonIDs) > 0 {
			return err
		}
		approved, err := approveByMode(tx, proposal)
		if approved != nil {
			saved.Record = approved.Memory
			saved.Retired = approved.Retired
		}
		return err
	})
	if err != nil {
		return Saved{}, err
	}

	return withLookalikes(ctx, k, saved), nil
}

const NoReason = "No reason given."

// NewID returns the id that was asked for if it is free, or else a generated one.
func NewID(tx *db.Tx, kind db.Kind, wanted, prefix string) (string, error) {
	if wanted == "" {
		return tx.NewID(kind, prefix)
	}
	if strings.HasPrefix(wanted, db.RepositoryPrefix) {
		return "", fault.Invalidf("ids that start with %s are for repositories' files: choose another, or leave it out",
			db.RepositoryPrefix)
	}

	for _, rival := range db.SearchableKinds() {
		taken, err := tx.Has(rival, wanted)
		forgotten, failed := tx.Forgotten(rival, wanted)
		if err := kernel.FirstError(err, failed); err != nil {
			return "", err
		}
		if taken || forgotten {
			return "", fault.Invalidf("the id %q is taken by a %s: choose another, or leave it out", wanted, rival)
		}
	}

	return wanted, nil
}
