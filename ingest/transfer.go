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

// jsonImport is one run of Import or ImportIfPending.
type jsonImport struct {
	kernel  *kernel.Kernel
	request ImportRequest
	// named says that the user gave the path, so a folder without a JSON store is an error.
	named       bool
	onlyPending bool

	result ImportResult
	ran    bool
}

func runImport(
	ctx context.Context,
	k *kernel.Kernel,
	request ImportRequest,
	onlyPending bool,
) (result ImportResult, ran bool, err error) {
	named := request.Path != ""
	request.Path = k.TransferPath(request.Path)
	run := &jsonImport{
		kernel:      k,
		request:     request,
		named:       named,
		onlyPending: onlyPending,
		result:      ImportResult{OK: true, Path: request.Path, DryRun: request.DryRun},
	}

	patience := ImportPatience
	if onlyPending {
		patience = pendingImportPatience
	}

	err = TakeTurns(ctx, k, LongImport{
		Write:    func(tx *db.Tx) error { return run.write(ctx, tx) },
		Check:    func() error { return Check(ctx, request.JSONOptions) },
		DryRun:   request.DryRun,
		Patience: patience,
	})
	if err != nil {
		return ImportResult{}, false, err
	}

	if run.result.Changed() && !request.DryRun {
		k.ReportRefresh(k.RefreshIndex(ctx, request.IndexProgress))
	}
	return run.result, run.ran, nil
}

// write is the import's transaction. For the home's own JSON store, it also notes that none is pending any more.
func (run *jsonImport) write(ctx context.Context, tx *db.Tx) error {
	request := run.request
	if request.Mode == Replace && !request.DryRun {
		// If it gave way, it would forget what others save meanwhile, and its backup would not be of one moment.
		tx.Manner = db.HoldOn
	}

	pending, err := kernel.IsImportPending(&tx.Reader)
	if err != nil || (run.onlyPending && !pending) {
		return err
	}

	run.result.Report, err = JSON(ctx, tx, request.JSONOptions)
	run.ran = err == nil
	switch {
	case run.ran:
		if err := run.conclude(ctx, tx); err != nil {
			return err
		}
	case run.named || !errors.Is(err, ErrNoStore):
		return err
	case !jsonstore.Holds(request.Path):
		return nil // files that arrive later are still pending
	}

	if !run.kernel.IsHome(request.Path) {
		return nil
	}
	return tx.SetSetting(kernel.HomeImported, tx.Now().String())
}

// conclude binds the records to their projects, backs up what is being replaced, and logs the import.
func (run *jsonImport) conclude(ctx context.Context, tx *db.Tx) (err error) {
	k := run.kernel
	request := run.request
	result := &run.result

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
