package memory

import (
	"cmp"
	"context"
	"fmt"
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

		if !exact && id != "" {
			near := slices.DeleteFunc(slices.Clone(pending), func(p *db.Proposal) bool {
				return !strings.Contains(p.ID, id)
			})
			if len(near) == 1 {
				id = near[0].ID
			}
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
	// Seen, if set, has by id the Fingerprint of each proposal, and of each memory in Supersedes and Retires, as the
	// person read it. One that is missing there, or has changed since, is refused.
	Seen map[string]string
	// Text, Supersedes, Retires and KeepsReplaced amend a single proposal as it is approved.
	Text *string
	// Supersedes names further memories that it takes the place of, wherever it holds itself.
	// Retires names those that end in every project, even if it is only one's.
	Supersedes, Retires []string
	// KeepsReplaced leaves in force the memory that the proposal itself would replace.
	KeepsReplaced bool
	// Scope widens proposals to every project, or narrows global ones to that of the working folder.
	Scope string
	// Block makes a single proposal block as it is approved.
	Block Blocking
}

// Fingerprint changes with anything in a statement that a person would weigh.
func Fingerprint(s *db.Statement) string {
	return kernel.Digest(fmt.Sprintf("%q %q", []string{s.Text, s.Type, s.Level, s.Scope, s.ProjectID, s.Supersedes},
		s.Files))[:16]
}

// proposals returns the pending proposals that a verdict is about.
func (v Verdict) proposals(r *db.Reader) ([]*db.Proposal, error) {
	proposals, err := findPending(r, v.IDs, v.All)
	for _, p := range proposals {
		if err := v.checkSeen(db.KindProposal, &p.Statement); err != nil {
			return nil, err
		}
	}
	return proposals, err
}

func (v Verdict) checkSeen(kind db.Kind, s *db.Statement) error {
	if v.Seen == nil || v.Seen[s.ID] == Fingerprint(s) {
		return nil
	}
	return fault.Invalidf("the %s %s has changed since you read it, so nothing was decided: read it again", kind, s.ID)
}

// replacements returns the whole ids of the memories that approving a statement replaces, and of those that it retires.
func (v Verdict) replacements(k *kernel.Kernel, r *db.Reader, s *db.Statement) (replaces, retires []string, err error) {
	if s.Supersedes != "" && !v.KeepsReplaced {
		replaces = []string{s.Supersedes}
	}

	for i, part := range slices.Concat(v.Supersedes, v.Retires) {
		old, err := findApproved(r, part)
		if err != nil {
			return nil, nil, err
		}
		if err := v.checkSeen(db.KindMemory, &old.Statement); err != nil {
			return nil, nil, err
		}

		if i < len(v.Supersedes) {
			replaces = append(replaces, old.ID)
		} else {
			retires = append(retires, old.ID)
		}
	}

	for _, id := range slices.Concat(replaces, retires) {
		endsBlock, err := isBlocking(r, id)
		if err == nil {
			err = Blocking{Off: endsBlock}.check(k)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return replaces, retires, nil
}

// Approved is the memory that a proposal became.
type Approved struct {
	*db.Memory
	// ProposalID differs from the memory's id only if that memory said the same already.
	ProposalID string `json:"proposalId"`
	Replaced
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
	if (v.Text != nil || len(v.Supersedes)+len(v.Retires) > 0) && len(v.IDs) != 1 {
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
		proposals, err := v.proposals(&tx.Reader)
		if err != nil {
			return err
		}

		for _, proposal := range proposals {
			s := proposal.Statement
			Draft{Text: amended.Text, Scope: amended.Scope}.ApplyTo(&s, here)
			replaces, retires, err := v.replacements(k, &tx.Reader, &s)
			if err != nil {
				return err
			}

			s.Supersedes = cmp.Or(slices.Concat(replaces, retires)...)
			one, err := adopt(tx, s, replaces, retires)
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
func adopt(tx *db.Tx, s db.Statement, replaces, retires []string) (a Approved, err error) {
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

	a.Replaced, err = replaceAndSave(tx, a.Memory, replaces, retires)
	return a, err
}

// Reject turns proposals down. The same text cannot be proposed again.
func Reject(ctx context.Context, k *kernel.Kernel, v Verdict) (rejected []*db.Proposal, err error) {
	k.Redact(&v.Reason)
	if err := kernel.AtMost("reason", MaxReason, v.Reason); err != nil {
		return nil, err
	}

	err = k.Write(ctx, func(tx *db.Tx) error {
		if rejected, err = v.proposals(&tx.Reader); err != nil {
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
	return markLessons(tx, proposal, status, db.StatusProposed, db.StatusRejected)
}
