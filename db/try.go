package db

import (
	"context"
	"time"
)

// TryUpdate is Update for a change that can as well be left out: it gives
// ErrBusy at once, rather than wait for another writer.
func (s *Store) TryUpdate(ctx context.Context, write func(*Tx) error) error {
	impatient := &Store{options: s.options, access: s.access}
	impatient.options.BusyTimeout = time.Millisecond
	impatient.pool = impatient.connect(s.access)
	defer impatient.Close()
	return impatient.Update(ctx, write)
}
