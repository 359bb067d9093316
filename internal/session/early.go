package session

import (
	"context"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
)

// An EarlyStore is the store being opened while a hook still reads its payload. That saves a tenth of the hook's time.
type EarlyStore chan *db.Store

// OpenEarly starts to open an existing, current store. Any other is left to the usual way, which reports what is wrong.
func OpenEarly(ctx context.Context, home string) EarlyStore {
	early := make(EarlyStore, 1)
	go func() {
		defer close(early)
		_ = fault.RecoverPanic(func() error {
			store, err := db.Open(ctx, db.Options{Home: home, BusyTimeout: BusyTimeout})
			if err == nil {
				early <- store
			}
			return err
		})
	}()

	return early
}

// take returns the store once, and nil if there is none or it waits less patiently than options ask.
func (e EarlyStore) take(options kernel.Options) *kernel.Kernel {
	if e == nil || options.BusyTimeout != BusyTimeout {
		return nil
	}
	store := <-e
	if store == nil {
		return nil
	}
	return kernel.NewKernel(options, store)
}
