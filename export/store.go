package export

import (
	"context"

	"agent-kernel/db"
	"agent-kernel/internal/jsonstore"
	"agent-kernel/internal/kernel"
)

// Result is what an export did, or would do.
type Result struct {
	OK     bool   `json:"ok"`
	Path   string `json:"path"`
	DryRun bool   `json:"dryRun"`
	// SchemaVersion, Scope and RedactionMode describe a bundle.
	SchemaVersion int    `json:"schemaVersion,omitempty"`
	Scope         string `json:"scope,omitempty"`
	RedactionMode string `json:"redactionMode,omitempty"`
	Report
}

// ToFolder writes the store in the npm tool's layout, by default into the home.
func ToFolder(ctx context.Context, k *kernel.Kernel, options JSONOptions) (Result, error) {
	options.Dir = k.TransferPath(options.Dir)
	pending, err := k.ImportPending(ctx)
	if err != nil {
		return Result{}, err
	}

	report, err := JSON(ctx, k.Store, options)
	if err == nil && !pending && !options.DryRun && k.IsHome(options.Dir) {
		err = k.Store.Update(ctx, func(tx *db.Tx) error {
			return tx.SetSetting(kernel.HomeImported, tx.Now().String())
		})
	}
	return Result{OK: true, Path: options.Dir, DryRun: options.DryRun, Report: report}, err
}

// ToBundle writes the store as one file.
func ToBundle(ctx context.Context, k *kernel.Kernel, options BundleOptions) (Result, error) {
	options.Path = k.TransferPath(options.Path)
	options.Now = k.Options.Clock()
	report, err := Bundle(ctx, k.Store, options)
	if err == nil && !options.DryRun {
		// A purge can then say that the bundle holds a record. The export is good without that.
		_ = k.Store.TryUpdate(ctx, func(tx *db.Tx) error {
			return tx.Audit(db.Decision{Action: "export", Detail: options.Path})
		})
	}

	return Result{
		OK:            true,
		Path:          options.Path,
		DryRun:        options.DryRun,
		Report:        report,
		SchemaVersion: jsonstore.BundleVersion,
		Scope:         options.Scope(),
		RedactionMode: options.RedactionMode(),
	}, err
}
