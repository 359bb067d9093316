package ingest

import (
	"errors"
	"fmt"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/internal/kernel"
)

func TestAnImportBesideAWriterCommitsOnlyGoodInput(t *testing.T) {
	badInput := errors.New("bad input")
	diskFull := errors.New("the disk is full")
	for name, c := range map[string]struct {
		checkErr, writeErr, want error
		imported                 bool
	}{
		"good input":    {imported: true},
		"bad input":     {checkErr: badInput, want: badInput},
		"a later fault": {writeErr: diskFull, want: ErrPartlyImported, imported: true},
	} {
		t.Run(name, func(t *testing.T) {
			store := storetest.Open(t)
			k := kernel.NewKernel(kernel.Options{Home: store.Home()}, store)
			written := make(chan error, 2)
			writers := 0

			// Each attempt meets a writer, and goes on only when it has let that one in.
			write := func(tx *db.Tx) error {
				writers++
				other := storetest.Memory(fmt.Sprint("other_", writers), "Another's.")
				go func() { written <- store.Update(t.Context(), func(tx *db.Tx) error { return tx.Put(other) }) }()

				err := tx.Put(storetest.Memory("imported", "Imported."))
				for in := false; err == nil && !in; {
					_, err = tx.GiveWay()
					if err == nil {
						in, err = tx.Has(db.KindMemory, other.ID)
					}
				}
				return kernel.FirstError(err, c.writeErr)
			}
			err := TakeTurns(t.Context(), k, LongImport{
				Write:    write,
				Check:    func() error { return c.checkErr },
				Patience: ImportPatience,
			})

			for range writers {
				if err := <-written; err != nil {
					t.Error(err)
				}
			}
			imported := storetest.Read(t, store, func(r *db.Reader) (bool, error) {
				return r.Has(db.KindMemory, "imported")
			})
			if !errors.Is(err, c.want) || imported != c.imported {
				t.Errorf("imported: %t, %v", imported, err)
			}
		})
	}
}
