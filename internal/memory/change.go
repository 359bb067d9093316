package memory

import (
	"context"
	"errors"
	"fmt"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
)

// A page stays open while agents and syncs go on writing. So its changes name the memory as it was read, are refused
// if it is no longer so, and return what it takes to undo them.

// StatusForgotten is the status under which a memory is shown that only the history holds.
const StatusForgotten = "forgotten"

// Stamp differs between any two states of a memory. A forgotten one may be nil.
func Stamp(m *db.Memory) string {
	if m == nil || m.Status == StatusForgotten {
		return StatusForgotten
	}
	return kernel.Digest(fmt.Sprintf("%q", []any{
		m.ID, fmt.Sprint(m.Version), m.Status, Fingerprint(&m.Statement), m.Blocks, m.Overrides,
	}))[:16]
}

// Seen is a memory's whole id, and its Stamp when a person read it.
type Seen struct{ ID, Stamp string }

// current returns the memory if it is still as it was read. That is nil for a forgotten one.
func (s Seen) current(r *db.Reader) (*db.Memory, error) {
	memory, err := db.Get[*db.Memory](r, s.ID)
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return nil, err
	}
	if Stamp(memory) != s.Stamp {
		return nil, fault.Invalidf("the memory %s has changed since you read it, so nothing was done: read it again",
			s.ID)
	}
	return memory, nil
}

// own is current for a memory that has to be there, and must not mirror a file.
func (s Seen) own(r *db.Reader) (*db.Memory, error) {
	memory, err := s.current(r)
	if err != nil {
		return nil, err
	}
	if memory == nil {
		return nil, fault.Invalidf("the memory %s is forgotten: restore it first", s.ID)
	}
	return FindOwn(r, s.ID)
}

// Change is a memory before and after something was done to it. Nil stands for forgotten.
type Change struct {
	ID            string
	Before, After *db.Memory
}

// EditSeen is Edit for a memory as it was read.
func EditSeen(ctx context.Context, k *kernel.Kernel, seen Seen, d Draft) (Change, error) {
	var before db.Memory
	edited, err := edit(ctx, k, d, func(r *db.Reader) (*db.Memory, error) {
		memory, err := seen.own(r)
		if err == nil {
			before = *memory
		}
		return memory, err
	})
	return Change{ID: seen.ID, Before: &before, After: edited.Memory}, err
}

// ForgetSeen is Forget for a memory as it was read.
func ForgetSeen(ctx context.Context, k *kernel.Kernel, seen Seen) (Change, error) {
	change := Change{ID: seen.ID}
	err := k.Write(ctx, func(tx *db.Tx) (err error) {
		if change.Before, err = seen.own(&tx.Reader); err != nil {
			return err
		}
		return forget(tx, change.Before)
	})
	return change, err
}

// RestoreSeen has a forgotten or retired memory hold again, with the text that it had last.
func RestoreSeen(ctx context.Context, k *kernel.Kernel, seen Seen) (Change, error) {
	change := Change{ID: seen.ID}
	err := k.Write(ctx, func(tx *db.Tx) (err error) {
		if change.Before, err = seen.current(&tx.Reader); err != nil {
			return err
		}

		last, err := lastVersion(&tx.Reader, seen.ID)
		if err != nil {
			return err
		}
		if IsMirror(last) || (change.Before != nil && last.Status != db.StatusSuperseded) {
			return fault.Invalidf("the memory %s was neither forgotten nor retired, so it cannot be restored", seen.ID)
		}

		last.Status = db.StatusApproved
		last.SupersededBy = ""
		change.After = last
		return putBack(tx, last, last.Version)
	})
	return change, err
}

// Undo takes the change back, unless the memory has been changed again since.
func (c Change) Undo(ctx context.Context, k *kernel.Kernel) error {
	return k.Write(ctx, func(tx *db.Tx) error {
		last, err := lastVersion(&tx.Reader, c.ID)
		if err != nil {
			return err
		}
		current, err := db.Get[*db.Memory](&tx.Reader, c.ID)
		if err != nil && !errors.Is(err, db.ErrNotFound) {
			return err
		}

		// Later changes that were undone have raised the version, and are no obstacle.
		if current != nil && c.After != nil {
			current.Version = c.After.Version
		}
		if Stamp(current) != Stamp(c.After) {
			return fault.Invalidf("the memory %s has been changed again since, so nothing was undone", c.ID)
		}

		if c.Before == nil {
			return forget(tx, last)
		}
		earlier := *c.Before
		return putBack(tx, &earlier, last.Version)
	})
}

// lastVersion returns a memory as it is, or as it was when it was forgotten. One that was purged is not found.
func lastVersion(r *db.Reader, id string) (*db.Memory, error) {
	h, err := readHistory(r, id)
	switch {
	case err != nil:
		return nil, err
	case h.ID == id && h.Current != nil:
		return h.Current, nil
	case h.ID == id && len(h.Versions) > 0:
		return h.Versions[len(h.Versions)-1].Record.(*db.Memory), nil
	}
	return nil, fault.Invalidf("nothing is left of the memory %s", id)
}

// putBack saves an earlier state as the version after the latest.
func putBack(tx *db.Tx, memory *db.Memory, latest int) (err error) {
	if memory.ProjectID, err = tx.CurrentProjectID(memory.ProjectID); err != nil {
		return err
	}

	memory.Version = latest
	return reviseMemory(tx, "restore", memory, "")
}

func forget(tx *db.Tx, memory *db.Memory) error {
	if err := tx.Forget(db.KindMemory, memory.ID); err != nil {
		return err
	}
	return kernel.Audit(tx, "forget", memory, "")
}
