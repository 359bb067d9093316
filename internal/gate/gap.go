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
		return gap, fault.Invalid("say in a few sentences what still fails, what was tried, " +
			"and what is missing to fix it")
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
			return fault.Refusef("the gate has failed %d of %d times in a row, so it is too early to give up: "+
				"fix the cause and run `agent-kernel gate check`", s.Failures, s.MaxFailures)
		}

		tx.Actor = cmp.Or(caller.Name, tx.Actor)
		gap = Gap{tx.Now(), tx.Actor, text, s.Failed}
		_, err = kernel.AppendLog(tx, g.Root, db.LogEntry{Kind: kernel.LogGap, Subject: s.since}, gap)
		return err
	})

	return gap, err
}
