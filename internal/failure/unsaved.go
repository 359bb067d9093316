package failure

import (
	"context"
	"errors"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/session/journal"
)

// isLocked reports whether an error says only that the store cannot be written yet.
func isLocked(err error) bool {
	return errors.Is(err, db.ErrBusy) || errors.Is(err, db.ErrNeedsUpgrade)
}

// saveLater notes a failure in the journal, from which it is saved once the store is free.
func saveLater(call *session.Call, entry session.JournalEntry, f Occurrence, dir string) {
	entry.Unsaved = &session.UnsavedFailure{Dir: dir, Command: f.Command, Log: f.read.Excerpt, Encounter: f.encounter}
	call.Observe(entry)
}

// saveUnsaved captures the failures that wait in the session's journal, and reports false if the store is still locked.
func saveUnsaved(call *session.Call, k *kernel.Kernel) bool {
	return call.Journal == nil || call.OK(SaveWaiting(call.Ctx, k, call.State,
		journal.Entries[session.JournalEntry](call.Journal)))
}

// SaveWaiting captures the failures among a journal's entries, and sets each entry's lesson. It fails only if the
// store is locked: a failure that cannot be saved for another reason must not hold up the whole journal.
func SaveWaiting(ctx context.Context, k *kernel.Kernel, session *session.State, entries []session.JournalEntry) error {
	for i := range entries {
		entry := &entries[i]
		if entry.Unsaved == nil || session.Excluded {
			continue
		}

		var err error
		entry.Lesson, err = saveOnce(ctx, k, session, *entry)
		if errors.Is(err, db.ErrBusy) {
			return err
		}
	}
	return nil
}

// saveOnce returns the id of a failure's lesson. The audit table tells whether it has been counted already.
func saveOnce(
	ctx context.Context,
	k *kernel.Kernel,
	session *session.State,
	entry session.JournalEntry,
) (id string, err error) {
	f := Occurrence{
		Log:      entry.Unsaved.Log,
		Command:  entry.Unsaved.Command,
		ExitCode: entry.ExitCode,
		Agent:    string(session.Host),

		encounter: entry.Unsaved.Encounter,
	}
	if err := checkFailure(k, &f); err != nil {
		return "", err
	}
	lesson := NewLesson(f)

	err = k.WriteAt(ctx, entry.Unsaved.Dir, false, func(tx *db.Tx, here kernel.Workspace) error {
		if excluded, err := tx.IsExcluded(session.ID); err != nil || excluded {
			return err
		}

		earlier, err := tx.Decisions(entry.ID)
		if err != nil {
			return err
		}
		if len(earlier) > 0 {
			id = earlier[0].Detail
			return nil
		}

		captured, err := saveFailure(k, tx, here, lesson, f)
		if err != nil {
			return err
		}
		id = captured.ID
		return tx.Audit(db.Decision{Action: "capture-later", Kind: db.KindObservation, RecordID: entry.ID, Detail: id})
	})
	return id, err
}
