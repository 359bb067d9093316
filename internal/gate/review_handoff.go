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
	step, err := beginReviewStep(ctx, k)
	refused := admitBriefing(k, &briefing, &request.Caller)
	if err := kernel.FirstError(err, refused); err != nil {
		return ReviewStatus{}, nil, err
	}

	changed, err := step.filesToReview(ctx)
	if err != nil {
		return ReviewStatus{}, nil, err
	}

	status, err := changeReview(ctx, k, step, request.Caller, func(review *PeerReview) (*PeerReview, error) {
		if review == nil || review.State == reviewAccepted {
			review = step.newReview(request.Caller)
		}

		review.reopen(request.Caller)
		review.Briefing.Update(briefing)
		return review, nil
	})
	if err != nil {
		return status, nil, err
	}

	briefing = status.Briefing
	briefing.Paths = cmp.Or(briefing.Paths, visible.SomeOf(changed, 200))
	if missing := briefing.Missing(); len(missing) > 0 {
		return status, nil, fault.Refusef("the briefing lacks %s: see `agent-kernel review handoff --help`",
			strings.Join(missing, ", "))
	}

	report, err := passForHandOff(ctx, k, request)
	if err != nil {
		return status, report, err
	}

	step.tree = report.after.Digest()
	status, err = changeReview(ctx, k, step, request.Caller, func(review *PeerReview) (*PeerReview, error) {
		review.PathsFound = review.Briefing.Paths == ""
		review.State = reviewHandedOff
		review.Briefing = briefing
		review.Tree = step.tree
		review.Receipt = report.Receipt
		review.Answer = nil
		return review, nil
	})

	return status, nil, err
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

// passForHandOff runs the gate, and refuses unless it passes on the code as it now is. The report is nil only if the
// gate could not be run.
func passForHandOff(ctx context.Context, k *kernel.Kernel, request Request) (*Report, error) {
	// A formatter, or an edit made meanwhile, leaves code that has not been checked.
	editedMeanwhile := func(report Report) bool {
		return report.OK && slices.ContainsFunc(report.ChangedMeanwhile, checks.IsSource)
	}

	report, err := Check(ctx, k, request)
	if err == nil && editedMeanwhile(report) {
		report, err = Check(ctx, k, request)
	}

	switch {
	case err != nil:
		return nil, err
	case report.Status != GatePassed:
		return &report, fault.Refusef("a hand-off needs a gate that passes, and it is %s", report.Status)
	case editedMeanwhile(report):
		return &report, fault.Refusef("the code changed while the checks ran, twice: hand it off once it stands still")
	}
	return &report, nil
}
