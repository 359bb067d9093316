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
)

// The reasons for a backup, with which its file's name starts.
const (
	automaticBackup = "auto"
	manualBackup    = "manual"
	beforeRestore   = "before-restore"
	DamagedCopy     = "damaged"
)

const (
	// Automatic backups are kept up to a number and a size together, but never fewer than two.
	maxAutomaticBackups = 8
	maxAutomaticBytes   = 2 << 30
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

// BackupFolder returns the folder in which a store keeps its own backups.
func BackupFolder(home string) string { return filepath.Join(home, "backups") }

// BackupPath names a new backup in the store's folder, by its reason and the time.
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
		b, err := describeBackup(filepath.Join(BackupFolder(options.Home), entry.Name()))
		if err == nil && filepath.Ext(b.Path) == ".db" {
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
	usual := BackupPath(k.Home(), manualBackup)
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
