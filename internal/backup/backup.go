package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

const (
	automaticBackup, DamagedCopy = "auto", "damaged"
	// Automatic backups are kept up to a number and a size together, but never fewer than two.
	maxAutomaticBackups, maxAutomaticBytes = 8, 2 << 30
	// maxInlineBackup is the size of the largest store that a command backs up itself.
	maxInlineBackup = 8 << 20
)

// File is a copy of the database.
type File struct {
	Path  string  `json:"path"`
	At    db.Time `json:"at"`
	Bytes int64   `json:"bytes"`
}

func (b File) is(reason string) bool { return strings.HasPrefix(filepath.Base(b.Path), reason+"-") }

func BackupFolder(home string) string { return filepath.Join(home, "backups") }

func BackupPath(home, reason string) string {
	return filepath.Join(BackupFolder(home), reason+"-"+time.Now().UTC().Format("20060102-150405.000")+".db")
}

func describeBackup(path string) (File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return File{}, err
	}
	return File{path, db.TimeOf(info.ModTime()), info.Size()}, nil
}

// List lists the copies in the store's own folder, newest first. It does not need a store that opens.
func List(options kernel.Options) ([]File, error) {
	all := []File{}
	entries, err := os.ReadDir(BackupFolder(options.Home))
	for _, entry := range entries {
		if b, err := describeBackup(filepath.Join(BackupFolder(options.Home),
			entry.Name())); err == nil && filepath.Ext(b.Path) == ".db" {
			all = append(all, b)
		}
	}

	slices.SortStableFunc(all, func(a, b File) int { return int(b.At - a.At) })
	if errors.Is(err, fs.ErrNotExist) {
		return all, nil
	}
	return all, err
}

// Make copies the database to a file or into a folder, by default its own. It replaces a file only with force.
func Make(ctx context.Context, k *kernel.Kernel, path string, force bool) (File, error) {
	usual := BackupPath(k.Home(), "manual")
	if path == "" {
		path = usual
	} else {
		path = k.Options.Absolute(path)
		if fspath.IsFolder(path) {
			path = filepath.Join(path, filepath.Base(usual))
		}
	}

	if strings.HasPrefix(fspath.Real(path), fspath.Real(k.Store.Path())) {
		return File{}, fault.Invalid("that is the database itself: name another file")
	}
	if info, err := os.Stat(path); err == nil && (!force || !info.Mode().IsRegular()) {
		return File{}, fault.Invalidf("%s exists: name another file, or replace it with --force", path)
	}
	if err := k.Store.Backup(ctx, path); err != nil {
		return File{}, fmt.Errorf("back up to %s: %w", path, err)
	}

	return describeBackup(path)
}

// Maintain does the upkeep that is due, after a command's output. It cannot fail, and reports what goes wrong.
func Maintain(ctx context.Context, k *kernel.Kernel) {
	k.MaintainIndex(ctx)
	if size, due := backupDue(ctx, k); due && size > maxInlineBackup && k.Options.RefreshInBackground != nil {
		_ = k.Options.RefreshInBackground() // the next command tries again
	} else if due {
		BackUpIfDue(ctx, k)
	}
}

func AttemptStamp(k *kernel.Kernel) string { return filepath.Join(BackupFolder(k.Home()), ".attempt") }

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
	if attempt, missing := os.Stat(AttemptStamp(k)); err != nil || k.Store.ReadOnly() ||
		(missing == nil && time.Since(attempt.ModTime()).Abs() < time.Hour) {
		return 0, false
	}

	if earlier := AutomaticBackups(k); len(earlier) > 0 {
		last := earlier[0]
		if doubled := func(size int64) bool {
			return size > 2*last.Bytes+1<<20
		}; time.Since(last.At.UTC()) < backupEvery(live.Bytes) && doubled(live.Bytes) {
			used, err := kernel.View(ctx, k, (*db.Reader).UsedBytes) // a copy has no free pages
			return live.Bytes, err == nil && doubled(used)
		}
		return live.Bytes, live.At > last.At && time.Since(last.At.UTC()) >= backupEvery(live.Bytes)
	}

	mark, err := kernel.View(ctx, k, (*db.Reader).Mark)
	return live.Bytes, err == nil && mark.LastSeq > 0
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
		err = errors.Join(stamp.Close(), k.Store.Backup(ctx, BackupPath(k.Home(), automaticBackup)))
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
			kept = kept + 1
			total = total + b.Bytes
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

	err := k.Store.Backup(ctx, BackupPath(k.Home(), automaticBackup))
	for _, b := range tainted {
		if err == nil {
			err = os.Remove(b.Path)
		}
	}
	return err
}

// RemoveLeftovers clears what a killed backup or restore has left for an hour.
func RemoveLeftovers(home string) {
	for _, dir := range []string{home, BackupFolder(home)} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			ours := strings.HasPrefix(entry.Name(), ".partial-") || entry.Name() == ".attempt"
			if info, err := entry.Info(); ours && err == nil && time.Since(info.ModTime()).Abs() >= time.Hour {
				os.RemoveAll(filepath.Join(dir, entry.Name()))
			}
		}
	}
}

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
	r = Restored{From: options.Absolute(from), Previous: BackupPath(options.Home, "before-restore")}
	if !fspath.Exists(r.From) {
		usable := UsableBackups(options)
		i := slices.IndexFunc(usable, func(path string) bool {
			return filepath.Base(path) == from || (from == "latest" && !(File{Path: path}).is("before-restore"))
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

func UsableBackups(options kernel.Options) (paths []string) {
	all, _ := List(options) // a folder that cannot be read has none to offer
	for _, b := range all {
		if !b.is(DamagedCopy) {
			paths = append(paths, b.Path)
		}
	}
	return paths
}

func AfterReplacement(ctx context.Context, options kernel.Options, note func(*db.Tx) error) (kernel.Status, error) {
	k, err := kernel.Open(ctx, options)
	if err != nil {
		return kernel.Status{}, err
	}
	defer k.Close()

	if err := kernel.FirstError(k.Write(ctx, note), k.Write(ctx, session.RepeatErasures)); err != nil {
		return kernel.Status{}, err
	}
	k.MaintainIndex(ctx)
	return k.Status(ctx)
}
