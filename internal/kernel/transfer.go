package kernel

import (
	"context"
	"path/filepath"

	"agent-kernel/db"
	"agent-kernel/internal/jsonstore"
)

// HomeImported is the setting that says that the JSON files in the home need no import.
const HomeImported = "json.home-imported"

// ImportPending reports whether the home holds JSON files of the npm tool that have not been imported.
func (k *Kernel) ImportPending(ctx context.Context) (bool, error) {
	if !jsonstore.Holds(k.Store.Home()) {
		return false, nil
	}
	return View(ctx, k, IsImportPending)
}

// IsImportPending reports whether the store has yet to note an import of its home. It does not look for the files.
func IsImportPending(r *db.Reader) (bool, error) {
	done, err := r.Setting(HomeImported)
	return done == "", err
}

// TransferPath returns the home for "", and otherwise path as seen from the working folder.
func (k *Kernel) TransferPath(path string) string {
	if path == "" {
		return k.Store.Home()
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(k.Options.Dir, path)
}

// IsHome reports whether a path leads to the folder that holds the store.
func (k *Kernel) IsHome(path string) bool {
	given, err := jsonstore.Identity(path)
	home, _ := jsonstore.Identity(k.Store.Home()) // it is absolute already
	return err == nil && given == home
}
