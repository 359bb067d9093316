package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
)

// PendingProposal returns one proposal that still waits for a decision.
func PendingProposal(ctx context.Context, k *kernel.Kernel, id string) (*db.Proposal, error) {
	found, err := kernel.View(ctx, k, func(r *db.Reader) ([]*db.Proposal, error) {
		return findPending(r, []string{id}, false)
	})
	return cmp.Or(found...), err
}

// findPending resolves ids, once each. A part of an id need only be unique among the pending proposals.
func findPending(r *db.Reader, ids []string, all bool) ([]*db.Proposal, error) {
	if all == (len(ids) > 0) {
		return nil, fault.Invalid("name the proposals by id, or ask for all of them, but not both: " +
			"`agent-kernel inbox` shows the ids")
	}

	pending, err := db.List[*db.Proposal](r, db.Filter{Statuses: []string{db.StatusPending}})
	if err != nil || all {
		return pending, err
	}

	var chosen []*db.Proposal
	for _, id := range ids {
		exact, err := r.Has(db.KindProposal, id)
		if err != nil {
			return nil, err
		}

		near := slices.DeleteFunc(slices.Clone(pending), func(p *db.Proposal) bool {
			return !strings.Contains(p.ID, id)
		})
		if !exact && id != "" && len(near) == 1 {
			id = near[0].ID
		}

		proposal, err := kernel.Find[*db.Proposal](r, id)
		if err != nil {
			return nil, err
		}
		if proposal.Status != db.StatusPending {
			return nil, fault.Invalidf("the proposal %s was %s already: `agent-kernel inbox` shows the pending ones",
				proposal.ID, proposal.Status)
		}
		if !slices.ContainsFunc(chosen, func(p *db.Proposal) bool { return p.ID == proposal.ID }) {
			chosen = append(chosen, proposal)
		}
	}

	return chosen, nil
}

// Verdict names the proposals that a person decides on. They are decided together or not at all.
type Verdict struct {
	IDs    []string
	All    bool
	Reason string
	// Text and Supersedes amend a single proposal as it is approved.
	Text       *string
	Supersedes string
	// Scope widens proposals to every project, or narrows global ones to that of the working folder.
	Scope string
	// Block makes a single proposal block as it is approved.
	Block Blocking
}

// Approved is the memory that a proposal became.
type Approved struct {
	*db.Memory
	// ProposalID differs from the memory's id only if that memory said the same already.
	ProposalID string `json:"proposalId"`
	// Retired is the id of the memory that was superseded.
	Retired string `json:"retired,omitempty"`
}

// Approve turns proposals into memories.
func Approve(ctx context.Context, k *kernel.Kernel, v Verdict) ([]Approved, error) {
	amended := Draft{Reason: v.Reason, Scope: v.Scope}
	if v.Text != nil {
		amended.Text = *v.Text
	}
	if err := CheckDraft(k, &amended, MaxMemoryText); err != nil {
		return nil, err
	}
	if v.Text != nil && amended.Text == "" {
		return nil, NeedText("", 1)
	}
	if (v.Text != nil || v.Supersedes != "") && len(v.IDs) != 1 {
		return nil, fault.Invalid("a new text or a memory to supersede fits one proposal only: " +
			"approve that one by itself")
	}

	if err := v.Block.check(k); err != nil {
		return nil, err
	}
	if v.Block.adds() && len(v.IDs) != 1 {
		return nil, fault.Invalid("a block fits one proposal only: approve that one by itself")
	}

	approved := []Approved{}
	err := writeDraft(ctx, k, amended, func(tx *db.Tx, here kernel.Workspace) error {
		proposals, err := findPending(&tx.Reader, v.IDs, v.All)
		if err != nil {
			return err
		}

		for _, proposal := range proposals {
			s := proposal.Statement
			Draft{Text: amended.Text, Scope: amended.Scope}.ApplyTo(&s, here)
			if v.Supersedes != "" {
				old, err := findApproved(&tx.Reader, v.Supersedes)
				if err != nil {
					return err
				}
				s.Supersedes = old.ID
			}

			endsBlock, err := isBlocking(&tx.Reader, s.Supersedes)
			if err != nil {
				return err
			}
			if err := (Blocking{Off: endsBlock}).check(k); err != nil {
				return err
			}

			one, err := adopt(tx, s)
			if err != nil {
				return err
			}

			if err := v.Block.addToKnown(tx, one.Memory); err != nil {
				return err
			}

			approved = append(approved, one)
			if err := Decide(tx, proposal, db.StatusApproved, amended.Reason); err != nil {
				return err
			}

			if s.Text != proposal.Text {
				if err := kernel.Audit(tx, "amend", one.Memory, "proposed as: "+proposal.Text); err != nil {
					return err
				}
			}
		}

		return nil
	})

	return approved, err
}

// adopt saves a proposal's statement as a memory, unless one says the same already.
func adopt(tx *db.Tx, s db.Statement) (a Approved, err error) {
	a.ProposalID = s.ID
	if a.Memory, err = sameStatement[*db.Memory](&tx.Reader, &s, db.StatusApproved); err != nil {
		return a, err
	}

	if a.Memory == nil {
		s.Status = db.StatusApproved
		s.UpdatedAt = tx.Now()
		s.Carried = ""
		a.Memory = &db.Memory{Statement: s, ApprovedAt: tx.Now(), Enforcement: EnforcementOf(s.Level)}
		if err := tx.Revise(a.Memory, "approve"); err != nil {
			return a, err
		}
	}

	a.Retired, err = Retire(tx, s.Supersedes, a.ID)
	return a, err
}

// Reject turns proposals down. The same text cannot be proposed again.
func Reject(ctx context.Context, k *kernel.Kernel, v Verdict) (rejected []*db.Proposal, err error) {
	k.Redact(&v.Reason)
	if err := kernel.AtMost("reason", MaxReason, v.Reason); err != nil {
		return nil, err
	}

	err = k.Write(ctx, func(tx *db.Tx) error {
		if rejected, err = findPending(&tx.Reader, v.IDs, v.All); err != nil {
			return err
		}
		for _, proposal := range rejected {
			if err := Decide(tx, proposal, db.StatusRejected, v.Reason); err != nil {
				return err
			}
		}
		return nil
	})

	return rejected, err
}

// Decide saves a proposal as approved or rejected, and gives the lessons behind it the same status.
func Decide(tx *db.Tx, proposal *db.Proposal, status, reason string) error {
	action := "approve"
	if status == db.StatusRejected {
		action = "reject"
	}

	proposal.Status = status
	proposal.DecidedAt = tx.Now()
	proposal.DecisionReason = reason
	if err := putAndAudit(tx, action, proposal, reason); err != nil {
		return err
	}
	return markDecided(tx, proposal)
}
