package session

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session/journal"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/lists"
)

const (
	// HandoffAge is how long a session or a manifest is worth mentioning to the next.
	HandoffAge = 14 * 24 * time.Hour
	// MaxHandoffBytes bounds the account of a session, and MaxResumeBytes that and the manifests together.
	// The rest of a start's room is left to the critical rules.
	MaxHandoffBytes, MaxResumeBytes = 3000, 5000
)

const (
	// workObservations is how many of a session's latest observations are read.
	workObservations = 500
	// How many sessions are looked at to find one, and how much of each kind an account names.
	recentSessions, maxFailing, MaxPassed = 10, 3, 5
)

// Work is what a session's record says of its work. The zero value is that of no session.
type Work struct {
	Session *db.Session
	// LastRequest is empty if it is the task.
	Task, LastRequest, LastReply string
	// These have the latest first.
	Edited       []string
	Failing      []*db.Lesson
	Observations []*db.Observation
}

// WorkOf reads a session. unsaved are its observations that the store does not have yet, oldest first.
func WorkOf(r *db.Reader, session *db.Session, unsaved []*db.Observation) (w Work, err error) {
	if excluded, err := r.IsExcluded(session.ID); err != nil || excluded {
		return w, err
	}

	first, err := db.List[*db.Observation](r, db.Filter{Session: session.ID, Type: "user_prompt", Limit: 1})
	if err != nil {
		return w, err
	}
	if w.Observations, err = db.List[*db.Observation](r, db.Filter{
		Session: session.ID,
		Newest:  true,
		Limit:   workObservations,
	}); err != nil {
		return w, err
	}
	slices.Reverse(unsaved)
	w.Session = session
	w.Observations = slices.Concat(unsaved, w.Observations)
	for _, o := range w.Observations {
		switch o.Type {
		case "user_prompt":
			w.Task = o.Text
			w.LastRequest = cmp.Or(w.LastRequest, o.Text)
		case "session_summary":
			w.LastReply = cmp.Or(w.LastReply, o.Text)
		case "file_edit":
			w.Edited = append(w.Edited, o.Files...)
		}
	}
	w.Edited = lists.Distinct(w.Edited)
	if len(first) > 0 {
		w.Task = first[0].Text
	}
	if w.LastRequest == w.Task {
		w.LastRequest = ""
	}

	w.Failing, err = openFailures(r, session)
	for _, lesson := range w.Failing {
		w.retitle(lesson)
	}
	return w, err
}

// retitle gives a lesson, which other sessions share, the command and the error that this session met.
func (w Work) retitle(lesson *db.Lesson) {
	for _, o := range w.Observations {
		if o.Type == "command_failure" && o.Text != "" && bytes.Contains(o.Metadata, []byte(lesson.ID)) {
			line := cmdline.Parse(o.Command, fspath.Real(o.Cwd))
			lesson.Evidence.Command = line.Core
			lesson.ErrorSignature = o.Text
			lesson.Symptoms = nil
			return
		}
	}
}

// openFailures returns the lessons of the failures that a session has not seen end, the latest first.
func openFailures(r *db.Reader, session *db.Session) (open []*db.Lesson, err error) {
	encounters, err := r.EncountersOf(session.ID)
	if err != nil {
		return nil, err
	}
	lessons, err := LessonsOf(r, session)

	for _, lesson := range slices.Backward(lessons) {
		// A lesson is shared by many sessions. Its own times serve only for a failure that no hook followed.
		isOpen := lesson.PassedAt < lesson.LastSeenAt
		for _, encounter := range encounters {
			if encounter.LessonID == lesson.ID {
				isOpen = !encounter.IsOver && lesson.PassedAt < encounter.At
			}
		}

		if isOpen && len(open) < maxFailing && !cmdline.IsOneOff(lesson.Evidence.Command) {
			open = append(open, lesson)
		}
	}
	return open, err
}

// Written returns the files that the session wrote, with an editing tool or a shell redirection, as seen from root.
func (w Work) Written(root string) []string {
	written := slices.Clone(w.Edited)
	for _, o := range w.Observations {
		ranIn := kernel.Workspace{Dir: fspath.Real(o.Cwd), Root: root}
		written = append(written, ranIn.Paths(cmdline.Writes(o.Command))...)
	}
	return written
}

// LessonsOf returns a session's latest lessons, oldest first.
func LessonsOf(r *db.Reader, session *db.Session) (lessons []*db.Lesson, err error) {
	for _, id := range lists.Last(session.LinkedFailures, 50) {
		if lesson, err := db.Get[*db.Lesson](r, id); err == nil {
			lessons = append(lessons, lesson)
		} else if !errors.Is(err, db.ErrNotFound) {
			return nil, err
		}
	}
	return lessons, nil
}

// SessionsIn returns the latest sessions that ran in this checkout, and not in another worktree of the project.
func SessionsIn(r *db.Reader, here kernel.Workspace) ([]*db.Session, error) {
	sessions, err := r.LatestSessions(here.ProjectID(), here.Dir, recentSessions)
	root := kernel.CheckoutAt(here.Dir).Repository.Root
	return slices.DeleteFunc(sessions, func(s *db.Session) bool {
		return here.Root != "" && kernel.CheckoutAt(s.Cwd).Repository.Root != root
	}), err
}

// CurrentWork reads the named session, or else the one that was last active here. Its journal counts too, since an
// agent asks in the middle of a turn, and perhaps from a sandbox in which nothing can be saved.
func CurrentWork(k *kernel.Kernel, r *db.Reader, here kernel.Workspace, id string) (w Work, err error) {
	var session *db.Session
	if id != "" {
		session, err = kernel.Find[*db.Session](r, id)
	} else {
		session, err = lastActive(k, r, here)
	}

	if session == nil || err != nil {
		return w, err
	}

	var unsaved []*db.Observation
	for _, entry := range journal.Peek[JournalEntry](filepath.Join(sessionJournals(k.Options.Home),
		filepath.Base(session.ID))) {
		if entry.Told != nil {
			continue
		}
		unsaved = append(unsaved, entry.observation(session, here))
		session.LinkedFailures = lists.Distinct(session.LinkedFailures, []string{entry.Lesson})
	}
	return WorkOf(r, session, unsaved)
}

func lastActive(k *kernel.Kernel, r *db.Reader, here kernel.Workspace) (last *db.Session, err error) {
	sessions, err := SessionsIn(r, here)
	journalled := map[string]db.Time{}
	for _, j := range journal.List(sessionJournals(k.Options.Home)) {
		journalled[filepath.Base(j.Dir)] = db.TimeOf(j.ChangedAt)
	}

	latest := db.TimeOf(k.Options.Clock().Add(-HandoffAge))
	for _, session := range sessions {
		if active := max(session.UpdatedAt, journalled[session.ID]); active > latest {
			last = session
			latest = active
		}
	}
	return last, err
}
