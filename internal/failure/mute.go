package failure

import (
	"context"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
)

const actionMute = "mute"

// Mute stops hooks from telling a lesson, as rejecting its proposal does, or lets them again. A search still finds it.
func Mute(ctx context.Context, k *kernel.Kernel, id string, isMuted bool) (lesson *db.Lesson, err error) {
	err = k.Write(ctx, func(tx *db.Tx) error {
		if lesson, err = findLesson(&tx.Reader, id); err != nil || isSetAside(lesson) == isMuted {
			return err
		}

		status, action := db.StatusRejected, actionMute
		if !isMuted {
			action = "unmute"
			if status, err = unmutedStatus(&tx.Reader, lesson.ID); err != nil {
				return err
			}
		}

		lesson.Status = status
		lesson.Version = max(lesson.Version, 1) + 1
		lesson.UpdatedAt = tx.Now()
		return kernel.Revise(tx, action, lesson, "")
	})
	if err != nil {
		return nil, err
	}
	return kernel.OneShownToCaller(ctx, k, lesson)
}

// unmutedStatus returns the status that a lesson had when it was muted. If its proposal has been rejected, nothing
// waits or holds for it any more, and it is merely captured.
func unmutedStatus(r *db.Reader, id string) (string, error) {
	history, err := r.History(db.KindLesson, id)
	if err != nil {
		return "", err
	}

	for _, revision := range slices.Backward(history) {
		switch revision.Action {
		case actionMute:
			return revision.Record.(*db.Lesson).Status, nil
		case memory.ActionDecide:
			return db.StatusCaptured, nil
		}
	}
	return db.StatusCaptured, nil
}
