package failure

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/failure/learn"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/redact"
)

// PastSession is what an agent did in a session that no hook saw.
type PastSession struct {
	// ID is the one that the hooks would have given it.
	ID, Agent string
	// Where is the folder that it ran in, with its project.
	Where   kernel.Workspace
	Actions []PastAction
}

// PastAction is a command or an edit. Its texts may still hold secrets.
type PastAction struct {
	At db.Time

	Command, Output string
	// Dir is where the command started, if that is not the session's folder.
	Dir      string
	ExitCode int

	// File is set for an edit, which put New in the place of Old. With IsWhole, New is all of the file.
	File, Old, New string
	IsWhole        bool
}

// pastFailure is a mistake of a past session, with its first occurrence.
type pastFailure struct {
	latest     *learn.Failure
	occurrence Occurrence
}

// replay shows a learner a past session. The files of that time are gone, so it keeps what the session wrote.
type replay struct {
	ctx      context.Context
	session  PastSession
	secrets  redact.Patterns
	trail    learn.Trail
	contents map[string]string
	mayKeep  map[string]bool
	failures []*pastFailure
}

// LearnFromPast learns from a session as the hooks would have. Doing so again counts nothing twice.
func LearnFromPast(ctx context.Context, k *kernel.Kernel, past PastSession) error {
	r := &replay{
		ctx:      ctx,
		session:  past,
		secrets:  k.SecretsIn(past.Where.Dir),
		contents: map[string]string{},
		mayKeep:  map[string]bool{},
	}
	for _, action := range past.Actions {
		if action.File != "" {
			r.edit(action)
		} else {
			r.run(action)
		}
	}

	for _, failure := range r.failures {
		// What belonged to a task that is long over is of no use now.
		if failure.latest.IsOrdinary && failure.latest.Recovery == nil {
			continue
		}
		if err := r.save(k, failure); err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) clean(text string) string {
	text, _ = redact.StorableWith(r.secrets, text)
	return text
}

func (r *replay) absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return fspath.Real(path)
	}
	return filepath.Join(dir, path)
}

func (r *replay) edit(action PastAction) {
	file := r.absolute(r.session.Where.Dir, r.clean(action.File))
	before, isKnown := r.contents[file]
	edit := learn.Edit{File: file, Before: r.clean(action.Old), After: r.clean(action.New)}

	if action.IsWhole {
		edit.Before = before
		edit.Created = !isKnown && !r.isTracked(file)
		r.contents[file] = edit.After
	}

	// Without the earlier text of a whole file, what changed in it is not known.
	isUnknown := action.IsWhole && !isKnown && !edit.Created
	if r.trail.IsWatching(file) && (isUnknown || !r.mayKeepContent(file, edit.Created)) {
		edit.Before = ""
		edit.After = ""
	}
	r.trail.Edited(edit)
}

func (r *replay) isTracked(file string) bool {
	root := r.session.Where.Root
	return fspath.Within(root, file) && fspath.Exists(file) &&
		len(worktree.Tracked(r.ctx, root, []string{r.session.Where.Path(file)})) > 0
}

func (r *replay) mayKeepContent(file string, isCreated bool) bool {
	if _, isKnown := r.mayKeep[file]; !isKnown {
		r.mayKeep[file] = mayKeepContent(r.ctx, r.session.Where.Dir, file, isCreated || r.trail.Owns(file))
	}
	return r.mayKeep[file]
}

func (r *replay) run(action PastAction) {
	command := r.clean(cmdline.Withhold(action.Command, worktree.Sensitive))
	line := cmdline.Parse(command, r.absolute(r.session.Where.Dir, action.Dir))
	if mayWrite(command) {
		r.write(command, line.Dir)
	}

	result := line.Judge(&action.ExitCode, action.Output)
	if result.Outcome != cmdline.Failed {
		r.trail.Ran(learn.Run{Line: line, Outcome: result.Outcome, Output: result.Output})
		return
	}

	log := errorlog.Read(r.secrets, result.Output)
	failure := r.trail.Ran(learn.Run{Line: line, Outcome: cmdline.Failed, Output: log.Excerpt, Report: log.Report})
	i := slices.IndexFunc(r.failures, func(known *pastFailure) bool { return known.latest.Key == failure.Key })
	if i >= 0 {
		r.failures[i].latest = failure
		return
	}

	r.failures = append(r.failures, &pastFailure{failure, Occurrence{
		read:      &log,
		Command:   line.Core,
		ExitCode:  result.ExitCode,
		Agent:     r.session.Agent,
		encounter: db.Encounter{SessionID: r.session.ID, Mistake: failure.Key, At: action.At},
	}})
}

// write shows the learner the files that a command writes, with their text where the command spells it out.
func (r *replay) write(command, dir string) {
	var spelled []string
	for _, file := range cmdline.SpelledFiles(command) {
		path := r.absolute(dir, file.Path)
		spelled = append(spelled, path)
		r.edit(PastAction{File: path, New: file.Text, IsWhole: !file.Appends})
	}

	for _, file := range filesWrittenBy(command, dir) {
		_, isKnown := r.contents[file]
		if !slices.Contains(spelled, file) && (isKnown || fspath.Exists(file)) {
			r.trail.Edited(learn.Edit{File: file})
		}
	}
}

func (r *replay) save(k *kernel.Kernel, failure *pastFailure) error {
	f := failure.occurrence
	if checkFailure(k, &f) != nil {
		return nil //nolint:nilerr // a failure that cannot be a lesson must not hold up the others
	}
	f.encounter.Times = failure.latest.Times

	var lesson *db.Lesson
	err := k.Write(r.ctx, func(tx *db.Tx) error {
		if excluded, err := tx.IsExcluded(r.session.ID); err != nil || excluded {
			return err
		}

		stored, isKnown, err := encounterOf(&tx.Reader, r.session.ID, f.encounter.Mistake)
		if err != nil || (isKnown && stored.Recovery != nil && failure.latest.Recovery == nil) {
			return err // a subagent's transcript must not undo what its parent's has shown
		}
		if !isKnown {
			if _, err := saveFailure(k, tx, r.session.Where, NewLesson(f), f); err != nil {
				return err
			}
			if stored, _, err = encounterOf(&tx.Reader, r.session.ID, f.encounter.Mistake); err != nil {
				return err
			}
		}

		tx.Actor = r.session.Agent
		lesson, err = settleIn(tx, r.session.Where, stored, failure.latest, f.encounter.At)
		return err
	})
	if errors.Is(err, db.ErrNotFound) {
		return nil // its lesson is gone
	}
	if err != nil || lesson == nil {
		return err
	}
	return proposeIfProven(r.ctx, k, lesson)
}
