package kernel

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/host"
	"agent-kernel/internal/visible"
	"agent-kernel/internal/worktree"
)

// gateSession is what a session remembers for the gate.
type gateSession struct {
	// Root is the checkout whose content at the start of the turn the journal holds.
	Root string `json:",omitempty"`
	// Held describes the settings that the turn began with.
	Held heldGate `json:",omitzero"`
	// Moves marks where git's HEAD stood then.
	Moves int `json:",omitempty"`
	// InTurn is set until the agent is let go, so that the changes of an interrupted turn still count.
	InTurn bool `json:",omitempty"`
	// SentBack counts the refusals since the user last spoke.
	SentBack int `json:",omitempty"`
	// Edited has the files that tools have edited in this turn, and Scope the source files changed in the session.
	Edited, Scope []string `json:",omitempty"`
	// ScopeProfile is what the scope has called for so far. After a person's reset, only a further step counts.
	ScopeProfile gate.Profile `json:",omitempty"`
	// Loops is by subagent.
	Loops map[string]*gate.Loops `json:",omitempty"`
}

const (
	turnStartFile = "turn-start"
	maxScope      = 500
	// maxRefusalOutput is how much output all failed checks share in a refusal.
	maxRefusalOutput = 4500
)

// gate returns the gate of the folder that the agent works in, or nil.
func (h *hookRun) gate() *projectGate {
	return once(h, "gate", func() *projectGate { return gateAt(h.site(h.absolute(""))) })
}

// gateState returns what the session remembers for the gate.
func (h *hookRun) gateState() *gateSession { return ownState[gateSession](h, "gate") }

// mayEndAtGate reports whether a gate could have a say in the end of this turn.
func (h *hookRun) mayEndAtGate() bool {
	if !h.event.CanContinue() || h.event.Subagent != "" {
		return false
	}
	return h.gate() != nil || h.gateState().Root != "" || h.gateState().Held.Root != ""
}

// gateAtTurnEnd also finds the gate of an agent that has left its project's folder, or whose settings have gone.
func (h *hookRun) gateAtTurnEnd() *projectGate {
	if !h.event.CanContinue() || h.event.Subagent != "" {
		return nil
	}

	g := h.gate()
	if root := cmp.Or(h.gateState().Root, h.gateState().Held.Root); g == nil && root != "" {
		g = gateAt(siteOf(root))
	}
	g = cmp.Or(h.heldInPlaceOf(g), g)

	if root := h.gateState().Root; g == nil && isFolder(root) {
		return goneGate(siteOf(root))
	}
	return g
}

// beginTurn notes the content of the tree, against which the end of the turn tells whether anything changed.
func (h *hookRun) beginTurn() {
	s, isPrompt := h.gateState(), h.event.Kind == host.Prompt
	// Some hosts send our own refusal back as the next prompt, of which no text is then left.
	if h.event.Subagent != "" || isPrompt && h.event.Text == "" {
		return
	} else if isPrompt {
		s.SentBack, s.Loops = 0, nil
	}

	g := h.gate()
	sameCheckout := s.Root != "" && (g == nil || g.Root == s.Root)
	if h.journal == nil || (sameCheckout && (s.InTurn || !isPrompt)) {
		return
	}

	g = h.holdSettings(g)
	if g == nil {
		g = h.missedGate()
	}
	if g == nil {
		return
	}
	content, err := g.content(h.ctx)
	h.ok(err)
	h.markTurn(g, content)
	s.InTurn = isPrompt
}

// markTurn keeps the content that the next turn starts from. Without any, what is not committed counts as changed.
func (h *hookRun) markTurn(g *projectGate, content worktree.Content) {
	s := h.gateState()
	s.Root = ""
	s.InTurn = false
	s.Edited = nil
	h.state.EvidenceLog.Root = ""
	if content == nil || h.journal == nil {
		return
	}

	if h.ok(os.WriteFile(h.journal.Path(turnStartFile), content.Encode(), 0o600)) {
		s.Root = g.Root
		s.Moves = worktree.Moves(h.ctx, g.Root)
		h.state.EvidenceLog.Root = g.Root
	}
}

func (h *hookRun) turnStart(g *projectGate) (content worktree.Content, known bool) {
	if h.gateState().Root != g.Root {
		return nil, false
	}
	encoded, err := os.ReadFile(h.journal.Path(turnStartFile))
	return worktree.DecodeContent(encoded), err == nil
}

