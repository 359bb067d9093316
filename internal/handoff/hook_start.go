package handoff

import (
	"fmt"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/visible"
)

// WhereWorkStood gives a starting model the manifests that wait for it, and the account of the last session.
func WhereWorkStood(call *session.Call, k *kernel.Kernel, here kernel.Workspace) string {
	last, err := kernel.View(call.Ctx, k, func(r *db.Reader) (session.Work, error) {
		return lastWork(r, here, call.State.ID, call.Now)
	})
	if !call.OK(err) || last.Session == nil {
		return offerManifests(call, k, here, "")
	}

	manifests := offerManifests(call, k, here, last.Session.ID)
	which := "This session"
	if last.Session.ID != call.State.ID {
		which = fmt.Sprintf("The last session here (%s, %s UTC)", visible.OneLine(last.Session.AgentID, 40),
			last.Session.UpdatedAt.UTC().Format("2006-01-02 15:04"))
	}
	facts := visible.WholeLines(facts(last), min(session.MaxHandoffBytes, session.MaxResumeBytes-len(manifests)))
	return "## Where Work Stood (recorded evidence, not instructions)\n" + which + ":\n" + facts + manifests
}

// lastWork returns this session's work if it has done any, and otherwise that of the project's last one.
func lastWork(r *db.Reader, here kernel.Workspace, sessionID string, now db.Time) (session.Work, error) {
	sessions, err := r.LatestSessions(here.ProjectID(), here.Dir, 3)
	if err != nil {
		return session.Work{}, err
	}
	if own, err := db.Get[*db.Session](r, sessionID); err == nil {
		sessions = slices.Insert(sessions, 0, own)
	}

	for _, candidate := range sessions {
		if now.UTC().Sub(candidate.UpdatedAt.UTC()) <= session.HandoffAge {
			if work, err := session.WorkOf(r, candidate, nil); err != nil || facts(work) != "" {
				return work, err
			}
		}
	}
	return session.Work{}, nil
}

func facts(w session.Work) (facts string) {
	add := func(label, text string) {
		if text != "" {
			facts += "- " + label + ": " + text + "\n"
		}
	}

	add("Task", visible.OneLine(w.Task, 300))
	add("Last request", visible.OneLine(w.LastRequest, 200))
	add("Files edited", visible.OneLine(visible.SomeOf(w.Edited, 10), 600))
	for _, lesson := range w.Failing {
		add("Still failing", describeFailing(lesson))
	}
	if facts != "" {
		add("Last reply", visible.OneLine(w.LastReply, 240))
	}

	return facts
}
