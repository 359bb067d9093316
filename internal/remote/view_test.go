package remote

import (
	"slices"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
)

func (m *machine) repair(file string, at db.Time, attributed bool) {
	lesson := all[*db.Lesson](m)[0]
	files := []string{file}
	lesson.Repair = &db.Repair{
		Summary:    db.RepairSummary(files, nil),
		Files:      files,
		Diff:       "@@ " + file + "\n+mended",
		At:         at,
		Worked:     1,
		Attributed: attributed,
	}

	lesson.FixRecipe = []string{lesson.Repair.Summary}
	storetest.Put(m.t, m.Store, lesson)
}

func TestEachMachineKeepsItsOwnRepair(t *testing.T) {
	t.Parallel()
	for _, attributed := range []bool{true, false} {
		url, both := machines(t, 2)
		first := both[0]
		second := both[1]
		first.fail("yaml", "failure_lesson_1")
		first.repair("first.py", 1_700_000_000_000, attributed)
		first.sync()
		second.sync()

		if fixes := all[*db.Lesson](second)[0].FixRecipe; len(fixes) != 1 {
			t.Errorf("a fix that was only an edit arrived as %q", fixes)
		}

		second.repair("second.py", 1_700_000_001_000, true)
		for _, m := range []*machine{second, first, second} {
			m.sync()
		}
		settled := sh(t, url, "git rev-list --all --count")
		first.sync()
		second.sync()
		if now := sh(t, url, "git rev-list --all --count"); now != settled {
			t.Errorf("the machines keep sending: %s commits became %s", settled, now)
		}

		for file, m := range map[string]*machine{"first.py": first, "second.py": second} {
			lesson := all[*db.Lesson](m)[0]
			isWhole := slices.Equal(lesson.Repair.Files, []string{file}) && lesson.Repair.Diff == "@@ "+file+"\n+mended"
			if !isWhole || len(lesson.FixRecipe) == 0 {
				t.Errorf("the machine that edited %s has %+v and %q", file, lesson.Repair, lesson.FixRecipe)
			}
		}
	}
}
