package kernel

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/upgrade"
)

func TestAutomaticBackupsRoll(t *testing.T) {
	options := Options{Home: t.TempDir(), Dir: t.TempDir(), Upgrade: upgrade.Run}
	k, err := Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	defer k.Close()
	manual, err := k.BackUp(t.Context(), "", false)
	for day := range maxAutomaticBackups + 2 {
		_, saveErr := k.Remember(t.Context(), Draft{Text: fmt.Sprint("The rule of day ", day)})
		k.Maintain(t.Context())
		k.Maintain(t.Context())
		all, listErr := Backups(options)
		if err := firstError(err, saveErr, listErr); err != nil || len(all) != 1+min(day+1, maxAutomaticBackups) || !exists(manual.Path) {
			t.Fatalf("day %d: %v, %v", day, all, err)
		}
		for _, b := range all {
			yesterday := b.At.UTC().Add(-24 * time.Hour)
			err = firstError(err, os.Chtimes(b.Path, time.Time{}, yesterday))
		}
	}
}

func TestHourlyBackupsAreThinnedToOneADay(t *testing.T) {
	var kept []Backup
	for hour := range 24*3 + 6 {
		kept = slices.Insert(kept, 0, Backup{Path: fmt.Sprint(hour), At: db.Time(hour * 3_600_000)})
		surplus := surplusBackups(kept)
		kept = slices.DeleteFunc(kept, func(b Backup) bool { return slices.Contains(surplus, b) })
	}
	var hours []string
	for _, b := range kept {
		hours = append(hours, b.Path)
	}
	if got := fmt.Sprint(hours); got != "[77 76 71 47 23]" {
		t.Errorf("kept those of the hours %s", got)
	}
}
