package memory

import (
	"context"
	"errors"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
)

// UndoApproval takes back what one call of Approve did: the proposals wait again, their memories go, and those that
// they replaced hold again. If one of the memories has been changed since, it does nothing and says so.
func UndoApproval(ctx context.Context, k *kernel.Kernel, approved []Approved) error {
	return k.Write(ctx, func(tx *db.Tx) error {
		for _, a := range slices.Backward(approved) {
			if err := a.withdraw(tx); err != nil {
				return err
			}
			for _, id := range a.AllRetired {
				if err := reinstate(tx, id, a.ID); err != nil {
					return err
				}
			}
			if err := reopen(tx, a.ProposalID, db.StatusApproved); err != nil {
				return err
			}
		}
		return nil
	})
}

// withdraw removes the memory that an approval made. One that was there before only loses what it gained.
func (a Approved) withdraw(tx *db.Tx) error {
	current, err := db.Get[*db.Memory](&tx.Reader, a.ID)
	isGone := errors.Is(err, db.ErrNotFound)
	if err != nil && !isGone {
		return err
	}

	if a.ID != a.ProposalID {
		if isGone || len(a.Overridden) == 0 {
			return nil
		}
		current.Overrides = slices.DeleteFunc(current.Overrides, func(id string) bool {
			return slices.Contains(a.Overridden, id)
		})
		return reviseMemory(tx, "undo", current, "")
	}

	// Another proposal of the same call may have retired it and been undone, so the version says too little.
	if isGone || current.Status != db.StatusApproved || Fingerprint(&current.Statement) != Fingerprint(&a.Statement) {
		return fault.Invalidf("the memory %s has been changed since it was approved, so nothing was undone", a.ID)
	}
	if err := tx.Forget(db.KindMemory, a.ID); err != nil {
		return err
	}
	return kernel.Audit(tx, "undo", current, "")
}

// reinstate has a memory hold again, if it is still retired in favour of a successor.
func reinstate(tx *db.Tx, id, successor string) error {
	old, err := db.Get[*db.Memory](&tx.Reader, id)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	}
	if err != nil || old.Status != db.StatusSuperseded || old.SupersededBy != successor {
		return err
	}

	old.Status = db.StatusApproved
	old.SupersededBy = ""
	return reviseMemory(tx, "restore", old, "")
}

// UndoRejection has rejected proposals wait again, all of them or none.
func UndoRejection(ctx context.Context, k *kernel.Kernel, ids []string) error {
	return k.Write(ctx, func(tx *db.Tx) error {
		for _, id := range ids {
			if err := reopen(tx, id, db.StatusRejected); err != nil {
				return err
			}
		}
		return nil
	})
}

func reopen(tx *db.Tx, id, decided string) error {
	proposal, err := db.Get[*db.Proposal](&tx.Reader, id)
	if err != nil {
		return err
	}
	if proposal.Status != decided {
		return fault.Invalidf("the proposal %s is %s by now, so nothing was undone", id, proposal.Status)
	}

	proposal.Status = db.StatusPending
	proposal.DecidedAt = 0
	proposal.DecisionReason = ""
	proposal.UpdatedAt = tx.Now()
	if err := putAndAudit(tx, "reopen", proposal, ""); err != nil {
		return err
	}
	return markLessons(tx, proposal, db.StatusProposed, decided)
}
