package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/backup"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/remote"
)

// Mend repairs what the doctor finds in the store's own folder, and says what it did. It leaves agents' files to
// their installers.
func Mend(ctx context.Context, options kernel.Options) (done []string, err error) {
	done = []string{}
	backup.RemoveLeftovers(options.Home)
	if makePrivate(options.Home) {
		done = append(done, "Closed the store to other users.")
	}

	k, err := kernel.Open(ctx, options)
	if err == nil {
		var rebuilt bool
		rebuilt, err = mendIndexes(ctx, k)
		if rebuilt {
			done = append(done, "Rebuilt the search indexes.")
		}
		if err == nil && dropDamagedVectors(ctx, k) {
			done = append(done, "Removed the damaged vectors of search by meaning. They are made anew by themselves.")
		}
		k.Close()
	}

	if !errors.Is(err, db.ErrDamaged) {
		return done, err
	}

	rescued, err := rescue(ctx, options)
	return append(done, rescued...), err
}

// rescue rebuilds a damaged database from what can still be read and from the backups, and says what it did.
func rescue(ctx context.Context, options kernel.Options) (done []string, err error) {
	kept := backup.BackupPath(options.Home, backup.DamagedCopy)
	rescued, err := db.Rescue(ctx, kernel.StoreOptions(options), backup.UsableBackups(options), kept)
	if err != nil {
		return done, fmt.Errorf("the database is damaged, and could not be rebuilt: %w. "+
			"`agent-kernel restore FILE` puts a backup of your own in its place", err)
	}

	done = append(done, fmt.Sprintf("Rebuilt the database with the %d records that could be read. "+
		"The damaged one is kept as %s.", rescued.Salvaged, kept))
	if rescued.FromBackup > 0 {
		done = append(done, fmt.Sprintf("Took %d more from %s.", rescued.FromBackup, rescued.Backup))
	}
	if len(rescued.Unreadable) > 0 {
		done = append(done, "What was saved since the latest backup may be missing from: "+
			strings.Join(rescued.Unreadable, ", ")+".")
	}

	_, err = backup.AfterReplacement(ctx, options, func(tx *db.Tx) error {
		remotes, err := remote.List(&tx.Reader)
		if err != nil {
			return err
		}

		// The store may no longer hold all that it has synced, so the next sync must compare everything.
		if len(rescued.Unreadable) > 0 {
			for i := range remotes {
				remotes[i].Base = ""
				remotes[i].Sent = nil
			}
		}
		if err := remote.Save(tx, remotes); err != nil {
			return err
		}
		return tx.Audit(db.Decision{Action: "rescue", Detail: kept})
	})

	return done, err
}

func mendIndexes(ctx context.Context, k *kernel.Kernel) (rebuilt bool, err error) {
	health, err := readHealth(ctx, k)
	if err != nil {
		return false, err
	}

	state, err := k.IndexState(ctx, true)
	if err == nil && len(health.Drift) == 0 && !state.Due {
		return false, nil
	}
	_, err = k.Reindex(ctx, nil)
	return err == nil, err
}

func dropDamagedVectors(ctx context.Context, k *kernel.Kernel) bool {
	setting, err := k.Vectors.Setting()
	if err != nil {
		return false
	}

	dropped, err := k.Vectors.DropIfDamaged(ctx, setting)
	if dropped {
		k.MaintainIndex(ctx)
	}
	return dropped && err == nil // what is left shows in the diagnosis
}

// makePrivate closes the database and its backups to other users, if the database is open to them.
func makePrivate(home string) (changed bool) {
	live := filepath.Join(home, db.FileName)
	if !isOpenToOthers(live) {
		return false
	}

	for _, path := range []string{live, live + "-wal", live + "-shm", backup.BackupFolder(home)} {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		if err := os.Chmod(path, info.Mode().Perm()&^0o077); err == nil {
			changed = true
		}
	}
	return changed
}
