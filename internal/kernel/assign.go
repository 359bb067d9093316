package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agent-kernel/db"
)

// Assignment gives imported memories of an unknown project their project.
type Assignment struct {
	// Project is an id, name or folder. The default is the working folder.
	Project string
	// IDs, All or From chooses the memories. From is the folder or name that they recorded.
	IDs  []string
	All  bool
	From string
}

// UnassignedMemories lists the approved memories that belong to a project which is not known.
func (k *Kernel) UnassignedMemories(ctx context.Context) ([]*db.Memory, error) {
	return view(ctx, k, unassignedMemories)
}

func unassignedMemories(r *db.Reader) ([]*db.Memory, error) {
	memories, err := db.List[*db.Memory](r, db.Filter{Live: true, InScope: true, Scope: db.ScopeProject})
	return append([]*db.Memory{}, memories...), err
}

// AssignMemories moves unassigned memories into a project, all of them or none.
func (k *Kernel) AssignMemories(ctx context.Context, a Assignment) (assigned []*db.Memory, err error) {
	if (len(a.IDs) > 0 && (a.All || a.From != "")) || (a.All && a.From != "") {
		return nil, errors.New("choose the memories in one way: by their ids, with --from, or with --all")
	}

	err = k.writeDraft(ctx, Draft{Scope: db.ScopeProject, Project: a.Project}, func(tx *db.Tx, here Workspace) error {
		if assigned, err = a.choose(&tx.Reader); err != nil {
			return err
		}

		for _, memory := range assigned {
			memory.ProjectID = here.ProjectID()
			memory.Version = max(memory.Version, 1) + 1
			memory.UpdatedAt = tx.Now()
			if err := revise(tx, "assign", memory, here.ProjectID()); err != nil {
				return err
			}
		}
		return nil
	})
	return assigned, err
}

func (a Assignment) choose(r *db.Reader) ([]*db.Memory, error) {
	unassigned, err := unassignedMemories(r)
	if err != nil || a.All {
		return unassigned, err
	}

	if a.From != "" {
		chosen := slices.DeleteFunc(unassigned, func(m *db.Memory) bool {
			return !within(a.From, m.Source.Cwd) && baseName(m.Source.Cwd) != a.From
		})
		if len(chosen) == 0 {
			return nil, fmt.Errorf("no unassigned memory comes from %q: `agent-kernel memory assign` lists them", a.From)
		}
		return chosen, nil
	}

	var chosen []*db.Memory
	for _, id := range a.IDs {
		memory, err := findOwn(r, id)
		if err != nil {
			return nil, err
		}
		if !memory.Unassigned() {
			return nil, fmt.Errorf("the memory %s applies to %s already: `agent-kernel memory edit --project` moves it",
				memory.ID, cmp.Or(memory.ProjectID, "every project"))
		}
		if !slices.ContainsFunc(chosen, func(other *db.Memory) bool { return other.ID == memory.ID }) {
			chosen = append(chosen, memory)
		}
	}
	return chosen, nil
}
