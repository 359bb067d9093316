package failure

import (
	"context"
	"errors"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/session/journal"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/visible"
)

// isLocked reports whether an error says only that the store cannot be written yet.
func isLocked(err error) bool {
	return errors.Is(err, db.ErrBusy) || errors.Is(err, db.ErrNeedsUpgrade)
}

// saveLater notes a failure in the journal. It returns the lesson that the failure will become or be counted on,
// so that its fix can be watched for meanwhile.
func saveLater(call *session.Call, entry session.JournalEntry, f Occurrence, dir string) *db.Lesson {
	lesson := NewLesson(f)
	lesson.ID = LessonPrefix + "_" + call.Now.UTC().Format("20060102150405") + "_" +
		kernel.Digest(call.State.ID + call.Now.String() + f.Command + f.read.Excerpt)[:6]

	if call.Opened != nil {
		known, err := lessonRepeatedBy(call.Ctx, call.Opened.SeenFrom(dir), lesson, f)
		if call.OK(err) && known != nil {
			lesson = known
		}
	}

	entry.Lesson = lesson.ID
	entry.Unsaved = &session.UnsavedFailure{Dir: dir, Command: f.Command, Log: f.read.Excerpt}
	call.Observe(entry)
	return lesson
}

// watchUnsaved starts to watch for what fixes a failure whose lesson is still to be saved. known is the lesson that
// answered it, or nil.
func watchUnsaved(call *session.Call, lesson, known *db.Lesson, line cmdline.Line, startedAt db.Time) {
	open := openFailure{
		Key:      commandKey(line.Core, line.Dir),
		Lesson:   lesson.ID,
		Headline: visible.OneLine(db.Headline(lesson), 200),
		Model:    model(call),
	}
	if known != nil {
		open.AnsweredBy = known.ID
	}

	watching(call, line.Dir, true, func(w *watch) { watchFailure(call, w, open, line, startedAt) })
}

// lessonRepeatedBy returns the lesson that a new one would be counted on, or nil. It needs no write.
func lessonRepeatedBy(ctx context.Context, k *kernel.Kernel, lesson *db.Lesson, f Occurrence) (*db.Lesson, error) {
	here, err := k.Workspace(ctx)
	if err != nil {
		return nil, err
	}
	place(lesson, f, here)
	return kernel.View(ctx, k, func(r *db.Reader) (*db.Lesson, error) { return KnownLesson(r, lesson, f) })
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
	}
	if err := checkFailure(k, &f); err != nil {
		return "", err
	}
	f.ID = entry.Lesson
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

		// This fails if the lesson was forgotten meanwhile, since its id is then not free.
		captured, err := saveFailure(k, tx, here, lesson, f)
		if err != nil {
			return err
		}
		id = captured.ID
		return tx.Audit(db.Decision{Action: "capture-later", Kind: db.KindObservation, RecordID: entry.ID, Detail: id})
	})
	return id, err
}
