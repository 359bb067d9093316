package gate

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// sessionState is what a session remembers for the gate.
type sessionState struct {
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
	ScopeProfile checks.Profile `json:",omitempty"`
	// Loops is by subagent.
	Loops map[string]*checks.Loops `json:",omitempty"`
}

const (
	turnStartFile = "turn-start"
	maxScope      = 500
	// maxRefusalOutput is how much output all failed checks share in a refusal.
	maxRefusalOutput = 4500
)

// gateOf returns the gate of the folder that the agent works in, or nil.
func gateOf(call *session.Call) *Gate {
	return session.Once(call, "gate", func() *Gate { return gateAt(call.CheckoutAt(call.Absolute(""))) })
}

// stateOf returns what the session remembers for the gate.
func stateOf(call *session.Call) *sessionState { return session.OwnState[sessionState](call, "gate") }

// MayJudgeTurn reports whether a gate could have a say in the end of this turn.
func MayJudgeTurn(call *session.Call) bool {
	if !call.Event.CanContinue() || call.Event.Subagent != "" {
		return false
	}
	return gateOf(call) != nil || stateOf(call).Root != "" || stateOf(call).Held.Root != ""
}

// AtTurnEnd also finds the gate of an agent that has left its project's folder, or whose settings have gone.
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
	s := stateOf(call)
	isPrompt := call.Event.Kind == host.Prompt
	// Some hosts send our own refusal back as the next prompt, of which no text is then left.
	if call.Event.Subagent != "" || (isPrompt && call.Event.Text == "") {
		return
	}
	if isPrompt {
		s.SentBack = 0
		s.Loops = nil
	}

	g := gateOf(call)
	sameCheckout := s.Root != "" && (g == nil || g.Root == s.Root)
	if call.Journal == nil || (sameCheckout && (s.InTurn || !isPrompt)) {
		return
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
	s.InTurn = isPrompt
}

// markTurn keeps the content that the next turn starts from. Without any, what is not committed counts as changed.
func markTurn(call *session.Call, g *Gate, content worktree.Content) {
	s := stateOf(call)
	s.Root = ""
	s.InTurn = false
	s.Edited = nil
	call.State.EvidenceLog.Root = ""
	if content == nil || call.Journal == nil {
		return
	}

	if call.OK(os.WriteFile(call.Journal.Path(turnStartFile), content.Encode(), 0o600)) {
		s.Root = g.Root
		s.Moves = worktree.Moves(call.Ctx, g.Root)
		call.State.EvidenceLog.Root = g.Root
	}
}

