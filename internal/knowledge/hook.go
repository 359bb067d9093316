package knowledge

import (
	"agent-kernel/internal/knowledge/agentsdir"
	"agent-kernel/internal/session"
)

// RefreshForHook is the step that brings the store level with the checkout's .agents/ folder.
func RefreshForHook(call *session.Call) {
	here, known := call.Workspace()
	if !known {
		return
	}

	here, err := mirrorCheckout(call.Ctx, call.Kernel(), here, false)
	call.OK(err)
	call.Here = &here
}

// HasChanged reports whether the checkout's .agents/ folder has changed since the store last read it.
// Where there is no such folder, it costs one look at the disk.
func HasChanged(call *session.Call) bool {
	if !agentsdir.Present(call.CheckoutAt(call.Absolute("")).Repository.Root) {
		return false
	}
	here, known := call.Workspace()
	if !known {
		return false
	}

	state, err := stateOf(call.Ctx, call.Kernel(), here)
	return call.OK(err) && state.stale
}
