package kernel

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
)

const (
	automaticBackup, damagedCopy = "auto", "damaged"
	// Automatic backups are kept up to a number and a size together, but never fewer than two.
	maxAutomaticBackups, maxAutomaticBytes = 8, 2 << 30
	// maxInlineBackup is the size of the largest store that a command backs up itself.
	maxInlineBackup = 8 << 20
)

// Backup is a copy of the database.
type Backup struct {
	Path  string  `json:"path"`
	At    db.Time `json:"at"`
	Bytes int64   `json:"bytes"`
}

func (b Backup) is(reason string) bool { return strings.HasPrefix(filepath.Base(b.Path), reason+"-") }

func backupFolder(home string) string { return filepath.Join(home, "backups") }

func backupPath(home, reason string) string {
	return filepath.Join(backupFolder(home), reason+"-"+time.Now().UTC().Format("20060102-150405.000")+".db")
}

func describeBackup(path string) (Backup, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Backup{}, err
	}
	return Backup{path, db.TimeOf(info.ModTime()), info.Size()}, nil
}

// Backups lists the copies in the store's own folder, newest first. It does not need a store that opens.
func Backups(options Options) ([]Backup, error) {
	all := []Backup{}
	entries, err := os.ReadDir(backupFolder(options.Home))
	for _, entry := range entries {
		if b, err := describeBackup(filepath.Join(backupFolder(options.Home), entry.Name())); err == nil && filepath.Ext(b.Path) == ".db" {
			all = append(all, b)
		}
	}
	slices.SortStableFunc(all, func(a, b Backup) int { return int(b.At - a.At) })
	if errors.Is(err, fs.ErrNotExist) {
		return all, nil
	}
	return all, err
}

// BackUp copies the database to a file or into a folder, by default its own. It replaces a file only with force.
func (k *Kernel) BackUp(ctx context.Context, path string, force bool) (Backup, error) {
	usual := backupPath(k.Home(), "manual")
	if path == "" {
		path = usual
	} else if path = k.options.absolute(path); isFolder(path) {
		path = filepath.Join(path, filepath.Base(usual))
	}
	if strings.HasPrefix(realPath(path), realPath(k.store.Path())) {
		return Backup{}, errors.New("that is the database itself: name another file")
	} else if info, err := os.Stat(path); err == nil && (!force || !info.Mode().IsRegular()) {
		return Backup{}, fmt.Errorf("%s exists: name another file, or replace it with --force", path)
	} else if err := k.store.Backup(ctx, path); err != nil {
		return Backup{}, fmt.Errorf("back up to %s: %w", path, err)
	}
	return describeBackup(path)
}

// Maintain does the upkeep that is due, after a command's output. It cannot fail, and reports what goes wrong.
func (k *Kernel) Maintain(ctx context.Context) {
	k.MaintainIndex(ctx)
	if size, due := k.backupDue(ctx); due && size > maxInlineBackup && k.options.RefreshInBackground != nil {
		_ = k.options.RefreshInBackground() // the next command tries again
	} else if due {
		k.BackUpIfDue(ctx)
	}
}

func (k *Kernel) attemptStamp() string { return filepath.Join(backupFolder(k.Home()), ".attempt") }

func (k *Kernel) automaticBackups() []Backup {
	all, _ := Backups(k.options) // a folder that cannot be read shows when the backup is written
	return slices.DeleteFunc(all, func(b Backup) bool { return !b.is(automaticBackup) })
}

// backupEvery bounds what damage can cost. A large store is copied less often.
func backupEvery(size int64) time.Duration {
	if size > 256<<20 {
		return 24 * time.Hour
	}
	return time.Hour
}

// backupDue holds for a store that has changed since a backup that is old, or has doubled, as after an import.
func (k *Kernel) backupDue(ctx context.Context) (size int64, due bool) {
	live, err := describeBackup(k.store.Path())
	if attempt, missing := os.Stat(k.attemptStamp()); err != nil || k.store.ReadOnly() || missing == nil && time.Since(attempt.ModTime()).Abs() < time.Hour {
		return 0, false
	}
	if earlier := k.automaticBackups(); len(earlier) > 0 {
		last := earlier[0]
		if doubled := func(size int64) bool { return size > 2*last.Bytes+1<<20 }; time.Since(last.At.UTC()) < backupEvery(live.Bytes) && doubled(live.Bytes) {
			used, err := view(ctx, k, (*db.Reader).UsedBytes) // a copy has no free pages
			return live.Bytes, err == nil && doubled(used)
		}
		return live.Bytes, live.At > last.At && time.Since(last.At.UTC()) >= backupEvery(live.Bytes)
	}
	mark, err := view(ctx, k, (*db.Reader).Mark)
	return live.Bytes, err == nil && mark.LastSeq > 0
}

