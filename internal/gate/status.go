package gate

import (
	"context"

	"agent-kernel/db"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
)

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
	for _, run := range last.Checks {
		if !run.OK {
			s.Failed = append(s.Failed, run.Result)
		}
	}
	if last.Failures == 0 {
		return s, kernel.FirstError(err, presentErr, lastErr)
	}

	s.Failures = last.Failures
	s.Shortfalls = append(s.Shortfalls, last.Shortfalls...)

	gap, gapErr := latestLogged[Gap](r, g.query(last.Since, kernel.LogGap))
	s.since = last.Since
	if gap != nil {
		s.Gap = &gap.Value
	}
	return s, kernel.FirstError(err, presentErr, gapErr)
}
