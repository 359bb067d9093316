package kernel

import (
	"cmp"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/text/lists"
)

// joinTwinLessons counts each lesson that a merge has brought into a project on the one that the project already had
// for the same error and command.
func joinTwinLessons(tx *db.Tx, projectID string, brought []*db.Lesson) error {
	isBrought := map[string]bool{}
	for _, lesson := range brought {
		isBrought[lesson.ID] = true
	}

	for _, lesson := range brought {
		if lesson.Signature == "" {
			continue
		}
		same, err := db.List[*db.Lesson](&tx.Reader, db.Filter{Project: projectID, Signature: lesson.Signature})
		if err != nil {
			return err
		}

		i := slices.IndexFunc(same, func(own *db.Lesson) bool {
			return !isBrought[own.ID] && own.Personal == lesson.Personal &&
				slices.Equal(strings.Fields(own.Evidence.Command), strings.Fields(lesson.Evidence.Command))
		})
		if i < 0 {
			continue
		}
		if err := joinLessons(tx, same[i], lesson); err != nil {
			return err
		}
	}
	return nil
}

// joinLessons keeps all that was written on either lesson.
func joinLessons(tx *db.Tx, kept, twin *db.Lesson) error {
	both := func(a, b string) string { return strings.Join(lists.Distinct([]string{a, b}), "\n") }
	kept.RootCause = both(kept.RootCause, twin.RootCause)
	kept.PreventionRule = both(kept.PreventionRule, twin.PreventionRule)
	written := lists.Distinct(kept.WrittenFixes(), twin.WrittenFixes())
	kept.Repair = cmp.Or(kept.Repair, twin.Repair)
	kept.FixRecipe = written
	if len(written) == 0 && kept.Repair != nil {
		kept.FixRecipe = []string{kept.Repair.Summary}
	}

	if kept.Status == db.StatusCaptured {
		kept.Status = twin.Status
	}
	kept.Tags = lists.Distinct(kept.Tags, twin.Tags)
	kept.Files = lists.Distinct(kept.Files, twin.Files)
	kept.Occurrences += twin.Occurrences
	kept.Answered += twin.Answered
	kept.FlakyPasses += twin.FlakyPasses
	kept.FirstSeenAt = min(kept.FirstSeenAt, twin.FirstSeenAt)
	kept.LastSeenAt = max(kept.LastSeenAt, twin.LastSeenAt)
	kept.ProposedAt = max(kept.ProposedAt, twin.ProposedAt)
	kept.UpdatedAt = tx.Now()
	kept.Version = max(kept.Version, 1) + 1

	if err := tx.MoveEncounters(twin.ID, kept.ID, func(string) bool { return true }); err != nil {
		return err
	}
	if err := tx.Forget(db.KindLesson, twin.ID); err != nil {
		return err
	}
	return Revise(tx, "merge", kept, twin.ID)
}
