package memory

import (
	"cmp"
	"context"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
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

// Unassigned lists the approved memories that belong to a project which is not known.
func Unassigned(ctx context.Context, k *kernel.Kernel) ([]*db.Memory, error) {
	return kernel.View(ctx, k, unassignedMemories)
}

func unassignedMemories(r *db.Reader) ([]*db.Memory, error) {
	memories, err := db.List[*db.Memory](r, db.Filter{Live: true, InScope: true, Scope: db.ScopeProject})
	return append([]*db.Memory{}, memories...), err
}

// Assign moves unassigned memories into a project, all of them or none.
func Assign(ctx context.Context, k *kernel.Kernel, a Assignment) (assigned []*db.Memory, err error) {
	if (len(a.IDs) > 0 && (a.All || a.From != "")) || (a.All && a.From != "") {
		return nil, fault.Invalid("choose the memories in one way: by their ids, with --from, or with --all")
	}

	target := Draft{Scope: db.ScopeProject, Project: a.Project}
	err = writeDraft(ctx, k, target, func(tx *db.Tx, here kernel.Workspace) error {
		if assigned, err = a.choose(&tx.Reader); err != nil {
			return err
		}

		for _, memory := range assigned {
			memory.ProjectID = here.ProjectID()
			memory.Version = max(memory.Version, 1) + 1
			memory.UpdatedAt = tx.Now()
			if err := kernel.Revise(tx, "assign", memory, here.ProjectID()); err != nil {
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
			return !fspath.Within(a.From, m.Source.Cwd) && fspath.BaseName(m.Source.Cwd) != a.From
		})
		if len(chosen) == 0 {
			return nil, fault.Invalidf("no unassigned memory comes from %q: `agent-kernel memory assign` lists them",
				a.From)
		}
		return chosen, nil
	}

	var chosen []*db.Memory
	for _, id := range a.IDs {
		memory, err := FindOwn(r, id)
		if err != nil {
			return nil, err
		}
		if !memory.Unassigned() {
			return nil, fault.Invalidf("the memory %s applies to %s already: "+
				"`agent-kernel memory edit --project` moves it", memory.ID, cmp.Or(memory.ProjectID, "every project"))
		}
		if !slices.ContainsFunc(chosen, func(other *db.Memory) bool { return other.ID == memory.ID }) {
			chosen = append(chosen, memory)
		}
	}
	return chosen, nil
}
