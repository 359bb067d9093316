package memory

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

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
	Changed bool        `json:"changed"`
	Retired string      `json:"retired,omitempty"`
	Similar []Lookalike `json:"similar"`
}

const ActionShare = "share"

// Edit changes what a draft gives, and keeps the earlier version.
func Edit(ctx context.Context, k *kernel.Kernel, id string, d Draft) (edited Edited, err error) {
	if err := CheckDraft(k, &d, MaxMemoryText); err != nil {
		return edited, err
	}
	if reflect.DeepEqual(d, Draft{}) {
		return edited, fault.Invalid("nothing to change: give a new text, or a type, scope, level, project, tags or files")
	}

	err = writeDraft(ctx, k, d, func(tx *db.Tx, here kernel.Workspace) error {
		memory, err := FindOwn(&tx.Reader, id)
		if err != nil {
			return err
		}

		before := *memory
		d.ApplyTo(&memory.Statement, here)
		if d.Share && memory.Personal {
			memory.Personal = false
			if err := kernel.Audit(tx, ActionShare, memory, ""); err != nil {
				return err
			}
		}

		if len(memory.Files)+len(before.Files) == 0 {
			memory.Files = before.Files
		}

		if d.Supersedes != "" {
			old, err := findApproved(&tx.Reader, d.Supersedes)
			if err != nil {
				return err
			}
			if old.ID == memory.ID || memory.Status != db.StatusApproved {
				return fault.Invalid("only an approved memory can supersede another, and never itself")
			}

			memory.Supersedes = old.ID
			if edited.Retired, err = Retire(tx, old.ID, memory.ID); err != nil {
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

// History is all that the store knows of one memory.
type History struct {
	ID string `json:"id"`
	// Current is nil once the memory is forgotten.
	Current *db.Memory `json:"current"`
	// Versions are the earlier ones, oldest first, each with the action that ended it.
	Versions  []db.Revision `json:"versions"`
	Decisions []db.Decision `json:"decisions"`
}

// HistoryOf returns the versions of a present or forgotten memory, and the decisions on it.
func HistoryOf(ctx context.Context, k *kernel.Kernel, id string) (History, error) {
	return kernel.View(ctx, k, func(r *db.Reader) (History, error) { return readHistory(r, id) })
}

func readHistory(r *db.Reader, id string) (h History, err error) {
	if h.ID, err = r.ResolveInHistory(db.KindMemory, id); err != nil {
		return h, kernel.WithListHint(db.KindMemory, err)
	}

	h.Current, err = db.Get[*db.Memory](r, h.ID)
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return h, err
	}
	if h.Versions, err = r.History(db.KindMemory, h.ID); err != nil {
		return h, err
	}
	h.Decisions, err = r.Decisions(h.ID)
	return h, err
}

// Restore puts an earlier version back, as a new one. Version 0 undoes the last forget, edit or supersede.
func Restore(ctx context.Context, k *kernel.Kernel, id string, version int) (Edited, error) {
	var memory *db.Memory
	err := k.Write(ctx, func(tx *db.Tx) error {
		h, err := readHistory(&tx.Reader, id)
		if err != nil {
			return err
		}

		latest := 1
		if h.Current != nil {
			latest = h.Current.Version
		}

		for _, revision := range slices.Backward(h.Versions) {
			earlier := revision.Record.(*db.Memory)
			latest = max(latest, earlier.Version)
			if memory == nil && (version == 0 || earlier.Version == version) {
				memory = earlier
			}
		}

		if memory == nil {
			return fault.Invalidf("the memory %s has no such earlier version: `agent-kernel memory history %s` lists them",
				h.ID, h.ID)
		}
		if memory.ProjectID, err = tx.CurrentProjectID(memory.ProjectID); err != nil {
			return err
		}

		detail := fmt.Sprintf("version %d", memory.Version)
		memory.Version = latest + 1
		memory.UpdatedAt = tx.Now()
		return kernel.Revise(tx, "restore", memory, detail)
	})
	if err != nil {
		return Edited{}, err
	}

	return Edited{Memory: memory, Changed: true, Similar: Lookalikes(ctx, k, &memory.Statement)}, nil
}
