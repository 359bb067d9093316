package web

import (
	"net/http"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
)

// bar is one error in the chart. Its lengths are percentages of the longest.
type bar struct {
	failure.Recurrence
	Length, AnsweredLength float64
}

type lessonsView struct {
	list[*db.Lesson]
	Stats failure.Stats
	Bars  []bar
}

func lessonsPage(k *kernel.Kernel, r *http.Request) (v lessonsView, err error) {
	if pageNumber(r) == 1 {
		if v.Stats, err = failure.Count(r.Context(), k, kernel.Selection{Limit: 8}); err != nil {
			return v, err
		}
	}

	for _, e := range v.Stats.Recurring {
		scale := 100 / float64(v.Stats.Recurring[0].Recurrences)
		v.Bars = append(v.Bars, bar{e, float64(e.Recurrences) * scale, float64(e.Answered) * scale})
	}

	v.list, err = listed(r, func(s kernel.Selection) ([]*db.Lesson, error) {
		return failure.Lessons(r.Context(), k, s)
	})
	return v, err
}

func lessonPage(k *kernel.Kernel, r *http.Request) (*db.Lesson, error) {
	return failure.Lesson(r.Context(), k, r.FormValue("id"))
}