// turnEnd is the work on one end of a turn.
type turnEnd struct {
	*hookRun
	g       *projectGate
	content worktree.Content
	// own is what the agent changed itself, as against what a pull or a switch of branches brought.
	own change
	// undone says that the tree is as it was at the start of the turn. The agent may then go, whatever the gate says.
	undone bool
}

// judgeTurn refuses "done" until the gate passes, at most MaxFailures times between two prompts.
// If it cannot count its refusals, or cannot tell that the commands are trusted, the agent is let go.
func (h *hookRun) judgeTurn(g *projectGate) (verdict host.Verdict) {
	t := turnEnd{hookRun: h, g: g}
	k, standing := t.readStanding()
	if !standing.Trusted && !standing.WasTrusted {
		return verdict
	}

	due := false
	h.inSession(func() {
		t.noteSettingsLeft()
		due = h.journal != nil && t.isDue(k)
	})
	if !due {
		return verdict
	} else if !standing.Trusted {
		h.inSession(func() { verdict = t.reportUntrusted() })
		return verdict
	}

	// The checks may take minutes, so they run outside the session's lock.
	var report GateReport
	var err error
	if k != nil {
		report, err = k.runGate(h.ctx, t.g, GateRequest{Caller: Caller{Name: string(h.event.Host)}}, t.own)
	} else {
		report, err = t.judgeWithoutStore()
	}
	if !h.ok(err) {
		return verdict
	}

	h.ok(report.unsaved)
	h.inSession(func() {
		if k != nil {
			learnFrom(TrackerOf(h), t.g, &report, h.now)
		}
		verdict = t.conclude(k, report)
	})
	return verdict
}

// readStanding settles which gate judges the turn, and what it may do.
// If the store cannot be read, the kernel is nil and the standing is that of the turn's start.
func (t *turnEnd) readStanding() (*Kernel, Standing) {
	if k := t.kernel(); k != nil {
		standing, err := view(t.ctx, k, func(r *db.Reader) (Standing, error) {
			deciding, err := t.decidingGate(r, t.g)
			if err != nil {
				return Standing{}, err
			}
			t.g = deciding
			return deciding.standing(r)
		})
		if t.ok(err) {
			return k, standing
		}
	}

	held := t.gateState().Held
	return nil, Standing{Trusted: held.Root == t.g.Root && held.Trusted == gate.Digest(t.g.AllCommands())}
}

// isDue reports whether the turn has changes that must be judged, and otherwise lets the agent go.
func (t *turnEnd) isDue(k *Kernel) bool {
	s := t.gateState()
	var err error
	if t.content, err = t.g.content(t.ctx); !t.ok(err) {
		return false
	}
	uncommitted, err := t.g.uncommitted(t.ctx)
	t.ok(err)
	changed := union(uncommitted, s.Edited)
	t.own = change{changed, "HEAD"}
	if start, known := t.turnStart(t.g); known {
		if changed = t.content.Since(start); len(changed) > 0 && t.g.site.git {
			t.own = t.ownPart(changed, uncommitted)
		} else {
			t.own.files = changed
		}
		t.undone = len(changed) == 0
		if k != nil {
			t.widenScope(k)
		}
	}
	// After a refusal the gate runs again even without a change, or its failure would stay on record.
	refused := s.SentBack > 0 && s.InTurn
	// A mere switch of branches is no work, and the held commands may not fit the other branch.
	onlySwitched := t.g.held && len(t.own.files) == 0 && s.Held.Branch != t.g.branch()
	if ((len(changed) == 0 || onlySwitched) && !refused) || s.SentBack >= t.g.MaxFailures {
		t.letGo()
		return false
	}
	return true
}

// ownPart picks from a turn's changes those that the agent made, committed or not.
func (t *turnEnd) ownPart(changed, uncommitted []string) change {
	own, commits := change{base: "HEAD"}, worktree.CommitsMade(t.ctx, t.g.Root, t.gateState().Moves)
	if len(commits) > 0 {
		own.base = commits[0] + "^"
	}
	touched := slices.Concat(uncommitted, t.gateState().Edited, worktree.FilesOf(t.ctx, t.g.Root, commits...))
	slices.Sort(touched)
	for _, name := range changed {
		if _, found := slices.BinarySearch(touched, name); found {
			own.files = append(own.files, name)
		}
	}
	return own
}

func (t *turnEnd) letGo() {
	// While a hook still drives the agent, the count stands, so that two hooks cannot keep each other going.
	if t.markTurn(t.g, t.content); !t.event.Continued {
		t.gateState().SentBack = 0
	}
}

