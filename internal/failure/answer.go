package failure

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/failure/learn"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/search"
)

// answer is what an agent is told at a failure. The zero value is silence.
type answer struct{ lessonID, text string }

// answerTo returns the remedy for a failure: from the project's lesson on its mistake, or else from one on the very
// same error. A model is told each once.
func answerTo(call *session.Call, k *kernel.Kernel, failure *learn.Failure, log errorlog.Log) answer {
	here, err := k.Workspace(call.Ctx)
	if !call.OK(err) {
		return answer{}
	}
	own, err := kernel.View(call.Ctx, k, func(r *db.Reader) (*db.Lesson, error) {
		return r.LessonOfMistake(failure.Key, here.ProjectID(), here.Dir)
	})
	if !call.OK(err) || (own != nil && isSetAside(own)) {
		return answer{}
	}

	var candidates []*db.Lesson
	if own != nil {
		candidates = audience.Filter(here.Audience(audience.Unasked), []*db.Lesson{own})
	}
	best := bestAnswer(call, here, failure, candidates)
	if best == nil && log.Excerpt != "" {
		same, err := sameErrors(call.Ctx, k, here, log)
		call.OK(err)
		best = bestAnswer(call, here, failure, same)
	}
	if best == nil && len(candidates) > 0 && own.FlakyPasses >= flakyAfter {
		best = withoutRemedy(candidates[0])
	}
	if best == nil || slices.Contains(call.Shown(), "answer "+best.ID) {
		return answer{}
	}

	call.MarkShown(best.ID, "answer "+best.ID)
	return answer{lessonID: best.ID, text: wordAnswer(best, here.Audience(audience.Unasked).Owns(best))}
}

func wordAnswer(lesson *db.Lesson, isOwnProject bool) string {
	title := "This error is known"
	if !isOwnProject {
		title += " from another project"
	}
	return title + notOrders + ":\n" + describe(lesson, fullText)
}

// bestAnswer returns the first lesson with a fix that fits here, or else the first with a cause, or nil.
func bestAnswer(call *session.Call, here kernel.Workspace, failure *learn.Failure, lessons []*db.Lesson) *db.Lesson {
	var withCause *db.Lesson
	for _, lesson := range lessons {
		if isSetAside(lesson) {
			continue
		}

		isOwn := here.Audience(audience.Unasked).Owns(lesson)
		lesson = withoutStoppedRemedy(call, lesson)
		if lesson.Repair != nil && !fits(lesson.Repair, failure, isOwn) {
			lesson = withoutRemedy(lesson)
		}

		if lesson.Repair != nil || len(lesson.WrittenFixes()) > 0 {
			return lesson
		}
		if lesson.IsWritten() {
			withCause = cmp.Or(withCause, lesson)
		}
	}
	return withCause
}

// fits reports whether an observed remedy is news to a session, and can be followed where it works.
func fits(remedy *db.Repair, failure *learn.Failure, isOwnProject bool) bool {
	if isOwnProject {
		isItsOwnDoing := failure.Recovery != nil && remedy.Worked < learn.SharedBy
		return !isItsOwnDoing
	}

	// Another project's commands help only with a specific error, if they were the whole remedy, and if the files that
	// they name are here too.
	commands := commandsOf(remedy)
	lacksScript := func(command string) bool {
		return slices.ContainsFunc(cmdline.InvocationOf(command).Words, func(word string) bool {
			return strings.Contains(word, "/") && filepath.IsLocal(word) && !strings.HasSuffix(word, "...") &&
				!fspath.Exists(filepath.Join(failure.Job.Dir, word))
		})
	}
	return len(commands) > 0 && !audience.LacksEdits(remedy) && !failure.IsOrdinary && len(failure.Subjects) > 0 &&
		!slices.ContainsFunc(commands, lacksScript)
}

// sameErrors returns the lessons that the engine takes for the same error, as a model may be shown them.
func sameErrors(ctx context.Context, k *kernel.Kernel, here kernel.Workspace, log errorlog.Log) ([]*db.Lesson, error) {
	found, err := k.Engine.Failures(ctx, search.Query{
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
	for _, result := range found.Results {
		if result.Match == search.MatchSame {
			same = append(same, result.Record.(*db.Lesson))
		}
	}
	return same, nil
}
