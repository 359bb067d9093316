package kernel

import (
	"context"
	"errors"

	"agent-kernel/db"
	"agent-kernel/internal/cmdline"
	"agent-kernel/internal/journal"
)

// unsavedFailure is a failure that met a locked store. It waits in its session's journal, free of secrets.
type unsavedFailure struct{ Dir, Command, Log string }

// isLocked reports whether an error says only that the store cannot be written yet.
func isLocked(err error) bool {
	return errors.Is(err, db.ErrBusy) || errors.Is(err, db.ErrNeedsUpgrade)
}

// saveLater notes a failure in the journal. It returns the lesson that the failure will become or be counted on,
// so that its fix can be watched for meanwhile.
func (h *hookRun) saveLater(entry journalEntry, f Failure, dir string) *db.Lesson {
	lesson := newLesson(f)
	lesson.ID = lessonPrefix + "_" + h.now.UTC().Format("20060102150405") + "_" + digest(h.state.ID + h.now.String() + f.Command + f.read.Excerpt)[:6]

	if h.opened != nil {
		known, err := h.opened.seenFrom(dir).lessonRepeatedBy(h.ctx, lesson, f)
		if h.ok(err) && known != nil {
			lesson = known
		}
	}

	entry.Lesson, entry.Unsaved = lesson.ID, &unsavedFailure{Dir: dir, Command: f.Command, Log: f.read.Excerpt}
	h.observe(entry)
	return lesson
}

// watchUnsaved starts to watch for what fixes a failure whose lesson is still to be saved. known is the lesson that answered it, or nil.
func (h *hookRun) watchUnsaved(lesson, known *db.Lesson, line cmdline.Line, startedAt db.Time) {
	open := openFailure{Key: commandKey(line.Core, line.Dir), Lesson: lesson.ID, Headline: flat(Headline(lesson), 200), Model: h.model()}
	if known != nil {
		open.AnsweredBy = known.ID
	}
	h.watching(line.Dir, true, func(w *watch) { h.watchFailure(w, open, line, startedAt) })
}

// lessonRepeatedBy returns the lesson that a new one would be counted on, or nil. It needs no write.
func (k *Kernel) lessonRepeatedBy(ctx context.Context, lesson *db.Lesson, f Failure) (*db.Lesson, error) {
	here, err := k.Workspace(ctx)
	if err != nil {
		return nil, err
	}
	place(lesson, f, here)
	return view(ctx, k, func(r *db.Reader) (*db.Lesson, error) { return knownLesson(r, lesson, f) })
}

// saveUnsaved captures the failures that wait in the session's journal, and reports false if the store is still locked.
func (h *hookRun) saveUnsaved(k *Kernel) bool {
	return h.journal == nil || h.ok(captureUnsaved(h.ctx, k, h.state, journal.Entries[journalEntry](h.journal)))
}

// captureUnsaved captures the failures among a journal's entries, and sets each entry's lesson. It fails only if the
// store is locked: a failure that cannot be saved for another reason must not hold up the whole journal.
func captureUnsaved(ctx context.Context, k *Kernel, session *hookSession, entries []journalEntry) error {
	for i := range entries {
		entry := &entries[i]
		if entry.Unsaved == nil || session.Excluded {
			continue
		}

		var err error
		if entry.Lesson, err = k.captureOnce(ctx, session, *entry); errors.Is(err, db.ErrBusy) {
			return err
		}
	}
	return nil
}

// captureOnce returns the id of a failure's lesson. The audit table tells whether it has been counted already.
func (k *Kernel) captureOnce(ctx context.Context, session *hookSession, entry journalEntry) (id string, err error) {
	f := Failure{Log: entry.Unsaved.Log, Command: entry.Unsaved.Command, ExitCode: entry.ExitCode, Agent: string(session.Host)}
	if err := k.checkFailure(&f); err != nil {
		return "", err
	}
	f.ID = entry.Lesson
	lesson := newLesson(f)

	err = k.writeAt(ctx, entry.Unsaved.Dir, false, func(tx *db.Tx, here Workspace) error {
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
		captured, err := k.saveFailure(tx, here, lesson, f)
		if err != nil {
			return err
		}
		id = captured.ID
		return tx.Audit(db.Decision{Action: "capture-later", Kind: db.KindObservation, RecordID: entry.ID, Detail: id})
	})
	return id, err
}
