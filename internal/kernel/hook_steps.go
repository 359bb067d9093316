package kernel

import (
	"cmp"
	"context"
	"errors"

	"agent-kernel/internal/capture"
	"agent-kernel/internal/host"
)

// step is one thing that a feature does about an event. It runs with the session's journal locked, notes its errors
// on the call, and may queue text for the model. It never stops a tool: only the limits in judge do.
type step func(*hookRun)

// stepsFor returns the steps for an event, in order.
func stepsFor(h *hookRun) []step {
	switch kind := h.event.Kind; {
	case kind == host.Start, kind == host.BeforeModel && !h.state.Started:
		return []step{
			resetModel,
			requireStore,
			saveJournals,
			sweepWatches,
			refreshKnowledge,
			(*hookRun).checkpoint,
			briefAtStart,
			(*hookRun).onboard,
			offerPulled,
			noteBaseline,
			(*hookRun).beginTurn,
			refreshIndexIfDue,
		}
	case kind == host.Prompt:
		return []step{
			expectRememberRequests,
			recordPrompt,
			proposeRememberRequests,
			offerForPrompt,
			(*hookRun).beginTurn,
		}
	case kind == host.BeforeTool:
		return []step{
			(*hookRun).beforeCommand,
			(*hookRun).beforeEdit,
			noteToolStart,
		}
	case kind == host.AfterTool:
		return []step{
			skipRepeatedResult,
			(*hookRun).afterCommand,
			noteFiles,
			(*hookRun).afterEdit,
			(*hookRun).noteHabits,
			noteToolEnd,
		}
	case kind == host.TurnEnd, kind == host.SessionEnd:
		return []step{
			(*hookRun).startHarvest,
			(*hookRun).end,
		}
	case kind == host.Compact:
		return []step{(*hookRun).checkpoint}
	}
	return nil
}

// needsFullProgram decides, before anything is locked or changed, whether the lean program must leave an event to
// the full one: a start, a prompt, a failed command, a turn that ends at a gate, rule files that have to be parsed,
// or a store that has to be created or upgraded. Any other event that searches makes do with FTS5.
func needsFullProgram(h *hookRun) bool {
	switch h.event.Kind {
	case host.Start, host.Prompt:
		return true
	case host.BeforeModel:
		h.peekState()
		return !h.state.Started
	case host.BeforeTool:
		action := h.event.Tool.Action
		if action != host.Shell && action != host.Edit {
			return false
		}
		h.builtInVerdict() // this needs no store, and the store is being opened meanwhile
		return h.storeIsOld() || (action == host.Edit && hasKnowledgeToRead(h))
	case host.AfterTool:
		return h.commandFailed()
	case host.TurnEnd, host.SessionEnd:
		h.peekState()
		return h.mayEndAtGate() || h.storeIsOld()
	case host.Compact:
		h.bePatient()
		return h.storeIsOld()
	}
	return false
}

// startCall prepares the work on an event. It returns nil for one that gets no answer.
func startCall(ctx context.Context, options HookOptions, event host.Event) *hookRun {
	if event.Kind == host.Ignored || event.Session == host.ProbeSession {
		return nil
	}
	if event.Kind != host.BeforeTool && capture.Running() { // limits still hold for a capture's own agent
		return nil
	}

	event.Dir = cmp.Or(event.Dir, options.Dir)
	options.SaveFailures = captureUnsaved
	return newHookRun(ctx, options, event)
}

// ErrHandOver says that an event needs the full program. Nothing has been changed.
var ErrHandOver = errors.New("this event needs the full program")

// Hook answers an event of a host. The verdict holds even beside an error, which is only for the log.
// With canHandOver, it returns ErrHandOver for an event that needs the full program.
func Hook(ctx context.Context, options HookOptions, event host.Event, canHandOver bool) (host.Verdict, error) {
	h := startCall(ctx, options, event)
	if h == nil {
		return host.Verdict{}, nil
	}
	defer h.closeStore()

	if canHandOver && needsFullProgram(h) {
		return host.Verdict{}, ErrHandOver
	}
	verdict := judge(h)
	return verdict, h.err()
}

// judge is the one place where an event gets its verdict. The limits (the guard, seals and the gate) decide outside
// the session's lock, and whatever becomes of the store. The steps between them only add context.
func judge(h *hookRun) host.Verdict {
	var guarded host.Verdict
	if h.event.Kind == host.BeforeTool {
		guarded = h.holdToManifest(h.guard())
	}
	if guarded.Decision != host.NoObjection {
		h.inSession(func() {
			h.maskEvent()
			h.observeTool("guard_block", guarded.Reason, nil)
		})
		return guarded
	}

	complaints := h.lintEdited()

	var turnsGate *projectGate
	h.inSession(func() {
		h.maskEvent()
		turnsGate = h.gateAtTurnEnd()
		if turnsGate != nil {
			h.bePatient()
		}

		h.tell("guard "+h.call(), h.secrets.Mask(guarded.Context)) // a guard may warn without objecting
		h.tell("lint", h.secrets.Mask(complaints))
		runSteps(h)
	})

	if turnsGate != nil {
		return h.judgeTurn(turnsGate)
	}
	return h.verdict
}

func runSteps(h *hookRun) {
	for _, step := range stepsFor(h) {
		step(h)
		if h.skipsRest {
			break
		}
	}

	if h.event.TakesContext() && h.verdict.Decision == host.NoObjection {
		h.verdict.Context = h.deliver()
	}
}
