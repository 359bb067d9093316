package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/search"
)

// question is the form that the search and the context share.
type question struct {
	Text, Project string
	Projects      []kernel.ProjectInfo
	// IsAway says that the project's folder is not on this disk.
	IsAway bool
}

func questionOf(k *kernel.Kernel, r *http.Request) (question, error) {
	projects, err := k.Projects(r.Context())
	if err != nil {
		return question{}, err
	}

	q := question{Text: r.FormValue("q"), Project: r.FormValue("project"), Projects: projects}
	ref, err := k.LookUpCheckout(r.Context(), q.Project)
	q.IsAway = ref.Project != nil && ref.Folder == ""
	return q, err
}

type searchView struct {
	question
	Kind      string
	Kinds     []string
	Hits      []shownHit
	ByMeaning bool
}

func searchPage(k *kernel.Kernel, r *http.Request) (v searchView, err error) {
	v.Kind = r.FormValue("kind")
	v.Kinds = recall.SearchKinds()
	v.ByMeaning = recall.SearchesByMeaning(k)
	if v.question, err = questionOf(k, r); err != nil {
		return v, err
	}

	found, err := recall.Search(r.Context(), k, recall.Question{
		Text:      v.Text,
		Explain:   true,
		Selection: kernel.Selection{Project: v.Project, Type: v.Kind, Limit: 30},
	})
	v.Hits = shownHits(found.Hits)
	return v, err
}

type contextView struct {
	question
	Files    string
	Briefing recall.Briefing
	Chosen   []shownHit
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
	v.Chosen = shownHits(slices.Concat(b.Rules, b.Lessons, b.Episodes))
	v.LeftOut = b.Explanation.LeftOut[:min(len(b.Explanation.LeftOut), pageSize)]
	return v, nil
}