// widenScope raises the profile once the session has changed many source files.
func (t *turnEnd) widenScope(k *Kernel) {
	s := t.gateState()
	s.Scope = lastOf(union(s.Scope, slices.DeleteFunc(slices.Clone(t.own.files), func(name string) bool { return !gate.IsSource(name) })), maxScope)
	if to := t.g.RisenFor(len(s.Scope), t.g.Rise.Files); to > max(s.ScopeProfile, t.g.Profile) {
		s.ScopeProfile = to
		reason := fmt.Sprintf("one session changed %d source files", len(s.Scope))
		t.ok(k.write(t.ctx, func(tx *db.Tx) error {
			tx.Actor = string(t.event.Host)
			rose, err := t.g.raise(tx, to, reason)
			if rose {
				t.tell("profile", describeRise(to, reason))
			}
			return err
		}))
	}
}

// reportUntrusted has the agent say, once, that a gate which used to run did not.
func (t *turnEnd) reportUntrusted() host.Verdict {
	why := "its commands have changed since a person trusted them"
	if err := t.g.Err(); err != nil {
		why = flat(err.Error(), 600)
	}
	topic := "untrusted " + digest(why + gate.Digest(t.g.AllCommands()))[:12]
	if t.journal == nil || t.undone || slices.Contains(t.shown(), topic) {
		t.letGo()
		return host.Verdict{}
	}
	t.markShown(topic)
	t.gateState().SentBack++
	if t.g.gone {
		return host.Verdict{Decision: host.Continue, Reason: goneGateReason}
	}
	return host.Verdict{Decision: host.Continue, Reason: "The done-gate did not run: " + why + ".\n" +
		"Tell the user that this work is unverified, and that they can look at the settings and run `agent-kernel gate trust`. Then stop."}
}

func (t *turnEnd) conclude(k *Kernel, report GateReport) host.Verdict {
	s := t.gateState()
	t.content = report.after
	if t.g.held {
		report.Shortfalls = append(report.Shortfalls, gate.Shortfall{Rule: "settings", Message: settingsChangedAdvice})
	}
	switch needsReview := len(report.Checks) > 0 && report.Profile.NeedsReview() && len(t.own.files) > 0; {
	case !needsReview:
	case !report.OK: // said now, so that it need not cost a refusal of its own
		report.Shortfalls = append(report.Shortfalls, gate.Shortfall{Rule: "review", Required: true, Message: "Once the gate passes: " + askForReview(report.Profile)})
	default:
		review, err := view(t.ctx, k, func(r *db.Reader) (*PeerReview, error) { return t.g.reviewOf(r, t.content.Digest()) })
		if t.ok(err) && (review == nil || review.Answer != nil && review.Answer.Verdict == gate.Fail) {
			report.refuse(gate.Shortfall{Rule: "review", Required: true, Message: askForReview(report.Profile)})
		}
	}
	if report.OK || t.undone || t.journal == nil {
		for _, advice := range report.Shortfalls {
			t.adviseOnce(advice)
		}
		t.letGo()
		return host.Verdict{}
	}
	for _, said := range report.Shortfalls {
		if !said.Required {
			t.markShown(adviceTopic(said))
		}
	}
	s.SentBack, s.InTurn = s.SentBack+1, true
	opening := fmt.Sprintf("Not done: the gate failed (%d of %d). Fix the cause, without weakening the checks, and then finish.", s.SentBack, t.g.MaxFailures)
	if s.SentBack >= t.g.MaxFailures {
		opening = "The gate failed again, and now gives way. Stop trying to fix it, and do not say that the work is done. "
		if report.Failures >= report.MaxFailures {
			opening += "Run `agent-kernel gate wrap-gap \"what still fails, what you tried, what is missing\"`, and tell the user the same."
		} else {
			opening += "Tell the user what is still missing."
		}
		if k != nil {
			t.ok(k.write(t.ctx, func(tx *db.Tx) error {
				_, err := appendLog(tx, t.g.Root, db.LogEntry{Kind: logGaveWay, Actor: string(t.event.Host), Subject: report.Receipt}, struct{}{})
				return err
			}))
		}
	}
	return host.Verdict{Decision: host.Continue, Reason: opening + "\n" + describeRefusal(report)}
}

func adviceTopic(advice gate.Shortfall) string { return "advice " + digest(advice.Message)[:12] }

func (h *hookRun) adviseOnce(advice gate.Shortfall) {
	if topic := adviceTopic(advice); !slices.Contains(h.shown(), topic) {
		h.markShown(topic)
		h.tell(topic, visible.MarkdownLine(flat(advice.Message, 600)))
	}
}
