package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/cmdline"
	"agent-kernel/internal/journal"
	"agent-kernel/internal/manifest"
)

const (
	// workObservations is how many of a session's latest observations are read.
	workObservations = 500
	// How many sessions are looked at to find one, and how much of each kind an account names.
	recentSessions, maxFailing, maxPassed = 10, 3, 5
)

// sessionWork is what a session's record says of its work. The zero value is that of no session.
type sessionWork struct {
	session *db.Session
	// lastRequest is empty if it is the task.
	task, lastRequest, lastReply string
	// These have the latest first.
	edited       []string
	failing      []*db.Lesson
	observations []*db.Observation
}

// workOf reads a session. unsaved are its observations that the store does not have yet, oldest first.
func workOf(r *db.Reader, session *db.Session, unsaved []*db.Observation) (w sessionWork, err error) {
	if excluded, err := r.IsExcluded(session.ID); err != nil || excluded {
		return w, err
	}

	first, err := db.List[*db.Observation](r, db.Filter{Session: session.ID, Type: "user_prompt", Limit: 1})
	if err != nil {
		return w, err
	}
	if w.observations, err = db.List[*db.Observation](r, db.Filter{Session: session.ID, Newest: true, Limit: workObservations}); err != nil {
		return w, err
	}
	slices.Reverse(unsaved)
	w.session, w.observations = session, slices.Concat(unsaved, w.observations)
	for _, o := range w.observations {
		switch o.Type {
		case "user_prompt":
			w.task, w.lastRequest = o.Text, cmp.Or(w.lastRequest, o.Text)
		case "session_summary":
			w.lastReply = cmp.Or(w.lastReply, o.Text)
		case "file_edit":
			w.edited = append(w.edited, o.Files...)
		}
	}
	if w.edited = union(w.edited); len(first) > 0 {
		w.task = first[0].Text
	}
	if w.lastRequest == w.task {
		w.lastRequest = ""
	}
	lessons, err := lessonsOf(r, session)
	for _, lesson := range slices.Backward(lessons) {
		if lesson.PassedAt < lesson.LastSeenAt && len(w.failing) < maxFailing && !cmdline.IsOneOff(lesson.Evidence.Command) {
			w.failing = append(w.failing, lesson)
		}
	}
	return w, err
}

// written returns the files that the session wrote, with an editing tool or a shell redirection, as seen from root.
func (w sessionWork) written(root string) []string {
	written := slices.Clone(w.edited)
	for _, o := range w.observations {
		ranIn := Workspace{Dir: realPath(o.Cwd), Root: root}
		written = append(written, ranIn.Paths(cmdline.Writes(o.Command))...)
	}
	return written
}

// lessonsOf returns a session's latest lessons, oldest first.
func lessonsOf(r *db.Reader, session *db.Session) (lessons []*db.Lesson, err error) {
	for _, id := range lastOf(session.LinkedFailures, 50) {
		if lesson, err := db.Get[*db.Lesson](r, id); err == nil {
			lessons = append(lessons, lesson)
		} else if !errors.Is(err, db.ErrNotFound) {
			return nil, err
		}
	}
	return lessons, nil
}

func describeFailing(lesson *db.Lesson) string {
	return fmt.Sprintf("`%s`: %s [%s]", flat(lesson.Evidence.Command, 100), flat(Headline(lesson), 160), flat(lesson.ID, 200))
}

// sessionsIn returns the latest sessions that ran in this checkout, and not in another worktree of the project.
func sessionsIn(r *db.Reader, here Workspace) ([]*db.Session, error) {
	sessions, err := r.LatestSessions(here.ProjectID(), here.Dir, recentSessions)
	root := siteOf(here.Dir).checkout.Root
	return slices.DeleteFunc(sessions, func(s *db.Session) bool { return here.Root != "" && siteOf(s.Cwd).checkout.Root != root }), err
}

// currentWork reads the named session, or else the one that was last active here. Its journal counts too, since an
// agent asks in the middle of a turn, and perhaps from a sandbox in which nothing can be saved.
func (k *Kernel) currentWork(r *db.Reader, here Workspace, id string) (w sessionWork, err error) {
	var session *db.Session
	if id != "" {
		session, err = find[*db.Session](r, id)
	} else {
		session, err = k.lastActive(r, here)
	}
	if session == nil || err != nil {
		return w, err
	}
	var unsaved []*db.Observation
	for _, entry := range journal.Peek[journalEntry](filepath.Join(sessionJournals(k.options.Home), filepath.Base(session.ID))) {
		unsaved, session.LinkedFailures = append(unsaved, entry.observation(session, here)), union(session.LinkedFailures, []string{entry.Lesson})
	}
	return workOf(r, session, unsaved)
}

