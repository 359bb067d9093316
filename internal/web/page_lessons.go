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
	Form  listForm
	Stats failure.Stats
	Bars  []bar
}

func lessonsPage(k *kernel.Kernel, r *http.Request) (v lessonsView, err error) {
	if v.Form, err = listFormOf(k, r, db.KindLesson); err != nil {
		return v, err
	}
	v.Form.Statuses = []formChoice{
		{db.StatusCaptured, "Recorded"}, {db.StatusProposed, "Proposed as a rule"},
		{db.StatusApproved, "Made a rule"}, {db.StatusRejected, "Muted"}, {db.StatusArchived, "Archived"},
	}

	if v.Form.Text != "" {
		hits, err := v.Form.search(k, r, "failure")
		v.Pager = hits.Pager
		for _, hit := range hits.Items {
			v.Items = append(v.Items, hit.Record.(*db.Lesson))
		}
		return v, err
	}

	if pageNumber(r) == 1 {
		if v.Stats, err = failure.Count(r.Context(), k, v.Form.narrow(kernel.Selection{Limit: 8})); err != nil {
			return v, err
		}
	}
	for _, e := range v.Stats.Recurring {
		scale := 100 / float64(v.Stats.Recurring[0].Recurrences)
		v.Bars = append(v.Bars, bar{e, float64(e.Recurrences) * scale, float64(e.Answered) * scale})
	}

	v.list, err = listed(r, func(s kernel.Selection) ([]*db.Lesson, error) {
		return failure.Lessons(r.Context(), k, v.Form.narrow(s))
	})
	return v, err
}

func lessonPage(k *kernel.Kernel, r *http.Request) (failure.Profile, error) {
	return failure.ProfileOf(r.Context(), k, r.FormValue("id"))
}
