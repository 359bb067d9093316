//go:build unix

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/search/bleveindex"
)

var (
	long = flag.Bool("long", false, "run the torture tests in their long form")
	seed = flag.Uint64("seed", 1, "the seed of the torture tests")
)

func byForm[T any](short, full T) T {
	if *long {
		return full
	}
	return short
}

func seeded(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }

// ledger knows what the program has acknowledged. Each record has a mark of its own as one of its words.
type ledger struct {
	*sandbox
	serial atomic.Int64
	// The shared failure was captured at least counted times, and at most tried.
	counted, tried atomic.Int64

	mu sync.Mutex
	// present says, by mark, whether the record must be there or must be gone.
	present map[string]bool
}

const sharedFailure = "Error: connect ECONNREFUSED 127.0.0.1:6379"

func newLedger(b *sandbox) *ledger { return &ledger{sandbox: b, present: map[string]bool{}} }

func (l *ledger) newMark() string { return fmt.Sprintf("mark%07dx", l.serial.Add(1)) }

func (l *ledger) expect(present bool, marks ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, mark := range marks {
		l.present[mark] = present
	}
}

// saving returns a command that saves a record of some kind.
func saving(random *rand.Rand, mark string) []string {
	return [][]string{
		{"remember", "The rule of " + mark + " holds."}, {"propose", "Perhaps " + mark + " should hold."},
		{"failure", "capture", "--text", "Error: cannot find module '" + mark + "'"},
		{
			"episode",
			"add",
			"--text",
			strings.Repeat("We talked for a while.\n", random.IntN(1500)) + "It was about " + mark + ".",
		},
	}[random.IntN(4)]
}

// save runs one write, and notes it if it was acknowledged.
func (l *ledger) save(random *rand.Rand) (mark string, end ending) {
	mark = l.newMark()
	end = l.start("ak", "", saving(random, mark)...)
	if end.code == 0 {
		l.expect(true, mark)
	}
	return mark, end
}

// audit checks that the store is sound, that it holds exactly what was acknowledged, and that search agrees with the
// tables. It returns the marks that the store has.
func (l *ledger) audit() (stored map[string]bool) {
	t := l.t
	t.Helper()
	if end := l.start("ak", "", "doctor"); end.code != 0 {
		t.Fatalf("doctor: %+v", end)
	}

	stored = l.storedMarks()
	k, err := kernel.Open(t.Context(), kernel.Options{Home: l.store, Dir: l.dir, Index: func(dir string) kernel.Index {
		return bleveindex.New(dir)
	}})
	must(t, err)
	defer k.Close()

	for mark, wanted := range l.present {
		found, err := recall.Search(t.Context(), k, recall.Question{Text: mark})
		must(t, err)
		if isFound := len(found.Hits) > 0 &&
			strings.Contains(found.Hits[0].Snippet, mark); stored[mark] != wanted || isFound != wanted {
			t.Fatalf("%s: wanted %t, stored %t, found %t", mark, wanted, stored[mark], isFound)
		}
	}

	if l.tried.Load() > 0 {
		found := l.records("failure", "search", sharedFailure)
		if n := int64(append(found, record{})[0].Occurrences); n < l.counted.Load() || n > l.tried.Load() {
			t.Errorf("%d of %d captures were acknowledged, and the lesson counts %d", l.counted.Load(),
				l.tried.Load(), n)
		}
	}
	return stored
}

func (l *ledger) storedMarks() map[string]bool {
	store, err := db.Open(l.t.Context(), db.Options{Home: l.store})
	must(l.t, err)
	defer store.Close()

	marks := map[string]bool{}
	must(l.t, store.View(l.t.Context(), func(r *db.Reader) (err error) {
		for _, kind := range db.SearchableKinds() {
			if err == nil {
				err = r.Each(kind, db.Filter{Live: true}, func(record db.Record) error {
					if _, rest, found := strings.Cut(fmt.Sprintf("%+v", record), "mark0"); found {
						marks["mark0"+rest[:7]] = true
					}
					return nil
				})
			}
		}
		return err
	}))

	return marks
}
