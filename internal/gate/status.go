package gate

import (
	"cmp"
	"context"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
)

// Gap is an agent's account of why it could not make the gate pass.
type Gap struct {
	At     db.Time         `json:"at"`
	Agent  string          `json:"agent"`
	Text   string          `json:"text"`
	Failed []checks.Result `json:"failed"`
}

// LogCheck is the result of following the evidence log's chain.
type LogCheck struct {
	OK      bool   `json:"ok"`
	Entries int    `json:"entries"`
	Fault   string `json:"fault,omitempty"`
}

// Status is where a checkout stands. Finding it out runs no check.
type Status struct {
	Root   string `json:"root"`
	Status string `json:"status"`
	Standing
	Configured checks.Profile `json:"configuredProfile"`
	Commands   []checks.Check `json:"commands"`
	Tree       string         `json:"tree"`
	// Receipt is the run on the present tree, if there was one.
	Receipt     string `json:"receipt,omitempty"`
	Failures    int    `json:"failures"`
	MaxFailures int    `json:"maxFailures"`
	// Failed and Shortfalls are what stopped the latest run, if it failed.
	Failed     []checks.Result    `json:"failed"`
	Shortfalls []checks.Shortfall `json:"shortfalls"`
	Gap        *Gap               `json:"gap,omitempty"`
	Log        *LogCheck          `json:"log,omitempty"`

	since string
}

// ReadStatus reads the gate's state. With verify, it also checks the evidence log.
func ReadStatus(ctx context.Context, k *kernel.Kernel, verify bool) (Status, error) {
	g, err := soundGate(k)
	if err != nil {
		return Status{}, err
	}

	content, err := g.content(ctx)
	if err != nil {
		return Status{}, err
	}

	return kernel.View(ctx, k, func(r *db.Reader) (Status, error) {
		s, err := g.status(r, content.Digest())
		if err == nil && verify {
			s.Log = new(LogCheck)
			s.Log.Entries, s.Log.Fault, err = r.VerifyLog(g.Root)
			s.Log.OK = s.Log.Fault == ""
		}
		return s, err
	})
}

func (g *Gate) status(r *db.Reader, tree string) (s Status, err error) {
	s = Status{
		Root:        g.Root,
		Status:      GateStale,
		Configured:  g.Profile,
		Commands:    g.AllCommands(),
		Tree:        tree,
		MaxFailures: g.MaxFailures,
		Failed:      []checks.Result{},
		Shortfalls:  []checks.Shortfall{},
	}
	if len(g.Checks()) == 0 {
		s.Status = GateUnverified
	}

	s.Standing, err = g.standing(r)
	present, presentErr := latestLogged[checkRecord](r, g.query(g.receiptSubject(tree), kernel.LogCheck))
	if present != nil {
		s.Status = present.Value.status()
		s.Receipt = present.ID()
	}

	last, lastErr := g.lastRun(r)
	if last.Failures == 0 {
		return s, kernel.FirstError(err, presentErr, lastErr)
	}

	s.Failures = last.Failures
	s.Shortfalls = append(s.Shortfalls, last.Shortfalls...)
	for _, result := range last.Checks {
		if !result.OK {
			s.Failed = append(s.Failed, result)
		}
	}

	gap, gapErr := latestLogged[Gap](r, g.query(last.Since, kernel.LogGap))
	s.since = last.Since
	if gap != nil {
		s.Gap = &gap.Value
	}
	return s, kernel.FirstError(err, presentErr, gapErr)
}

const maxGapText = 4000

// WrapGap records why the gate cannot be made to pass. That is no way around it: the limit of failures must be
// reached first.
func WrapGap(ctx context.Context, k *kernel.Kernel, text string, caller kernel.Caller) (gap Gap, err error) {
	g, err := soundGate(k)
	if err != nil {
		return gap, err
	}

	k.Redact(&text)
	if len(strings.Fields(text)) < 3 {
		return gap, fault.Invalid("say in a few sentences what still fails, what was tried, and what is missing to fix it")
	}
	if err := kernel.AtMost("report", maxGapText, text); err != nil {
		return gap, err
	}

	err = k.Write(ctx, func(tx *db.Tx) error {
		s, err := g.status(&tx.Reader, "")
		if err != nil {
			return err
		}
		if s.Failures < s.MaxFailures {
			return fault.Refusef("the gate has failed %d of %d times in a row, so there is no gap to report yet: fix the cause and run `agent-kernel gate check`", s.Failures, s.MaxFailures)
		}

		tx.Actor = cmp.Or(caller.Name, tx.Actor)
		gap = Gap{tx.Now(), tx.Actor, text, s.Failed}
		_, err = kernel.AppendLog(tx, g.Root, db.LogEntry{Kind: kernel.LogGap, Subject: s.since}, gap)
		return err
	})

	return gap, err
}

// Log returns the latest entries of this checkout's evidence log, newest first.
func Log(ctx context.Context, k *kernel.Kernel, limit int) ([]LoggedEvidence, error) {
	entries, err := kernel.View(ctx, k, func(r *db.Reader) ([]db.LogEntry, error) {
		return r.Log(db.LogQuery{
			Root:  Configured(kernel.CheckoutAt(k.Options.Dir)).Repository.Root,
			Limit: cmp.Or(limit, 20),
		})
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
