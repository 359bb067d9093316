package bleveindex_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/search/bleveindex"
)

type fixture struct {
	t     *testing.T
	store *db.Store
	dir   string
	index *bleveindex.Index
	saved int
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, store: storetest.Open(t)}
	f.dir = filepath.Join(f.store.Home(), "bleve")
	f.index = bleveindex.New(f.dir)
	f.add(10)
	return f
}

// add saves memories about herons, and refreshes the index.
func (f *fixture) add(n int) {
	f.t.Helper()
	for range n {
		f.saved++
		storetest.Put(f.t, f.store, storetest.Memory(fmt.Sprint(f.saved), "heron heron wading"))
	}
	if done, err := f.index.Refresh(f.t.Context(), f.store, false, nil); !done || err != nil {
		f.t.Fatalf("refresh: %v, %v", done, err)
	}
}

func (f *fixture) herons() (int, error) {
	generation, err := f.index.Open()
	if err != nil {
		return 0, err
	}
	defer generation.Close()
	return generation.Frequency(db.KindMemory, "heron")
}

func (f *fixture) wantHerons(want int) {
	f.t.Helper()
	if got, err := f.herons(); got != want || err != nil {
		f.t.Fatalf("got %d, %v; want %d", got, err, want)
	}
}

func (f *fixture) files(pattern string) []string {
	files, _ := filepath.Glob(filepath.Join(f.dir, pattern))
	return files
}

func TestPostingsCarryCountAndLength(t *testing.T) {
	generation, err := newFixture(t).index.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer generation.Close()

	seqs := map[int64]bool{}
	err = generation.Postings(db.KindMemory, "heron", func(slot, count, length int) {
		seq, err := generation.Seq(slot)
		seqs[seq] = true
		if count != 2 || length != 3 || slot >= generation.Slots() || err != nil {
			t.Errorf("slot %d: count %d, length %d, %v", slot, count, length, err)
		}
	})

	if others, _ := generation.Frequency(db.KindEpisode, "heron"); err != nil || len(seqs) != 10 || others != 0 {
		t.Errorf("%d documents, %d episodes, %v", len(seqs), others, err)
	}
}

func TestReadersAreUndisturbedAndFilesDoNotPileUp(t *testing.T) {
	f := newFixture(t)
	held, err := f.index.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()

	var stop atomic.Bool
	var readers errgroup.Group
	readers.Go(func() error {
		for !stop.Load() {
			if n, err := f.herons(); err != nil || n < 10 {
				return fmt.Errorf("found %d: %w", n, err)
			}
		}
		return nil
	})

	for range 30 {
		f.add(1)
	}

	stop.Store(true)
	if err := readers.Wait(); err != nil {
		t.Error(err)
	}
	if n, err := held.Frequency(db.KindMemory, "heron"); n != 10 || err != nil {
		t.Errorf("the open generation changed: %d, %v", n, err)
	}

	storetest.Update(t, f.store, func(tx *db.Tx) error { return tx.Forget(db.KindMemory, "1") })
	f.add(0)
	f.wantHerons(39)
	if generations, segments := f.files("*"), f.files("*/*.zap"); len(generations) != 1 || len(segments) > 15 {
		t.Errorf("%d generations, %d segments", len(generations), len(segments))
	}
}

func TestDamageIsNoticedAndHealed(t *testing.T) {
	for name, damage := range map[string]func(path string) error{
		"emptied": func(path string) error { return os.Truncate(path, 0) },
		"deleted": os.Remove,
		"flipped": func(path string) error {
			content, _ := os.ReadFile(path)
			content[0] ^= 0xFF
			return os.WriteFile(path, content, 0o600)
		},
	} {
		for _, victim := range []string{"*.zap", "root.bolt", "manifest.json"} {
			t.Run(name+" "+victim, func(t *testing.T) {
				f := newFixture(t)
				if err := damage(f.files("*/" + victim)[0]); err != nil {
					t.Fatal(err)
				}
				if f.index.Verify() == nil {
					t.Error("Verify found nothing")
				}
				f.add(0)
				f.wantHerons(10)
			})
		}
	}
}

func TestIndexOfAnotherStoreIsRebuilt(t *testing.T) {
	f := newFixture(t)
	other := newFixture(t)
	other.add(5)
	if err := os.RemoveAll(f.dir); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(f.dir, os.DirFS(other.dir)); err != nil {
		t.Fatal(err)
	}

	f.wantHerons(15) // a copy has other times, and is accepted by its checksums
	f.add(7)
	f.wantHerons(17)
}

func TestRefreshDoesNotWaitForAnother(t *testing.T) {
	f := newFixture(t)
	lock := flock.New(f.dir + ".lock")
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	if done, err := f.index.Refresh(t.Context(), f.store, true, nil); done || err != nil {
		t.Errorf("got %v, %v", done, err)
	}
}