func (k *Kernel) lastActive(r *db.Reader, here Workspace) (last *db.Session, err error) {
	sessions, err := sessionsIn(r, here)
	journalled := map[string]db.Time{}
	for _, j := range journal.List(sessionJournals(k.options.Home)) {
		journalled[filepath.Base(j.Dir)] = db.TimeOf(j.ChangedAt)
	}
	latest := db.TimeOf(k.options.now().Add(-handoffAge))
	for _, session := range sessions {
		if active := max(session.UpdatedAt, journalled[session.ID]); active > latest {
			last, latest = session, active
		}
	}
	return last, err
}

// fill adds the work to a draft, after what its author has said.
func (w sessionWork) fill(d *manifest.Draft) {
	if w.session == nil {
		return
	}
	d.Identity.Session, d.Goal, d.Edited = w.session.ID, cmp.Or(d.Goal, flat(w.task, 1000)), w.edited
	if len(w.edited) > 0 {
		d.Done = append(d.Done, manifest.Step{Step: "Edited " + flat(someOf(w.edited, 10), 600), Evidence: "recorded by " + flat(w.session.AgentID, 40)})
	}
	d.Done = append(d.Done, w.passed()...)
	for _, lesson := range w.failing {
		d.Pending = append(d.Pending, "Fix "+describeFailing(lesson))
	}
	var position []string
	if w.lastRequest != "" {
		position = append(position, "Last request: "+flat(w.lastRequest, 400))
	}
	if w.lastReply != "" {
		position = append(position, "Last reply: "+flat(w.lastReply, 400))
	}
	d.Position = strings.Join(position, " ")
}

// passed returns the commands, other than those that only look, whose last run is known to have passed.
func (w sessionWork) passed() (steps []manifest.Step) {
	seen, since := map[string]bool{"": true}, ""
	for _, o := range w.observations {
		if o.Type == "file_edit" {
			since = ", but files were edited after it"
		} else if o.Type != "command_run" && o.Type != "command_failure" || len(steps) == maxPassed {
			continue
		}
		line := cmdline.Parse(o.Command, o.Cwd)
		acts := slices.ContainsFunc(line.Steps, func(step cmdline.Step) bool { return !step.Viewer })
		if !seen[line.Core] && acts && !line.Hidden && o.Type == "command_run" && o.ExitCode != nil && *o.ExitCode == 0 {
			steps = append(steps, manifest.Step{Step: "Ran `" + flat(line.Core, 160) + "`", Evidence: "exit 0" + since})
		}
		seen[line.Core] = true
	}
	slices.Reverse(steps)
	return steps
}

// learned returns the session's lessons, and the project's proposals since it began.
func (w sessionWork) learned(r *db.Reader, here Workspace) (learned []manifest.Mutation, err error) {
	if w.session == nil {
		return nil, nil
	}
	lessons, err := lessonsOf(r, w.session)
	if err != nil {
		return nil, err
	}

	// A retrospective is a file in the repository.
	team := audience.Audience{Circle: audience.Team}
	for _, lesson := range audience.Filter(team, lessons) {
		m := manifest.Mutation{Op: "create", Type: "learning", Path: lesson.ID, Reason: flat(Headline(lesson), 300),
			Evidence: flat(strings.Join(lesson.FixRecipe, " "), 400), Reinforced: lesson.Occurrences, Status: "applied"}
		if lesson.FirstSeenAt < w.session.StartedAt {
			m.Op = "modify"
		}
		if m.Evidence == "" {
			m.Status = "scaffolded" // it has no fix yet
		}
		learned = append(learned, m)
	}
	proposals, err := db.List[*db.Proposal](r, db.Filter{InScope: true, ScopeProject: here.ProjectID(), Since: w.session.StartedAt, Limit: 50})
	for _, p := range proposals {
		m := manifest.Mutation{Op: "create", Type: "learning", Path: p.ID, Reason: "See `agent-kernel memory show " + p.ID + "`.", Status: "proposed"}
		if memory, err := db.Get[*db.Memory](r, p.ID); err == nil && team.Allows(memory) {
			shown := team.View(memory).(*db.Memory)
			m.Reason = flat(shown.Text, 300)
			m.Evidence = flat(shown.Reason, 400)
		}
		if p.LessonID != "" {
			m.Op = "promote"
		}
		switch p.Status {
		case db.StatusApproved:
			m.Status = "applied"
		case db.StatusRejected:
			m.Status = "rejected"
		}
		learned = append(learned, m)
	}
	return learned, err
}
