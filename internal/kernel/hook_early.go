package kernel

import (
	"context"

	"agent-kernel/db"
)

// An EarlyStore is the store being opened while a hook still reads its payload. That saves a tenth of the hook's time.
type EarlyStore chan *db.Store

// OpenEarly starts to open an existing, current store. Any other is left to the usual way, which reports what is wrong.
func OpenEarly(ctx context.Context, home string) EarlyStore {
	early := make(EarlyStore, 1)
	go func() {
		defer close(early)
		_ = surviving(func() error {
			store, err := db.Open(ctx, db.Options{Home: home, BusyTimeout: hookBusyTimeout})
			if err == nil {
				early <- store
			}
			return err
		})
	}()
	return early
}

// take returns the store once, and nil if there is none or it waits less patiently than options ask.
func (e EarlyStore) take(options Options) *Kernel {
	if e == nil || options.BusyTimeout != hookBusyTimeout {
		return nil
	}
	store := <-e
	if store == nil {
		return nil
	}
	return newKernel(options, store)
}
