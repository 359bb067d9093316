package kernel

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"agent-kernel/db"
)

// How long an import waits for another: one that was asked for, and one that a command does on its way.
const (
	importPatience        = 2 * time.Minute
	pendingImportPatience = 5 * time.Second
)

// errPartlyImported marks the failure of an import that had committed some of its records.
var errPartlyImported = errors.New("A part was imported: run it again for the rest") //nolint:staticcheck // it is printed as a line of its own

// longImport is an import that shares the store with other writers.
type longImport struct {
	// write does the import from its start, and calls GiveWay often. It may be run twice.
	write func(*db.Tx) error
	// check reads the whole source without the store, and gives the error that write would for bad input.
	check    func() error
	dryRun   bool
	patience time.Duration
}

// takeTurns runs an import. Left alone it is one transaction, which is the quickest. Once another writer waits, it
// starts again in batches; and since those cannot be taken back, it first makes sure that the input is good.
func (k *Kernel) takeTurns(ctx context.Context, im longImport) error {
	if im.dryRun {
		return k.store.Rehearse(ctx, im.write)
	}

	unlock, err := k.lockImports(ctx, im.patience)
	if err != nil {
		return err
	}
	defer unlock()

	err = k.bulkUpdate(ctx, func(tx *db.Tx) error {
		tx.Manner = db.RollBack
		return im.write(tx)
	})
	if !errors.Is(err, db.ErrGaveWay) {
		return err
	}

	if err := im.check(); err != nil {
		return err
	}

	partly := false
	err = k.store.Update(ctx, func(tx *db.Tx) error {
		tx.Manner = db.CommitSoFar
		err := im.write(tx)
		partly = tx.PartlyCommitted()
		return err
	})
	if err != nil && partly {
		// The cause is kept as text alone, so that no caller takes it for one that has changed nothing.
		return fmt.Errorf("%s\n%w", err.Error(), errPartlyImported)
	}
	return err
}

// lockImports keeps two imports from running at once: each relies on knowing what has been imported.
func (k *Kernel) lockImports(ctx context.Context, patience time.Duration) (unlock func(), err error) {
	if k.store.ReadOnly() {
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
