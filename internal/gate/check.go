package gate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/redact"
)

// The statuses of a gate. Unverified is a gate without checks, and stale a tree that has not been checked as it
// is now.
const (
	GatePassed     = "passed"
	GateFailed     = "failed"
	GateUnverified = "unverified"
	GateStale      = "stale"
)

// Request asks for the gate to be checked.
type Request struct {
	// Force runs the checks even on a tree that has passed.
	Force bool
	// Commit is set in a git hook: the commands must be trusted, and the review that the profile needs accepted.
	Commit bool
	Caller kernel.Caller
	// Starting, if set, is told of each check before it runs.
	Starting func(checks.Check)
}

// CheckOutcome is how a check ended, and what is known about its error.
type CheckOutcome struct {
	checks.Result
	Lesson string `json:"lesson,omitempty"`
	// Known words the cause and the fix.
	Known string `json:"known,omitempty"`
	// Old says that it failed with all these errors before the agent's work began. If it failed with only some of
	// them, NewErrors has the others.
	Old       bool     `json:"old,omitempty"`
	NewErrors []string `json:"newErrors,omitempty"`
	// NotCompared is why its errors could not be compared with earlier ones. Such a failure holds a turn, but raises
	// no profile.
	NotCompared string `json:"notCompared,omitempty"`

	findings []errorlog.Finding
}

// Report is the gate's answer for one working tree.
type Report struct {
	OK     bool   `json:"ok"`
	Status string `json:"status"`
	// OnlyOldFailures says that nothing stands against the work but checks that failed in the same way before it.
	OnlyOldFailures bool `json:"onlyOldFailures,omitempty"`
	Standing
	Tree string `json:"tree"`
	// Receipt is the id of the entry in the evidence log. Reused says that the checks had passed on this tree already.
	Receipt    string             `json:"receipt,omitempty"`
	Reused     bool               `json:"reused"`
	Checks     []CheckOutcome     `json:"checks"`
	Shortfalls []checks.Shortfall `json:"shortfalls"`
	// Failures counts the runs in a row that have failed.
	Failures    int `json:"failures"`
	MaxFailures int `json:"maxFailures"`
	// Rose says that this run raised the profile.
	Rose bool `json:"rose,omitempty"`
	// ChangedMeanwhile are the files that changed while the checks ran. No tree has then passed, so the next run is a
	// whole one.
	ChangedMeanwhile []string `json:"changedMeanwhile,omitempty"`

	after worktree.Content
	// unsaved is why the run could not be logged. Its answer stands all the same.
	unsaved error
}

// Check runs the checks and applies the evidence rules to what is not committed. A failure becomes a lesson.
func Check(ctx context.Context, k *kernel.Kernel, request Request) (Report, error) {
	g, err := soundGate(k)
	if g == nil {
		return Report{
			OK:         true,
			Status:     GateUnverified,
			Checks:     []CheckOutcome{},
			Shortfalls: []checks.Shortfall{},
		}, nil
	}
	if err != nil && request.Commit {
		return Report{}, fault.Refusal(err)
	}
	if err != nil {
		return Report{}, err
	}

	standing, err := kernel.View(ctx, k, g.standing)
	if err != nil {
		return Report{}, err
	}
	if request.Commit && !standing.Trusted {
		return Report{}, fault.Refusef("the gate's commands are new or changed, so a hook does not run them: " +
			"read them in `agent-kernel gate status`, then run `agent-kernel gate trust`")
	}

	changed, err := g.uncommitted(ctx)
	if err != nil {
		return Report{}, err
	}

	started := db.TimeOf(time.Now())
	report, err := runGate(ctx, k, g, request, change{files: changed, base: "HEAD", baseline: latestBaseline(k, g)})
	if err != nil {
		return report, err
	}
	if !k.Store.ReadOnly() || !report.OK {
		learnFrom(failure.NewTracker(ctx, k, request.Caller.Name), g, &report, started)
	}

	if request.Commit && report.Status == GatePassed && report.Profile.NeedsReview() {
		review, err := kernel.View(ctx, k, func(r *db.Reader) (*PeerReview, error) {
			return g.reviewOf(r, report.after.Digest())
		})
		if err != nil {
			return report, err
		}

		if review == nil || review.State != reviewAccepted {
			report.refuse(checks.Shortfall{
				Rule:     "review",
				Required: true,
				Message: fmt.Sprintf("The profile %s needs an accepted review of the code as it is now. "+
					"See `agent-kernel review status`.",
					report.Profile),
			})
		}
	}

	return report, nil
}

