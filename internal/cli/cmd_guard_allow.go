package cli

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/kernel"
)

func guardAllowCommand() *command {
	return &command{
		name: "allow", args: "ID", summary: "Let one stopped command through",
		about: fmt.Sprintf("It shows the command and what it would destroy, and needs a terminal and a typed word. "+
			"The agent may then run that exact command once, in that folder, within %.0f minutes.",
			guard.AllowedFor.Minutes()),
		examples: []string{"guard allow 3fa91c07be"},
		run: func(c *call) error {
			if !c.hasPerson() {
				return errors.New("only a person can allow this: run it yourself, in a terminal")
			}
			return use(c, c.allowRequest, func(db.GuardRequest) {
				c.printf("Allowed once, for %.0f minutes. Tell the agent to try again.\n", guard.AllowedFor.Minutes())
			})
		},
	}
}

// allowRequest shows the command first, so that the person can read it while the losses are counted.
func (c *call) allowRequest(k *kernel.Kernel) (db.GuardRequest, error) {
	request, err := guard.StoppedRequest(c.ctx, k, c.arg(0))
	if err != nil {
		return request, err
	}
	c.notify(fmt.Sprintf("%s asked at %s, in %s:\n\n%s\n%s", request.Host, localTime(request.At), request.Folder,
		detail("", request.Action), guard.JudgementOf(request).Message()))
	return guard.AllowRequest(c.ctx, k, request.ID, c.confirm)
}

func (c *call) confirm(review guard.Review) (bool, error) {
	for _, preview := range review.Losses {
		c.notify("\n" + strings.Join(append([]string{preview.Heading}, preview.Examples...), "\n  "))
	}
	return c.personTypes("allow"), nil
}

func (c *call) hasPerson() bool { return isTerminal(c.options.Stdin) && isTerminal(c.options.Stderr) }

// personTypes asks for a word that is made up now, so that no input prepared beforehand can hold it.
func (c *call) personTypes(verb string) bool {
	word := strings.ToLower(rand.Text()[:5])
	fmt.Fprintf(c.options.Stderr, "\nTo %s it, type %s: ", verb, word)
	typed, _ := bufio.NewReader(c.options.Stdin).ReadString('\n') // the end of the input is a no
	return strings.EqualFold(strings.TrimSpace(typed), word)
}

func guardLogCommand() *command {
	return &command{
		name: "log", summary: "List what the guard stopped or warned of, newest first",
		examples: []string{"guard log --limit 5"},
		flags:    []urfave.Flag{numberFlag("limit", "at most `N` decisions, by default 20")},
		run: func(c *call) error {
			limit, err := c.positive("limit")
			if err != nil {
				return err
			}

			return use(c, func(k *kernel.Kernel) ([]db.GuardRequest, error) {
				return guard.Log(c.ctx, k, limit)
			}, func(requests []db.GuardRequest) {
				for _, r := range requests {
					c.printf("%s", describeRequest(r))
				}
				if len(requests) == 0 {
					c.printf("The guard has objected to nothing.\n")
				}
			})
		},
	}
}

func describeRequest(r db.GuardRequest) string {
	state := ""
	if r.UsedAt != 0 {
		state = "allowed and run"
	} else if r.AllowedUntil != 0 {
		state = "allowed until " + r.AllowedUntil.UTC().Local().Format("15:04")
	}

	var rules []string
	for _, f := range guard.JudgementOf(r).Findings {
		rules = append(rules, f.Rule)
	}
	return heading(r.ID, r.Level, state, r.Host, localTime(r.At)) +
		detail("", brief(r.Action, 300)) + detail("Rules", strings.Join(rules, ", ")) + detail("Folder", r.Folder)
}
