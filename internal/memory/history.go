package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
)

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
			return fault.Invalidf("the memory %s has no such earlier version: "+
				"`agent-kernel memory history %s` lists them", h.ID, h.ID)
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
