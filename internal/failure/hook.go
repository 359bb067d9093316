package failure

import (
	"cmp"
	"encoding/json"
	"fmt"

	"agent-kernel/db"
	"agent-kernel/internal/failure/learn"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/search"
)

// sessionState is what the learner remembers between a session's events. Subagents share it with their parent.
type sessionState struct {
	Trail learn.Trail `json:",omitzero"`
	// Writes are the files that running tools are about to change.
	Writes []pendingWrite `json:",omitempty"`
	// TreeBefore identifies the checkout's files as the tool call TreeCall found them.
	TreeCall, TreeBefore string `json:",omitempty"`
	// GateChecks are the failed checks of a gate that the agent ran itself.
	GateChecks []cmdline.Line `json:",omitempty"`
	// IsInvited says that the agent has been asked for a cause, which it is once in a session.
	IsInvited bool `json:",omitempty"`
}

func stateOf(call *session.Call) *sessionState {
	state := session.OwnState[sessionState](call, "failure")
	if call.State.Excluded {
		*state = sessionState{}
	}
	return state
}

// hasOpenFailures spares most commands the whole state, whose many types take a twentieth of a hook's time to decode.
func hasOpenFailures(call *session.Call) bool {
	type outline struct {
		Trail struct{ Failures []struct{} }
	}
	return len(session.PeekOwnState[outline](call, "failure").Trail.Failures) > 0
}

// NotePrompt is the step that tells the learner that the user has spoken.
func NotePrompt(call *session.Call) {
	// Hosts also send the news of a job, and a subagent's task, as a prompt.
	if call.Event.Text != "" && call.Event.Subagent == "" {
		stateOf(call).Trail.Prompted()
	}
}

// BeforeTool is the step that notes what a tool is about to change, and the state in which a failed job runs again.
func BeforeTool(call *session.Call) {
	written := writtenFiles(call)
	if len(written) == 0 && !hasOpenFailures(call) {
		return
	}

	state := stateOf(call)
	expectWrites(call, state, written)
	if !call.HasCommand() || len(state.Trail.Failures) == 0 {
		return
	}

	line := call.CommandLine(call.Absolute(call.Event.Tool.Dir))
	if state.Trail.NeedsTree(line) {
		state.TreeCall = call.ToolCallID()
		state.TreeBefore = treeStamp(call, line.Dir)
	}
}

// treeStamp identifies the files of the checkout that holds a folder. It is empty if git cannot tell.
func treeStamp(call *session.Call, dir string) string {
	root := kernel.CheckoutAt(dir).Repository.Root
	if root == "" || fspath.TooWide(root) {
		return ""
	}

	snapshot, err := worktree.Take(call.Ctx, root, nil)
	if err != nil {
		return ""
	}
	stamps := map[string]string{}
	for name, file := range snapshot.Dirty {
		stamps[name] = file.Stamp
	}
	encoded, _ := json.Marshal(stamps) // strings always encode, and a map's keys are sorted
	return kernel.Digest(snapshot.Head + string(encoded))[:16]
}

// AfterCommand is the step that records a command. A failure is saved and answered, and any run may end earlier ones.
func AfterCommand(call *session.Call) {
	if !call.HasCommand() {
		return
	}

	started := call.CommandStart()
	line := lineRunFrom(call, started.Dir)
	result := call.CommandOutcome()
	var exitCode *int
	if call.Event.Tool.Ending == host.Exited {
		exitCode = &call.Event.Tool.ExitCode
	}

	switch {
	case RunsGate(line):
		call.ObserveTool("command_run", "", exitCode)
		if exitCode != nil && !line.Hidden {
			followGate(call, line, *exitCode == 0, started.Since)
		}
	case result.Outcome == cmdline.Failed:
		_, answer := failed(call, line, result.ExitCode, call.FailureLog(), started.Since)
		call.TellOf(db.AboutRemedy, []string{answer.lessonID}, answer.text)
	default:
		call.ObserveTool("command_run", "", cmp.Or(result.ExitCode, exitCode))
		follow(call, learn.Run{Line: line, Outcome: result.Outcome, Output: result.Output})
		SaveTrail(call)
	}
}

// lineRunFrom reads the event's command. If the folder of its `cd` is not there, the cd failed or was followed already.
func lineRunFrom(call *session.Call, startDir string) cmdline.Line {
	line := call.CommandLine(startDir)
	if fspath.IsFolder(line.Dir) {
		return line
	}

	for i := range line.Steps {
		if line.Steps[i].Dir == line.Dir {
			line.Steps[i].Dir = startDir
		}
	}
	line.Dir = startDir
	return line
}

