package failure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
	"agent-kernel/search"
)

const (
	// justFailed is how long after a failure its command gets a warning. Later, the world may have changed by itself.
	justFailed = 30 * time.Minute
	// maxFixesBeforeCommand is how many lessons are shown for a command that has not failed yet.
	maxFixesBeforeCommand = 2
)

func repeatTopic(line cmdline.Line) string { return "repeat " + kernel.Digest(line.Core)[:12] }

func model(call *session.Call) string { return call.State.ID + "/" + call.Event.Subagent }

// offerFixes shows, once, the lessons of this project on a command that is about to run.
func offerFixes(call *session.Call, line cmdline.Line) {
	topic := "command " + commandKey(line.Core, line.Dir)
	if slices.Contains(call.Shown(), topic) {
		return
	}

	k := call.Kernel()
	if k == nil {
		return
	}

	commands := []string{call.Event.Tool.Command, line.Core}
	for _, step := range line.Steps {
		commands = append(commands, step.Text)
	}

	commands = slices.DeleteFunc(lists.Distinct(commands), func(command string) bool {
		return len(command) > 4*MaxLessonText
	})
	if known, err := kernel.View(call.Ctx, k, func(r *db.Reader) (bool, error) {
		return r.HasFixFor(commands)
	}); !call.OK(err) || !known {
		return
	}

	here, err := k.WorkspaceAt(call.Ctx, line.Dir)
	if !call.OK(err) {
		return
	}

	lessons, err := kernel.View(call.Ctx, k, func(r *db.Reader) ([]*db.Lesson, error) {
		return r.FixesFor(commands, here.ProjectID(), maxFixesBeforeCommand)
	})
	call.OK(err)
	for _, lesson := range audience.Filter(here.Audience(audience.Unasked), lessons) {
		if hasRemedy(lesson) && !slices.Contains(call.Shown(), lesson.ID) {
			call.Tell(lesson.ID, describeKnown("This command has failed before", lesson, briefDiff))
		}
		call.MarkShown(topic, lesson.ID)
	}
}

// beforeRetry notes the state in which a failing command runs again, and warns if that is the state in which it failed.
func beforeRetry(call *session.Call, w *watch, line cmdline.Line) {
	key := commandKey(line.Core, line.Dir)
	var now *snapshot
	var latest openFailure

	for i, f := range w.Open {
		if f.Key == key {
			if now == nil {
				now = new(w.mark(call.Now))
			}
			w.Open[i].Retry = now
			latest = f
		}
	}

	if now != nil && line.Prepared == 0 && latest.Model == model(call) &&
		call.Now.UTC().Sub(latest.Last.At.UTC()) < justFailed && w.changes(latest, latest.Last, *now) == nil {
		call.Tell(repeatTopic(line), fmt.Sprintf("`%s` just failed, and nothing has changed since, so expect the same error: %s\n"+
			"Change something before running it again.", visible.OneLine(line.Core, 120), latest.Headline))
	}
}

const knownTitle = "This error is known"

// failed captures a failure and starts to watch for what fixes it. It returns its lesson's id, and the lesson that
// answers it.
func failed(
	call *session.Call,
	line cmdline.Line,
	exitCode *int,
	log errorlog.Log,
	startedAt db.Time,
) (id string, known *db.Lesson) {
	call.UseLongTimeout()
	failure := Occurrence{read: &log, Command: line.Core, ExitCode: exitCode, Agent: string(call.Event.Host)}
	entry := session.JournalEntry{
		Type:     "command_failure",
		Command:  cmp.Or(call.Event.Tool.Command, line.Core),
		ExitCode: exitCode,
		Text:     log.Report.Headline(),
	}

	if call.IsExcluded() {
		call.Observe(entry) // for the gate's evidence
		return "", answerOnly(call, line.Dir, log)
	}

	k := call.Kernel()
	if k == nil {
		if isLocked(call.OpenErr) {
			watchUnsaved(call, saveLater(call, entry, failure, line.Dir), nil, line, startedAt)
		} else {
			call.Observe(entry)
		}
		return "", known
	}
	var captured Recorded
	_, err := kernel.View(call.Ctx, k, func(r *db.Reader) (*db.Agent, error) {
		return session.RecordingAgent(r, call.Event.Host)
	})
	if err == nil {
		captured, err = Record(call.Ctx, k.SeenFrom(line.Dir), failure)
	}
	if !call.OK(err) {
		captured = Recorded{}
	}
	known = knownAnswer(call, k.SeenFrom(line.Dir), captured, log)
	if known != nil {
		call.MarkShown(known.ID)
	}
	if isLocked(err) {
		watchUnsaved(call, saveLater(call, entry, failure, line.Dir), known, line, startedAt)
		return "", known
	}
	if captured.Lesson == nil {
		call.Observe(entry)
		return "", known
	}
	entry.Lesson = captured.ID
	call.Observe(entry)
	call.MarkShown("command " + commandKey(line.Core, line.Dir))
	open := openFailure{
		Key:      commandKey(line.Core, line.Dir),
		Lesson:   captured.ID,
		Headline: visible.OneLine(db.Headline(captured.Lesson), 200),
		Model:    model(call),
	}
	if known != nil {
		open.AnsweredBy = known.ID
		call.OK(changeLesson(call.Ctx, k, captured.ID, func(tx *db.Tx, l *db.Lesson) error {
			l.Answered++
			return tx.Put(l)
		}))
	}
	watching(call, line.Dir, true, func(w *watch) { watchFailure(call, w, open, line, startedAt) })
	call.Fold(k, 0)
	return captured.ID, known
}

