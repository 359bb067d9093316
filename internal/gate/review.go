package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/kernel"
)

// The states of a review, in their order.
const (
	reviewDraft     = "draft"
	reviewHandedOff = "handed-off"
	reviewAnswered  = "answered"
	reviewAccepted  = "accepted"
)

// MaxReviewText is the limit of an answer, and of each section of a briefing, in characters.
const MaxReviewText = 20_000

// PeerReview is one agent's look at another's work. Each of its versions is an entry of the evidence log.
type PeerReview struct {
	ID       string          `json:"id"`
	State    string          `json:"state"`
	Author   kernel.Caller   `json:"author"`
	Briefing checks.Briefing `json:"briefing"`
	// PathsFound says that git filled in the briefing's paths, which the next hand-off then does again.
	PathsFound bool `json:"pathsFound,omitempty"`
	// Tree is the code that was handed off, and Receipt the gate's pass.
	Tree    string        `json:"tree,omitempty"`
	Receipt string        `json:"receipt,omitempty"`
	Answer  *ReviewAnswer `json:"answer,omitempty"`
	// ByPerson says that a person confirmed the acceptance.
	ByPerson bool `json:"byPerson,omitempty"`
}

// ReviewAnswer is the reviewer's word.
type ReviewAnswer struct {
	Reviewer kernel.Caller `json:"reviewer"`
	Verdict  string        `json:"verdict"`
	Evidence string        `json:"evidence"`
	// Tree is the code as it was when the reviewer answered.
	Tree string `json:"tree"`
}

// ReviewStatus is a review, and what stands between it and its acceptance.
type ReviewStatus struct {
	*PeerReview
	Obstacles []string `json:"obstacles"`
	// NeedsPerson says that the profile wants a person to accept it.
	NeedsPerson bool `json:"needsPerson"`
}

var errNoReview = fault.Invalid("there is no review in this checkout: start one with `agent-kernel review init`")

// ErrNeedsPerson refuses an acceptance that no person can confirm.
var ErrNeedsPerson = fault.Refusal(errors.New("under the profile governed only a person can accept: " +
	"ask the user to run this in their own terminal"))

// currentReview returns the checkout's latest review, or nil.
func (g *Gate) currentReview(r *db.Reader) (*PeerReview, error) {
	entry, err := latestLogged[*PeerReview](r, g.query("", kernel.LogReview))
	if entry == nil {
		return nil, err
	}
	return entry.Value, nil
}

// reviewOf returns the latest review if it is of this tree.
func (g *Gate) reviewOf(r *db.Reader, tree string) (*PeerReview, error) {
	review, err := g.currentReview(r)
	if review == nil || review.Tree != tree {
		return nil, err
	}
	return review, err
}

// reviewStep is one command's view of the review.
type reviewStep struct {
	*Gate
	tree  string
	files []string
}

func beginReviewStep(ctx context.Context, k *kernel.Kernel) (reviewStep, error) {
	g, err := soundGate(k)
	if err != nil {
		return reviewStep{}, err
	}
	return g.reviewStep(ctx)
}

func (g *Gate) reviewStep(ctx context.Context) (reviewStep, error) {
	content, err := g.content(ctx)
	return reviewStep{g, content.Digest(), slices.Sorted(maps.Keys(content))}, err
}

// filesToReview are those that are not committed, or else those of the last commit. Without git, they are all.
func (s reviewStep) filesToReview(ctx context.Context) ([]string, error) {
	if !s.checkout.HasGit {
		return s.files, nil
	}
	names, err := s.uncommitted(ctx)
	if len(names) == 0 {
		names = slices.DeleteFunc(worktree.FilesOf(ctx, s.Root, "HEAD"), besideTheWork)
	}
	return names, err
}

// changeReview logs what change makes of the latest review, which may be nil.
func changeReview(
	ctx context.Context,
	k *kernel.Kernel,
	step reviewStep,
	caller kernel.Caller,
	change func(*PeerReview) (*PeerReview, error),
) (status ReviewStatus, err error) {
	err = k.Write(ctx, func(tx *db.Tx) error {
		review, err := step.currentReview(&tx.Reader)
		if err != nil {
			return err
		}
		review, err = change(review)
		if err != nil {
			return err
		}

		entry := db.LogEntry{Kind: kernel.LogReview, Actor: caller.Name, Subject: review.ID}
		if _, err := kernel.AppendLog(tx, step.Root, entry, review); err != nil {
			return err
		}

		status, err = step.statusOf(&tx.Reader, review)
		return err
	})
	return status, err
}

// admitBriefing redacts a briefing and its author's name, and refuses what is too long.
func admitBriefing(k *kernel.Kernel, b *checks.Briefing, caller *kernel.Caller) error {
	k.Redact(append(b.Parts(), &caller.Name)...)
	return kernel.FirstError(
		kernel.AtMost("section of the briefing", MaxReviewText, b.Task, b.Context, b.Constraints, b.Verify, b.Paths),
		kernel.AtMost("name", 200, caller.Name),
	)
}

func (g *Gate) newReview(caller kernel.Caller) *PeerReview {
	caller.Name = cmp.Or(caller.Name, g.Review.Author, "user")
	return &PeerReview{ID: "review_" + strings.ToLower(rand.Text()[:10]), State: reviewDraft, Author: caller}
}

