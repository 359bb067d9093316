package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
)

// Maintain does the upkeep that is due, after a command's output. It cannot fail, and reports what goes wrong.
func Maintain(ctx context.Context, k *kernel.Kernel) {
	k.MaintainIndex(ctx)

	size, due := backupDue(ctx, k)
	if !due {
		return
	}
	if size > maxInlineBackup && k.Options.RefreshInBackground != nil {
		_ = k.Options.RefreshInBackground() // the next command tries again
		return
	}
	BackUpIfDue(ctx, k)
}

// AttemptStamp returns the file that exists while an automatic backup runs, and stays if that fails.
func AttemptStamp(k *kernel.Kernel) string { return filepath.Join(BackupFolder(k.Home()), ".attempt") }

// AutomaticBackups returns the backups that the store made by itself, newest first.
func AutomaticBackups(k *kernel.Kernel) []File {
	all, _ := List(k.Options) // a folder that cannot be read shows when the backup is written
	return slices.DeleteFunc(all, func(b File) bool { return !b.is(automaticBackup) })
}

// backupEvery bounds what damage can cost. A large store is copied less often.
func backupEvery(size int64) time.Duration {
	if size > 256<<20 {
		return 24 * time.Hour
	}
	return time.Hour
}

// backupDue holds for a store that has changed since a backup that is old, or has doubled, as after an import.
func backupDue(ctx context.Context, k *kernel.Kernel) (size int64, due bool) {
	live, err := describeBackup(k.Store.Path())
	if err != nil || k.Store.ReadOnly() {
		return 0, false
	}
	if attempt, err := os.Stat(AttemptStamp(k)); err == nil && time.Since(attempt.ModTime()).Abs() < time.Hour {
		return 0, false
	}

	earlier := AutomaticBackups(k)
	if len(earlier) == 0 {
		mark, err := kernel.View(ctx, k, (*db.Reader).Mark)
		return live.Bytes, err == nil && mark.LastSeq > 0
	}

	last := earlier[0]
	if time.Since(last.At.UTC()) >= backupEvery(live.Bytes) {
		return live.Bytes, live.At > last.At
	}

	const slack = 1 << 20 // a small store doubles too easily
	doubled := 2*last.Bytes + slack
	if live.Bytes <= doubled {
		return live.Bytes, false
	}
	used, err := kernel.View(ctx, k, (*db.Reader).UsedBytes) // a copy has no free pages
	return live.Bytes, err == nil && used > doubled
}

// BackUpIfDue makes the automatic backup, and removes the oldest. After a failure it waits an hour.
func BackUpIfDue(ctx context.Context, k *kernel.Kernel) {
	if _, due := backupDue(ctx, k); !due {
		return
	}

	_ = os.MkdirAll(BackupFolder(k.Home()), 0o700)
	RemoveLeftovers(k.Home())

	// The stamp is also the lock: of the processes that come at once, one creates it.
	stamp, err := os.OpenFile(AttemptStamp(k), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return
	}
	if err == nil {
		closeErr := stamp.Close()
		backupErr := k.Store.Backup(ctx, BackupPath(k.Home(), automaticBackup))
		err = errors.Join(closeErr, backupErr)
	}
	if err != nil {
		k.Notify(fmt.Sprintf("The automatic backup failed: %v", err))
		return
	}

	for _, b := range surplusBackups(AutomaticBackups(k)) {
		os.Remove(b.Path)
	}
	os.Remove(AttemptStamp(k))
}

// surplusBackups returns all but the two newest and the last of each earlier day.
func surplusBackups(newestFirst []File) (surplus []File) {
	kept := 0
	total := int64(0)
	day := func(i int) string { return newestFirst[i].At.UTC().Format(time.DateOnly) }

	for i, b := range newestFirst {
		if i < 2 || (day(i) != day(i-1) && kept < maxAutomaticBackups && total+b.Bytes <= maxAutomaticBytes) {
			kept++
			total += b.Bytes
		} else {
			surplus = append(surplus, b)
		}
	}
	return surplus
}

// ReplaceBackupsOf puts one new automatic backup in the place of those that hold records which should never have been
// saved.
func ReplaceBackupsOf(ctx context.Context, k *kernel.Kernel, kind db.Kind, ids []string) error {
	tainted := slices.DeleteFunc(AutomaticBackups(k), func(b File) bool {
		return !slices.ContainsFunc(ids, func(id string) bool {
			holds, _ := db.HoldsTraceOf(ctx, b.Path, kind, id) // what cannot be read is no reason to lose a backup
			return holds
		})
	})
	if len(tainted) == 0 {
		return nil
	}

	if err := k.Store.Backup(ctx, BackupPath(k.Home(), automaticBackup)); err != nil {
		return err
	}
	for _, b := range tainted {
		if err := os.Remove(b.Path); err != nil {
			return err
		}
	}
	return nil
}
