package hook

import (
	"cmp"
	"context"
	"errors"

	"agent-kernel/internal/failure"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/handoff"
	"agent-kernel/internal/host"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/knowledge/capture"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/route"
	"agent-kernel/internal/session"
)

// step is one thing that a feature does about an event. It runs with the session's journal locked, notes its errors
// on the call, and may queue text for the model. It never stops a tool: only the limits in judge do.
type step func(*session.Call)

// stepsFor returns the steps for an event, in order.
func stepsFor(call *session.Call) []step {
	switch kind := call.Event.Kind; {
	case kind == host.Start, kind == host.BeforeModel && !call.State.Started:
		return []step{
			session.ResetModel,
			session.RequireStore,
			session.SaveJournals,
			knowledge.RefreshForHook,
			handoff.Checkpoint,
			failure.TellRecurringMistakes,
			gate.Onboard,
			recall.BriefAtStart,
			capture.NoteBaseline,
			gate.BeginTurn,
			guard.DropOldCopies,
			session.RefreshIndexIfDue,
		}
	case kind == host.Prompt:
		return []step{
			memory.ExpectRememberRequests,
			session.RecordPrompt,
			failure.NotePrompt,
			memory.ProposeRememberRequests,
			memory.AskToProposeCorrection,
			route.AtPrompt,
			recall.OfferForPrompt,
			gate.BeginTurn,
			session.IndexMeaningsIfDue,
		}
	case kind == host.BeforeTool:
		return []step{
			failure.BeforeTool,
			guard.Remind,
			recall.OfferForFiles,
			guard.SightFiles,
			session.NoteToolStart,
		}
	case kind == host.AfterTool:
		return []step{
			session.SkipRepeatedResult,
			guard.NoteChanges,
			failure.NoteEdits,
			failure.AfterCommand,
			session.NoteFiles,
			gate.AfterTool,
			gate.RunErrands,
			session.NoteJob,
			session.NoteToolEnd,
		}
	case kind == host.TurnEnd, kind == host.SessionEnd:
		return []step{
			capture.AtSessionEnd,
			failure.SaveTrail,
			session.EndTurn,
		}
	case kind == host.Compact:
		return []step{handoff.Checkpoint}
	}
	return nil
}

// needsFullProgram decides, before anything is locked or changed, whether the lean program must leave an event to
// the full one: a start, a prompt, a failed command, a job's result, a turn that ends at a gate, rule files that have to
// be parsed, or a store that has to be created or upgraded. Any other event that searches makes do with FTS5.
func needsFullProgram(call *session.Call) bool {
	if len(call.JobResults()) > 0 {
		return true
	}

	switch call.Event.Kind {
	case host.Start, host.Prompt:
		return true
	case host.BeforeModel:
		call.PeekState()
		return !call.State.Started
	case host.BeforeTool:
		action := call.Event.Tool.Action
		if action != host.Shell && action != host.Edit {
			return false
		}
		guard.BuiltInVerdict(call) // this needs no store, and the store is being opened meanwhile
		return call.StoreIsOld() || (action == host.Edit && knowledge.HasChanged(call))
	case host.AfterTool:
		return call.CommandFailed()
	case host.TurnEnd, host.SessionEnd:
		call.PeekState()
		return gate.MayJudgeTurn(call) || call.StoreIsOld()
	case host.Compact:
		call.UseLongTimeout()
		return call.StoreIsOld()
	}
	return false
}

// startCall prepares the work on an event. It returns nil for one that gets no answer.
func startCall(ctx context.Context, options session.CallOptions, event host.Event) *session.Call {
	if event.Kind == host.Ignored || event.Session == host.ProbeSession {
		return nil
	}
	if event.Kind != host.BeforeTool && capture.Running() { // limits still hold for a capture's own agent
		return nil
	}

	event.Dir = cmp.Or(event.Dir, options.Dir)
	options.SaveFailures = failure.SaveWaiting
	options.GuardStops = guard.WouldStop
	return session.NewCall(ctx, options, event)
}

// ErrHandOver says that an event needs the full program. Nothing has been changed.
var ErrHandOver = errors.New("this event needs the full program")

// Answer answers an event of a host. The verdict holds even beside an error, which is only for the log.
// With canHandOver, it returns ErrHandOver for an event that needs the full program.
func Answer(
	ctx context.Context,
	options session.CallOptions,
	event host.Event,
	canHandOver bool,
) (host.Verdict, error) {
	call := startCall(ctx, options, event)
	if call == nil {
		return host.Verdict{}, nil
	}
	defer call.CloseStore()

	if canHandOver && needsFullProgram(call) {
		return host.Verdict{}, ErrHandOver
	}
	verdict := judge(call)
	return verdict, call.Err()
}

// judge is the one place where an event gets its verdict. The limits (the guard, seals and the gate) decide outside
// the session's lock, and whatever becomes of the store. The steps between them only add context.
func judge(call *session.Call) host.Verdict {
	var guarded host.Verdict
	if call.Event.Kind == host.BeforeTool {
		guarded = handoff.HoldToSeal(call, guard.BeforeTool(call))
	}
	if guarded.Decision != host.NoObjection {
		call.InSession(func() {
			call.MaskEvent()
			call.ObserveTool("guard_block", guarded.Reason, nil)
			guard.NoteBlocks(call, guarded.Reason)
			if guarded.Decision == host.Ask { // the user may yet let it run
				guard.SightFiles(call)
			}
		})
		return guarded
	}

	learnFromJobs(call)
	complaints := gate.LintEdited(call)

	var turnsGate *gate.Gate
	call.InSession(func() {
		call.MaskEvent()
		turnsGate = gate.AtTurnEnd(call)
		if turnsGate != nil {
			call.UseLongTimeout()
		}

		call.Tell("guard "+call.ToolCallID(), call.Secrets.Mask(guarded.Context)) // a guard may warn without objecting
		call.Tell("lint", call.Secrets.Mask(complaints))
		runSteps(call)
	})

	if turnsGate != nil {
		return gate.JudgeTurn(call, turnsGate)
	}
	return call.Verdict
}

// learnFromJobs deals with the commands that have ended in the background since the last event. It comes before this
// event's steps, so that a failure is known before the edit that mends it. What it has to tell goes out with theirs.
func learnFromJobs(call *session.Call) {
	for _, late := range call.JobResults() {
		late.InSession(func() {
			late.MaskEvent()
			session.ClaimJob(late)
			if !late.SkipsRest {
				failure.AfterCommand(late)
				gate.AfterTool(late)
			}
		})
		late.CloseStore()
		call.OK(late.Err())
	}
}

func runSteps(call *session.Call) {
	for _, step := range stepsFor(call) {
		step(call)
		if call.SkipsRest {
			break
		}
	}

	if call.Event.TakesContext() && call.Verdict.Decision == host.NoObjection {
		call.Verdict.Context = call.Deliver()
	}
}
