package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"agent-kernel/db"
	"agent-kernel/ingest"
	"agent-kernel/internal/dev/storetest"
)

func TestAnImportThatGaveWayIsCompletedByTheNext(t *testing.T) {
	const total = 6000
	var lines strings.Builder
	for i := range total {
		// Each id comes twice, with different texts.
		fmt.Fprintf(&lines, `{"id": "rule_%d", "type": "rule", "text": "Rule %d. %s"}`+"\n", i%(total/2), i,
			strings.Repeat("More. ", 10))
	}
	path := filepath.Join(files{"rules.jsonl": lines.String()}.folder(t), "rules.jsonl")
	store := storetest.Open(t)

	// Late in the file, another writer saves a rule, and then the import is interrupted.
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var once sync.Once
	progress := func(done, of int) {
		if done > of*3/4 {
			once.Do(func() {
				defer interrupt()
				if err := store.Update(t.Context(), func(tx *db.Tx) error {
					return tx.Put(storetest.Memory("mine", "Mine."))
				}); err != nil {
					t.Error(err)
				}
			})
		}
	}
	err := store.Update(ctx, func(tx *db.Tx) error {
		tx.Manner = db.CommitSoFar
		_, err := ingest.JSON(ctx, tx, ingest.JSONOptions{Path: path, Progress: progress})
		return err
	})
	imported := len(all[*db.Memory](t, store)) - 1
	if !errors.Is(err, context.Canceled) || imported <= 0 || imported >= total {
		t.Fatalf("%d were imported: %v", imported, err)
	}

	load(t, store, path, ingest.Counts{Added: total - imported, Unchanged: imported})
	if held := len(all[*db.Memory](t, store)); held != total+1 {
		t.Errorf("the store has %d rules", held)
	}
}

func TestCheckFindsWhatStopsAnImport(t *testing.T) {
	const good = `{"id": "rule_1", "type": "rule", "text": "Good."}` + "\n"
	for name, content := range map[string]string{
		"sound":        good,
		"empty":        "",
		"cut off":      good + `{"id": "rule_2", "te`,
		"without text": good + `{"id": "rule_2", "type": "rule"}`,
		"no record":    good + "7",
	} {
		for _, options := range []ingest.JSONOptions{{}, {SkipInvalid: true}, {Mode: ingest.Propose}} {
			options.Path = filepath.Join(files{"rules.jsonl": content}.folder(t), "rules.jsonl")
			_, want := try(t, storetest.Open(t), options)
			if got := ingest.Check(t.Context(), options); fmt.Sprint(got) != fmt.Sprint(want) ||
				errors.Is(got, ingest.ErrInvalid) != errors.Is(want, ingest.ErrInvalid) {
				t.Errorf("%s, %+v: got %v, want %v", name, options, got, want)
			}
		}
	}
}