// BackUpIfDue makes the automatic backup, and removes the oldest. After a failure it waits an hour.
func (k *Kernel) BackUpIfDue(ctx context.Context) {
	if _, due := k.backupDue(ctx); !due {
		return
	}
	_ = os.MkdirAll(backupFolder(k.Home()), 0o700)
	removeLeftovers(k.Home())
	// The stamp is also the lock: of the processes that come at once, one creates it.
	stamp, err := os.OpenFile(k.attemptStamp(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return
	} else if err == nil {
		err = errors.Join(stamp.Close(), k.store.Backup(ctx, backupPath(k.Home(), automaticBackup)))
	}
	if err != nil {
		k.notify(fmt.Sprintf("The automatic backup failed: %v", err))
		return
	}
	for _, b := range surplusBackups(k.automaticBackups()) {
		os.Remove(b.Path)
	}
	os.Remove(k.attemptStamp())
}

// surplusBackups returns all but the two newest and the last of each earlier day.
func surplusBackups(newestFirst []Backup) (surplus []Backup) {
	kept, total := 0, int64(0)
	day := func(i int) string { return newestFirst[i].At.UTC().Format(time.DateOnly) }
	for i, b := range newestFirst {
		if i < 2 || day(i) != day(i-1) && kept < maxAutomaticBackups && total+b.Bytes <= maxAutomaticBytes {
			kept, total = kept+1, total+b.Bytes
		} else {
			surplus = append(surplus, b)
		}
	}
	return surplus
}

// replaceBackupsOf puts one new automatic backup in the place of those that hold records which should never have been saved.
func (k *Kernel) replaceBackupsOf(ctx context.Context, kind db.Kind, ids []string) error {
	tainted := slices.DeleteFunc(k.automaticBackups(), func(b Backup) bool {
		return !slices.ContainsFunc(ids, func(id string) bool {
			holds, _ := db.HoldsTraceOf(ctx, b.Path, kind, id) // what cannot be read is no reason to lose a backup
			return holds
		})
	})
	if len(tainted) == 0 {
		return nil
	}
	err := k.store.Backup(ctx, backupPath(k.Home(), automaticBackup))
	for _, b := range tainted {
		if err == nil {
			err = os.Remove(b.Path)
		}
	}
	return err
}

// removeLeftovers clears what a killed backup or restore has left for an hour.
func removeLeftovers(home string) {
	for _, dir := range []string{home, backupFolder(home)} {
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
	StillPurged int    `json:"stillPurged"`
	Status      Status `json:"status"`
}

func storeOptions(options Options) db.Options {
	return db.Options{Home: options.Home, Upgrade: options.Upgrade, BusyTimeout: options.BusyTimeout, Now: options.Now}
}

// Restore replaces the store by a backup: a file, the name of one in the store's folder, or "latest". The store need not open.
func Restore(ctx context.Context, options Options, from string) (r Restored, err error) {
	r = Restored{From: options.absolute(from), Previous: backupPath(options.Home, "before-restore")}
	if !exists(r.From) {
		usable := usableBackups(options)
		i := slices.IndexFunc(usable, func(path string) bool {
			return filepath.Base(path) == from || from == "latest" && !(Backup{Path: path}).is("before-restore")
		})
		if i < 0 {
			return r, fmt.Errorf("there is no backup %q: `agent-kernel backup list` shows them", from)
		}
		r.From = usable[i]
	}
	if r.StillPurged, err = db.RestoreCounting(ctx, storeOptions(options), r.From, r.Previous); err != nil {
		return r, err
	}
	r.Status, err = afterReplacement(ctx, options, func(tx *db.Tx) error { return tx.Audit(db.Decision{Action: "restore-backup", Detail: r.From}) })
	return r, err
}

func usableBackups(options Options) (paths []string) {
	all, _ := Backups(options) // a folder that cannot be read has none to offer
	for _, b := range all {
		if !b.is(damagedCopy) {
			paths = append(paths, b.Path)
		}
	}
	return paths
}

func afterReplacement(ctx context.Context, options Options, note func(*db.Tx) error) (Status, error) {
	k, err := Open(ctx, options)
	if err != nil {
		return Status{}, err
	}
	defer k.Close()
	if err := firstError(k.write(ctx, note), k.write(ctx, repeatErasures)); err != nil {
		return Status{}, err
	}
	k.MaintainIndex(ctx)
	return k.Status(ctx)
}
