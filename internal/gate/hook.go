package gate

import (
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/session"
)

// sessionState is what a session remembers for the gate.
type sessionState struct {
	// Root is the checkout whose content at the start of the turn the journal holds.
	Root string `json:",omitempty"`
	// Held describes the settings that the turn began with.
	Held heldSettings `json:",omitzero"`
	// Moves marks where git's HEAD stood then.
	Moves int `json:",omitempty"`
	// InTurn is set until the agent is let go, so that the changes of an interrupted turn still count.
	InTurn bool `json:",omitempty"`
	// Unproved has the checkouts in which the session made changes that the gate has not let through.
	Unproved []string `json:",omitempty"`
	// HandOff is what the agent has asked for from a sandbox.
	HandOff awaitedHandOff `json:",omitzero"`
	// SentBack counts the refusals since the user last spoke.
	SentBack int `json:",omitempty"`
	// Edited has the files that tools have edited in this turn, and Scope the source files changed in the session.
	Edited, Scope []string `json:",omitempty"`
	// ScopeProfile is what the scope has called for so far. After a person's reset, only a further step counts.
	ScopeProfile checks.Profile `json:",omitempty"`
	// Loops is by subagent.
	Loops map[string]*checks.Loops `json:",omitempty"`
}

// gateOf returns the gate of the folder that the agent works in, or nil.
func gateOf(call *session.Call) *Gate {
	return session.Once(call, "gate", func() *Gate { return gateAt(call.CheckoutAt(call.Absolute(""))) })
}

// stateOf returns what the session remembers for the gate.
func stateOf(call *session.Call) *sessionState { return session.OwnState[sessionState](call, "gate") }
