package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/session"
	"agent-kernel/search"
)

const (
	pageSize = 25
	// episodePageBytes is how much of a long episode one page has.
	episodePageBytes = 100 << 10
)

// pager has the links to a list's other pages. They are empty where there is none.
type pager struct {
	Number         int
	Previous, Next string
}

func pageNumber(r *http.Request) int {
	n, _ := strconv.Atoi(r.FormValue("page"))
	return min(max(n, 1), 1_000_000)
}

func pagerOf(r *http.Request, more bool) pager {
	p := pager{Number: pageNumber(r)}
	link := func(n int) string {
		query := r.URL.Query()
		query.Set("page", strconv.Itoa(n))
		return "?" + query.Encode()
	}
	if p.Number > 1 {
		p.Previous = link(p.Number - 1)
	}
	if more {
		p.Next = link(p.Number + 1)
	}

	return p
}

type list[T any] struct {
	Items []T
	Pager pager
}

// listed loads one page, and one more item to tell whether another page follows.
func listed[T any](r *http.Request, load func(kernel.Selection) ([]T, error)) (list[T], error) {
	items, err := load(kernel.Selection{Limit: pageSize + 1, Offset: (pageNumber(r) - 1) * pageSize})
	return list[T]{items[:min(len(items), pageSize)], pagerOf(r, len(items) > pageSize)}, err
}

func inboxPage(k *kernel.Kernel, r *http.Request) (list[recall.InboxItem], error) {
	return listed(r, func(s kernel.Selection) ([]recall.InboxItem, error) { return recall.Inbox(r.Context(), k, s) })
}

func memoriesPage(k *kernel.Kernel, r *http.Request) (list[recall.Listed], error) {
	return listed(r, func(s kernel.Selection) ([]recall.Listed, error) {
		return recall.ListMemories(r.Context(), k, s)
	})
}

func episodesPage(k *kernel.Kernel, r *http.Request) (list[*db.Episode], error) {
	return listed(r, func(s kernel.Selection) ([]*db.Episode, error) { return session.Episodes(r.Context(), k, s) })
}

type episodeView struct {
	*db.Episode
	Part  string
	Pager pager
}

func episodePage(k *kernel.Kernel, r *http.Request) (episodeView, error) {
	e, err := session.Episode(r.Context(), k, r.FormValue("id"))
	if err != nil {
		return episodeView{}, err
	}

	cut := func(page int) int {
		at := min(page*episodePageBytes, len(e.Text))
		for at < len(e.Text) && !utf8.RuneStart(e.Text[at]) {
			at++
		}
		return at
	}

	from := cut(pageNumber(r) - 1)
	to := cut(pageNumber(r))
	return episodeView{e, e.Text[from:to], pagerOf(r, to < len(e.Text))}, nil
}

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

type guardEntry struct {
	db.GuardRequest
	Reasons []rules.Finding
}

func guardPage(k *kernel.Kernel, r *http.Request) (list[guardEntry], error) {
	return listed(r, func(s kernel.Selection) (entries []guardEntry, err error) {
		requests, err := guard.Log(r.Context(), k, s.Offset+s.Limit)
		for _, request := range requests[min(s.Offset, len(requests)):] {
			entries = append(entries, guardEntry{request, guard.JudgementOf(request).Findings})
		}
		return entries, err
	})
}

// question is the form that the search and the context share.
type question struct {
	Text, Project string
	Projects      []kernel.ProjectInfo
}

func questionOf(k *kernel.Kernel, r *http.Request) (question, error) {
	projects, err := k.Projects(r.Context())
	return question{r.FormValue("q"), r.FormValue("project"), projects}, err
}

type searchView struct {
	question
	Kind  string
	Kinds []string
	Hits  []recall.Hit
}

func searchPage(k *kernel.Kernel, r *http.Request) (v searchView, err error) {
	v.Kind = r.FormValue("kind")
	v.Kinds = recall.SearchKinds()
	if v.question, err = questionOf(k, r); err != nil {
		return v, err
	}

	found, err := recall.Search(r.Context(), k, recall.Question{
		Text:      v.Text,
		Explain:   true,
		Selection: kernel.Selection{Project: v.Project, Type: v.Kind, Limit: 30},
	})
	v.Hits = found.Hits
	return v, err
}

type contextView struct {
	question
	Files    string
	Briefing recall.Briefing
	Chosen   []recall.Hit
	LeftOut  []search.Omission
}

func contextPage(k *kernel.Kernel, r *http.Request) (v contextView, err error) {
	if v.question, err = questionOf(k, r); err != nil {
		return v, err
	}

	budget, _ := strconv.Atoi(r.FormValue("budget"))
	v.Files = r.FormValue("files")
	b, err := recall.Context(r.Context(), k, recall.ContextRequest{
		Text:    v.Text,
		Project: v.Project,
		Budget:  budget,
		Explain: true,
		Files:   strings.Split(strings.ReplaceAll(v.Files, ", ", ","), ","),
	})
	if err != nil {
		return v, err
	}

	v.Project = cmp.Or(v.Project, b.ProjectID)
	v.Briefing = b
	v.Chosen = slices.Concat(b.Rules, b.Lessons, b.Episodes)
	v.LeftOut = b.Explanation.LeftOut[:min(len(b.Explanation.LeftOut), pageSize)]
	return v, nil
}
