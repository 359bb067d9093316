package db

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// SQLite's write lock is not fair: a writer that commits and begins again has it back before any other wakes up.
// So every writer holds a shared lock on a file for as long as it waits, and a long transaction looks at that file.
const queueFile = "writers.lock"

const (
	// turn is how long a long transaction works before it looks for waiting writers, and lookEvery how often it does
	// then.
	turn      = 200 * time.Millisecond
	lookEvery = 10 * time.Millisecond
	// maxPause bounds the wait for the queue to empty, which a busy machine's may never do.
	maxPause = 500 * time.Millisecond
)

// Manner is what a transaction does at GiveWay if another writer is waiting.
type Manner uint8

const (
	// HoldOn keeps the lock until the end. It is the default.
	HoldOn Manner = iota
	// RollBack undoes everything, and Update gives ErrGaveWay.
	RollBack
	// CommitSoFar commits, lets the others write, and goes on in a new transaction.
	CommitSoFar
)

// ErrGaveWay means that a transaction was rolled back to let another writer in.
var ErrGaveWay = errors.New("gave way to another writer")

func (s *Store) queue() *flock.Flock {
	return flock.New(filepath.Join(s.Home(), queueFile), flock.SetPermissions(0o600))
}

// joinQueue shows that this process waits to write, until leave is called.
func (s *Store) joinQueue(ctx context.Context) (leave func()) {
	queue := s.queue()

	// A look at the queue locks it for an instant. A writer that cannot join still gets its turn at the end.
	if joined, err := queue.TryRLock(); err == nil && !joined {
		waiting, cancel := context.WithTimeout(ctx, lookEvery)
		defer cancel()
		_, _ = queue.TryRLockContext(waiting, time.Millisecond)
	}
	return func() { queue.Close() }
}

func (s *Store) othersWait() bool {
	queue := s.queue()
	defer queue.Close()

	empty, err := queue.TryLock()
	return err == nil && !empty
}

// GiveWay lets waiting writers in, as the transaction's Manner says. Call it often, wherever the work so far could
// stand alone and no query is being read. If it reports true, others may have changed the store.
// After an error the transaction is over, and every statement in it fails.
func (tx *Tx) GiveWay() (gave bool, err error) {
	if tx.Manner == HoldOn || tx.ended != nil || time.Now().Before(tx.nextLook) {
		return false, tx.ended
	}
	tx.nextLook = time.Now().Add(lookEvery)
	if !tx.store.othersWait() {
		return false, nil
	}

	if tx.Manner == RollBack {
		return false, tx.end(ErrGaveWay)
	}
	if err := tx.commitAndResume(); err != nil {
		return false, tx.end(classify(err))
	}
	return true, nil
}

// PartlyCommitted reports whether GiveWay has committed some of the work.
func (tx *Tx) PartlyCommitted() bool { return tx.partlyCommitted }

func (tx *Tx) commitAndResume() error {
	if err := tx.prepareCommit(); err != nil {
		return err
	}
	if err := tx.exec("COMMIT"); err != nil {
		return err
	}
	tx.partlyCommitted = true

	for deadline := time.Now().Add(maxPause); tx.store.othersWait() && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}

	leave := tx.store.joinQueue(tx.ctx)
	defer leave()
	err := tx.exec("BEGIN IMMEDIATE")
	tx.nextLook = time.Now().Add(turn)
	return err
}

// end frees the lock at once. It gives the connection up too, or a later statement would commit by itself.
func (tx *Tx) end(cause error) error {
	_ = tx.exec("ROLLBACK") // there may be no transaction
	_ = tx.conn.Close()
	tx.ended = cause
	return cause
}

// Rehearse runs write and keeps nothing of it. If a writer comes to wait at a GiveWay, it starts write again on a
// copy of the store.
func (s *Store) Rehearse(ctx context.Context, write func(*Tx) error) error {
	err := s.rehearse(ctx, RollBack, write)
	if !errors.Is(err, ErrGaveWay) {
		return err
	}

	options, err := newScratchHome(s.options)
	if err != nil {
		return err
	}
	defer os.RemoveAll(options.Home)
	if err := s.Backup(ctx, filepath.Join(options.Home, FileName)); err != nil {
		return fmt.Errorf("copy the store for a dry run: %w", err)
	}

	stage, err := Open(ctx, options)
	if err != nil {
		return err
	}
	defer stage.Close()
	return stage.rehearse(ctx, HoldOn, write)
}

func (s *Store) rehearse(ctx context.Context, manner Manner, write func(*Tx) error) error {
	undo := errors.New("only a rehearsal")
	err := s.Update(ctx, func(tx *Tx) error {
		tx.Manner = manner
		if err := write(tx); err != nil {
			return err
		}
		return undo
	})
	if errors.Is(err, undo) {
		return nil
	}

	return err
}
