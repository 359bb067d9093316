package gate

import (
	"agent-kernel/internal/config"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

// A trusted gate's settings may be gone before a turn begins. That may be a stash as well as a branch that the
// commands do not fit, so nothing is run. But work must not end in silence, as if it had been checked.

const goneGateReason = "The done-gate did not run: a person trusted it, but its settings in " + config.Name +
	" are gone, perhaps into a stash.\nTell the user that this work is unverified, and that they can put the " +
	"settings back, or run `agent-kernel gate trust --revoke` if the gate was removed on purpose. Then stop."

// goneGate returns a gate without commands, to stand for the one that a checkout may have had. It may be nil.
func goneGate(checkout *kernel.Checkout) *Gate {
	settings := checks.Parse(checkout.Repository.Root, config.File{Name: config.Name, Text: "[gate]\n"})
	if settings == nil || fspath.TooWide(settings.Root) {
		return nil
	}
	return &Gate{Settings: settings, checkout: checkout, gone: true}
}

// missedGate is for a folder without a gate. It returns a stand-in if a person's trust says that one is expected.
func missedGate(call *session.Call) *Gate {
	g := goneGate(call.CheckoutAt(call.Absolute("")))
	k := call.Kernel()
	if g == nil || k == nil {
		return nil
	}

	trust, err := kernel.View(call.Ctx, k, g.trust)
	if !call.OK(err) || trust.Stamp == "" {
		return nil
	}
	return g
}