// follow shows the learner a run.
func follow(call *session.Call, run learn.Run) *learn.Failure {
	state := stateOf(call)
	if state.TreeCall == call.ToolCallID() && call.Event.Tool.Job.ID == "" { // a job's result comes later
		run.TreeBefore = state.TreeBefore
		state.TreeCall = ""
		state.TreeBefore = ""
	}
	return state.Trail.Ran(run)
}

// failed saves a failure, and starts to follow it. It returns its lesson's id, and what the agent should be told.
func failed(
	call *session.Call,
	line cmdline.Line,
	exitCode *int,
	log errorlog.Log,
	startedAt db.Time,
) (lessonID string, _ answer) {
	call.UseLongTimeout()
	isExcluded := call.IsExcluded()
	failure := follow(call, learn.Run{Line: line, Outcome: cmdline.Failed, Output: log.Excerpt, Report: log.Report})
	failure.Tree = treeStamp(call, line.Dir)

	// An edit that was made in parallel came too late for this run.
	if edit := call.State.LastEdit; edit != nil && edit.At > startedAt {
		for _, file := range edit.Files {
			stateOf(call).Trail.Edited(learn.Edit{File: fspath.Real(file)})
		}
	}

	occurrence := Occurrence{
		read:      &log,
		Command:   line.Core,
		ExitCode:  exitCode,
		Agent:     string(call.Event.Host),
		encounter: db.Encounter{SessionID: call.State.ID, Mistake: failure.Key, At: call.Now},
	}
	entry := session.JournalEntry{
		Type:     "command_failure",
		Command:  cmp.Or(call.Event.Tool.Command, line.Core),
		ExitCode: exitCode,
		Text:     log.Report.Headline(),
	}

	k := call.Kernel()
	if k == nil {
		if isLocked(call.OpenErr) && !isExcluded {
			saveLater(call, entry, occurrence, line.Dir)
		} else {
			call.Observe(entry)
		}
		return "", answer{}
	}

	k = k.SeenFrom(line.Dir)
	known := answerTo(call, k, failure, log)
	if isExcluded {
		call.Observe(entry) // for the gate's evidence
		return "", known
	}

	captured, err := recordFromHook(call, k, occurrence, known.text != "")
	if !call.OK(err) && isLocked(err) {
		saveLater(call, entry, occurrence, line.Dir)
		return "", known
	}

	entry.Lesson = captured
	call.Observe(entry)
	SaveTrail(call)
	call.Fold(k, 0)
	return captured, known
}

// recordFromHook saves a failure, unless its host may save nothing. It returns the id of its lesson.
func recordFromHook(call *session.Call, k *kernel.Kernel, f Occurrence, isAnswered bool) (lessonID string, err error) {
	if err := checkFailure(k, &f); err != nil {
		return "", err
	}

	lesson := NewLesson(f)
	err = k.WriteFor(call.Ctx, "", false, func(tx *db.Tx, here kernel.Workspace) error {
		if _, err := session.RecordingAgent(&tx.Reader, call.Event.Host); err != nil {
			return err
		}
		captured, err := saveFailure(k, tx, here, lesson, f)
		if err != nil {
			return err
		}

		lessonID = captured.ID
		if !isAnswered {
			return nil
		}
		whole, err := db.Get[*db.Lesson](&tx.Reader, lessonID)
		if err != nil {
			return err
		}
		whole.Answered++
		return tx.Put(whole)
	})
	if err != nil {
		return "", err
	}
	return lessonID, nil
}

// SaveTrail is the step that tells the store what has become of the session's failures. What meets a locked store
// waits for the next command, or the turn's end.
func SaveTrail(call *session.Call) {
	state := stateOf(call)
	for _, failure := range state.Trail.Failures {
		if !failure.Unsaved {
			continue
		}

		call.UseLongTimeout()
		k := call.Kernel()
		if k == nil || !saveUnsaved(call, k) {
			return
		}

		lesson, err := settle(call.Ctx, k, call.State.ID, string(call.Event.Host), failure)
		if !call.OK(err) && isLocked(err) {
			return
		}
		failure.Unsaved = false

		if lesson != nil && failure.IsOver && failure.WasCostly() && !state.IsInvited && !isExplained(lesson) {
			state.IsInvited = true
			call.Tell("invitation", fmt.Sprintf("That error took %d runs to get past. If its cause would help another "+
				"session, record it: `agent-kernel failure resolve %s --cause \"…\" --fix \"…\"`",
				failure.Times, search.ShortID(lesson.ID)))
		}
	}
}

// isExplained reports whether the next session would be told how to get past a lesson's error.
func isExplained(lesson *db.Lesson) bool {
	return lesson.IsWritten() || isSetAside(lesson) || isProven(lesson.Repair)
}
