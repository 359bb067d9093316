package kernel

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"agent-kernel/db"
	"agent-kernel/export"
	"agent-kernel/ingest"
	"agent-kernel/internal/jsonstore"
)

// homeImported is the setting that says that the JSON files in the home need no import.
const homeImported = "json.home-imported"

// ImportRequest says what to import. Without a path, it is the JSON store in the home.
type ImportRequest struct {
	ingest.JSONOptions
	DryRun bool
	// IndexProgress follows the refresh of the search index.
	IndexProgress func(done, total int)
}

// ImportResult is what an import did, or would do.
type ImportResult struct {
	OK     bool   `json:"ok"`
	Path   string `json:"path"`
	DryRun bool   `json:"dryRun"`
	ingest.Report
	// Bound counts the records that were given a project, and Unbound those that still have none.
	Bound   int `json:"bound"`
	Unbound int `json:"unbound"`
	// Backup is the copy of the database from before a replacing import.
	Backup string `json:"backup,omitempty"`
}

// Import reads JSON into the store. Bad input changes nothing.
func (k *Kernel) Import(ctx context.Context, request ImportRequest) (ImportResult, error) {
	result, _, err := k.runImport(ctx, request, false)
	return result, err
}

// ImportPending reports whether the home holds JSON files of the npm tool that have not been imported.
func (k *Kernel) ImportPending(ctx context.Context) (bool, error) {
	if !jsonstore.Holds(k.store.Home()) {
		return false, nil
	}
	return view(ctx, k, importPending)
}

func importPending(r *db.Reader) (bool, error) {
	done, err := r.Setting(homeImported)
	return done == "", err
}

// ImportIfPending carries out a pending import. It reports false if there was none, or another process did it.
func (k *Kernel) ImportIfPending(ctx context.Context, request ImportRequest) (ImportResult, bool, error) {
	if pending, err := k.ImportPending(ctx); err != nil || !pending {
		return ImportResult{}, false, err
	}
	return k.runImport(ctx, request, true)
}

func (k *Kernel) runImport(ctx context.Context, request ImportRequest, onlyPending bool) (result ImportResult, ran bool, err error) {
	named := request.Path != ""
	request.Path = k.transferPath(request.Path)
	result = ImportResult{OK: true, Path: request.Path, DryRun: request.DryRun}
	im := longImport{dryRun: request.DryRun, patience: importPatience}
	if onlyPending {
		im.patience = pendingImportPatience
	}
	im.check = func() error { return ingest.Check(ctx, request.JSONOptions) }
	im.write = func(tx *db.Tx) (err error) {
		if request.Mode == ingest.Replace && !request.DryRun {
			tx.Manner = db.HoldOn // it would forget what others save meanwhile, and its backup must be of one moment
		}
		if pending, err := importPending(&tx.Reader); err != nil || onlyPending && !pending {
			return err
		}
		result.Report, err = ingest.JSON(ctx, tx, request.JSONOptions)
		if ran = err == nil; ran {
			err = k.concludeImport(ctx, tx, request, &result)
		} else if !named && errors.Is(err, ingest.ErrNoStore) {
			err = nil
			if !jsonstore.Holds(request.Path) {
				return nil // files that arrive later are still pending
			}
		}
		if err == nil && k.isHome(request.Path) {
			err = tx.SetSetting(homeImported, tx.Now().String())
		}
		return err
	}
	if err := k.takeTurns(ctx, im); err != nil {
		return ImportResult{}, false, err
	}
	if result.Changed() && !request.DryRun {
		k.reportRefresh(k.RefreshIndex(ctx, request.IndexProgress))
	}
	return result, ran, nil
}

func (k *Kernel) concludeImport(ctx context.Context, tx *db.Tx, request ImportRequest, result *ImportResult) (err error) {
	if result.Bound, result.Unbound, err = k.bindLoose(tx); err != nil || request.DryRun {
		return err
	}
	if request.Mode == ingest.Replace {
		// Until the commit, other connections still read the store as it was.
		result.Backup = backupPath(k.Home(), "import")
		if err := k.store.Backup(ctx, result.Backup); err != nil {
			return fmt.Errorf("back up before replacing: %w", err)
		}
	}
	if !result.Changed() {
		return nil
	}
	return tx.Audit(db.Decision{Action: "import", Detail: fmt.Sprintf("%s: %d added, %d updated, %d in conflict, %d removed",
		request.Path, result.Added, result.Updated, result.Conflicted, result.Removed)})
}

// transferPath returns the home for "", and otherwise path as seen from the working folder.
func (k *Kernel) transferPath(path string) string {
	if path == "" {
		return k.store.Home()
	} else if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(k.options.Dir, path)
}

func (k *Kernel) isHome(path string) bool {
	given, err := jsonstore.Identity(path)
	home, _ := jsonstore.Identity(k.store.Home()) // it is absolute already
	return err == nil && given == home
}

// ExportResult is what an export did, or would do.
type ExportResult struct {
	OK     bool   `json:"ok"`
	Path   string `json:"path"`
	DryRun bool   `json:"dryRun"`
	// SchemaVersion, Scope and RedactionMode describe a bundle.
	SchemaVersion int    `json:"schemaVersion,omitempty"`
	Scope         string `json:"scope,omitempty"`
	RedactionMode string `json:"redactionMode,omitempty"`
	export.Report
}

// ExportJSON writes the store in the npm tool's layout, by default into the home.
func (k *Kernel) ExportJSON(ctx context.Context, options export.JSONOptions) (ExportResult, error) {
	options.Dir = k.transferPath(options.Dir)
	pending, err := k.ImportPending(ctx)
	if err != nil {
		return ExportResult{}, err
	}
	report, err := export.JSON(ctx, k.store, options)
	if err == nil && !pending && !options.DryRun && k.isHome(options.Dir) {
		err = k.store.Update(ctx, func(tx *db.Tx) error { return tx.SetSetting(homeImported, tx.Now().String()) })
	}
	return ExportResult{OK: true, Path: options.Dir, DryRun: options.DryRun, Report: report}, err
}

// ExportBundle writes the store as one file.
func (k *Kernel) ExportBundle(ctx context.Context, options export.BundleOptions) (ExportResult, error) {
	options.Path, options.Now = k.transferPath(options.Path), k.options.now()
	report, err := export.Bundle(ctx, k.store, options)
	if err == nil && !options.DryRun {
		// A purge can then say that the bundle holds a record. The export is good without that.
		_ = k.store.TryUpdate(ctx, func(tx *db.Tx) error { return tx.Audit(db.Decision{Action: "export", Detail: options.Path}) })
	}
	return ExportResult{OK: true, Path: options.Path, DryRun: options.DryRun, Report: report,
		SchemaVersion: jsonstore.BundleVersion, Scope: options.Scope(), RedactionMode: options.RedactionMode()}, err
}
