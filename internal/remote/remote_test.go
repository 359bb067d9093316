package remote

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

func TestMain(m *testing.M) {
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Exit(m.Run())
}

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	shell := exec.Command("sh", "-ec", script)
	shell.Dir = dir
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, output)
	}
	return string(output)
}

// machine is a store whose remote is a bare repository.
type machine struct {
	t *testing.T
	Syncer
}

func machines(t *testing.T, n int) (url string, all []*machine) {
	url = t.TempDir()
	sh(t, url, "git init -q --bare")
	for range n {
		m := &machine{t, Syncer{
			Store: storetest.Open(t),
			Name:  "origin",
			Cache: filepath.Join(t.TempDir(), "cache.git"),
		}}
		storetest.Update(t, m.Store, func(tx *db.Tx) error {
			return Save(tx, []Remote{{Name: "origin", URL: url, Branch: "records"}})
		})
		all = append(all, m)
	}

	return url, all
}

func (m *machine) sync() Report {
	m.t.Helper()
	m.reached = nil
	report, err := m.Sync(m.t.Context())
	if err != nil {
		m.t.Fatal(err)
	}
	return report
}

func all[T db.Record](m *machine) []T {
	records := storetest.Read(m.t, m.Store, func(r *db.Reader) ([]T, error) { return db.List[T](r, db.Filter{}) })
	slices.SortFunc(records, func(a, b T) int { return cmp.Compare(a.RecordID(), b.RecordID()) })
	return records
}

func (m *machine) dump() string {
	var lines []string
	for _, kind := range []db.Kind{db.KindMemory, db.KindProposal, db.KindLesson} {
		storetest.Update(m.t, m.Store, func(tx *db.Tx) error {
			return tx.EachByID(kind, func(record db.Record) error {
				lines = append(lines, fmt.Sprint(fieldsOf(record)))
				return nil
			})
		})
	}

	return strings.Join(lines, "\n")
}

func (m *machine) write(id, text string) { storetest.Put(m.t, m.Store, storetest.Memory(id, text)) }

func (m *machine) forget(id string) {
	storetest.Update(m.t, m.Store, func(tx *db.Tx) error { return tx.Forget(db.KindMemory, id) })
}

// fail counts an error as a capture would: on the lesson that this machine has for it, or on a new one.
func (m *machine) fail(module, newID string) {
	lesson := storetest.Lesson(newID, "Error: cannot find module '"+module+"'", "Install it.")
	lesson.Occurrences = 0
	for _, known := range all[*db.Lesson](m) {
		if known.Evidence.OutputExcerpt == lesson.Evidence.OutputExcerpt {
			lesson = known
		}
	}
	lesson.Occurrences++
	storetest.Put(m.t, m.Store, lesson)
}

func TestThreeMachinesConvergeAndLoseNothing(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			_, group := machines(t, 3)

			// wanted has the texts that nobody has edited or forgotten since seeing them.
			wanted := map[string]bool{}
			failures := map[string]int{}
			interrupted := errors.New("interrupted")

			for step := range 90 {
				i := random.IntN(3)
				m := group[i]
				text := fmt.Sprint("text-", step, "-end")
				known := all[*db.Memory](m)

				switch action := random.IntN(10); {
				case action == 0 || len(known) == 0:
					m.write(fmt.Sprint("rule_", step), text)
					wanted[text] = true
				case action <= 3:
					old := known[random.IntN(len(known))]
					delete(wanted, old.Text)
					if action == 3 {
						m.forget(old.ID)
					} else {
						m.write(old.ID, text)
						wanted[text] = true
					}
				case action <= 6:
					module := fmt.Sprint("left-pad-", "abc"[random.IntN(3):][:1])
					m.fail(module, fmt.Sprint("failure_lesson_", step))
					failures[module]++
				default:
					at := []string{"merged", "noted", "pushed"}[random.IntN(3)]
					mishap := random.IntN(4)
					m.reached = func(step string) error {
						if step != at || mishap > 1 {
							return nil
						}
						if mishap == 0 {
							return interrupted
						}
						mishap = 2
						group[(i+1)%3].sync()
						return nil
					}
					if mishap == 3 {
						os.RemoveAll(m.Cache)
					}

					if _, err := m.Sync(t.Context()); err != nil && !errors.Is(err, interrupted) {
						t.Fatal(err)
					}
				}
			}

			for _, m := range slices.Concat(group, group) {
				m.sync()
			}

			final := group[0].dump()
			for _, m := range group {
				if last := m.sync(); m.dump() != final || last.Sent.Total()+last.Received.Total() > 0 {
					t.Fatalf("not level, after %+v:\n%s\n\n%s", last, m.dump(), final)
				}
			}

			for text := range wanted {
				if !strings.Contains(final, text) {
					t.Errorf("%s is lost", text)
				}
			}

			for _, memory := range all[*db.Memory](group[0]) {
				if !wanted[memory.Text] {
					t.Errorf("%s came back", memory.Text)
				}
			}

			counted := map[string]int{}
			for _, l := range all[*db.Lesson](group[0]) {
				counted[strings.Split(l.Evidence.OutputExcerpt, "'")[1]] = l.Occurrences
			}
			if !maps.Equal(counted, failures) {
				t.Errorf("counted %v, want %v", counted, failures)
			}
		})
	}
}

