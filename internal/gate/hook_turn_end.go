package gate

import (
	"fmt"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// turnEnd is the work on one end of a turn.
type turnEnd struct {
	*session.Call
	g       *Gate
	content worktree.Content
	// own is what the agent changed itself, as against what a pull or a switch of branches brought.
	own change
	// undone says that the tree is as it was at the start of the turn. The agent may then go, whatever the gate says.
	undone bool
}

// JudgeTurn refuses "done" until the gate passes, at most MaxFailures times between two prompts.
// If it cannot count its refusals, or cannot tell that the commands are trusted, the agent is let go.
func JudgeTurn(call *session.Call, g *Gate) (verdict host.Verdict) {
	t := turnEnd{Call: call, g: g}
	k, standing := t.readStanding()
	if !standing.Trusted && !standing.WasTrusted {
		return verdict
	}

	due := false
	call.InSession(func() {
		t.noteSettingsLeft()
		due = call.Journal != nil && t.isDue(k)
	})
	if !due {
		return verdict
	}
	if !standing.Trusted {
		call.InSession(func() { verdict = t.reportUntrusted() })
		return verdict
	}

	// The checks may take minutes, so they run outside the session's lock.
	var report Report
	var err error
	if k != nil {
		report, err = runGate(call.Ctx, k, t.g, Request{Caller: kernel.Caller{Name: string(call.Event.Host)}}, t.own)
	} else {
		report, err = t.judgeWithoutStore()
	}
	if !call.OK(err) {
		return verdict
	}

	call.OK(report.unsaved)
	call.InSession(func() {
		if k != nil {
			learnFrom(failure.TrackerOf(call), t.g, &report, call.Now)
		}
		verdict = t.conclude(k, report)
	})
	return verdict
}

// readStanding settles which gate judges the turn, and what it may do.
// If the store cannot be read, the kernel is nil and the standing is that of the turn's start.
func (t *turnEnd) readStanding() (*kernel.Kernel, Standing) {
	if k := t.Kernel(); k != nil {
		standing, err := kernel.View(t.Ctx, k, func(r *db.Reader) (Standing, error) {
			deciding, err := decidingGate(t.Call, r, t.g)
			if err != nil {
				return Standing{}, err
			}
			t.g = deciding
			return deciding.standing(r)
		})
		if t.OK(err) {
			return k, standing
		}
	}

	held := stateOf(t.Call).Held
	return nil, Standing{Trusted: held.Root == t.g.Root && held.Trusted == checks.Digest(t.g.AllCommands())}
}

// isDue reports whether the turn has changes that must be judged, and otherwise lets the agent go.
func (t *turnEnd) isDue(k *kernel.Kernel) bool {
	state := stateOf(t.Call)
	var err error
	t.content, err = t.g.content(t.Ctx)
	if !t.OK(err) {
		return false
	}

	uncommitted, err := t.g.uncommitted(t.Ctx)
	t.OK(err)
	changed := lists.Distinct(uncommitted, state.Edited)
	t.own = change{files: changed, base: "HEAD"}

	if start, known := turnStart(t.Call, t.g); known {
		changed = t.content.Since(start)
		if len(changed) > 0 && t.g.checkout.HasGit {
			t.own = t.ownPart(changed, uncommitted)
		} else {
			t.own.files = changed
		}

		t.undone = len(changed) == 0
		if k != nil {
			t.widenScope(k)
		}
	}

	t.own.baseline = readBaseline(baselinePath(t.Call, t.g))
	t.own.edited = state.Edited
	if len(changed) > 0 {
		state.Unproved = lists.Distinct(state.Unproved, []string{t.g.Root})
	}

	if t.awaitsHandOff() {
		return true
	}

	// After a refusal the gate runs again even without a change, or its failure would stay on record.
	refused := state.SentBack > 0 && state.InTurn
	// A mere switch of branches is no work, and the held commands may not fit the other branch.
	onlySwitched := t.g.held && len(t.own.files) == 0 && state.Held.Branch != t.g.branch()
	if ((len(changed) == 0 || onlySwitched) && !refused) || state.SentBack >= t.g.MaxFailures {
		t.letGo()
		return false
	}
	return true
}

// ownPart picks from a turn's changes those that the agent made, committed or not.
func (t *turnEnd) ownPart(changed, uncommitted []string) change {
	own := change{base: "HEAD"}
	commits := worktree.CommitsMade(t.Ctx, t.g.Root, stateOf(t.Call).Moves)
	if len(commits) > 0 {
		own.base = commits[0] + "^"
	}

	touched := slices.Concat(uncommitted, stateOf(t.Call).Edited, worktree.FilesOf(t.Ctx, t.g.Root, commits...))
	slices.Sort(touched)
	for _, name := range changed {
		if _, found := slices.BinarySearch(touched, name); found {
			own.files = append(own.files, name)
		}
	}
	return own
}

func (t *turnEnd) letGo() {
	t.dropHandOff()
	markTurn(t.Call, t.g, t.content)

	// While a hook still drives the agent, the count stands, so that two hooks cannot keep each other going.
	if !t.Event.Continued {
		stateOf(t.Call).SentBack = 0
	}
}

// widenScope raises the profile once the session has changed many source files.
func (t *turnEnd) widenScope(k *kernel.Kernel) {
	state := stateOf(t.Call)
	sources := slices.DeleteFunc(slices.Clone(t.own.files), func(name string) bool { return !checks.IsSource(name) })
	state.Scope = lists.Last(lists.Distinct(state.Scope, sources), maxScope)

	to := t.g.RisenFor(len(state.Scope), t.g.Rise.Files)
	if to <= max(state.ScopeProfile, t.g.Profile) {
		return
	}

	state.ScopeProfile = to
	reason := fmt.Sprintf("one session changed %d source files", len(state.Scope))
	err := k.Write(t.Ctx, func(tx *db.Tx) error {
		tx.Actor = string(t.Event.Host)
		rose, err := t.g.raise(tx, to, reason)
		if rose {
			t.Tell("profile", describeRise(to, reason))
		}
		return err
	})
	t.OK(err)
}

// reportUntrusted has the agent say, once, that a gate which used to run did not.
func (t *turnEnd) reportUntrusted() host.Verdict {
	why := "its commands have changed since a person trusted them"
	if err := t.g.Err(); err != nil {
		why = visible.OneLine(err.Error(), 600)
	}

	topic := "untrusted " + kernel.Digest(why + checks.Digest(t.g.AllCommands()))[:12]
	if t.Journal == nil || t.undone || stateOf(t.Call).SentBack >= t.g.MaxFailures ||
		slices.Contains(t.Shown(), topic) {
		t.letGo()
		return host.Verdict{}
	}

	t.MarkShown(topic)
	stateOf(t.Call).SentBack++
	if t.g.gone {
		return host.Verdict{Decision: host.Continue, Reason: goneGateReason}
	}
	return host.Verdict{Decision: host.Continue, Reason: "The done-gate did not run: " + why + ".\n" +
		"Tell the user that this work is unverified, and that they can look at the settings and run " +
		"`agent-kernel gate trust`. Then stop."}
}

// conclude lets the agent go, or sends it back to work with the report.
func (t *turnEnd) conclude(k *kernel.Kernel, report Report) host.Verdict {
	state := stateOf(t.Call)
	t.content = report.after
	if t.g.held {
		report.Shortfalls = append(report.Shortfalls, checks.Shortfall{
			Rule:    "settings",
			Message: settingsChangedAdvice,
		})
	}

	if !slices.ContainsFunc(report.Checks, func(check CheckOutcome) bool { return !check.OK && !check.Old }) {
		state.Unproved = slices.DeleteFunc(state.Unproved, func(root string) bool { return root == t.g.Root })
	}
	t.completeHandOff(k, report)
	t.requireReview(k, &report)

	if report.clears() || t.undone || t.Journal == nil || state.SentBack >= t.g.MaxFailures {
		mentionOldFailures(t.Call, report)
		for _, advice := range report.Shortfalls {
			adviseOnce(t.Call, advice)
		}
		t.letGo()
		return host.Verdict{}
	}

	for _, said := range report.Shortfalls {
		if !said.Required {
			t.MarkShown(adviceTopic(said))
		}
	}

	state.SentBack++
	state.InTurn = true
	if state.SentBack >= t.g.MaxFailures && k != nil {
		t.logGivingWay(k, report.Receipt)
	}

	opening := refusalOpening(report, state.SentBack, t.g.MaxFailures)
	return host.Verdict{Decision: host.Continue, Reason: opening + "\n" + describeRefusal(t.Call, report)}
}

// requireReview adds a shortfall if the profile wants a review of the agent's changes, and they have none or failed it.
func (t *turnEnd) requireReview(k *kernel.Kernel, report *Report) {
	if len(report.Checks) == 0 || !report.Profile.NeedsReview() || len(t.own.files) == 0 {
		return
	}

	missing := checks.Shortfall{Rule: "review", Required: true, Message: askForReview(report.Profile)}
	if !report.clears() {
		// Said now, so that it need not cost a refusal of its own.
		missing.Message = "Once the gate passes: " + missing.Message
		report.Shortfalls = append(report.Shortfalls, missing)
		return
	}

	review, err := kernel.View(t.Ctx, k, func(r *db.Reader) (*PeerReview, error) {
		return t.g.reviewOf(r, t.content.Digest())
	})
	if !t.OK(err) {
		return
	}
	if review == nil || (review.Answer != nil && review.Answer.Verdict == checks.Fail) {
		report.refuse(missing)
	}
}

// logGivingWay records that the agent may stop although the gate still fails.
func (t *turnEnd) logGivingWay(k *kernel.Kernel, receipt string) {
	entry := db.LogEntry{Kind: kernel.LogGaveWay, Actor: string(t.Event.Host), Subject: receipt}
	err := k.Write(t.Ctx, func(tx *db.Tx) error {
		_, err := kernel.AppendLog(tx, t.g.Root, entry, struct{}{})
		return err
	})
	t.OK(err)
}
