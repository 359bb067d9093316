package ingest

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
)

// How long an import waits for another: one that was asked for, and one that a command does on its way.
const (
	ImportPatience        = 2 * time.Minute
	pendingImportPatience = 5 * time.Second
)

// ErrPartlyImported marks the failure of an import that had committed some of its records.
//
//nolint:staticcheck // it is printed as a line of its own
var ErrPartlyImported = errors.New("A part was imported: run it again for the rest")

// LongImport is an import that shares the store with other writers.
type LongImport struct {
	// Write does the import from its start, and calls GiveWay often. It may be run twice.
	Write func(*db.Tx) error
	// Check reads the whole source without the store, and gives the error that Write would for bad input.
	Check  func() error
	DryRun bool
	// Patience is how long to wait for another import to end.
	Patience time.Duration
}

// TakeTurns runs an import. Left alone it is one transaction, which is the quickest. Once another writer waits, it
// starts again in batches; and since those cannot be taken back, it first makes sure that the input is good.
func TakeTurns(ctx context.Context, k *kernel.Kernel, long LongImport) error {
	if long.DryRun {
		return k.Store.Rehearse(ctx, long.Write)
	}

	unlock, err := lockImports(ctx, k, long.Patience)
	if err != nil {
		return err
	}
	defer unlock()

	err = k.BulkUpdate(ctx, func(tx *db.Tx) error {
		tx.Manner = db.RollBack
		return long.Write(tx)
	})
	if !errors.Is(err, db.ErrGaveWay) {
		return err
	}

	if err := long.Check(); err != nil {
		return err
	}

	partly := false
	err = k.Store.Update(ctx, func(tx *db.Tx) error {
		tx.Manner = db.CommitSoFar
		err := long.Write(tx)
		partly = tx.PartlyCommitted()
		return err
	})
	if err != nil && partly {
		// The cause is kept as text alone, so that no caller takes it for one that has changed nothing.
		return fmt.Errorf("%s\n%w", err.Error(), ErrPartlyImported)
	}
	return err
}

// lockImports keeps two imports from running at once: each relies on knowing what has been imported.
func lockImports(ctx context.Context, k *kernel.Kernel, patience time.Duration) (unlock func(), err error) {
	if k.Store.ReadOnly() {
		return func() {}, nil // the transaction gives the error
	}

	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()

	lock := flock.New(filepath.Join(k.Home(), "import.lock"), flock.SetPermissions(0o600))
	_, err = lock.TryLockContext(waiting, 20*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%w: another import is at work", db.ErrBusy)
	}
	return func() { lock.Close() }, err
}
