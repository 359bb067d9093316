package memory

import (
	"cmp"
	"context"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
)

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
	if err := NeedText(s.Text, MinProposalText); err != nil {
		return saved, err
	}
	if s.ID != "" {
		if err := kernel.CheckID("proposal's id", s.ID); err != nil {
			return saved, err
		}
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
		if err := putAndAudit(tx, "propose", proposal, ""); err != nil {
			return err
		}

		// A proposal that was made from lessons waits for a person in every mode, since nobody has vouched for it.
		if len(lessonIDs) > 0 {
			return markProposed(tx, proposal, lessonIDs)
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

// NoReason is the reason of a proposal that came without one.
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
		if err != nil {
			return "", err
		}
		forgotten, err := tx.Forgotten(rival, wanted)
		if err != nil {
			return "", err
		}
		if taken || forgotten {
			return "", fault.Invalidf("the id %q is taken by a %s: choose another, or leave it out", wanted, rival)
		}
	}

	return wanted, nil
}
