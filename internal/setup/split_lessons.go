package setup

import (
	"errors"
	"slices"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/session"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/lists"
)

// partedProjects are the two sides of a split. Each lesson is by now with the side that met it last.
type partedProjects struct {
	old, own *db.Project
	leaving  db.Checkout
}

// sideOf returns the project that a recorded folder now belongs to.
func (p partedProjects) sideOf(folder string) *db.Project {
	if holds(p.leaving, folder) {
		return p.own
	}
	return p.old
}

// shareLessons gives each side its own copy of the lessons that it has met and the other has got.
func (p partedProjects) shareLessons(tx *db.Tx) error {
	for _, sides := range [][2]*db.Project{{p.old, p.own}, {p.own, p.old}} {
		without := sides[0]
		holder := sides[1]
		met, err := lessonsMetIn(&tx.Reader, without)
		if err != nil {
			return err
		}

		for id, times := range met {
			lesson, err := db.Get[*db.Lesson](&tx.Reader, id)
			if errors.Is(err, db.ErrNotFound) {
				continue
			}
			if err != nil {
				return err
			}
			if lesson.ProjectID != holder.ID {
				continue
			}
			if err := p.share(tx, lesson, without, times); err != nil {
				return err
			}
		}
	}
	return nil
}

// lessonsMetIn counts the failures of a project's sessions by lesson.
func lessonsMetIn(r *db.Reader, project *db.Project) (map[string]int, error) {
	sessions, err := db.List[*db.Session](r, db.Filter{Project: project.ID})
	if err != nil {
		return nil, err
	}

	met := map[string]int{}
	for _, recorded := range sessions {
		times, err := session.TimesMet(r, recorded.ID)
		if err != nil {
			return nil, err
		}
		for _, id := range recorded.LinkedFailures {
			met[id] += max(times[id], 1)
		}
	}
	return met, nil
}

// share copies a lesson to the side that has met it so many times, and leaves the repair where it was made.
func (p partedProjects) share(tx *db.Tx, lesson *db.Lesson, to *db.Project, times int) error {
	repairedIn, err := p.repairedIn(&tx.Reader, lesson)
	if err != nil {
		return err
	}

	// The output is that of the other side's failure.
	copied := audience.Audience{Circle: audience.PersonalRemote}.Lesson(withoutRepair(lesson))
	if copied.ID, err = memory.NewID(tx, db.KindLesson, "", failure.LessonPrefix); err != nil {
		return err
	}
	copied.ProjectID = to.ID
	copied.Project = to.Name
	copied.Evidence.Cwd = to.Root
	copied.Fingerprint = ""
	copied.Occurrences = times
	copied.Answered = 0
	copied.FlakyPasses = 0
	if repairedIn == to.ID {
		copied.Repair = lesson.Repair
		copied.FixRecipe = lesson.FixRecipe
	}

	if repairedIn != lesson.ProjectID {
		lesson = withoutRepair(lesson)
	}
	lesson.Occurrences = max(lesson.Occurrences-times, 1)
	lesson.UpdatedAt = tx.Now()
	if err := tx.Put(copied); err != nil {
		return err
	}

	// A remedy is made from the encounters, so each side keeps only its own.
	isTheirs := func(folder string) bool { return p.sideOf(folder) == to }
	if err := tx.MoveEncounters(lesson.ID, copied.ID, isTheirs); err != nil {
		return err
	}
	return kernel.Revise(tx, "split", lesson, copied.ID) // the history keeps the repair
}

// repairedIn returns the id of the side in which the command ran just before its repair was noted.
// It is "" if that cannot be told.
func (p partedProjects) repairedIn(r *db.Reader, lesson *db.Lesson) (string, error) {
	if lesson.Repair == nil {
		return "", nil
	}

	// A remedy that both sides' sessions have shaped is left to neither. It is made anew at the next recovery.
	encounters, err := r.Encounters(lesson.ID, 0)
	if err != nil {
		return "", err
	}
	var sides []string
	for _, encounter := range encounters {
		if encounter.Recovery != nil {
			sides = lists.Distinct(sides, []string{p.sideOf(encounter.Folder).ID})
		}
	}
	if len(sides) == 1 {
		return sides[0], nil
	}
	if len(sides) > 1 {
		return "", nil
	}

	const longestHook = time.Minute
	at := lesson.Repair.At
	runs, err := db.List[*db.Observation](r, db.Filter{
		Type: "command_run", Since: db.TimeOf(at.UTC().Add(-longestHook)), Until: at + 1, Newest: true,
	})
	for _, run := range runs {
		isOurs := run.ProjectID == p.old.ID || run.ProjectID == p.own.ID
		if isOurs && cmdline.Parse(run.Command, run.Cwd).Core == lesson.Evidence.Command {
			return p.sideOf(run.Cwd).ID, err
		}
	}
	return "", err
}

// withoutRepair returns a copy of a lesson without its repair, and all that it repeats of that.
func withoutRepair(l *db.Lesson) *db.Lesson {
	bare := *l
	if l.Repair == nil {
		return &bare
	}

	bare.Repair = nil
	bare.Files = nil
	bare.Evidence.FilesTouched = nil
	bare.FixRecipe = slices.DeleteFunc(slices.Clone(l.FixRecipe), db.IsObservedFix)
	return &bare
}
