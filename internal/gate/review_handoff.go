package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/visible"
)

// HandOffReview completes the briefing, runs the gate, and offers the code as it then is to a reviewer.
// What was said for the briefing is kept even if it refuses.
func HandOffReview(
	ctx context.Context,
	k *kernel.Kernel,
	briefing checks.Briefing,
	request Request,
) (ReviewStatus, *Report, error) {
	draft, err := draftHandOff(ctx, k, briefing, request.Caller)
	if err != nil {
		return draft.status, nil, err
	}

	report, err := passForHandOff(ctx, k, request)
	if err != nil {
		return draft.status, report, err
	}

	status, err := draft.offer(ctx, k, *report, request.Caller)
	return status, nil, err
}

// handOff is a review whose briefing is whole, and which lacks only the gate's pass.
type handOff struct {
	step     reviewStep
	status   ReviewStatus
	briefing checks.Briefing
}

// draftHandOff saves what is said for the briefing, and refuses unless that makes it whole.
func draftHandOff(
	ctx context.Context,
	k *kernel.Kernel,
	briefing checks.Briefing,
	caller kernel.Caller,
) (handOff, error) {
	step, err := beginReviewStep(ctx, k)
	refused := admitBriefing(k, &briefing, &caller)
	if err := kernel.FirstError(err, refused); err != nil {
		return handOff{}, err
	}

	status, err := changeReview(ctx, k, step, caller, func(review *PeerReview) (*PeerReview, error) {
		if review == nil || review.State == reviewAccepted {
			review = step.newReview(caller)
		}

		review.reopen(caller)
		review.Briefing.Update(briefing)
		return review, nil
	})
	if err != nil {
		return handOff{status: status}, err
	}
	return step.completeBriefing(ctx, status)
}

// completeBriefing fills in a draft's paths.
func (s reviewStep) completeBriefing(ctx context.Context, status ReviewStatus) (handOff, error) {
	draft := handOff{s, status, status.Briefing}
	changed, err := s.filesToReview(ctx)
	if err != nil {
		return draft, err
	}

	draft.briefing.Paths = cmp.Or(draft.briefing.Paths, visible.SomeOf(changed, 200))
	if missing := draft.briefing.Missing(); len(missing) > 0 {
		return draft, fault.Refusef("the briefing lacks %s: see `agent-kernel review handoff --help`",
			strings.Join(missing, ", "))
	}
	return draft, nil
}

// offer ties the review to the code that a report has cleared.
func (h handOff) offer(
	ctx context.Context,
	k *kernel.Kernel,
	report Report,
	caller kernel.Caller,
) (ReviewStatus, error) {
	h.step.tree = report.after.Digest()
	return changeReview(ctx, k, h.step, caller, func(review *PeerReview) (*PeerReview, error) {
		review.PathsFound = review.Briefing.Paths == ""
		review.State = reviewHandedOff
		review.Briefing = h.briefing
		review.Tree = h.step.tree
		review.Receipt = report.Receipt
		review.Answer = nil
		return review, nil
	})
}

// reopen makes a review a draft again. Whoever takes the work over is its author from then on.
func (review *PeerReview) reopen(caller kernel.Caller) {
	review.State = reviewDraft
	review.Tree = ""
	review.Receipt = ""
	review.Answer = nil
	if review.PathsFound {
		review.Briefing.Paths = ""
		review.PathsFound = false
	}

	if caller.Named || (caller.Name != "" && caller.Session != review.Author.Session) {
		review.Author.Name = caller.Name
	}
	review.Author.Session = cmp.Or(caller.Session, review.Author.Session)
}

// passForHandOff runs the gate, and refuses unless it passes on the code as it now is, but for old failures. The
// report is nil only if the gate could not be run.
func passForHandOff(ctx context.Context, k *kernel.Kernel, request Request) (*Report, error) {
	report, err := Check(ctx, k, request)
	if err == nil && report.editedMeanwhile() {
		report, err = Check(ctx, k, request)
	}

	switch {
	case err != nil:
		return nil, err
	case report.Status != GatePassed && !report.OnlyOldFailures:
		return &report, fault.Refusef("a hand-off needs a gate that passes, and it is %s", report.Status)
	case report.editedMeanwhile():
		return &report, fault.Refusef("the code changed while the checks ran, twice: hand it off once it stands still")
	}
	return &report, nil
}

// editedMeanwhile reports whether a formatter, or an edit made meanwhile, has left code that was not checked.
func (report *Report) editedMeanwhile() bool {
	return report.clears() && slices.ContainsFunc(report.ChangedMeanwhile, checks.IsSource)
}