func TestTenThousandRecords(t *testing.T) {
	t.Parallel()
	url, group := machines(t, 2)
	var records []db.Record
	for i := range 10_000 {
		records = append(records, storetest.Memory(fmt.Sprint("rule_", i), fmt.Sprint("Rule ", i)))
	}

	storetest.Put(t, group[0].Store, records...)
	if sent, received := group[0].sync().Sent, group[1].sync().Received; sent.Added != 10_000 || received.Added != 10_000 {
		t.Fatalf("sent %+v, received %+v", sent, received)
	}

	group[1].write("rule_77", "Changed")
	group[1].sync()
	if changed, received := sh(t, url, "git diff --name-only records~ records"), group[0].sync().Received; strings.Count(changed, "\n") != 1 ||
		received != (Counts{Changed: 1}) {
		t.Errorf("one edit changed %q, and arrived as %+v", changed, received)
	}
}

func TestABranchThatPeopleHaveTouched(t *testing.T) {
	t.Parallel()
	url, group := machines(t, 1)
	m := group[0]
	work := t.TempDir()
	for _, id := range []string{"broken", "edited", "removed", "odd/../ id é"} {
		m.write(id, "Rule "+id)
	}
	m.fail("left-pad", "failure_lesson_1")
	m.sync()
	const commit = "git add -A; git -c user.name=Dev -c user.email=dev@example.com commit -qm hand"
	sh(t, work, "git clone -qb records '"+url+
		"' .; echo '{' > $(ls memories/*/broken.json); rm memories/*/removed.json; echo Hello > README.md;"+
		`f=$(ls memories/*/edited.json); (printf '\357\273\277'; sed 's/Rule edited/By hand/' $f) > new; mv new $f;`+
		commit+"; git push -q")
	report := m.sync()
	if len(report.Warnings) != 1 || report.Received != (Counts{Changed: 1}) || report.Sent != (Counts{Added: 1}) ||
		len(all[*db.Memory](m)) != 4 {
		t.Errorf("%+v", report)
	}

	before := m.dump()
	sh(t, m.Cache, "for f in $(find objects -type f); do chmod u+w $f; echo junk > $f; done; touch refs/agent-kernel/fetched.lock")
	m.sync()
	sh(t, work, "git pull -q; git checkout -q --orphan fresh;"+commit+"; git push -qf origin fresh:records")
	if report := m.sync(); m.dump() != before || !strings.Contains(report.Warnings[0], "replaced") {
		t.Errorf("after a new history: %+v\n%s", report, m.dump())
	}

	sh(t, work, `echo '{"format": 2}' > agent-kernel.json;`+commit+"; git push -qf origin fresh:records")
	if _, err := m.Sync(t.Context()); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("a newer format: %v", err)
	}
}