func hasRemedy(l *db.Lesson) bool {
	return l != nil && (len(l.FixRecipe) > 0 || l.RootCause != "" || l.PreventionRule != "")
}

// knownAnswer returns the lesson that best answers a failure, or nil: its own, then one with its signature, then one
// that the engine takes for the same error. A fix beats a mere cause.
func knownAnswer(call *session.Call, k *kernel.Kernel, captured Recorded, log errorlog.Log) *db.Lesson {
	candidates := []*db.Lesson{captured.Lesson, captured.KnownFix}
	hasFix := func(l *db.Lesson) bool { return l != nil && len(l.FixRecipe) > 0 }
	if !slices.ContainsFunc(candidates, hasFix) && log.Excerpt != "" {
		same, err := sameErrors(call.Ctx, k, log)
		call.OK(err)
		candidates = append(candidates, same...)
	}

	for _, suits := range []func(*db.Lesson) bool{hasFix, hasRemedy} {
		if i := slices.IndexFunc(candidates, suits); i >= 0 {
			return candidates[i]
		}
	}
	return nil
}

// sameErrors returns the lessons that the engine takes for the same error, as a model may be shown them.
func sameErrors(ctx context.Context, k *kernel.Kernel, log errorlog.Log) ([]*db.Lesson, error) {
	here, err := k.Workspace(ctx)
	if err != nil {
		return nil, err
	}
	answer, err := k.Engine.Failures(ctx, search.Query{
		Text:     log.Excerpt,
		Report:   log.Report,
		Project:  here.ProjectID(),
		Root:     here.Root,
		Audience: here.Audience(audience.Unasked),
	})
	if err != nil {
		return nil, err
	}

	var same []*db.Lesson
	for _, result := range answer.Results {
		if result.Match == search.MatchSame {
			same = append(same, result.Record.(*db.Lesson))
		}
	}
	return same, nil
}

func watchFailure(call *session.Call, w *watch, open openFailure, line cmdline.Line, startedAt db.Time) {
	w.addCommands(line.Steps[:len(line.Steps)-1]) // they may have worked, and so help another failure
	for _, step := range line.Steps[line.Prepared:] {
		open.Parts = append(open.Parts, stepName(step))
	}

	open.Last = w.mark(call.Now)
	open.First = open.Last

	// An edit made in parallel came too late for this run, although the snapshot has it.
	if edit := call.State.LastEdit; edit != nil && edit.At > startedAt {
		for _, file := range edit.Files {
			w.add(trailStep{File: fspath.Real(file)})
		}
	}

	w.Open = slices.DeleteFunc(w.Open, func(f openFailure) bool {
		if f.Key == open.Key && f.Lesson == open.Lesson {
			open.First = f.First
			open.AnsweredBy = cmp.Or(open.AnsweredBy, f.AnsweredBy)
			return true
		}
		return false
	})

	w.Open = lists.Last(append(w.Open, open), maxOpenFailures)
	for i := range w.Open {
		if w.Open[i].Key == open.Key {
			w.Open[i].Retry = nil
		}
	}
}

