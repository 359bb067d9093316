package kernel

import (
	"fmt"
	"os"
	"testing"
	"time"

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
			yesterday := b.At.UTC().Add(-backupEvery)
			err = firstError(err, os.Chtimes(b.Path, time.Time{}, yesterday))
		}
	}
}
