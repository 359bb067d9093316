package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/visible"
)

// checkRecord is the detail of a check in the evidence log. Of an output it keeps the headline.
type checkRecord struct {
	OK         bool               `json:"ok"`
	Checks     []loggedCheck      `json:"checks"`
	Shortfalls []checks.Shortfall `json:"shortfalls,omitempty"`
	Failures   int                `json:"failures"`
	// Errors identifies what failed, and Repeats counts the runs in a row that failed in just that way.
	Errors  string `json:"errors,omitempty"`
	Repeats int    `json:"repeats,omitempty"`
	// Since names the run of failures, by the time of its first. A reported gap stands for as long as that run.
	Since string `json:"since,omitempty"`
}

func (c checkRecord) commandsPassed() bool {
	return !slices.ContainsFunc(c.Checks, func(r loggedCheck) bool { return !r.OK })
}

// blames reports whether the run holds something against the work: a failure that is not old, or missing evidence.
func (c checkRecord) blames() bool {
	return slices.ContainsFunc(c.Checks, func(r loggedCheck) bool { return !r.OK && !r.Old }) ||
		slices.ContainsFunc(c.Shortfalls, func(s checks.Shortfall) bool { return s.Required })
}

func (c checkRecord) status() string {
	switch {
	case !c.OK:
		return GateFailed
	case len(c.Checks) == 0:
		return GateUnverified
	}
	return GatePassed
}

// recordOf returns what the log keeps of a report, without the counts that depend on earlier runs.
func recordOf(report *Report) checkRecord {
	record := checkRecord{Shortfalls: report.Shortfalls}
	for _, outcome := range report.Checks {
		if !outcome.OK {
			parsed := errorlog.Parse(outcome.Output)
			outcome.Output = visible.OneLine(parsed.Headline(), 200)
			if !outcome.Old {
				record.Errors = kernel.Digest(record.Errors + outcome.Name + parsed.Signature())[:12]
			}
		}
		record.Checks = append(record.Checks, loggedCheck{outcome.Result, idsOf(outcome.findings), outcome.Old})
	}

	record.OK = record.commandsPassed() && !record.blames()
	return record
}

// countAfter carries on the counts of the run before, if this one failed. Old failures do not count.
func (c *checkRecord) countAfter(before checkRecord) {
	if !c.blames() {
		return
	}

	c.Failures = before.Failures + 1
	c.Since = cmp.Or(before.Since, db.TimeOf(time.Now()).String())
	c.Repeats = 1
	if c.Errors == before.Errors {
		c.Repeats += before.Repeats
	}
}

// receiptSubject ties a receipt to the tree's content and to the commands.
func (g *Gate) receiptSubject(tree string) string { return tree + " " + checks.Digest(g.Checks()) }

// lastRun returns the latest run of the gate. It is empty after a reset.
func (g *Gate) lastRun(r *db.Reader) (checkRecord, error) {
	last, err := latestLogged[checkRecord](r, g.query("", kernel.LogCheck, kernel.LogReset))
	if last == nil {
		return checkRecord{}, err
	}
	return last.Value, err
}

// recordGate completes a report, and logs it unless it only repeats a pass.
func recordGate(
	ctx context.Context,
	k *kernel.Kernel,
	g *Gate,
	report *Report,
	earlier *logged[checkRecord],
	caller kernel.Caller,
) error {
	record := recordOf(report)
	report.OK = record.OK
	report.OnlyOldFailures = !record.OK && !record.blames()
	report.Status = record.status()

	// This is read again in the transaction, since another run may be logged in between.
	var before checkRecord
	readHistory := func(r *db.Reader) (err error) {
		before, err = g.lastRun(r)
		if err != nil {
			return err
		}

		record.countAfter(before)
		report.Failures = record.Failures
		report.Standing, err = g.standing(r)
		return err
	}
	if err := k.Store.View(ctx, readHistory); err != nil {
		return err
	}

	if report.Reused && record.OK && earlier.Value.OK && before.Failures == 0 && before.commandsPassed() {
		report.Receipt = earlier.ID()
		return nil
	}
	if k.Store.ReadOnly() {
		k.Notify("The store cannot be written from here, so this run leaves no receipt.")
		return nil
	}

	decided := *report
	err := k.Write(ctx, func(tx *db.Tx) error {
		if err := readHistory(&tx.Reader); err != nil {
			return err
		}
		tx.Actor = cmp.Or(caller.Name, tx.Actor)
		return g.logRun(tx, record, report)
	})
	if err != nil {
		*report = decided
		report.unsaved = err
		k.Notify(fmt.Sprintf("This run leaves no receipt: %v.", err))
	}
	return nil
}

// logRun appends a run to the evidence log, and raises the profile if its failures call for that.
func (g *Gate) logRun(tx *db.Tx, record checkRecord, report *Report) error {
	subject := g.receiptSubject(report.Tree)
	if record.commandsPassed() && len(report.ChangedMeanwhile) > 0 {
		subject += " changed meanwhile"
	}

	entry, err := kernel.AppendLog(tx, g.Root, db.LogEntry{Kind: kernel.LogCheck, Subject: subject}, record)
	if err != nil {
		return err
	}
	report.Receipt = entry.ID()
	if !report.isSurelyNew() {
		return nil
	}

	// Working through one error after another is ordinary, and raises the profile one step at most.
	counted := max(min(record.Failures, g.Rise.Failures), record.Repeats)
	reason := fmt.Sprintf("the gate failed %d times in a row", record.Failures)
	report.Rose, err = g.raise(tx, g.RisenFor(counted, g.Rise.Failures), reason)
	if report.Rose {
		report.Standing, err = g.standing(&tx.Reader)
	}
	return err
}
