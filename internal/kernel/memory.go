package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"agent-kernel/db"
	"agent-kernel/search"
)

// StatusForgotten selects the memories that only the history holds.
const StatusForgotten = "forgotten"

// Memories lists memories in the order they were saved: by default the approved ones.
func (k *Kernel) Memories(ctx context.Context, which Selection) ([]*db.Memory, error) {
	if which.Status == StatusForgotten {
		if !reflect.DeepEqual(which, Selection{Status: StatusForgotten}) {
			return nil, errors.New("forgotten memories cannot be filtered: list them with no other flag")
		}
		return view(ctx, k, forgottenMemories)
	}
	which.Status = cmp.Or(which.Status, db.StatusApproved)
	return listFresh[*db.Memory](ctx, k, which)
}

func forgottenMemories(r *db.Reader) ([]*db.Memory, error) {
	ids, err := r.ForgottenIDs(db.KindMemory)
	if err != nil {
		return nil, err
	}
	memories := []*db.Memory{}
	for _, id := range ids {
		revisions, err := r.History(db.KindMemory, id)
		if err != nil {
			return nil, err
		}
		if len(revisions) > 0 {
			last := revisions[len(revisions)-1].Record.(*db.Memory)
			last.Status = StatusForgotten
			memories = append(memories, last)
		}
	}
	return memories, nil
}

// Shown is a memory or a proposal, and the file that holds it.
type Shown struct {
	Record db.Record `json:"-"`
	File   string    `json:"file"`
}

// MarshalJSON gives the record's own fields, and then the file.
func (s Shown) MarshalJSON() ([]byte, error) {
	type added Shown
	return joinObjects(s.Record, added(s))
}

// Memory returns a memory, or else a proposal that was not approved.
func (k *Kernel) Memory(ctx context.Context, id string) (Shown, error) {
	record, err := view(ctx, k, func(r *db.Reader) (db.Record, error) {
		memory, err := find[*db.Memory](r, id)
		if !errors.Is(err, db.ErrNotFound) {
			return memory, err
		}
		if gone, failed := r.ResolveInHistory(db.KindMemory, id); failed == nil {
			return nil, fmt.Errorf("the memory %s was forgotten: `agent-kernel memory restore %s` brings it back", gone, gone)
		}
		if proposal, failed := find[*db.Proposal](r, id); failed == nil {
			return proposal, nil
		}
		return nil, err
	})
	return Shown{Record: record, File: k.store.Path()}, err
}

// Edited is a memory after an edit or a restore.
type Edited struct {
	*db.Memory
	Changed bool        `json:"changed"`
	Retired string      `json:"retired,omitempty"`
	Similar []Lookalike `json:"similar"`
}

const actionShare = "share"

// EditMemory changes what a draft gives, and keeps the earlier version.
func (k *Kernel) EditMemory(ctx context.Context, id string, d Draft) (edited Edited, err error) {
	if err := k.checkDraft(&d, MaxMemoryText); err != nil {
		return edited, err
	}
	if reflect.DeepEqual(d, Draft{}) {
		return edited, errors.New("nothing to change: give a new text, or a type, scope, level, project, tags or files")
	}
	err = k.writeDraft(ctx, d, func(tx *db.Tx, here Workspace) error {
		memory, err := findOwn(&tx.Reader, id)
		if err != nil {
			return err
		}
		before := *memory
		d.applyTo(&memory.Statement, here)
		if d.Share && memory.Personal {
			memory.Personal = false
			if err := audit(tx, actionShare, memory, ""); err != nil {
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
			} else if old.ID == memory.ID || memory.Status != db.StatusApproved {
				return errors.New("only an approved memory can supersede another, and never itself")
			}
			memory.Supersedes = old.ID
			if edited.Retired, err = retire(tx, old.ID, memory.ID); err != nil {
				return err
			}
		}
		if edited.Memory, edited.Changed = memory, !reflect.DeepEqual(*memory, before); !edited.Changed {
			return nil
		}
		if memory.Type != before.Type {
			memory.Bucket = db.BucketOf(memory.Type)
		}
		if memory.Level != before.Level {
			memory.Enforcement = enforcementOf(memory.Level)
		}
		memory.Version, memory.UpdatedAt = max(before.Version, 1)+1, tx.Now()
		return revise(tx, "edit", memory, "")
	})
	if err != nil {
		return Edited{}, err
	}
	edited.Similar = k.lookalikes(ctx, &edited.Statement)
	return edited, nil
}

// ForgetMemory removes a memory. RestoreMemory undoes that.
func (k *Kernel) ForgetMemory(ctx context.Context, id string) (*db.Memory, error) {
	if _, err := view(ctx, k, func(r *db.Reader) (*db.Memory, error) { return findOwn(r, id) }); err != nil {
		return nil, err
	}
	return forget[*db.Memory](ctx, k, id)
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

// MemoryHistory returns the versions of a present or forgotten memory, and the decisions on it.
func (k *Kernel) MemoryHistory(ctx context.Context, id string) (History, error) {
	return view(ctx, k, func(r *db.Reader) (History, error) { return readHistory(r, id) })
}

func readHistory(r *db.Reader, id string) (h History, err error) {
	if h.ID, err = r.ResolveInHistory(db.KindMemory, id); err != nil {
		return h, withListHint(db.KindMemory, err)
	}
	if h.Current, err = db.Get[*db.Memory](r, h.ID); err != nil && !errors.Is(err, db.ErrNotFound) {
		return h, err
	}
	if h.Versions, err = r.History(db.KindMemory, h.ID); err != nil {
		return h, err
	}
	h.Decisions, err = r.Decisions(h.ID)
	return h, err
}

// RestoreMemory puts an earlier version back, as a new one. Version 0 undoes the last forget, edit or supersede.
func (k *Kernel) RestoreMemory(ctx context.Context, id string, version int) (Edited, error) {
	var memory *db.Memory
	err := k.write(ctx, func(tx *db.Tx) error {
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
			if latest = max(latest, earlier.Version); memory == nil && (version == 0 || earlier.Version == version) {
				memory = earlier
			}
		}
		if memory == nil {
			return fmt.Errorf("the memory %s has no such earlier version: `agent-kernel memory history %s` lists them", h.ID, h.ID)
		}
		if memory.ProjectID, err = tx.CurrentProjectID(memory.ProjectID); err != nil {
			return err
		}
		detail := fmt.Sprintf("version %d", memory.Version)
		memory.Version, memory.UpdatedAt = latest+1, tx.Now()
		return revise(tx, "restore", memory, detail)
	})
	if err != nil {
		return Edited{}, err
	}
	return Edited{Memory: memory, Changed: true, Similar: k.lookalikes(ctx, &memory.Statement)}, nil
}

// Listed is a memory in a list.
type Listed struct {
	*db.Memory
	// Stale is set if all the files that it names are gone from the current project.
	Stale bool `json:"stale,omitempty"`
}

// ListMemories is Memories, with the stale ones marked.
func (k *Kernel) ListMemories(ctx context.Context, which Selection) ([]Listed, error) {
	memories, err := k.Memories(ctx, which)
	if err != nil {
		return nil, err
	}
	here, err := k.Workspace(ctx)
	listed := make([]Listed, len(memories))
	for i, m := range memories {
		listed[i] = Listed{m, search.IsStale(m, here.ProjectID(), here.Root)}
	}
	return listed, err
}
