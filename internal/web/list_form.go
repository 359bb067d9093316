package web

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
)

// formChoice is one option of a menu.
type formChoice struct{ Value, Label string }

// listForm is the form that narrows the lessons, the episodes, the sessions or the guard log.
// A field is shown if it has a placeholder or something to choose from.
type listForm struct {
	Text, Project, Agent, Status string
	// Days is how far back the list goes. 0 is all the way.
	Days int

	Placeholder string
	Projects    []kernel.ProjectInfo
	Agents      []string
	Statuses    []formChoice

	since time.Time
}

// readListForm returns what was entered, without anything to choose from.
func readListForm(k *kernel.Kernel, r *http.Request) listForm {
	const mostDays = 36_500

	f := listForm{
		Text:    strings.TrimSpace(r.FormValue("q")),
		Project: r.FormValue("project"),
		Agent:   r.FormValue("agent"),
		Status:  r.FormValue("status"),
	}
	if days, err := strconv.Atoi(r.FormValue("days")); err == nil && days > 0 {
		f.Days = min(days, mostDays)
		f.since = k.Options.Clock().AddDate(0, 0, -f.Days)
	}
	return f
}

// listFormOf is readListForm for a list of records, with the projects and agents that they may have.
func listFormOf(k *kernel.Kernel, r *http.Request, kind db.Kind) (f listForm, err error) {
	f = readListForm(k, r)
	if kind != db.KindSession { // those are in no index
		f.Placeholder = "Find by words"
	}

	if f.Projects, err = k.Projects(r.Context()); err != nil {
		return f, err
	}
	f.Agents, err = kernel.View(r.Context(), k, func(r *db.Reader) ([]string, error) { return r.AgentNames(kind) })
	return f, err
}

// IsSet reports whether the form leaves anything out.
func (f listForm) IsSet() bool {
	return f.Text != "" || f.Project != "" || f.Agent != "" || f.Status != "" || f.Days > 0
}

// narrow adds the form's choices to a selection.
func (f listForm) narrow(s kernel.Selection) kernel.Selection {
	s.Project = f.Project
	s.Agent = f.Agent
	s.Status = f.Status
	s.Since = f.since
	return s
}

// search returns a page of the records that match the form's words. kind is one of recall.SearchKinds.
func (f listForm) search(k *kernel.Kernel, r *http.Request, kind string) (list[shownHit], error) {
	return listed(r, func(s kernel.Selection) ([]shownHit, error) {
		found, err := recall.Search(r.Context(), k, recall.Question{
			Text:      f.Text,
			Selection: f.narrow(kernel.Selection{Type: kind, Limit: s.Offset + s.Limit}),
		})
		return shownHits(found.Hits[min(s.Offset, len(found.Hits)):]), err
	})
}
