package ingest

import (
	"context"
	"errors"
	"fmt"

	"agent-kernel/db"
	"agent-kernel/internal/backup"
	"agent-kernel/internal/jsonstore"
	"agent-kernel/internal/kernel"
)

// ImportRequest says what to import. Without a path, it is the JSON store in the home.
type ImportRequest struct {
	JSONOptions
	DryRun bool
	// IndexProgress follows the refresh of the search index.
	IndexProgress func(done, total int)
}

// ImportResult is what an import did, or would do.
type ImportResult struct {
	OK     bool   `json:"ok"`
	Path   string `json:"path"`
	DryRun bool   `json:"dryRun"`
	Report
	// Bound counts the records that were given a project, and Unbound those that still have none.
	Bound   int `json:"bound"`
	Unbound int `json:"unbound"`
	// Backup is the copy of the database from before a replacing import.
	Backup string `json:"backup,omitempty"`
}

// Import reads JSON into the store. Bad input changes nothing.
func Import(ctx context.Context, k *kernel.Kernel, request ImportRequest) (ImportResult, error) {
	result, _, err := runImport(ctx, k, request, false)
	return result, err
}

// ImportIfPending carries out a pending import. It reports false if there was none, or another process did it.
func ImportIfPending(ctx context.Context, k *kernel.Kernel, request ImportRequest) (ImportResult, bool, error) {
	if pending, err := k.ImportPending(ctx); err != nil || !pending {
		return ImportResult{}, false, err
	}
	return runImport(ctx, k, request, true)
}

func runImport(
	ctx context.Context,
	k *kernel.Kernel,
	request ImportRequest,
	onlyPending bool,
) (result ImportResult, ran bool, err error) {
	named := request.Path != ""
	request.Path = k.TransferPath(request.Path)
	result = ImportResult{OK: true, Path: request.Path, DryRun: request.DryRun}
	im := LongImport{DryRun: request.DryRun, Patience: ImportPatience}
	if onlyPending {
		im.Patience = pendingImportPatience
	}

	im.Check = func() error { return Check(ctx, request.JSONOptions) }
	im.Write = func(tx *db.Tx) (err error) {
		if request.Mode == Replace && !request.DryRun {
			tx.Manner = db.HoldOn // it would forget what others save meanwhile, and its backup must be of one moment
		}
		if pending, err := kernel.IsImportPending(&tx.Reader); err != nil || (onlyPending && !pending) {
			return err
		}

		result.Report, err = JSON(ctx, tx, request.JSONOptions)
		ran = err == nil
		if ran {
			err = concludeImport(ctx, k, tx, request, &result)
		} else if !named && errors.Is(err, ErrNoStore) {
			err = nil
			if !jsonstore.Holds(request.Path) {
				return nil // files that arrive later are still pending
			}
		}

		if err == nil && k.IsHome(request.Path) {
			err = tx.SetSetting(kernel.HomeImported, tx.Now().String())
		}
		return err
	}

	if err := TakeTurns(ctx, k, im); err != nil {
		return ImportResult{}, false, err
	}
	if result.Changed() && !request.DryRun {
		k.ReportRefresh(k.RefreshIndex(ctx, request.IndexProgress))
	}
	return result, ran, nil
}

func concludeImport(
	ctx context.Context,
	k *kernel.Kernel,
	tx *db.Tx,
	request ImportRequest,
	result *ImportResult,
) (err error) {
	result.Bound, result.Unbound, err = k.BindLoose(tx)
	if err != nil || request.DryRun {
		return err
	}

	if request.Mode == Replace {
		// Until the commit, other connections still read the store as it was.
		result.Backup = backup.BackupPath(k.Home(), "import")
		if err := k.Store.Backup(ctx, result.Backup); err != nil {
			return fmt.Errorf("back up before replacing: %w", err)
		}
	}

	if !result.Changed() {
		return nil
	}

	return tx.Audit(db.Decision{
		Action: "import",
		Detail: fmt.Sprintf("%s: %d added, %d updated, %d in conflict, %d removed",
			request.Path, result.Added, result.Updated, result.Conflicted, result.Removed),
	})
}
