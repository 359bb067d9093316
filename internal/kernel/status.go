package kernel

import (
	"context"
	"path/filepath"

	"agent-kernel/db"
)

// Status is a summary of the store, seen from the working folder.
type Status struct {
	Home             string `json:"home"`
	ApprovedRules    int    `json:"approvedRules"`
	PendingProposals int    `json:"pendingProposals"`
	FailureLessons   int    `json:"failureLessons"`
	Episodes         int    `json:"episodes"`
	Projects         int    `json:"projects"`
	// Dist is the folder for generated guidance.
	Dist     string `json:"dist"`
	ReadOnly bool   `json:"readOnly"`
	// Project is nil if the working folder is in none.
	Project *db.Project `json:"project"`
	Index   IndexState  `json:"index"`
}

// Status counts the records.
func (k *Kernel) Status(ctx context.Context) (Status, error) {
	s := Status{Home: k.Home(), Dist: filepath.Join(k.Home(), "dist"), ReadOnly: k.Store.ReadOnly()}
	here, err := k.Workspace(ctx)
	if err != nil {
		return s, err
	}

	s.Project = here.Project
	if s.Index, err = k.IndexState(ctx, false); err != nil {
		return s, err
	}

	err = k.Store.View(ctx, func(r *db.Reader) (err error) {
		for kind, count := range map[db.Kind]*int{
			db.KindMemory:   &s.ApprovedRules,
			db.KindProposal: &s.PendingProposals,
			db.KindLesson:   &s.FailureLessons,
			db.KindEpisode:  &s.Episodes,
			db.KindProject:  &s.Projects,
		} {
			if *count, err = r.Count(kind, db.Filter{Live: true, Checkout: here.Root}); err != nil {
				return err
			}
		}
		return nil
	})

	return s, err
}
