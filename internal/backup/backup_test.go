package backup

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/db/upgrade"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
)

func TestAutomaticBackupsRoll(t *testing.T) {
	options := kernel.Options{Home: t.TempDir(), Dir: t.TempDir(), Upgrade: upgrade.Run}
	k, err := kernel.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	defer k.Close()

	manual, err := Make(t.Context(), k, "", false)
	for day := range maxAutomaticBackups + 2 {
		_, saveErr := memory.Remember(t.Context(), k, memory.Draft{Text: fmt.Sprint("The rule of day ", day)})
		Maintain(t.Context(), k)
		Maintain(t.Context(), k)
		all, listErr := List(options)
		if err := kernel.FirstError(err, saveErr, listErr); err != nil ||
			len(all) != 1+min(day+1, maxAutomaticBackups) || !fspath.Exists(manual.Path) {
			t.Fatalf("day %d: %v, %v", day, all, err)
		}

		for _, b := range all {
			yesterday := b.At.UTC().Add(-24 * time.Hour)
			err = kernel.FirstError(err, os.Chtimes(b.Path, time.Time{}, yesterday))
		}
	}
}

func TestHourlyBackupsAreThinnedToOneADay(t *testing.T) {
	var kept []File
	for hour := range 24*3 + 6 {
		kept = slices.Insert(kept, 0, File{Path: fmt.Sprint(hour), At: db.Time(hour * 3_600_000)})
		surplus := surplusBackups(kept)
		kept = slices.DeleteFunc(kept, func(b File) bool { return slices.Contains(surplus, b) })
	}

	var hours []string
	for _, b := range kept {
		hours = append(hours, b.Path)
	}
	if got := fmt.Sprint(hours); got != "[77 76 71 47 23]" {
		t.Errorf("kept those of the hours %s", got)
	}
}
