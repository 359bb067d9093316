package cli

import (
	"cmp"
	"fmt"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/recall"
)

func proposeCommand() *command {
	return &command{
		name: "propose", args: "[TEXT...]", summary: "Suggest a memory for a person to approve",
		about: fmt.Sprintf("The text has %d to %d characters, and may come from standard input. "+
			"Inside a project it is that project's, unless --scope says otherwise. "+
			"Nothing is saved if it is remembered, pending or rejected already. "+
			"The agent must be trusted to propose: see `agent list`.",
			memory.MinProposalText, memory.MaxProposalText),
		examples: []string{`propose "Run make lint first." --from claude --reason "CI failed."`},
		flags: draftFlags(
			textFlag("from agent", "the `AGENT` that proposes; by default the user"),
			textFlag("id", "an `ID` of your own for the proposal")),
		run: func(c *call) error {
			text, err := c.text("text", maxStatementBytes)
			if err != nil {
				return err
			}

			suggestion := memory.Suggestion{
				Draft: c.draft(text),
				From:  c.flags.String("from"),
				ID:    c.flags.String("id"),
			}

			return use(c, func(k *kernel.Kernel) (memory.Saved, error) {
				return memory.Propose(c.ctx, k, suggestion)
			}, c.showSaved)
		},
	}
}

// inbox is the JSON form of the inbox.
type inbox struct {
	OK    bool               `json:"ok"`
	Count int                `json:"count"`
	Items []recall.InboxItem `json:"items"`
}

func inboxCommand() *command {
	return &command{
		name: "inbox", summary: "List the proposed rules that wait for your decision",
		about:    "Beside each one stand the memories and proposals that it repeats or seems to contradict.",
		examples: []string{"inbox", "inbox --status rejected"},
		flags:    memoryFilterFlags(kernel.Statuses(db.KindProposal)),
		run: func(c *call) error {
			which, err := c.selection()
			if err != nil {
				return err
			}

			return use(c, func(k *kernel.Kernel) (inbox, error) {
				items, err := recall.Inbox(c.ctx, k, which)
				return inbox{true, len(items), items}, err
			}, func(box inbox) {
				for _, item := range box.Items {
					c.printf("%s", describeInboxItem(item))
				}
				if box.Count == 0 {
					c.printf("No %s memory proposals.\n", cmp.Or(which.Status, db.StatusPending))
				}
			})
		},
	}
}

func describeInboxItem(item recall.InboxItem) string {
	return statementHeading(&item.Statement, "from "+cmp.Or(item.Source.ProposedBy, item.Source.CreatedBy, "unknown"),
		day(item.CreatedAt)) +
		detail("", item.Text) + detail("Reason", item.Reason) + statementLabels(&item.Statement) +
		detail("Replaces "+item.Supersedes, brief(item.Replaces, 200)) + detail("Decision", item.DecisionReason) +
		describeLookalikes(item.Similar)
}

func verdictFlags(more ...urfave.Flag) []urfave.Flag {
	return append([]urfave.Flag{
		switchFlag("all", "every pending proposal, of all projects"),
		textFlag("reason", "`WHY`, for the record"),
	}, more...)
}

func (c *call) verdict() memory.Verdict {
	return memory.Verdict{
		IDs:        c.args,
		All:        c.flags.Bool("all"),
		Reason:     c.flags.String("reason"),
		Supersedes: strings.Fields(c.flags.String("supersedes")),
		Scope:      c.flags.String("scope"),
	}
}

const aboutVerdicts = "Several proposals are decided together or not at all. " +
	"With --json, one id prints its record, and several ids or --all an array."

func approveCommand() *command {
	return &command{
		name: "approve", args: "[ID...]", summary: "Accept proposals, so that agents follow them", about: aboutVerdicts,
		examples: []string{
			"approve 4f9a1c 77b2e0",
			`approve 4f9a1c --text "Run make lint before pushing."`,
			"approve 4f9a1c --scope global",
		},
		flags: verdictFlags(blockFlags(
			textFlag("text", "approve this `TEXT` instead of the proposed one; - reads standard input"),
			switchFlag("edit", "change the text in $EDITOR first"),
			choiceFlag("scope", "approve it with this `SCOPE` instead of the proposed one", db.Scopes()),
			textFlag("supersedes", "the `ID` of a memory to replace; a project's proposal replaces a global one in that project alone"))...),
		run: approve,
	}
}

func approve(c *call) error {
	verdict := c.verdict()
	verdict.Block = c.blocking()
	text, amended, err := c.givenText("text", nil, maxStatementBytes)
	if err != nil {
		return err
	}
	if c.flags.Bool("edit") && (amended || len(c.args) != 1) {
		return c.command.misuse("--edit takes one proposal, and no --text")
	}

	k, err := c.kernel()
	if err != nil {
		return err
	}

	if c.flags.Bool("edit") {
		proposal, err := memory.PendingProposal(c.ctx, k, c.arg(0))
		if err != nil {
			return err
		}
		if text, err = c.edit(proposal.Text); err != nil {
			return err
		}
		verdict.IDs = []string{proposal.ID}
		amended = true
	}

	if amended {
		verdict.Text = &text
	}

	approved, err := memory.Approve(c.ctx, k, verdict)
	if err != nil {
		return err
	}

	return showDecided(c, approved, func(a memory.Approved) {
		c.printf("Approved proposal: %s\n", a.ProposalID)
		if a.ID != a.ProposalID {
			c.printf("%s", detail("Already remembered as", a.ID))
		}
		c.showBans(a.Memory)
		c.showAftermath(a.Replaced, nil)
	})
}

func rejectCommand() *command {
	return &command{
		name: "reject", args: "[ID...]", summary: "Turn proposals down",
		about:    "An agent that proposes the same text again is told the reason. " + aboutVerdicts,
		examples: []string{`reject 4f9a1c --reason "Retries hide real faults."`},
		flags:    verdictFlags(),
		run: func(c *call) error {
			k, err := c.kernel()
			if err != nil {
				return err
			}
			rejected, err := memory.Reject(c.ctx, k, c.verdict())
			if err != nil {
				return err
			}
			return showDecided(c, rejected, func(p *db.Proposal) { c.printf("Rejected proposal: %s\n", p.ID) })
		},
	}
}

func showDecided[T any](c *call, decided []T, show func(T)) error {
	switch {
	case c.wantsJSON() && len(c.args) == 1:
		return c.printJSON(decided[0])
	case c.wantsJSON():
		return c.printJSON(decided)
	case len(decided) == 0:
		c.printf("No pending memory proposals.\n")
	}

	for _, one := range decided {
		show(one)
	}
	return nil
}
