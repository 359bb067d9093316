package session

import (
	"encoding/json"
	"errors"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
)

// TimesMet counts a session's recorded failures by lesson.
func TimesMet(r *db.Reader, sessionID string) (map[string]int, error) {
	failures, err := db.List[*db.Observation](r, db.Filter{Session: sessionID, Type: "command_failure"})

	times := map[string]int{}
	for _, failure := range failures {
		var about struct{ LessonID string }
		if json.Unmarshal(failure.Metadata, &about) == nil {
			times[about.LessonID]++
		}
	}
	return times, err
}

// eraseLearnt takes back what was learnt from a session, also from one that is known by its transcript alone.
// A lesson that it made and no other has met is purged. Any other loses a remedy that its recovery went into.
func eraseLearnt(tx *db.Tx, sessionID string) error {
	encounters, err := tx.EncountersOf(sessionID)
	if err != nil {
		return err
	}

	for _, encounter := range encounters {
		lesson, err := db.Get[*db.Lesson](&tx.Reader, encounter.LessonID)
		if errors.Is(err, db.ErrNotFound) {
			continue
		}
		if err != nil {
			return err
		}

		switch {
		case encounter.Founded && lesson.Occurrences <= encounter.Times:
			err = purgeLesson(tx, lesson.ID)
		case encounter.Recovery != nil && lesson.Repair != nil:
			err = eraseRemedy(tx, lesson)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eraseRemedy removes a remedy, which quotes one of its recoveries. The next recovery makes it anew from the others.
func eraseRemedy(tx *db.Tx, lesson *db.Lesson) error {
	lesson.SetRepair(nil)
	lesson.UpdatedAt = tx.Now()
	if err := tx.Put(lesson); err != nil {
		return err
	}
	return tx.EraseHistory(db.KindLesson, lesson.ID)
}

func purgeLesson(tx *db.Tx, id string) error {
	if _, err := tx.Erase(db.KindLesson, id); err != nil {
		return err
	}
	return tx.Purge(db.KindLesson, id)
}

// PurgeOwnLessons purges the lessons that only one session has met, and its part in the remedies of others.
// It needs the session's observations and encounters.
func PurgeOwnLessons(tx *db.Tx, sessionID string) error {
	if err := eraseLearnt(tx, sessionID); err != nil {
		return err
	}

	session, err := db.Get[*db.Session](&tx.Reader, sessionID)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	times, err := TimesMet(&tx.Reader, sessionID)
	if err != nil {
		return err
	}

	for _, id := range session.LinkedFailures {
		lesson, err := db.Get[*db.Lesson](&tx.Reader, id)
		if errors.Is(err, db.ErrNotFound) {
			continue
		}
		if err != nil {
			return err
		}

		// The session met it at least once, even if its observations have been pruned.
		if lesson.Occurrences > max(times[id], 1) {
			continue
		}
		if err := purgeLesson(tx, id); err != nil {
			return err
		}
	}
	return nil
}

// IsExcluded also asks the store, since a session may be forgotten in the middle of a turn.
func (call *Call) IsExcluded() bool {
	if k := call.Kernel(); k != nil && !call.State.Excluded {
		excluded, err := kernel.View(call.Ctx, k, func(r *db.Reader) (bool, error) {
			return r.IsExcluded(call.State.ID)
		})
		call.State.Excluded = call.OK(err) && excluded
	}
	return call.State.Excluded
}
