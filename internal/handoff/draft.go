package handoff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/handoff/manifest"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/visible"
)

func describeFailing(lesson *db.Lesson) string {
	return fmt.Sprintf("`%s`: %s [%s]", visible.OneLine(lesson.Evidence.Command, 100),
		visible.OneLine(db.Headline(lesson), 160), visible.OneLine(lesson.ID, 200))
}

// fill adds the work to a draft, after what its author has said.
func fill(w session.Work, d *manifest.Draft) {
	if w.Session == nil {
		return
	}

	d.Identity.Session = w.Session.ID
	d.Goal = cmp.Or(d.Goal, visible.OneLine(w.Task, 1000))
	d.Edited = w.Edited

	if len(w.Edited) > 0 {
		d.Done = append(d.Done, manifest.Step{
			Step:     "Edited " + visible.OneLine(visible.SomeOf(w.Edited, 10), 600),
			Evidence: "recorded by " + visible.OneLine(w.Session.AgentID, 40),
		})
	}

	d.Done = append(d.Done, passed(w)...)
	for _, lesson := range w.Failing {
		d.Pending = append(d.Pending, "Fix "+describeFailing(lesson))
	}

	var position []string
	if w.LastRequest != "" {
		position = append(position, "Last request: "+visible.OneLine(w.LastRequest, 400))
	}
	if w.LastReply != "" {
		position = append(position, "Last reply: "+visible.OneLine(w.LastReply, 400))
	}
	d.Position = strings.Join(position, " ")
}

// passed returns the commands, other than those that only look, whose last run is known to have passed.
func passed(w session.Work) (steps []manifest.Step) {
	seen := map[string]bool{"": true}
	since := ""
	for _, o := range w.Observations {
		if o.Type == "file_edit" {
			since = ", but files were edited after it"
		} else if (o.Type != "command_run" && o.Type != "command_failure") || len(steps) == session.MaxPassed {
			continue
		}

		line := cmdline.Parse(o.Command, o.Cwd)
		acts := slices.ContainsFunc(line.Steps, func(step cmdline.Step) bool { return !step.Viewer })
		if !seen[line.Core] && acts && !line.Hidden && o.Type == "command_run" && o.ExitCode != nil &&
			*o.ExitCode == 0 {
			steps = append(steps, manifest.Step{
				Step:     "Ran `" + visible.OneLine(line.Core, 160) + "`",
				Evidence: "exit 0" + since,
			})
		}

		seen[line.Core] = true
	}

	slices.Reverse(steps)
	return steps
}

// learned returns the session's lessons, and the project's proposals since it began.
func learned(w session.Work, r *db.Reader, here kernel.Workspace) (learned []manifest.Mutation, err error) {
	if w.Session == nil {
		return nil, nil
	}
	lessons, err := session.LessonsOf(r, w.Session)
	if err != nil {
		return nil, err
	}

	// A retrospective is a file in the repository.
	team := audience.Audience{Circle: audience.Team}
	for _, lesson := range audience.Filter(team, lessons) {
		m := manifest.Mutation{
			Op:         "create",
			Type:       "learning",
			Path:       lesson.ID,
			Reason:     visible.OneLine(db.Headline(lesson), 300),
			Evidence:   visible.OneLine(strings.Join(lesson.FixRecipe, " "), 400),
			Reinforced: lesson.Occurrences,
			Status:     "applied",
		}
		if lesson.FirstSeenAt < w.Session.StartedAt {
			m.Op = "modify"
		}

		if m.Evidence == "" {
			m.Status = "scaffolded" // it has no fix yet
		}
		learned = append(learned, m)
	}
	proposals, err := db.List[*db.Proposal](r, db.Filter{
		InScope:      true,
		ScopeProject: here.ProjectID(),
		Since:        w.Session.StartedAt,
		Limit:        50,
	})
	for _, p := range proposals {
		m := manifest.Mutation{
			Op:     "create",
			Type:   "learning",
			Path:   p.ID,
			Reason: "See `agent-kernel memory show " + p.ID + "`.",
			Status: "proposed",
		}

		if memory, err := db.Get[*db.Memory](r, p.ID); err == nil && team.Allows(memory) {
			shown := team.View(memory).(*db.Memory)
			m.Reason = visible.OneLine(shown.Text, 300)
			m.Evidence = visible.OneLine(shown.Reason, 400)
		}

		if p.LessonID != "" {
			m.Op = "promote"
		}

		switch p.Status {
		case db.StatusApproved:
			m.Status = "applied"
		case db.StatusRejected:
			m.Status = "rejected"
		}
		learned = append(learned, m)
	}
	return learned, err
}
