package backup

import (
	"context"
	"path/filepath"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

// Restored is what a restore did.
type Restored struct {
	From string `json:"from"`
	// Previous holds what the store did until then.
	Previous string `json:"previous"`
	// StillPurged counts the backup's records that were left out, because they were purged after it was made.
	StillPurged int           `json:"stillPurged"`
	Status      kernel.Status `json:"status"`
}

// Restore replaces the store by a backup: a file, the name of one in the store's folder, or "latest". The store need
// not open.
func Restore(ctx context.Context, options kernel.Options, from string) (r Restored, err error) {
	r = Restored{From: options.Absolute(from), Previous: BackupPath(options.Home, beforeRestore)}
	if !fspath.Exists(r.From) {
		usable := UsableBackups(options)
		i := slices.IndexFunc(usable, func(path string) bool {
			return filepath.Base(path) == from || (from == "latest" && !(File{Path: path}).is(beforeRestore))
		})
		if i < 0 {
			return r, fault.Invalidf("there is no backup %q: `agent-kernel backup list` shows them", from)
		}
		r.From = usable[i]
	}

	if r.StillPurged, err = db.RestoreCounting(ctx, kernel.StoreOptions(options), r.From, r.Previous); err != nil {
		return r, err
	}

	r.Status, err = AfterReplacement(ctx, options, func(tx *db.Tx) error {
		return tx.Audit(db.Decision{Action: "restore-backup", Detail: r.From})
	})
	return r, err
}

// UsableBackups returns the paths of the store's backups, newest first, without the copies of damaged databases.
func UsableBackups(options kernel.Options) (paths []string) {
	all, _ := List(options) // a folder that cannot be read has none to offer
	for _, b := range all {
		if !b.is(DamagedCopy) {
			paths = append(paths, b.Path)
		}
	}
	return paths
}

// AfterReplacement finishes a restore or a rescue. It runs note in the new store, repeats the erasures that the store
// may have missed, and refreshes the index.
func AfterReplacement(ctx context.Context, options kernel.Options, note func(*db.Tx) error) (kernel.Status, error) {
	k, err := kernel.Open(ctx, options)
	if err != nil {
		return kernel.Status{}, err
	}
	defer k.Close()

	// What was erased must be erased again even if the note cannot be saved.
	noteErr := k.Write(ctx, note)
	eraseErr := k.Write(ctx, session.RepeatErasures)
	if err := kernel.FirstError(noteErr, eraseErr); err != nil {
		return kernel.Status{}, err
	}

	k.MaintainIndex(ctx)
	return k.Status(ctx)
}
