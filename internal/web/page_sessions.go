package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

type sessionsView struct {
	list[session.Summary]
	Form listForm
}

func sessionsPage(k *kernel.Kernel, r *http.Request) (v sessionsView, err error) {
	if v.Form, err = listFormOf(k, r, db.KindSession); err != nil {
		return v, err
	}

	v.list, err = listed(r, func(s kernel.Selection) ([]session.Summary, error) {
		return session.Summaries(r.Context(), k, v.Form.narrow(s))
	})
	return v, err
}

type sessionView struct {
	list[sessionStep]
	Session          *db.Session
	Tellings, Tokens int
	// ShowsAll adds the commands and edits that went well.
	ShowsAll bool
}

// sessionStep is either something that happened, or something that the agent was told.
type sessionStep struct {
	At       db.Time
	Happened *db.Observation
	Told     *db.Telling
	// Rules and Lessons are what it was told, as they read today. Gone counts the records that cannot be shown.
	Rules   []*db.Memory
	Lessons []*db.Lesson
	Gone    int
}

func sessionPage(k *kernel.Kernel, r *http.Request) (v sessionView, err error) {
	story, err := session.StoryOf(r.Context(), k, r.FormValue("id"), session.ObservationFilter{})
	if err != nil {
		return v, err
	}

	v = sessionView{Session: story.Session, Tellings: len(story.Told), ShowsAll: r.FormValue("all") != ""}
	for _, telling := range story.Told {
		v.Tokens += telling.Tokens
	}

	steps := stepsOf(story, v.ShowsAll)
	v.list, err = listed(r, func(s kernel.Selection) ([]sessionStep, error) {
		shown := steps[min(s.Offset, len(steps)):min(s.Offset+s.Limit, len(steps))]
		for i := range shown {
			if err := shown[i].readRecords(k, r); err != nil {
				return nil, err
			}
		}
		return shown, nil
	})
	return v, err
}

// stepsOf puts each telling after the event that drew it.
func stepsOf(story session.Story, showsAll bool) (steps []sessionStep) {
	for _, o := range story.Observations {
		step := sessionStep{At: o.Timestamp, Happened: o}
		if showsAll || o.Type == "user_prompt" || step.WentWrong() {
			steps = append(steps, step)
		}
	}
	for _, telling := range story.Told {
		steps = append(steps, sessionStep{At: telling.At, Told: &telling})
	}

	slices.SortStableFunc(steps, func(a, b sessionStep) int { return cmp.Compare(a.At, b.At) })
	return steps
}

func (s *sessionStep) readRecords(k *kernel.Kernel, r *http.Request) error {
	if s.Told == nil {
		return nil
	}

	for _, id := range s.Told.Records {
		record, err := failure.ToldRecord(r.Context(), k, id)
		if err != nil {
			return err
		}

		switch record := record.(type) {
		case *db.Memory:
			s.Rules = append(s.Rules, record)
		case *db.Lesson:
			s.Lessons = append(s.Lessons, record)
		default:
			s.Gone++
		}
	}
	return nil
}

// WentWrong reports whether something failed, or was stopped.
func (s sessionStep) WentWrong() bool {
	return s.Happened != nil && (strings.HasSuffix(s.Happened.Type, "_failure") || s.Happened.Type == "guard_block")
}

// Label says what happened, or what the agent was told of.
func (s sessionStep) Label() string {
	if s.Told == nil {
		return strings.ReplaceAll(s.Happened.Type, "_", " ")
	}

	labels := map[string]string{
		db.AboutMistakes: "told of mistakes that recur",
		db.AboutRemedy:   "told the remedy",
		db.AboutRoute:    "told cautions for the task",
		db.AboutRules:    "told what applies",
		db.AboutWork:     "told where the work stood",
		db.AboutReminder: "reminded of a rule",
		db.AboutBlock:    "stopped by a rule",
	}
	return cmp.Or(labels[s.Told.About], "told a note: "+s.Told.About)
}

// Clock is the step's local time.
func (s sessionStep) Clock() string { return s.At.UTC().Local().Format("2 Jan 15:04:05") }
