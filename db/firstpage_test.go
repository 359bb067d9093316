package db_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agent-kernel/db"
	"agent-kernel/db/upgrade"
	"agent-kernel/internal/dev/storetest"
)

// examine opens and checks a store, as the doctor does.
func examine(t *testing.T, options db.Options) error {
	store, err := db.Open(t.Context(), options)
	if err != nil {
		return err
	}
	defer store.Close()

	err = store.View(t.Context(), func(r *db.Reader) error {
		health, err := r.Check()
		if err == nil && len(health.Damage) > 0 {
			return db.ErrDamaged
		}
		return err
	})
	if err != nil {
		return err
	}
	return store.CheckHeader(t.Context())
}

func TestDamageToTheFirstPageLosesNoRecord(t *testing.T) {
	const rules = 60
	store := storetest.Open(t)
	var records []db.Record
	for i := range rules {
		records = append(records, storetest.Memory(fmt.Sprint("rule_", i),
			fmt.Sprint("table", i, " CREATE TABLE is only text here.")))
	}
	storetest.Put(t, store, records...)
	store.Close()
	sound, err := os.ReadFile(store.Path())
	if err != nil {
		t.Fatal(err)
	}

	type damage struct {
		at    int
		bytes []byte
	}
	damages := []damage{
		{0, make([]byte, 16)}, {0, make([]byte, 100)}, {0, make([]byte, 4096)}, {100, make([]byte, 3996)},
		{16, []byte{0x20}},              // another page size
		{18, []byte{9}},                 // not to be written
		{47, []byte{9}},                 // an unknown format of schema
		{48, make([]byte, 16)},          // no version
		{60, []byte{1}},                 // an absurd version
		{100, []byte{0x0d, 0, 0, 0, 0}}, // an empty schema
		{104, []byte{1}},                // a part of the schema
	}
	random := rand.New(rand.NewPCG(1, 2))
	for at := 0; at < 128; at += 8 {
		noise := make([]byte, 8)
		for i := range noise {
			noise[i] = byte(random.Uint32())
		}
		damages = append(damages, damage{at, noise})
	}

	for _, d := range damages {
		t.Run(fmt.Sprintf("%d bytes at %d", len(d.bytes), d.at), func(t *testing.T) {
			options := db.Options{Home: t.TempDir(), Upgrade: upgrade.Run}
			content := slices.Clone(sound)
			copy(content[d.at:], d.bytes)
			if err := os.WriteFile(filepath.Join(options.Home, db.FileName), content, 0o600); err != nil {
				t.Fatal(err)
			}

			if err := examine(t, options); errors.Is(err, db.ErrDamaged) {
				rescued, err := db.Rescue(t.Context(), options, nil, filepath.Join(options.Home, "kept.db"))
				if err != nil || len(rescued.Unreadable) > 0 {
					t.Fatalf("%+v, %v", rescued, err)
				}
			}

			// Without Upgrade, a store opens only if it is wholly up to date.
			if err := examine(t, db.Options{Home: options.Home}); err != nil {
				t.Fatal(err)
			}
			if kept := len(idsIn(t, options.Home)); kept != rules {
				t.Errorf("%d of %d rules are kept", kept, rules)
			}
		})
	}
}

func TestARescueOfTheFirstPageKeepsWhatIsOnlyInTheLog(t *testing.T) {
	store := storetest.Open(t)
	storetest.Put(t, store, storetest.Memory("rule_1", "In the file."))
	store.Close()
	store = storetest.OpenAt(t, store.Home())
	storetest.Put(t, store, storetest.Memory("rule_2", "In the log."))

	options := db.Options{Home: t.TempDir(), Upgrade: upgrade.Run}
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(store.Path() + suffix)
		if err != nil {
			t.Fatal(err)
		}
		if suffix == "" {
			clear(content[:4096])
		}
		if err := os.WriteFile(filepath.Join(options.Home, db.FileName+suffix), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}

	if _, err := db.Rescue(t.Context(), options, nil, filepath.Join(options.Home, "kept.db")); err != nil {
		t.Fatal(err)
	}
	if ids := idsIn(t, options.Home); len(ids) != 2 {
		t.Errorf("kept %v", ids)
	}
}
