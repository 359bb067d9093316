package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
)

const (
	// maxFindings bounds what the log keeps of one run. Beyond it, the rest count as new in a later one.
	maxFindings = 5000
	// maxCopyTime bounds the making of a copy, and maxRunsRead the look back for a run on the baseline.
	maxCopyTime = 90 * time.Second
	maxRunsRead = 20
)

// loggedCheck is what the log keeps of one check's run.
type loggedCheck struct {
	checks.Result
	// Findings identify its errors, and hold none of their text.
	Findings []string `json:"findings,omitempty"`
	Old      bool     `json:"old,omitempty"`
}

// findingsOf lists the errors of a run in a folder. It has none for a run that may have had more than it shows.
func findingsOf(result checks.Result, root string) []errorlog.Finding {
	if result.OK || result.TimedOut || result.Shortened {
		return nil
	}
	output, _ := redact.Storable(errorlog.StripANSI(result.Output))
	return errorlog.Findings(worktree.Moved(output, worktree.Mention(root), "."))
}

func idsOf(findings []errorlog.Finding) (ids []string) {
	for _, finding := range findings[:min(len(findings), maxFindings)] {
		ids = append(ids, finding.ID)
	}
	return ids
}

// compareWith notes what a failed check has that an earlier run did not.
func (c *CheckOutcome) compareWith(earlier loggedCheck) {
	c.NotCompared = ""
	if len(c.findings) == 0 {
		if !earlier.OK {
			c.NotCompared = "it failed then too, but its output has no list of errors to compare"
		}
		return
	}

	added := errorlog.NewFindings(c.findings, earlier.Findings)
	c.Old = len(added) == 0 && c.ExitCode == earlier.ExitCode
	c.NewErrors = nil
	if len(added) == len(c.findings) {
		return // the log itself is the list
	}

	for _, finding := range added {
		c.NewErrors = append(c.NewErrors, finding.Text)
	}
	c.NewErrors = lists.Distinct(c.NewErrors)
}

// comparison tells the old failures of one run from the new.
type comparison struct {
	k *kernel.Kernel
	g *Gate
	// baseline is the checkout before the work, and subject what its runs are logged under.
	baseline worktree.Origin
	subject  string
	// now is the checkout's present content.
	now worktree.Content
	// disturbed is why no run from now on can stand for the baseline, if so.
	disturbed error

	copy    *checks.Copy
	copyErr error
}

// markOldFailures compares each failed check with its run on the baseline. In doubt a failure is new.
func markOldFailures(ctx context.Context, k *kernel.Kernel, g *Gate, changed change, report *Report) {
	failed := func(check CheckOutcome) bool { return !check.OK }
	if changed.baseline == nil || !slices.ContainsFunc(report.Checks, failed) {
		return
	}

	tree := worktree.DecodeContent(changed.baseline.Content).Digest()
	c := comparison{k: k, g: g, baseline: *changed.baseline, subject: g.receiptSubject(tree), now: report.after}
	c.disturbed = c.baseline.Disturbed(g.Root, changed.edited)
	defer c.removeCopy()

	for i := range report.Checks {
		if check := &report.Checks[i]; failed(*check) {
			c.judge(ctx, check, tree == report.Tree)
		}
	}
}

// judge compares one failed check with its run on the baseline. unchanged says that the tree is the baseline itself.
func (c *comparison) judge(ctx context.Context, check *CheckOutcome, unchanged bool) {
	known, found := c.knownRun(ctx, check.Check)
	if found {
		check.compareWith(known)
	}

	switch {
	case check.Old, found && known.OK:
	case unchanged:
		// This is itself a run on the baseline, and a fresher one than any on record.
		check.Old = c.disturbed == nil
	case check.TimedOut:
		check.NotCompared = "a second run would take too long"
	default:
		// A failure on record may have had a cause that has gone since, and that hid these errors.
		if learned, err := c.learnedRun(ctx, check.Check); err == nil {
			check.compareWith(learned)
		} else if !found {
			check.NotCompared = err.Error()
		}
	}
}

// knownRun finds a check's run on the baseline in the log. One from before the work began is preferred, since the
// work may have broken something outside the tree.
func (c *comparison) knownRun(ctx context.Context, check checks.Check) (run loggedCheck, found bool) {
	query := c.g.query(c.subject, kernel.LogCheck)
	query.Limit = maxRunsRead
	entries, _ := kernel.View(ctx, c.k, func(r *db.Reader) ([]logged[checkRecord], error) {
		return allLogged[checkRecord](r, query)
	}) // a log that cannot be read knows of no run

	began := db.TimeOf(c.baseline.At)
	at := slices.IndexFunc(entries, func(entry logged[checkRecord]) bool { return entry.At <= began })
	if at < 0 && c.disturbed == nil {
		at = len(entries) - 1
	}
	if at < 0 {
		return run, false
	}

	for _, run := range entries[at].Value.Checks {
		if run.Check == check {
			return run, true
		}
	}
	return run, false
}

// learnedRun runs a check on a copy of the baseline, once for each baseline.
func (c *comparison) learnedRun(ctx context.Context, check checks.Check) (loggedCheck, error) {
	if c.disturbed != nil {
		return loggedCheck{}, c.disturbed
	}

	type learned struct {
		Run loggedCheck `json:"run,omitzero"`
		// Obstacle is why there is no run.
		Obstacle string `json:"obstacle,omitempty"`
	}

	subject := fmt.Sprintf("%s %s %d", c.subject, checks.Digest([]checks.Check{check}), c.baseline.At.UnixNano())
	earlier, _ := kernel.View(ctx, c.k, func(r *db.Reader) (*logged[learned], error) {
		return latestLogged[learned](r, c.g.query(subject, kernel.LogBaseline))
	}) // it can be learned again

	var result learned
	if earlier != nil {
		result = earlier.Value
	} else {
		var err error
		if result.Run, err = c.runInCopy(ctx, check); err != nil {
			result.Obstacle = err.Error()
		}

		_ = c.k.Write(ctx, func(tx *db.Tx) error {
			_, err := kernel.AppendLog(tx, c.g.Root, db.LogEntry{Kind: kernel.LogBaseline, Subject: subject}, result)
			return err
		}) // this only saves time
	}

	if result.Obstacle != "" {
		return loggedCheck{}, errors.New(result.Obstacle)
	}
	return result.Run, nil
}

func (c *comparison) runInCopy(ctx context.Context, check checks.Check) (loggedCheck, error) {
	if c.g.RunsElsewhere(check) {
		return loggedCheck{}, errors.New("the check runs in a container or on another machine")
	}

	if c.copy == nil && c.copyErr == nil {
		copying, cancel := context.WithTimeout(ctx, min(maxCopyTime, timeLeft(ctx)/3))
		defer cancel()
		c.copy, c.copyErr = c.g.NewCopy(copying, c.baseline, c.now)
	}
	if c.copyErr != nil {
		return loggedCheck{}, fmt.Errorf("no copy could be made: %w", c.copyErr)
	}

	// Time must be left to remove the copy and to answer: a hook that is too late lets the agent go.
	result, err := c.copy.Run(ctx, check, min(c.g.Timeout(), timeLeft(ctx)*2/3))
	if err != nil {
		return loggedCheck{}, err
	}
	if result.TimedOut {
		return loggedCheck{}, errors.New("the check ran out of time on the earlier files")
	}

	findings := findingsOf(result, c.copy.Root)
	result.Check = check
	result.Output = ""
	return loggedCheck{Result: result, Findings: idsOf(findings)}, nil
}

func (c *comparison) removeCopy() {
	if c.copy != nil {
		c.copy.Remove()
	}
}
