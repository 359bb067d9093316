package gate

import (
	"errors"
	"fmt"
	"strings"

	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/visible"
)

// RunErrands is the step that carries out what a sandboxed command has left to the hook, and tells the agent
// the result.
func RunErrands(call *session.Call) {
	if !call.HasCommand() || !strings.Contains(call.Event.Tool.Output, errandPrefix) {
		return
	}

	for _, errand := range takeErrands(call.Event.Tool.Output) {
		result, err := runErrand(call, errand)
		if err != nil {
			result = "It was not done: " + err.Error() + "."
		}
		call.Tell("errand "+string(errand.Action),
			visible.MarkdownLine(visible.OneLine(fmt.Sprintf("`%s`: %s", errand.Action, result), 1000)))
	}
}

// agentOf names the agent by the host's word, which the agent cannot choose.
func agentOf(call *session.Call) kernel.Caller {
	return kernel.CallerIn(string(call.Event.Host), call.Event.Session)
}

func runErrand(call *session.Call, errand Errand) (result string, err error) {
	g := gateOf(call)
	if g == nil || g.Root != errand.Root {
		return "", errors.New("from a sandbox it works only for the project that the session runs in")
	}
	k := call.Kernel()
	if k == nil {
		return "", call.OpenErr
	}

	// The use cases find their gate by this folder, which is the hook's own until now.
	defer func(dir string) { k.Options.Dir = dir }(k.Options.Dir)
	k.Options.Dir = g.Root

	var status ReviewStatus
	switch errand.Action {
	case ActionWrapGap:
		_, err = WrapGap(call.Ctx, k, errand.Text, agentOf(call))
		return "Your report is saved. The work is not done; tell the user.", err
	case ActionHandOff:
		return awaitHandOff(call, k, g, errand.Briefing)
	case ActionInit:
		status, err = InitReview(call.Ctx, k, errand.Briefing, agentOf(call))
	case ActionAnswer:
		status, err = AnswerReview(call.Ctx, k, errand.Verdict, errand.Text, agentOf(call))
	case ActionAccept:
		status, err = AcceptReview(call.Ctx, k, agentOf(call), func(ReviewStatus) error { return ErrNeedsPerson })
	default:
		err = errors.New("the hook does not know that request")
	}
	if err != nil {
		return "", err
	}

	result = fmt.Sprintf("%s is %s.", status.ID, status.State)
	if len(status.Obstacles) > 0 {
		result += " It cannot be accepted yet: " + strings.Join(status.Obstacles, "; ") + "."
	}
	return result, nil
}

// awaitedHandOff is a hand-off that waits for the turn's end, since only that hook has the time to run the checks.
type awaitedHandOff struct{ Root, Review string }

func awaitHandOff(call *session.Call, k *kernel.Kernel, g *Gate, briefing checks.Briefing) (string, error) {
	standing, err := kernel.View(call.Ctx, k, g.standing)
	if err != nil {
		return "", err
	}
	if !standing.Trusted || len(g.Checks()) == 0 {
		return "", errors.New("a hand-off from a sandbox needs checks that the user has trusted with " +
			"`agent-kernel gate trust`")
	}

	draft, err := draftHandOff(call.Ctx, k, briefing, agentOf(call))
	if err != nil {
		return "", err
	}

	stateOf(call).HandOff = awaitedHandOff{g.Root, draft.status.ID}
	return fmt.Sprintf("The briefing of %s is saved. End your turn: the gate runs then, and hands the code off "+
		"if it passes.", draft.status.ID), nil
}

func (t *turnEnd) awaitsHandOff() bool { return stateOf(t.Call).HandOff.Root == t.g.Root }

// completeHandOff offers the code that the gate has just cleared, if the agent asked for that.
func (t *turnEnd) completeHandOff(k *kernel.Kernel, report Report) {
	if k == nil || !t.awaitsHandOff() || !report.clears() || report.editedMeanwhile() {
		return
	}

	awaited := stateOf(t.Call).HandOff
	step, err := t.g.reviewStep(t.Ctx)
	if !t.OK(err) {
		return
	}
	review, err := kernel.View(t.Ctx, k, step.currentReview)
	if !t.OK(err) {
		return
	}

	// Somebody may have started another review meanwhile.
	if review != nil && review.ID == awaited.Review && review.State == reviewDraft {
		draft, err := step.completeBriefing(t.Ctx, ReviewStatus{PeerReview: review})
		if err == nil {
			_, err = draft.offer(t.Ctx, k, report, agentOf(t.Call))
		}
		if !t.OK(err) {
			return
		}
	}
	stateOf(t.Call).HandOff = awaitedHandOff{}
}

// dropHandOff gives up a hand-off whose turn ends without a pass.
func (t *turnEnd) dropHandOff() {
	if t.awaitsHandOff() {
		t.Tell("errand "+string(ActionHandOff),
			"The work was not handed off for review, because the gate did not pass.")
		stateOf(t.Call).HandOff = awaitedHandOff{}
	}
}
