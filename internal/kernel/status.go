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

// Home returns the folder that holds the store.
func (k *Kernel) Home() string { return k.store.Home() }

// Status counts the records.
func (k *Kernel) Status(ctx context.Context) (Status, error) {
	s := Status{Home: k.Home(), Dist: filepath.Join(k.Home(), "dist"), ReadOnly: k.store.ReadOnly()}
	here, err := k.Workspace(ctx)
	if err != nil {
		return s, err
	}
	s.Project = here.Project
	if s.Index, err = k.IndexState(ctx, false); err != nil {
		return s, err
	}
	err = k.store.View(ctx, func(r *db.Reader) (err error) {
		for kind, count := range map[db.Kind]*int{db.KindMemory: &s.ApprovedRules, db.KindProposal: &s.PendingProposals,
			db.KindLesson: &s.FailureLessons, db.KindEpisode: &s.Episodes, db.KindProject: &s.Projects} {
			if *count, err = r.Count(kind, db.Filter{Live: true, Checkout: here.Root}); err != nil {
				return err
			}
		}
		return nil
	})
	return s, err
}

// Init makes the working folder a project, unless it is the user's home or above it. It changes no record.
func (k *Kernel) Init(ctx context.Context) (Status, error) {
	if err := k.writeHere(ctx, !tooWide(realPath(k.options.Dir)), func(*db.Tx, Workspace) error { return nil }); err != nil {
		return Status{}, err
	}
	return k.FreshStatus(ctx)
}
