package kernel

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/gate"
)

// Gap is an agent's account of why it could not make the gate pass.
type Gap struct {
	At     db.Time       `json:"at"`
	Agent  string        `json:"agent"`
	Text   string        `json:"text"`
	Failed []gate.Result `json:"failed"`
}

// LogCheck is the result of following the evidence log's chain.
type LogCheck struct {
	OK      bool   `json:"ok"`
	Entries int    `json:"entries"`
	Fault   string `json:"fault,omitempty"`
}

// GateStatus is where a checkout stands. Finding it out runs no check.
type GateStatus struct {
	Root   string `json:"root"`
	Status string `json:"status"`
	Standing
	Configured gate.Profile `json:"configuredProfile"`
	Commands   []gate.Check `json:"commands"`
	Tree       string       `json:"tree"`
	// Receipt is the run on the present tree, if there was one.
	Receipt     string `json:"receipt,omitempty"`
	Failures    int    `json:"failures"`
	MaxFailures int    `json:"maxFailures"`
	// Failed and Shortfalls are what stopped the latest run, if it failed.
	Failed     []gate.Result    `json:"failed"`
	Shortfalls []gate.Shortfall `json:"shortfalls"`
	Gap        *Gap             `json:"gap,omitempty"`
	Log        *LogCheck        `json:"log,omitempty"`

	since string
}

// GateStatus reads the gate's state. With verify, it also checks the evidence log.
func (k *Kernel) GateStatus(ctx context.Context, verify bool) (GateStatus, error) {
	g, err := k.soundGate()
	if err != nil {
		return GateStatus{}, err
	}
	content, err := g.content(ctx)
	if err != nil {
		return GateStatus{}, err
	}
	return view(ctx, k, func(r *db.Reader) (GateStatus, error) {
		s, err := g.status(r, content.Digest())
		if err == nil && verify {
			s.Log = new(LogCheck)
			s.Log.Entries, s.Log.Fault, err = r.VerifyLog(g.Root)
			s.Log.OK = s.Log.Fault == ""
		}
		return s, err
	})
}

func (g *projectGate) status(r *db.Reader, tree string) (s GateStatus, err error) {
	s = GateStatus{Root: g.Root, Status: GateStale, Configured: g.Profile, Commands: g.AllCommands(), Tree: tree, MaxFailures: g.MaxFailures,
		Failed: []gate.Result{}, Shortfalls: []gate.Shortfall{}}
	if len(g.Checks()) == 0 {
		s.Status = GateUnverified
	}
	s.Standing, err = g.standing(r)
	present, presentErr := latestLogged[checkRecord](r, g.query(g.receiptSubject(tree), logCheck))
	if present != nil {
		s.Status, s.Receipt = present.Value.status(), present.ID()
	}
	last, lastErr := g.lastRun(r)
	if last.Failures == 0 {
		return s, firstError(err, presentErr, lastErr)
	}
	s.Failures, s.Shortfalls = last.Failures, append(s.Shortfalls, last.Shortfalls...)
	for _, result := range last.Checks {
		if !result.OK {
			s.Failed = append(s.Failed, result)
		}
	}
	gap, gapErr := latestLogged[Gap](r, g.query(last.Since, logGap))
	if s.since = last.Since; gap != nil {
		s.Gap = &gap.Value
	}
	return s, firstError(err, presentErr, gapErr)
}

const maxGapText = 4000

// WrapGap records why the gate cannot be made to pass. That is no way around it: the limit of failures must be reached first.
func (k *Kernel) WrapGap(ctx context.Context, text string, caller Caller) (gap Gap, err error) {
	g, err := k.soundGate()
	if err != nil {
		return gap, err
	}
	if k.scrub(&text); len(strings.Fields(text)) < 3 {
		return gap, errors.New("say in a few sentences what still fails, what was tried, and what is missing to fix it")
	} else if err := atMost("report", maxGapText, text); err != nil {
		return gap, err
	}
	err = k.write(ctx, func(tx *db.Tx) error {
		s, err := g.status(&tx.Reader, "")
		if err != nil {
			return err
		} else if s.Failures < s.MaxFailures {
			return refusef("the gate has failed %d of %d times in a row, so there is no gap to report yet: fix the cause and run `agent-kernel gate check`", s.Failures, s.MaxFailures)
		}
		tx.Actor = cmp.Or(caller.Name, tx.Actor)
		gap = Gap{tx.Now(), tx.Actor, text, s.Failed}
		_, err = appendLog(tx, g.Root, db.LogEntry{Kind: logGap, Subject: s.since}, gap)
		return err
	})
	return gap, err
}

// GateLog returns the latest entries of this checkout's evidence log, newest first.
func (k *Kernel) GateLog(ctx context.Context, limit int) ([]LoggedEvidence, error) {
	entries, err := view(ctx, k, func(r *db.Reader) ([]db.LogEntry, error) {
		return r.Log(db.LogQuery{Root: siteOf(k.options.Dir).configured().checkout.Root, Limit: cmp.Or(limit, 20)})
	})
	listed := []LoggedEvidence{}
	for _, entry := range entries {
		listed = append(listed, LoggedEvidence{entry.ID(), entry})
	}
	return listed, err
}

// LoggedEvidence is an entry of the evidence log with its id.
type LoggedEvidence struct {
	ID string `json:"id"`
	db.LogEntry
}
