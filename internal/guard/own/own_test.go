package own

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// Whatever the order of changes and commits, a file is the session's just if nobody else has changed it since the commit.
func TestAFileIsOwnedExactlyWhenOnlyTheSessionChangedIt(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	path := filepath.Join(t.TempDir(), "a.txt")
	writes := 0
	write := func() {
		writes++
		if err := os.WriteFile(path, fmt.Append(nil, writes), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	for range 100 {
		var work Work
		write()
		committed := versionAt(path)
		saved := func(string) (Version, Version) { return committed, committed }
		hasOthersChange := false

		for step := range 15 {
			switch random.IntN(6) {
			case 0:
				write()
				hasOthersChange = true
			case 1:
				committed = versionAt(path)
				hasOthersChange = false
			default:
				sighting := work.Sight(path)
				write()
				work.Note([]Sighting{sighting})
			}

			if versionAt(path) != committed && work.Owns(path, saved, false) == hasOthersChange {
				t.Fatalf("step %d: somebody else has changed it: %v, but the record is %+v", step, hasOthersChange, work)
			}
		}
	}
}

func TestAFileThatHoldsSecretsIsNeverOwned(t *testing.T) {
	var work Work
	path := filepath.Join(t.TempDir(), ".env")
	sighting := work.Sight(path)
	if err := os.WriteFile(path, []byte("A=1"), 0o600); err != nil {
		t.Fatal(err)
	}

	work.Note([]Sighting{sighting})
	if work.Owns(path, func(string) (Version, Version) { return Absent, Absent }, false) {
		t.Error("no copy of it would be kept")
	}
}
