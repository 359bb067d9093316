package failure

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/failure/learn"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/errorlog"
)

// Tracker follows commands that the program runs itself, such as the gate's checks, as the hooks follow an agent's.
type Tracker struct{ call *session.Call }

// NewTracker returns a tracker for commands that are run outside any hook. It saves and answers their failures.
// What ends those is seen by the hooks of the session that ran the gate.
func NewTracker(ctx context.Context, k *kernel.Kernel, agent string) Tracker {
	return Tracker{session.CommandCall(ctx, k, cmp.Or(agent, kernel.UnknownAgent))}
}

// TrackerOf returns a tracker for commands that a hook runs.
func TrackerOf(call *session.Call) Tracker { return Tracker{call} }

// Passed ends the open failures of a command.
func (t Tracker) Passed(line cmdline.Line) {
	follow(t.call, learn.Run{Line: line, Outcome: cmdline.Passed, Output: "passed"})
	SaveTrail(t.call)
}

// Failed saves a failure. It returns its lesson's id and, if the error is known, what to tell the agent.
func (t Tracker) Failed(line cmdline.Line, exitCode *int, output string, started db.Time) (lessonID, remedy string) {
	lessonID, known := failed(t.call, line, exitCode, errorlog.Read(t.call.OwnSecrets(), output), started)
	return lessonID, known.text
}

// RunsGate reports whether a line ends with one of our commands that run the gate.
func RunsGate(line cmdline.Line) bool {
	if !strings.Contains(line.Core, "gate check") && !strings.Contains(line.Core, "review handoff") {
		return false // most lines need no second parsing
	}

	words := cmdline.InvocationOf(line.Steps[len(line.Steps)-1].Text).Words
	return len(words) > 2 && slices.Contains([]string{"ak", "agent-kernel"}, filepath.Base(words[0])) &&
		slices.Contains([]string{"gate check", "review handoff"}, words[1]+" "+words[2])
}

// followGate handles a gate that the agent ran itself. That has saved and answered its own failures, but in another
// process, so the session's learner is shown them here.
func followGate(call *session.Call, line cmdline.Line, passed bool, started db.Time) {
	state := stateOf(call)
	if passed {
		for _, check := range state.GateChecks {
			TrackerOf(call).Passed(check)
		}
		state.GateChecks = nil
	}
	if passed || call.IsExcluded() || call.Kernel() == nil {
		return
	}

	call.OK(call.Kernel().WriteAt(call.Ctx, line.Dir, false, func(tx *db.Tx, here kernel.Workspace) error {
		if _, err := session.RecordingAgent(&tx.Reader, call.Event.Host); err != nil || here.Project == nil {
			return err
		}
		lessons, err := db.List[*db.Lesson](&tx.Reader, db.Filter{
			Project: here.ProjectID(), Since: started, Newest: true, Limit: learn.MaxFailures,
		})
		if err != nil {
			return err
		}

		state.GateChecks = nil
		for _, lesson := range lessons {
			// Another session may have failed at the same time.
			if !strings.Contains(call.Event.Tool.Output, lesson.Evidence.Command) {
				continue
			}

			check := cmdline.Parse(lesson.Evidence.Command, here.Root)
			state.GateChecks = append(state.GateChecks, check)
			failure := follow(call, learn.Run{
				Line: check, Outcome: cmdline.Failed, Output: lesson.Log(), Report: errorlog.Parse(lesson.Log()),
			})

			err := tx.NoteEncounter(db.Encounter{
				SessionID: call.State.ID, Mistake: failure.Key, LessonID: lesson.ID, Folder: here.Dir, At: call.Now,
			})
			if err != nil {
				return err
			}
		}
		return nil
	}))
}
