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

// PurgeOwnLessons purges the lessons that only one session has met. It needs the session's observations.
func PurgeOwnLessons(tx *db.Tx, sessionID string) error {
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
		if _, err := tx.Erase(db.KindLesson, id); err != nil {
			return err
		}
		if err := tx.Purge(db.KindLesson, id); err != nil {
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
