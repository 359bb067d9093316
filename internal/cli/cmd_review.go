package cli

import (
	"errors"
	"fmt"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/kernel"
)

// briefingFlags are in the order of gate.Briefing.Parts.
var briefingFlags = [][2]string{{"task", "what was asked for"}, {"context", "what the reviewer has to know"},
	{"constraints", "what must hold"},
	{"verify", "how to check it"}, {
		"paths",
		"what changed, by default the files that are not committed, or else those of the last commit",
	}}

func reviewCommand() *command {
	briefed := func() (flags []urfave.Flag) {
		for _, f := range briefingFlags {
			flags = append(flags, textFlag(f[0], "`TEXT`: "+f[1]))
		}
		return append(flags, textFlag("file",
			"read those from the headings of a Markdown `FILE`; - reads standard input"), callerFlag())
	}
	return &command{
		name: "review", summary: "Have a second agent review the work",
		about: "The author hands off, another agent reads `review status` and answers, and then anyone accepts. " +
			"A refusal exits with 2.",
		examples: []string{"review status"},
		subcommands: []*command{
			{
				name: "init", summary: "Start a review, with as much of its briefing as is known", flags: briefed(),
				examples: []string{`review init --task "Round prices to cents"`},
				run: func(c *call) error {
					briefing, err := c.briefing()
					if err != nil {
						return err
					}
					errand := gate.Errand{Action: gate.ActionInit, Briefing: briefing}
					return useOrLeave(c, errand, func(k *kernel.Kernel) (gate.ReviewStatus, error) {
						return gate.InitReview(c.ctx, k, briefing, c.caller())
					}, c.showReview)
				},
			},
			{
				name:    "handoff",
				summary: "Offer the code as it is now to a reviewer",
				about:   "It needs the whole briefing, and runs the gate, which must pass.",
				examples: []string{`review handoff --task "Round prices" --context "Totals were a cent off" ` +
					`--constraints "No floats" --verify "make test"`},
				flags: briefed(),
				run:   handOffReview,
			},
			{
				name: "answer", summary: "Give the reviewer's verdict",
				about: "The evidence must name a file of the project, or quote a command in backticks.",
				examples: []string{`review answer --verdict pass ` +
					`--evidence "src/cart.ts:41 rounds once, after the sum."`},
				flags: []urfave.Flag{choiceFlag("verdict", "the `VERDICT`", checks.Verdicts()),
					textFlag("evidence", "`TEXT`: what was looked at, and found"),
					textFlag("file", "read both from a `FILE` that has a VERDICT: line; - reads standard input"),
					callerFlag()},
				run: func(c *call) error {
					text, err := c.fileText()
					if err != nil {
						return err
					}
					errand := gate.Errand{
						Action:  gate.ActionAnswer,
						Verdict: c.flags.String("verdict"),
						Text:    text + "\n" + c.flags.String("evidence"),
					}
					return useOrLeave(c, errand, func(k *kernel.Kernel) (gate.ReviewStatus, error) {
						return gate.AnswerReview(c.ctx, k, errand.Verdict, errand.Text, c.caller())
					}, c.showReviewState)
				},
			},
			{
				name: "accept", summary: "Close a review that has passed",
				about: "It refuses if the reviewer is the author, the verdict has no evidence, " +
					"or the code has changed. " +
					"Under the profile governed it needs a terminal and a typed word.",
				examples: []string{"review accept"}, flags: []urfave.Flag{callerFlag()},
				run: func(c *call) error {
					errand := gate.Errand{Action: gate.ActionAccept}
					return useOrLeave(c, errand, func(k *kernel.Kernel) (gate.ReviewStatus, error) {
						return gate.AcceptReview(c.ctx, k, c.caller(), c.confirmReview)
					}, c.showReviewState)
				},
			},
			{
				name: "status", summary: "Show the latest review, and what keeps it from being accepted",
				examples: []string{"review status"},
				run: func(c *call) error {
					return use(c, func(k *kernel.Kernel) (*gate.ReviewStatus, error) {
						return gate.ReadReview(c.ctx, k)
					}, func(s *gate.ReviewStatus) {
						if s == nil {
							c.printf("There is no review in this checkout. Start one with `%s review init`.\n", program)
							return
						}
						c.showReview(*s)
					})
				},
			},
		},
	}
}

// fileText returns the text of --file, or "" without one.
func (c *call) fileText() (string, error) {
	switch path := c.flags.String("file"); path {
	case "":
		return "", nil
	case "-":
		return c.readInput(maxStatementBytes)
	default:
		text, err := textfile.Read(path, maxStatementBytes)
		if err != nil {
			return "", fmt.Errorf("read %s: %w", path, err)
		}
		return textfile.PlainLines(text), nil
	}
}

func (c *call) briefing() (checks.Briefing, error) {
	text, err := c.fileText()
	briefing := checks.ParseBriefing(text)
	given := checks.Briefing{}
	for i, part := range given.Parts() {
		*part = c.flags.String(briefingFlags[i][0])
	}
	briefing.Update(given)
	return briefing, err
}

func handOffReview(c *call) error {
	briefing, err := c.briefing()
	if err != nil {
		return err
	}

	errand := gate.Errand{Action: gate.ActionHandOff, Briefing: briefing}
	return useOrLeave(c, errand, func(k *kernel.Kernel) (gate.ReviewStatus, error) {
		status, failed, err := gate.HandOffReview(c.ctx, k, briefing, c.gateRequest())
		if failed != nil && c.wantsJSON() {
			err = errors.Join(err, c.printJSON(failed))
		} else if failed != nil {
			c.showGateReport(*failed)
		}
		return status, err
	}, func(s gate.ReviewStatus) {
		c.printf("Handed off %s. Another agent can now read `%s review status`, and give `%[2]s review answer`.\n",
			s.ID, program)
	})
}

func (c *call) confirmReview(s gate.ReviewStatus) error {
	if !c.hasPerson() {
		return gate.ErrNeedsPerson
	}
	c.notify(describeReview(s))
	if !c.personTypes("accept") {
		return fault.Refusal(errors.New("that was not the word, so nothing was accepted"))
	}
	return nil
}

func describeReview(s gate.ReviewStatus) string {
	text := heading(s.ID, s.State, "by "+s.Author.Name) + "\n" + s.Briefing.Markdown()
	if a := s.Answer; a != nil {
		text += fmt.Sprintf("## VERDICT: %s, by %s\n%s\n", a.Verdict, a.Reviewer.Name, a.Evidence)
	}
	return text
}

func (c *call) showReview(s gate.ReviewStatus) {
	c.printf("%s", describeReview(s))
	c.showReviewState(s)
}

func (c *call) showReviewState(s gate.ReviewStatus) {
	c.printf("%s is %s.\n", s.ID, s.State)
	for _, obstacle := range s.Obstacles {
		c.printf("- %s\n", obstacle)
	}
}
