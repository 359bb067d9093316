package backup

import (
	"context"
	"fmt"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

// ForgottenSession is a session that was erased.
type ForgottenSession struct {
	ID string `json:"id"`
	// Episodes are the ids of the episodes that went with it.
	Episodes []string `json:"episodes"`
	Holders  []Holder `json:"stillHeldBy"`
}

// ForgetSession erases a session for good: its observations, its episodes, its automatic checkpoint and the lessons
// that it alone has met. Nothing more is kept of it if it goes on. The proposals that came of it stay.
func ForgetSession(ctx context.Context, k *kernel.Kernel, id string) (forgotten ForgottenSession, err error) {
	if err := session.FoldJournals(ctx, k, failure.SaveWaiting); err != nil {
		return forgotten, err
	}

	err = k.Write(ctx, func(tx *db.Tx) error {
		recorded, err := kernel.Find[*db.Session](&tx.Reader, id)
		if err != nil {
			return err
		}
		forgotten.ID = recorded.ID

		if forgotten.Episodes, err = session.ExcludeSession(tx, recorded.ID); err != nil {
			return err
		}
		for _, episode := range forgotten.Episodes {
			if err := tx.Purge(db.KindEpisode, episode); err != nil {
				return err
			}
		}

		if _, err := tx.Erase(db.KindSession, recorded.ID); err != nil {
			return err
		}
		return kernel.Audit(tx, "forget", recorded, "")
	})
	if err != nil {
		return forgotten, err
	}

	if err := session.WipePurged(ctx, k); err != nil {
		return forgotten, fmt.Errorf("%s is forgotten, but its text may still be in the store's files: %w",
			forgotten.ID, err)
	}

	forgotten.Holders, err = backupsHolding(ctx, k, db.KindSession, forgotten.ID)
	return forgotten, err
}
