package memory

import (
	"context"
	"errors"
	"reflect"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
)

// Shown is a memory or a proposal, and the file that holds it.
type Shown struct {
	Record db.Record `json:"-"`
	File   string    `json:"file"`
}

// MarshalJSON gives the record's own fields, and then the file.
func (s Shown) MarshalJSON() ([]byte, error) {
	type added Shown
	return kernel.JoinObjects(s.Record, added(s))
}

// Show returns a memory, or else a proposal that was not approved.
func Show(ctx context.Context, k *kernel.Kernel, id string) (Shown, error) {
	record, err := kernel.View(ctx, k, func(r *db.Reader) (db.Record, error) {
		memory, err := kernel.Find[*db.Memory](r, id)
		if !errors.Is(err, db.ErrNotFound) {
			return memory, err
		}
		if gone, failed := r.ResolveInHistory(db.KindMemory, id); failed == nil {
			return nil, fault.Invalidf("the memory %s was forgotten: `agent-kernel memory restore %s` brings it back",
				gone, gone)
		}
		if proposal, failed := kernel.Find[*db.Proposal](r, id); failed == nil {
			return proposal, nil
		}

		return nil, err
	})
	return Shown{Record: record, File: k.Store.Path()}, err
}

// Edited is a memory after an edit or a restore.
type Edited struct {
	*db.Memory
	Changed bool `json:"changed"`
	Replaced
	Similar []Lookalike `json:"similar"`
}

// ActionShare is the audit table's word for letting a personal memory reach the team.
const ActionShare = "share"

// Edit changes what a draft gives, and keeps the earlier version.
func Edit(ctx context.Context, k *kernel.Kernel, id string, d Draft) (Edited, error) {
	return edit(ctx, k, d, func(r *db.Reader) (*db.Memory, error) { return FindOwn(r, id) })
}

func edit(
	ctx context.Context,
	k *kernel.Kernel,
	d Draft,
	find func(*db.Reader) (*db.Memory, error),
) (edited Edited, err error) {
	if err := CheckDraft(k, &d, MaxMemoryText); err != nil {
		return edited, err
	}
	if err := d.Block.check(k); err != nil {
		return edited, err
	}
	if reflect.DeepEqual(d, Draft{}) {
		return edited, fault.Invalid("nothing to change: " +
			"give a new text, or a type, scope, level, project, tags or files")
	}

	err = writeDraft(ctx, k, d, func(tx *db.Tx, here kernel.Workspace) error {
		memory, err := find(&tx.Reader)
		if err != nil {
			return err
		}

		before := *memory
		d.ApplyTo(&memory.Statement, here)
		dropOutdatedBlocks(k, memory, before.Text)
		if err := d.Block.applyTo(memory); err != nil {
			return err
		}

		if d.Share && memory.Personal {
			memory.Personal = false
			if err := kernel.Audit(tx, ActionShare, memory, ""); err != nil {
				return err
			}
		}

		if len(memory.Files)+len(before.Files) == 0 {
			memory.Files = before.Files // an empty list in place of nil is no change
		}

		if d.Supersedes != "" {
			if edited.Replaced, err = supersede(tx, memory, d.Supersedes); err != nil {
				return err
			}
		}

		edited.Memory = memory
		edited.Changed = !reflect.DeepEqual(*memory, before)
		if !edited.Changed {
			return nil
		}
		if memory.Type != before.Type {
			memory.Bucket = db.BucketOf(memory.Type)
		}
		if memory.Level != before.Level {
			memory.Enforcement = EnforcementOf(memory.Level)
		}

		memory.Version = max(before.Version, 1) + 1
		memory.UpdatedAt = tx.Now()
		return kernel.Revise(tx, "edit", memory, "")
	})
	if err != nil {
		return Edited{}, err
	}

	edited.Similar = Lookalikes(ctx, k, &edited.Statement)
	return edited, nil
}

// Forget removes a memory. Restore undoes that.
func Forget(ctx context.Context, k *kernel.Kernel, id string) (*db.Memory, error) {
	if _, err := kernel.View(ctx, k, func(r *db.Reader) (*db.Memory, error) { return FindOwn(r, id) }); err != nil {
		return nil, err
	}
	return kernel.Forget[*db.Memory](ctx, k, id)
}
