package web

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/session"
)

// named returns the record that a form names. The features also take a part of an id, by which the id of a record
// that has gone could name another.
func named[T db.Record](ctx context.Context, k *kernel.Kernel, form url.Values) (T, error) {
	return kernel.View(ctx, k, func(r *db.Reader) (T, error) { return db.Get[T](r, form.Get("id")) })
}

func correctLesson(ctx context.Context, k *kernel.Kernel, form url.Values) (outcome, error) {
	lesson, err := named[*db.Lesson](ctx, k, form)
	if err != nil {
		return outcome{}, err
	}

	back, err := failure.Correct(ctx, k, failure.Correction{
		ID:   lesson.ID,
		Seen: form.Get("seen"),
		Remedy: failure.Remedy{
			Cause: strings.TrimSpace(form.Get("cause")),
			Rule:  strings.TrimSpace(form.Get("rule")),
			Fixes: strings.Split(form.Get("fix"), "\n"),
		},
	})
	return outcome{
		message: "Corrected the lesson " + quoted(db.Headline(lesson)) + ".",
		undo: func(ctx context.Context, k *kernel.Kernel) error {
			_, err := failure.Correct(ctx, k, back)
			return err
		},
	}, err
}

// muting returns the change that mutes a lesson, or the one that unmutes it.
func muting(isMuted bool) change {
	verb := "Unmuted"
	if isMuted {
		verb = "Muted"
	}

	return func(ctx context.Context, k *kernel.Kernel, form url.Values) (outcome, error) {
		lesson, err := named[*db.Lesson](ctx, k, form)
		if err != nil {
			return outcome{}, err
		}

		_, err = failure.Mute(ctx, k, lesson.ID, isMuted)
		return outcome{
			message: verb + " the lesson " + quoted(db.Headline(lesson)) + ".",
			undo: func(ctx context.Context, k *kernel.Kernel) error {
				_, err := failure.Mute(ctx, k, lesson.ID, lesson.Status == db.StatusRejected)
				return err
			},
		}, err
	}
}

func promoteLesson(ctx context.Context, k *kernel.Kernel, form url.Values) (outcome, error) {
	lesson, err := named[*db.Lesson](ctx, k, form)
	if err != nil {
		return outcome{}, err
	}

	saved, err := failure.PromoteLesson(ctx, k, lesson.ID, failure.Promotion{As: form.Get("as")})
	became := map[memory.Outcome]string{
		memory.OutcomeSaved:    "now waits in the inbox.",
		memory.OutcomePending:  "waits in the inbox already.",
		memory.OutcomeKnown:    "is a memory already.",
		memory.OutcomeRejected: "was proposed and rejected before. Correct it to propose it again.",
	}
	return outcome{message: "The lesson " + quoted(db.Headline(lesson)) + " " + became[saved.Outcome]}, err
}

func deleteEpisode(ctx context.Context, k *kernel.Kernel, form url.Values) (outcome, error) {
	episode, err := named[*db.Episode](ctx, k, form)
	if err != nil {
		return outcome{}, err
	}

	_, err = session.ForgetEpisode(ctx, k, episode.ID)
	message := "Deleted the episode " + quoted(cmp.Or(episode.Title, episode.ID)) + "."
	return outcome{message: message, next: "/episodes"}, err
}
