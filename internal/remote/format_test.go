package remote

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

// Each folder is a branch as a release has left it. A fresh store must take in every field, and find nothing to
// rewrite.
func TestEveryStoredBranchIsStillRead(t *testing.T) {
	branches, _ := filepath.Glob("../../fixtures/remote-branches/*")
	if len(branches) != format {
		t.Fatalf("%d stored branches for %d formats", len(branches), format)
	}

	for _, branch := range branches {
		url, group := machines(t, 1)
		m := group[0]
		work := t.TempDir()
		if err := os.CopyFS(work, os.DirFS(branch)); err != nil {
			t.Fatal(err)
		}

		sh(t, work, "git init -q; git add -A; git -c user.name=Dev -c user.email=dev@example.com commit -qm stored; git push -q '"+
			url+"' HEAD:refs/heads/records")
		storetest.Update(t, m.Store, func(tx *db.Tx) error {
			return Save(tx, []Remote{{Name: "origin", URL: url, Branch: "records", Episodes: true}})
		})
		if report := m.sync(); report.Received.Added == 0 || report.Sent.Total()+len(report.Warnings) > 0 {
			t.Fatalf("%s: %+v", branch, report)
		}

		err := fs.WalkDir(os.DirFS(branch), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || name == formatFile {
				return err
			}
			stored, err := os.ReadFile(filepath.Join(branch, name))
			if held := m.fileFor(name); !holdsAll(decoded[any](string(held)), decoded[any](string(stored))) ||
				!json.Valid(stored) {
				t.Errorf("%s: the store has %s", name, held)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// fileFor returns what the store would write for a file of the branch.
func (m *machine) fileFor(name string) []byte {
	k, isRecord := keyOf(name)
	if !isRecord {
		return nil
	}

	return storetest.Read(m.t, m.Store, func(r *db.Reader) ([]byte, error) {
		s, err := scopeOf(r, m.Name)
		if err != nil {
			return nil, err
		}

		v, err := localVersion(r, k)
		if err != nil {
			return nil, err
		}

		if v.record == nil {
			at, err := r.ForgottenAt(k.kind, k.id)
			return file{DeletedAt: at}.encode(), err
		}
		return s.encode(v.record)
	})
}

// holdsAll reports whether one JSON value has all that another has. Of a deletion only the fact is kept.
func holdsAll(held, stored any) bool {
	members, isObject := stored.(map[string]any)
	if !isObject {
		return reflect.DeepEqual(held, stored)
	}

	own, _ := held.(map[string]any)
	for name, value := range members {
		if _, has := own[name]; !has || (name != "deletedAt" && !holdsAll(own[name], value)) {
			return false
		}
	}
	return true
}

func TestABranchCannotPlantOrDeleteWhatIsNotItsOwn(t *testing.T) {
	t.Parallel()
	_, group := machines(t, 2)
	if _, err := new(scope).decode(key{db.KindMemory, db.RepositoryPrefix + "x"},
		[]byte(`{"deletedAt": "2026-01-01T00:00:00.000Z"}`)); err == nil {
		t.Error("a repository's memory can be reached through a branch")
	}

	// The second machine first meets a record's deletion on one branch, and then the record on another.
	url, owners := machines(t, 1)
	owners[0].write("rule_moved", "Moved.")
	owners[0].sync()
	group[0].write("rule_moved", "Moved.")
	group[0].sync()
	group[0].forget("rule_moved")
	group[0].sync()
	group[1].sync()
	storetest.Update(t, group[1].Store, func(tx *db.Tx) error {
		return Save(tx, []Remote{{Name: "origin", URL: url, Branch: "records"}})
	})
	if report := group[1].sync(); report.Received.Added != 1 || report.Sent.Total() > 0 {
		t.Errorf("%+v", report)
	}
}