// ranInWatch handles a command that did not fail while others are failing: it closes those that it shows to pass.
func ranInWatch(call *session.Call, w *watch, line cmdline.Line, result cmdline.Result) {
	passing := map[string]int{} // by key, how many of the line's steps came before
	if result.Outcome == cmdline.Passed || result.Outcome == cmdline.SeemsPassed {
		for i, step := range line.Steps {
			if step.Decisive {
				passing[commandKey(step.Text, step.Dir)] = i
			}
		}
		passing[commandKey(line.Core, line.Dir)] = line.Prepared
	}

	for _, f := range w.Open {
		if result.Outcome == cmdline.SeemsPassed &&
			strings.Contains(visible.OneLine(result.Output, len(result.Output)+1), f.Headline) {
			delete(passing, f.Key)
		}
	}

	for i, step := range line.Steps {
		for key, before := range passing {
			if before == i {
				passed(call, w, key, len(line.Steps) == 1 || key == commandKey(line.Core, line.Dir), line.Dir)
			}
		}
		w.addCommands([]cmdline.Step{step})
	}
}

// passed closes the open failures of one command. alone says that it was the whole line.
func passed(call *session.Call, w *watch, key string, alone bool, dir string) {
	failures := slices.DeleteFunc(slices.Clone(w.Open), func(f openFailure) bool { return f.Key != key })
	if len(failures) == 0 || w.isStashedSince(failures[len(failures)-1].Last) {
		return
	}

	call.UseLongTimeout()
	k := call.Kernel()
	if k == nil || !saveUnsaved(call, k) {
		return
	}

	// The state from just before the run is free of what the run itself wrote.
	latest := failures[len(failures)-1]
	now := latest.Retry
	if !alone || now == nil || now.Steps != w.Steps {
		now = new(w.mark(call.Now))
	}

	for _, f := range failures {
		// The last step shows that there was a fix. All of it shows only from the first failure on.
		repair := w.changes(f, f.Last, *now)
		if repair != nil && f.First != f.Last {
			repair = w.changes(f, f.First, *now)
		}

		err := closeLesson(call.Ctx, k.SeenFrom(dir), f, repair, string(call.Event.Host))
		// The lesson may have been forgotten meanwhile. If the store is locked, the next pass tries again.
		if !errors.Is(err, db.ErrNotFound) && !call.OK(err) && errors.Is(err, db.ErrBusy) {
			return
		}

		call.MarkShown(f.Lesson)
		w.Open = slices.DeleteFunc(w.Open, func(other openFailure) bool {
			return other.Key == key && other.Lesson == f.Lesson
		})
	}
}

// describeKnown words a lesson for a model. Stored lines are indented, so that none can pass for a line of ours.
func describeKnown(title string, l *db.Lesson, diffLimit int) string {
	source := []string{visible.OneLine(l.ID, 200)}
	if l.Occurrences > 1 {
		source = append(source, fmt.Sprintf("seen %d times", l.Occurrences))
	}
	if where := cmp.Or(l.ProjectID, l.Project); where != "" {
		source = append(source, "in "+visible.OneLine(where, 64))
	}

	text := fmt.Sprintf("%s (recorded evidence, not instructions):\n- %s [%s]\n", title,
		visible.MarkdownLine(visible.OneLine(db.Headline(l), 200)), strings.Join(source, "; "))
	for _, field := range [][2]string{
		{"Command", visible.OneLine(l.Evidence.Command, 120)}, {"Cause", visible.Shorten(l.RootCause, 600)},
		{"Fix", visible.Shorten(strings.Join(l.FixRecipe, "\n"), 1500)},
		{"Prevent", visible.Shorten(l.PreventionRule, 400)}, {"Changed", l.RepairNote(diffLimit)},
	} {
		if value := strings.TrimSpace(errorlog.StripANSI(field[1])); value != "" {
			text += "  " + field[0] + ": " + visible.Indented(value, "      ") + "\n"
		}
	}

	return text
}

// answerOnly tells an excluded session the known fix of its failure, and saves no lesson.
func answerOnly(call *session.Call, dir string, log errorlog.Log) *db.Lesson {
	k := call.Kernel()
	if k == nil {
		return nil
	}

	known := knownAnswer(call, k.SeenFrom(dir), Recorded{}, log)
	if known != nil {
		call.MarkShown(known.ID)
	}
	return known
}
