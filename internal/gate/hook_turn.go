package gate

import (
	"cmp"
	"os"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/lists"
)

const (
	turnStartFile = "turn-start"
	maxScope      = 500
	// maxRefusalOutput is how much output all failed checks share in a refusal.
	maxRefusalOutput = 4500
)

// MayJudgeTurn reports whether a gate could have a say in the end of this turn.
func MayJudgeTurn(call *session.Call) bool {
	if !call.Event.CanContinue() || call.Event.Subagent != "" {
		return false
	}
	return gateOf(call) != nil || stateOf(call).Root != "" || stateOf(call).Held.Root != ""
}

// AtTurnEnd returns the gate that judges this turn, or nil. It also finds that of an agent which has left its
// project's folder, or whose settings have gone.
func AtTurnEnd(call *session.Call) *Gate {
	if !call.Event.CanContinue() || call.Event.Subagent != "" {
		return nil
	}

	g := gateOf(call)
	if root := cmp.Or(stateOf(call).Root, stateOf(call).Held.Root); g == nil && root != "" {
		g = gateAt(kernel.CheckoutAt(root))
	}
	g = cmp.Or(heldInPlaceOf(call, g), g)

	if root := stateOf(call).Root; g == nil && fspath.IsFolder(root) {
		return goneGate(kernel.CheckoutAt(root))
	}
	return g
}

// BeginTurn notes the content of the tree, against which the end of the turn tells whether anything changed.
func BeginTurn(call *session.Call) {
	state := stateOf(call)
	isPrompt := call.Event.Kind == host.Prompt
	// Some hosts send our own refusal back as the next prompt, of which no text is then left.
	if call.Event.Subagent != "" || (isPrompt && call.Event.Text == "") {
		return
	}
	if isPrompt {
		state.SentBack = 0
		state.Loops = nil
	}

	g := gateOf(call)
	sameCheckout := state.Root != "" && (g == nil || g.Root == state.Root)
	if call.Journal == nil || (sameCheckout && (state.InTurn || !isPrompt)) {
		return
	}

	// A turn that was interrupted in another checkout has not been judged.
	if state.InTurn && state.Root != "" {
		state.Unproved = lists.Distinct(state.Unproved, []string{state.Root})
	}

	g = holdSettings(call, g)
	if g == nil {
		g = missedGate(call)
	}
	if g == nil {
		return
	}
	content, err := g.content(call.Ctx)
	call.OK(err)
	markTurn(call, g, content)
	state.InTurn = isPrompt
}

// markTurn keeps the content that the next turn starts from. Without any, what is not committed counts as changed.
func markTurn(call *session.Call, g *Gate, content worktree.Content) {
	state := stateOf(call)
	state.Root = ""
	state.InTurn = false
	state.Edited = nil
	call.State.EvidenceLog.Root = ""
	if content == nil || call.Journal == nil {
		return
	}

	err := os.WriteFile(call.Journal.Path(turnStartFile), content.Encode(), 0o600)
	if call.OK(err) {
		state.Root = g.Root
		state.Moves = worktree.Moves(call.Ctx, g.Root)
		call.State.EvidenceLog.Root = g.Root
		moveBaseline(call, g, content)
	}
}

func turnStart(call *session.Call, g *Gate) (content worktree.Content, known bool) {
	if stateOf(call).Root != g.Root {
		return nil, false
	}
	encoded, err := os.ReadFile(call.Journal.Path(turnStartFile))
	return worktree.DecodeContent(encoded), err == nil
}
