package memory

import (
	"errors"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
)

// A memory takes the place of another in one of two ways. It retires it, which ends it everywhere. Or it overrides
// it: a global memory is then set aside in one project, for as long as that project's memory lasts.

// Replaced has the ids of the memories that one has just taken the place of.
type Replaced struct {
	// Retired is the first of AllRetired.
	Retired    string   `json:"retired,omitempty"`
	AllRetired []string `json:"allRetired,omitempty"`
	Overridden []string `json:"overridden,omitempty"`
}

// CanOverride reports whether a statement is one project's, and the other holds in every project.
func CanOverride(s, other *db.Statement) bool {
	return s.ProjectID != "" && other.Scope != db.ScopeProject
}

// replace has a memory take the place of the one with an id, no further than it holds itself: a project's memory
// overrides a global one, and does not take it from the other projects. The caller saves the memory.
// One that is gone or retired already is left alone.
func (r *Replaced) replace(tx *db.Tx, memory *db.Memory, id string) error {
	old, err := db.Get[*db.Memory](&tx.Reader, id)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}

	if !CanOverride(&memory.Statement, &old.Statement) {
		return r.retire(tx, memory, id)
	}
	if old.Status != db.StatusApproved || slices.Contains(memory.Overrides, id) {
		return nil
	}

	memory.Overrides = append(slices.Clone(memory.Overrides), id)
	r.Overridden = append(r.Overridden, id)
	return kernel.Audit(tx, "override", old, "by "+memory.ID+" in "+memory.ProjectID)
}

func (r *Replaced) retire(tx *db.Tx, memory *db.Memory, id string) error {
	retired, err := Retire(tx, id, memory.ID)
	if retired != "" {
		r.AllRetired = append(r.AllRetired, retired)
		r.Retired = r.AllRetired[0]
	}
	return err
}

// replaceAndSave is replace and retire for a memory that has been saved already.
func replaceAndSave(tx *db.Tx, memory *db.Memory, replaces, retires []string) (r Replaced, err error) {
	for _, id := range retires {
		if err := r.retire(tx, memory, id); err != nil {
			return r, err
		}
	}
	for _, id := range replaces {
		if err := r.replace(tx, memory, id); err != nil {
			return r, err
		}
	}

	if len(r.Overridden) == 0 {
		return r, nil
	}
	memory.UpdatedAt = tx.Now()
	return r, tx.Put(memory)
}

// supersede has a memory that is being edited take the place of the one whose id holds part.
func supersede(tx *db.Tx, memory *db.Memory, part string) (r Replaced, err error) {
	old, err := findApproved(&tx.Reader, part)
	if err != nil {
		return r, err
	}
	if old.ID == memory.ID || memory.Status != db.StatusApproved {
		return r, fault.Invalid("only an approved memory can supersede another, and never itself")
	}

	memory.Supersedes = old.ID
	return r, r.replace(tx, memory, old.ID)
}

// Retire marks a memory as superseded, and returns its id. One that is gone or retired already is left alone.
func Retire(tx *db.Tx, id, successor string) (string, error) {
	if known, err := tx.Has(db.KindMemory, id); err != nil || !known || id == successor {
		return "", err
	}

	old, err := db.Get[*db.Memory](&tx.Reader, id)
	if err != nil || old.Status != db.StatusApproved {
		return "", err
	}

	old.Status = db.StatusSuperseded
	old.SupersededBy = successor
	return id, reviseMemory(tx, "supersede", old, "by "+successor)
}

// reviseMemory saves a changed memory as its next version.
func reviseMemory(tx *db.Tx, action string, memory *db.Memory, detail string) error {
	memory.UpdatedAt = tx.Now()
	memory.Version = max(memory.Version, 1) + 1
	return kernel.Revise(tx, action, memory, detail)
}
