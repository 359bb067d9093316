package failure_test

import (
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/dev/storetest"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
)

func TestARecurringErrorLeadsToTheFixThatWasGiven(t *testing.T) {
	const output = "Error: no driver"
	for name, c := range map[string]struct{ told, want string }{
		"a twin was told":                {"rare", "rare"},
		"another signature was told":     {"other", "other"},
		"what was told is muted":         {"muted", "common"},
		"what was told is no longer had": {"gone", "common"},
	} {
		t.Run(name, func(t *testing.T) {
			store := storetest.Open(t)
			for id, occurrences := range map[string]int{"bare": 30, "muted": 20, "common": 10, "rare": 1} {
				lesson := storetest.Lesson(id, output, "The fix of "+id)
				lesson.Occurrences = occurrences
				switch id {
				case "bare":
					lesson.FixRecipe = nil
					lesson.Answered = 1
				case "muted":
					lesson.Status = db.StatusRejected
				}
				storetest.Put(t, store, lesson)
			}
			storetest.Put(t, store, storetest.Lesson("other", "Fatal: the driver is missing", "Install it."))
			storetest.Update(t, store, func(tx *db.Tx) error {
				return kernel.FirstError(
					tx.NoteEncounter(db.Encounter{SessionID: "s", Mistake: "m", LessonID: "bare", At: 5}),
					tx.AddTelling("t", db.Telling{SessionID: "s", At: 5, About: db.AboutRemedy, Records: []string{c.told}}))
			})

			k, err := kernel.Open(t.Context(), kernel.Options{Home: store.Home(), Dir: t.TempDir()})
			if err != nil {
				t.Fatal(err)
			}
			defer k.Close()

			stats, err := failure.Count(t.Context(), k, kernel.Selection{})
			if err != nil || len(stats.Recurring) != 1 || stats.Recurring[0].ID != c.want || !stats.Recurring[0].Fixed {
				t.Errorf("want %s, got %+v, %v", c.want, stats.Recurring, err)
			}
		})
	}
}
