package failure

import (
	"context"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/kernel"
)

// maxTwins is how many twins a profile names.
const maxTwins = 20

// Profile is a lesson, with what agents are told of it and what came of that.
type Profile struct {
	Lesson *db.Lesson
	// Answer is what an agent in the lesson's project is told at the failure. It is empty if that is nothing.
	Answer  string
	IsMuted bool
	// Record covers the sessions that are still kept.
	Record TrackRecord
	// Twins are the latest other lessons on the same error: from other projects, or from other commands.
	Twins []*db.Lesson
}

// ProfileOf returns the profile of a lesson, which it finds as Lesson does.
func ProfileOf(ctx context.Context, k *kernel.Kernel, id string) (Profile, error) {
	lesson, err := Lesson(ctx, k, id)
	if err != nil {
		return Profile{}, err
	}

	p := Profile{Lesson: lesson, Answer: answerOf(ctx, k, lesson), IsMuted: isSetAside(lesson)}
	err = k.Store.View(ctx, func(r *db.Reader) (err error) {
		if p.Record, err = trackRecordOf(r, lesson.ID); err != nil || lesson.Signature == "" {
			return err
		}
		p.Twins, err = db.List[*db.Lesson](r,
			db.Filter{Signature: lesson.Signature, Except: []string{lesson.ID}, Newest: true, Limit: maxTwins})
		return err
	})
	if err != nil {
		return Profile{}, err
	}

	p.Twins, err = shownOf(ctx, k, p.Twins)
	return p, err
}

// answerOf is answerTo for a new session in the lesson's own project.
func answerOf(ctx context.Context, k *kernel.Kernel, lesson *db.Lesson) string {
	here := kernel.Workspace{Dir: lesson.Evidence.Cwd}
	if lesson.ProjectID != "" {
		here.Project = &db.Project{ID: lesson.ProjectID, Name: lesson.Project}
	}

	told := here.Audience(audience.Unasked).Lesson(lesson)
	told = withTellableRemedy(told, func(command string) bool { return isRisky(ctx, k, here.Dir, command) })
	if isSetAside(lesson) || (told.Repair == nil && !told.IsWritten() && told.FlakyPasses < flakyAfter) {
		return ""
	}
	return wordAnswer(told, true)
}

func trackRecordOf(r *db.Reader, id string) (TrackRecord, error) {
	tellings, err := r.TellingsNaming(id)
	if err != nil || len(tellings) == 0 {
		return TrackRecord{}, err
	}

	counted, err := countTellings(r, tellings)
	if err != nil || counted.told[id] == nil {
		return TrackRecord{}, err
	}
	return counted.told[id].TrackRecord, nil
}