// InitReview starts a review in the place of the latest one.
func InitReview(
	ctx context.Context,
	k *kernel.Kernel,
	briefing checks.Briefing,
	caller kernel.Caller,
) (ReviewStatus, error) {
	step, err := beginReviewStep(ctx, k)
	refused := admitBriefing(k, &briefing, &caller)
	if err := kernel.FirstError(err, refused); err != nil {
		return ReviewStatus{}, err
	}
	return changeReview(ctx, k, step, caller, func(*PeerReview) (*PeerReview, error) {
		review := step.newReview(caller)
		review.Briefing.Update(briefing)
		return review, nil
	})
}

// AnswerReview records a verdict. Without one given, it is read from the evidence's VERDICT line.
func AnswerReview(
	ctx context.Context,
	k *kernel.Kernel,
	verdict, evidence string,
	caller kernel.Caller,
) (ReviewStatus, error) {
	step, err := beginReviewStep(ctx, k)
	k.Redact(&evidence, &caller.Name)
	verdict, unclear := checks.ParseVerdict(cmp.Or(verdict, checks.VerdictIn(evidence)))
	err = kernel.FirstError(
		err,
		unclear,
		kernel.AtMost("answer", MaxReviewText, evidence),
		kernel.AtMost("name", 200, caller.Name),
	)
	if err != nil {
		return ReviewStatus{}, err
	}

	caller.Name = cmp.Or(caller.Name, "user")
	return changeReview(ctx, k, step, caller, func(review *PeerReview) (*PeerReview, error) {
		switch {
		case review == nil:
			return nil, errNoReview
		case review.State == reviewDraft || review.State == reviewAccepted:
			return nil, fault.Refusef("%s is not waiting for an answer: its state is %s", review.ID, review.State)
		case review.Answer != nil && review.Answer.Verdict == checks.Fail:
			return nil, fault.Refusef("%s has failed already: its author has to hand it off again", review.ID)
		}

		review.State = reviewAnswered
		review.Answer = &ReviewAnswer{caller, verdict, evidence, step.tree}
		return review, nil
	})
}

// AcceptReview closes a review that has no obstacle. Under the profile governed, confirm must have a person say yes.
func AcceptReview(
	ctx context.Context,
	k *kernel.Kernel,
	caller kernel.Caller,
	confirm func(ReviewStatus) error,
) (ReviewStatus, error) {
	latest, err := ReadReview(ctx, k)
	if latest == nil || err != nil {
		return ReviewStatus{}, cmp.Or(err, errNoReview)
	}

	shown := *latest
	if len(shown.Obstacles) == 0 && shown.State == reviewAccepted {
		return shown, nil
	}
	if len(shown.Obstacles) == 0 && shown.NeedsPerson {
		err = confirm(shown)
	}
	if err != nil {
		return shown, err
	}

	// The person may have taken their time, so the code is looked at again.
	step, err := beginReviewStep(ctx, k)
	if err != nil {
		return shown, err
	}

	return changeReview(ctx, k, step, caller, func(review *PeerReview) (*PeerReview, error) {
		if obstacles := step.obstacles(review); len(obstacles) > 0 {
			return nil, fault.Refusef("%s cannot be accepted: %s", review.ID, strings.Join(obstacles, "; "))
		}
		if len(shown.Obstacles) > 0 || *review.Answer != *shown.Answer {
			return nil, fault.Refusef("the review changed meanwhile: run this again")
		}
		review.State = reviewAccepted
		review.ByPerson = shown.NeedsPerson
		return review, nil
	})
}

// ReadReview returns the checkout's latest review, or nil if it has had none.
func ReadReview(ctx context.Context, k *kernel.Kernel) (*ReviewStatus, error) {
	step, err := beginReviewStep(ctx, k)
	if err != nil {
		return nil, err
	}

	return kernel.View(ctx, k, func(r *db.Reader) (*ReviewStatus, error) {
		review, err := step.currentReview(r)
		if review == nil {
			return nil, err
		}
		status, err := step.statusOf(r, review)
		return &status, err
	})
}

func (s reviewStep) statusOf(r *db.Reader, review *PeerReview) (ReviewStatus, error) {
	standing, err := s.standing(r)
	return ReviewStatus{review, s.obstacles(review), standing.Profile == checks.Governed}, err
}

func (s reviewStep) obstacles(review *PeerReview) []string {
	obstacles := []string{}
	add := func(holds bool, format string, args ...any) {
		if holds {
			obstacles = append(obstacles, fmt.Sprintf(format, args...))
		}
	}
	if review.State == reviewDraft {
		return []string{"it has not been handed off"}
	}

	a := review.Answer
	add(review.Tree != s.tree || (a != nil && a.Tree != review.Tree),
		"the code has changed since the hand-off, so it has to be handed off again")
	add(a == nil, "it has no answer")
	if a == nil {
		return obstacles
	}

	sameSession := a.Reviewer.Session != "" && a.Reviewer.Session == review.Author.Session
	add(sameSession || checks.SameName(a.Reviewer.Name, review.Author.Name), "the reviewer is the author")
	add(s.Review.Reviewer != "" && !checks.SameName(a.Reviewer.Name, s.Review.Reviewer),
		"the project's reviewer is %s, not %s", s.Review.Reviewer, a.Reviewer.Name)
	add(a.Verdict == checks.Fail, "the verdict is fail")
	add(!s.PointsToEvidence(a.Evidence, s.files),
		"the verdict has no evidence: it must name a file of the project (with no line past its end), "+
			"or quote a command in backticks")
	return obstacles
}
