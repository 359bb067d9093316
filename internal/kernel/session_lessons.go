package kernel

import (
	"encoding/json"
	"errors"

	"agent-kernel/db"
)

// timesMet counts a session's recorded failures by lesson.
func timesMet(r *db.Reader, sessionID string) (map[string]int, error) {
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

// purgeOwnLessons purges the lessons that only one session has met. It needs the session's observations.
func purgeOwnLessons(tx *db.Tx, sessionID string) error {
	session, err := db.Get[*db.Session](&tx.Reader, sessionID)
	if errors.Is(err, db.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	times, err := timesMet(&tx.Reader, sessionID)
	if err != nil {
		return err
	}

	for _, id := range session.LinkedFailures {
		lesson, err := db.Get[*db.Lesson](&tx.Reader, id)
		if errors.Is(err, db.ErrNotFound) {
			continue
		} else if err != nil {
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

// isExcluded also asks the store, since a session may be forgotten in the middle of a turn.
func (h *hookRun) isExcluded() bool {
	if k := h.kernel(); k != nil && !h.state.Excluded {
		excluded, err := view(h.ctx, k, func(r *db.Reader) (bool, error) { return r.IsExcluded(h.state.ID) })
		h.state.Excluded = h.ok(err) && excluded
	}
	return h.state.Excluded
}

// answerOnly tells an excluded session the known fix of its failure, and saves no lesson.
func (h *hookRun) answerOnly(dir string, log FailureLog) *db.Lesson {
	k := h.kernel()
	if k == nil {
		return nil
	}

	known := h.knownAnswer(k.seenFrom(dir), Captured{}, log)
	if known != nil {
		h.markShown(known.ID)
	}
	return known
}
