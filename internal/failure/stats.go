package failure

import (
	"cmp"
	"context"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
)

// Stats says how often errors came back, and how often the agent was then told the fix.
type Stats struct {
	Lessons int `json:"lessons"`
	// Fixed counts the lessons that have a fix.
	Fixed       int `json:"fixed"`
	Occurrences int `json:"occurrences"`
	// Recurrences counts the occurrences of errors that were known already, from any project or command.
	Recurrences int `json:"recurrences"`
	Answered    int `json:"answered"`
	FlakyPasses int `json:"flakyPasses"`
	// Recurring has the errors that came back most.
	Recurring []Recurrence `json:"recurring"`
}

// Recurrence is one error that came back.
type Recurrence struct {
	// ID is the lesson whose fix agents were given. If they were given none, it is the one that knows most.
	ID          string `json:"id"`
	Error       string `json:"error"`
	Recurrences int    `json:"recurrences"`
	Answered    int    `json:"answered"`
	Fixed       bool   `json:"fixed"`
}

// Count sums up the selected lessons. The selection's limit applies to Recurring.
func Count(ctx context.Context, k *kernel.Kernel, which kernel.Selection) (Stats, error) {
	filter, _, err := k.Filter(ctx, which, db.KindLesson)
	if err != nil {
		return Stats{}, err
	}

	return kernel.View(ctx, k, func(r *db.Reader) (Stats, error) {
		stats := Stats{Recurring: []Recurrence{}}
		counts, err := r.FailureCounts(filter)
		if err != nil {
			return stats, err
		}

		for _, c := range counts {
			// A first occurrence that was answered repeats an error that is filed under another signature or project.
			again := max(c.Occurrences-1, c.Answered)
			stats.Lessons = stats.Lessons + c.Lessons
			stats.Fixed = stats.Fixed + c.Fixed
			stats.Occurrences = stats.Occurrences + c.Occurrences
			stats.Recurrences = stats.Recurrences + again
			stats.Answered = stats.Answered + c.Answered
			stats.FlakyPasses = stats.FlakyPasses + c.FlakyPasses

			if again > 0 {
				stats.Recurring = append(stats.Recurring, Recurrence{
					ID:          c.LessonID,
					Recurrences: again,
					Answered:    c.Answered,
					Fixed:       c.Fixed > 0,
				})
			}
		}

		slices.SortFunc(stats.Recurring, func(a, b Recurrence) int {
			return cmp.Or(b.Recurrences-a.Recurrences, cmp.Compare(a.ID, b.ID))
		})
		stats.Recurring = stats.Recurring[:min(len(stats.Recurring), cmp.Or(which.Limit, 10))]
		for i := range stats.Recurring {
			if err := stats.Recurring[i].trace(r); err != nil {
				return stats, err
			}
		}

		return stats, nil
	})
}

// trace names the error, and follows it to the lesson that answered it, which may be another project's.
func (e *Recurrence) trace(r *db.Reader) error {
	lesson, err := db.Get[*db.Lesson](r, e.ID)
	if err != nil {
		return err
	}
	e.Error = db.Headline(lesson)
	if e.Answered == 0 {
		return nil
	}

	ids, err := r.RemediesGiven(lesson)
	if err != nil {
		return err
	}
	for _, id := range ids {
		given, err := db.Get[*db.Lesson](r, id)
		if err != nil {
			return err
		}
		if len(given.FixRecipe) > 0 && !isSetAside(given) {
			e.ID = given.ID
			e.Fixed = true
			break
		}
	}
	return nil
}