// clears reports whether the gate holds nothing against the work itself.
func (report *Report) clears() bool { return report.OK || report.OnlyOldFailures }

// isSurelyNew reports whether something that stops the gate is known not to be an old failure.
func (report *Report) isSurelyNew() bool {
	return slices.ContainsFunc(report.Shortfalls, func(s checks.Shortfall) bool { return s.Required }) ||
		slices.ContainsFunc(report.Checks, func(c CheckOutcome) bool { return !c.OK && !c.Old && c.NotCompared == "" })
}

func (report *Report) refuse(s checks.Shortfall) {
	report.OnlyOldFailures = false
	report.OK = false
	report.Status = GateFailed
	report.Shortfalls = append(report.Shortfalls, s)
}

// runGate checks the tree as it is, or reuses a pass of the same tree, and logs the run. The command and the hook
// both come here.
func runGate(
	ctx context.Context,
	k *kernel.Kernel,
	g *Gate,
	request Request,
	changed change,
) (report Report, err error) {
	if os.Getenv(checks.RunningVariable) == g.Root {
		return report, fault.Invalid("one of the gate's own commands runs the gate: take that out of it")
	}

	unlock := lockGate(ctx, k, g)
	defer unlock()

	content, err := g.content(ctx)
	if err != nil {
		return report, err
	}

	report = Report{Tree: content.Digest(), MaxFailures: g.MaxFailures, Checks: []CheckOutcome{}, after: content}
	earlier, err := kernel.View(ctx, k, func(r *db.Reader) (*logged[checkRecord], error) {
		return latestLogged[checkRecord](r, g.query(g.receiptSubject(report.Tree), kernel.LogCheck))
	})
	if err != nil {
		return report, err
	}

	// A failure is never reused: its cause may lie outside the tree, as a missing package does.
	report.Reused = !request.Force && earlier != nil && earlier.Value.commandsPassed()
	if report.Reused {
		for _, run := range earlier.Value.Checks {
			report.Checks = append(report.Checks, CheckOutcome{Result: run.Result})
		}
	} else {
		if report.Checks, err = g.runChecks(ctx, request.Starting); err != nil {
			return report, err
		}
		if report.after, err = g.content(ctx); err != nil {
			return report, err
		}
		report.ChangedMeanwhile = report.after.Since(content)
		markOldFailures(ctx, k, g, changed, &report)
	}

	report.Shortfalls = append([]checks.Shortfall{}, shortfalls(ctx, k, g, changed)...)
	err = recordGate(ctx, k, g, &report, earlier, request.Caller)
	return report, err
}

// lockGate makes a second run in one checkout wait for the first, whose receipt it can then use. That only saves
// time, so the run goes ahead if the lock cannot be had.
func lockGate(ctx context.Context, k *kernel.Kernel, g *Gate) (unlock func()) {
	dir := filepath.Join(k.Options.Home, "journal", "gates")
	_ = os.MkdirAll(dir, 0o700)
	lock := flock.New(filepath.Join(dir, kernel.Digest(g.Root)[:16]), flock.SetPermissions(0o600))

	waiting, cancel := context.WithTimeout(ctx, min(g.Timeout(), timeLeft(ctx)/2))
	defer cancel()
	_, _ = lock.TryLockContext(waiting, 50*time.Millisecond)
	return func() { lock.Close() }
}

// timeLeft is how long work may take that must still be reported before ctx ends.
func timeLeft(ctx context.Context) time.Duration {
	if deadline, limited := ctx.Deadline(); limited {
		return time.Until(deadline) * 9 / 10
	}
	return 1000 * time.Hour
}

func (g *Gate) runChecks(ctx context.Context, starting func(checks.Check)) ([]CheckOutcome, error) {
	outcomes := []CheckOutcome{}
	end := time.Now().Add(timeLeft(ctx))
	for _, check := range g.Checks() {
		if starting != nil {
			starting(check)
		}

		result := g.Run(ctx, check, min(g.Timeout(), time.Until(end)))
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if result.OK {
			result.Output = ""
		}

		findings := findingsOf(result, g.Root)
		result.Output = excerptOf(result.Output, errorlog.ExcerptBytes)
		outcomes = append(outcomes, CheckOutcome{Result: result, findings: findings})
		if result.TimedOut && !time.Now().Before(end) {
			break
		}
	}

	return outcomes, nil
}

// excerptOf returns the errors of an output, without secrets. Colour codes can split one, so it looks before and after.
func excerptOf(output string, limit int) string {
	output, _ = redact.Storable(output)
	output, _ = redact.Storable(errorlog.StripANSI(output))
	return errorlog.Excerpt(output, limit)
}
