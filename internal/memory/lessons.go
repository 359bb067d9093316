package memory

import (
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
)

// LessonReason starts the reason of a proposal that was made from a lesson, and the lesson's id follows. In a
// proposal of the npm tool, nothing else links the two.
const LessonReason = "Captured from failure lesson "

// markProposed notes on lessons that they were proposed. The audit table links the proposal to them.
func markProposed(tx *db.Tx, proposal *db.Proposal, lessonIDs []string) error {
	for _, id := range lessonIDs {
		lesson, err := db.Get[*db.Lesson](&tx.Reader, id)
		if err != nil {
			return err
		}
		if lesson.Status != db.StatusApproved {
			lesson.Status = db.StatusProposed
		}

		lesson.ProposedAt = tx.Now()
		lesson.ProposedMemoryType = proposal.Type
		lesson.UpdatedAt = tx.Now()
		if err := tx.Put(lesson); err != nil {
			return err
		}
		if err := kernel.Audit(tx, actionPromote, proposal, id); err != nil {
			return err
		}
	}
	return nil
}

const actionPromote = "promote"

// ActionDecide marks, in a lesson's history, that its proposal was approved, rejected or reopened.
const ActionDecide = "decide"

// markLessons gives a status to those of the lessons behind a proposal that have one of some others.
// Their history notes it, so that unmuting one does not bring back a status from before the decision.
func markLessons(tx *db.Tx, proposal *db.Proposal, status string, from ...string) error {
	decisions, err := tx.Decisions(proposal.ID)
	if err != nil {
		return err
	}

	ids := []string{proposal.LessonID}
	if named, found := strings.CutPrefix(proposal.Reason, LessonReason); found {
		ids = append(ids, strings.TrimSuffix(named, "."))
	}

	for _, d := range decisions {
		if d.Action == actionPromote {
			ids = append(ids, d.Detail)
		}
	}

	for _, id := range lists.Distinct(ids) {
		known, err := tx.Has(db.KindLesson, id)
		if err != nil {
			return err
		}
		if !known {
			continue
		}

		lesson, err := db.Get[*db.Lesson](&tx.Reader, id)
		if err != nil {
			return err
		}

		if slices.Contains(from, lesson.Status) {
			lesson.Status = status
			lesson.UpdatedAt = tx.Now()
			if err := tx.Revise(lesson, ActionDecide); err != nil {
				return err
			}
		}
	}

	return nil
}
