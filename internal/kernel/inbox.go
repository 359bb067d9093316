package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
)

// InboxItem is a proposal, with what a reviewer should see beside it.
type InboxItem struct {
	*db.Proposal
	// Replaces is the text of the memory that approving would retire.
	Replaces string      `json:"replaces,omitempty"`
	Similar  []Lookalike `json:"similar"`
}

// Inbox returns proposals, oldest first: by default the pending ones.
func (k *Kernel) Inbox(ctx context.Context, which Selection) ([]InboxItem, error) {
	which.Status = cmp.Or(which.Status, db.StatusPending)
	proposals, err := listFresh[*db.Proposal](ctx, k, which)
	if err != nil {
		return nil, err
	}
	items := make([]InboxItem, len(proposals))
	for i, proposal := range proposals {
		items[i] = InboxItem{Proposal: proposal, Similar: []Lookalike{}}
		if proposal.Status != db.StatusPending {
			continue
		}
		items[i].Similar = k.lookalikes(ctx, &proposal.Statement)
		if proposal.Supersedes == "" {
			continue
		}
		old, err := view(ctx, k, func(r *db.Reader) (*db.Memory, error) { return db.Get[*db.Memory](r, proposal.Supersedes) })
		if err == nil {
			items[i].Replaces = old.Text
		} else if !errors.Is(err, db.ErrNotFound) {
			return nil, err
		}
	}
	return items, nil
}

// PendingProposal returns one proposal that still waits for a decision.
func (k *Kernel) PendingProposal(ctx context.Context, id string) (*db.Proposal, error) {
	found, err := view(ctx, k, func(r *db.Reader) ([]*db.Proposal, error) { return findPending(r, []string{id}, false) })
	return cmp.Or(found...), err
}

// findPending resolves ids, once each. A part of an id need only be unique among the pending proposals.
func findPending(r *db.Reader, ids []string, all bool) ([]*db.Proposal, error) {
	if all == (len(ids) > 0) {
		return nil, errors.New("name the proposals by id, or ask for all of them, but not both: `agent-kernel inbox` shows the ids")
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
		near := slices.DeleteFunc(slices.Clone(pending), func(p *db.Proposal) bool { return !strings.Contains(p.ID, id) })
		if !exact && id != "" && len(near) == 1 {
			id = near[0].ID
		}
		proposal, err := find[*db.Proposal](r, id)
		if err != nil {
			return nil, err
		}
		if proposal.Status != db.StatusPending {
			return nil, fmt.Errorf("the proposal %s was %s already: `agent-kernel inbox` shows the pending ones", proposal.ID, proposal.Status)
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
func (k *Kernel) Approve(ctx context.Context, v Verdict) ([]Approved, error) {
	amended := Draft{Reason: v.Reason, Scope: v.Scope}
	if v.Text != nil {
		amended.Text = *v.Text
	}
	if err := k.checkDraft(&amended, MaxMemoryText); err != nil {
		return nil, err
	}
	if v.Text != nil && amended.Text == "" {
		return nil, needText("", 1)
	}
	if (v.Text != nil || v.Supersedes != "") && len(v.IDs) != 1 {
		return nil, errors.New("a new text or a memory to supersede fits one proposal only: approve that one by itself")
	}
	approved := []Approved{}
	err := k.writeDraft(ctx, amended, func(tx *db.Tx, here Workspace) error {
		proposals, err := findPending(&tx.Reader, v.IDs, v.All)
		if err != nil {
			return err
		}
		for _, proposal := range proposals {
			s := proposal.Statement
			Draft{Text: amended.Text, Scope: amended.Scope}.applyTo(&s, here)
			if v.Supersedes != "" {
				old, err := findApproved(&tx.Reader, v.Supersedes)
				if err != nil {
					return err
				}
				s.Supersedes = old.ID
			}
			one, err := adopt(tx, s)
			if err != nil {
				return err
			}
			approved = append(approved, one)
			if err := decide(tx, proposal, db.StatusApproved, amended.Reason); err != nil {
				return err
			}
			if s.Text != proposal.Text {
				if err := audit(tx, "amend", one.Memory, "proposed as: "+proposal.Text); err != nil {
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
		s.Status, s.UpdatedAt, s.Carried = db.StatusApproved, tx.Now(), ""
		a.Memory = &db.Memory{Statement: s, ApprovedAt: tx.Now(), Enforcement: enforcementOf(s.Level)}
		if err := tx.Revise(a.Memory, "approve"); err != nil {
			return a, err
		}
	}
	a.Retired, err = retire(tx, s.Supersedes, a.ID)
	return a, err
}

// Reject turns proposals down. The same text cannot be proposed again.
func (k *Kernel) Reject(ctx context.Context, v Verdict) (rejected []*db.Proposal, err error) {
	k.scrub(&v.Reason)
	if err := atMost("reason", maxReason, v.Reason); err != nil {
		return nil, err
	}
	err = k.write(ctx, func(tx *db.Tx) error {
		if rejected, err = findPending(&tx.Reader, v.IDs, v.All); err != nil {
			return err
		}
		for _, proposal := range rejected {
			if err := decide(tx, proposal, db.StatusRejected, v.Reason); err != nil {
				return err
			}
		}
		return nil
	})
	return rejected, err
}

func decide(tx *db.Tx, proposal *db.Proposal, status, reason string) error {
	action := "approve"
	if status == db.StatusRejected {
		action = "reject"
	}
	proposal.Status, proposal.DecidedAt, proposal.DecisionReason = status, tx.Now(), reason
	return firstError(tx.Put(proposal), audit(tx, action, proposal, reason), markDecided(tx, proposal))
}