func turnStart(call *session.Call, g *Gate) (content worktree.Content, known bool) {
	if stateOf(call).Root != g.Root {
		return nil, false
	}
	encoded, err := os.ReadFile(call.Journal.Path(turnStartFile))
	return worktree.DecodeContent(encoded), err == nil
}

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
	s := stateOf(t.Call)
	var err error
	t.content, err = t.g.content(t.Ctx)
	if !t.OK(err) {
		return false
	}

	uncommitted, err := t.g.uncommitted(t.Ctx)
	t.OK(err)
	changed := lists.Distinct(uncommitted, s.Edited)
	t.own = change{changed, "HEAD"}

	if start, known := turnStart(t.Call, t.g); known {
		changed = t.content.Since(start)
		if len(changed) > 0 && t.g.site.HasGit {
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
	// While a hook still drives the agent, the count stands, so that two hooks cannot keep each other going.
	markTurn(t.Call, t.g, t.content)
	if !t.Event.Continued {
		stateOf(t.Call).SentBack = 0
	}
}

// widenScope raises the profile once the session has changed many source files.
func (t *turnEnd) widenScope(k *kernel.Kernel) {
	s := stateOf(t.Call)
	s.Scope = lists.Last(lists.Distinct(s.Scope, slices.DeleteFunc(slices.Clone(t.own.files), func(name string) bool {
		return !checks.IsSource(name)
	})), maxScope)
	if to := t.g.RisenFor(len(s.Scope), t.g.Rise.Files); to > max(s.ScopeProfile, t.g.Profile) {
		s.ScopeProfile = to
		reason := fmt.Sprintf("one session changed %d source files", len(s.Scope))
		t.OK(k.Write(t.Ctx, func(tx *db.Tx) error {
			tx.Actor = string(t.Event.Host)
			rose, err := t.g.raise(tx, to, reason)
			if rose {
				t.Tell("profile", describeRise(to, reason))
			}
			return err
		}))
	}
}

// reportUntrusted has the agent say, once, that a gate which used to run did not.
func (t *turnEnd) reportUntrusted() host.Verdict {
	why := "its commands have changed since a person trusted them"
	if err := t.g.Err(); err != nil {
		why = visible.OneLine(err.Error(), 600)
	}

	topic := "untrusted " + kernel.Digest(why + checks.Digest(t.g.AllCommands()))[:12]
	if t.Journal == nil || t.undone || slices.Contains(t.Shown(), topic) {
		t.letGo()
		return host.Verdict{}
	}

	t.MarkShown(topic)
	stateOf(t.Call).SentBack++
	if t.g.gone {
		return host.Verdict{Decision: host.Continue, Reason: goneGateReason}
	}
	return host.Verdict{Decision: host.Continue, Reason: "The done-gate did not run: " + why + ".\n" +
		"Tell the user that this work is unverified, and that they can look at the settings and run `agent-kernel gate trust`. Then stop."}
}

func (t *turnEnd) conclude(k *kernel.Kernel, report Report) host.Verdict {
	s := stateOf(t.Call)
	t.content = report.after
	if t.g.held {
		report.Shortfalls = append(report.Shortfalls, checks.Shortfall{
			Rule:    "settings",
			Message: settingsChangedAdvice,
		})
	}

	switch needsReview := len(report.Checks) > 0 && report.Profile.NeedsReview() && len(t.own.files) > 0; {
	case !needsReview:
	case !report.OK: // said now, so that it need not cost a refusal of its own
		report.Shortfalls = append(report.Shortfalls, checks.Shortfall{
			Rule:     "review",
			Required: true,
			Message:  "Once the gate passes: " + askForReview(report.Profile),
		})
	default:
		review, err := kernel.View(t.Ctx, k, func(r *db.Reader) (*PeerReview, error) {
			return t.g.reviewOf(r, t.content.Digest())
		})
		if t.OK(err) && (review == nil || (review.Answer != nil && review.Answer.Verdict == checks.Fail)) {
			report.refuse(checks.Shortfall{Rule: "review", Required: true, Message: askForReview(report.Profile)})
		}
	}

	if report.OK || t.undone || t.Journal == nil {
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

	s.SentBack = s.SentBack + 1
	s.InTurn = true
	opening := fmt.Sprintf("Not done: the gate failed (%d of %d). Fix the cause, without weakening the checks, and then finish.",
		s.SentBack, t.g.MaxFailures)

	if s.SentBack >= t.g.MaxFailures {
		opening = "The gate failed again, and now gives way. Stop trying to fix it, and do not say that the work is done. "
		if report.Failures >= report.MaxFailures {
			opening += "Run `agent-kernel gate wrap-gap \"what still fails, what you tried, what is missing\"`, and tell the user the same."
		} else {
			opening += "Tell the user what is still missing."
		}

		if k != nil {
			t.OK(k.Write(t.Ctx, func(tx *db.Tx) error {
				_, err := kernel.AppendLog(tx, t.g.Root, db.LogEntry{
					Kind:    kernel.LogGaveWay,
					Actor:   string(t.Event.Host),
					Subject: report.Receipt,
				}, struct{}{})
				return err
			}))
		}
	}

	return host.Verdict{Decision: host.Continue, Reason: opening + "\n" + describeRefusal(report)}
}

func adviceTopic(advice checks.Shortfall) string {
	return "advice " + kernel.Digest(advice.Message)[:12]
}

func adviseOnce(call *session.Call, advice checks.Shortfall) {
	if topic := adviceTopic(advice); !slices.Contains(call.Shown(), topic) {
		call.MarkShown(topic)
		call.Tell(topic, visible.MarkdownLine(visible.OneLine(advice.Message, 600)))
	}
}
