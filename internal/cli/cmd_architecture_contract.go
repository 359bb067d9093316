package cli

import (
	"cmp"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/architecture"
)

func contractCommand() *command {
	const example = `architecture contract init --task "Cancel subscriptions" ` +
		`--allow "src/billing/**,test/billing/**" --forbid "src/auth/**"`
	return &command{
		name: "contract", summary: "Say which files a piece of work may change", examples: []string{example},
		subcommands: []*command{
			inProject(&command{
				name:     "init",
				summary:  "Start a contract, in place of any earlier one",
				about:    "Patterns count from the project's root.",
				examples: []string{example},
				flags: []urfave.Flag{
					textFlag("task", "what the work is, as `TEXT`"),
					textFlag("owner", "the `NAME` of who answers for it"),
					choiceFlag("status", "the `STATUS`, by default the first", []string{"active", "draft", "closed"}),
					listFlag("allow allowedFiles", "only files that match these `GLOBS` may change"),
					listFlag("forbid forbiddenFiles", "files that match these `GLOBS` may not change"),
					listFlag("expect expectedFiles", "each of these `GLOBS` should match a changed file"),
					listFlag("dependencies", "the new `PACKAGES` that may be imported"),
					listFlag("tests", "the `TESTS` that the work needs"), listFlag("notes",
						"`NOTES` for whoever does it"),
					numberFlag("max-files", "at most `N` files may change, instead of the policy's limit"),
				},
			}, startContract),
			inProject(&command{
				name:     "show",
				summary:  "Print the contract",
				examples: []string{"architecture contract show"},
			},
				func(c *call, checker *architecture.Checker) error {
					contract, err := checker.Contract()
					return presentJSON(c, struct {
						architecture.Contract
						File string `json:"file"`
					}{contract, contract.File}, err, nil)
				}),
			inProject(&command{
				name:     "validate",
				summary:  "Say which keys of the contract are missing or wrong",
				examples: []string{"architecture contract validate"},
			},
				func(c *call, checker *architecture.Checker) error {
					v := checker.ValidateContract()
					return c.concludeValidation(v, v.OK, "the contract")
				}),
			inProject(&command{
				name:     "close",
				summary:  "End the contract",
				examples: []string{"architecture contract close"},
			},
				func(c *call, checker *architecture.Checker) error {
					contract, err := checker.CloseContract()
					return presentJSON(c, contract, err, nil)
				}),
		},
	}
}

func startContract(c *call, checker *architecture.Checker) error {
	status, badStatus := c.chosen("status")
	maxFiles, badCount := c.positive("max-files")
	if err := cmp.Or(badStatus, badCount); err != nil {
		return err
	}

	if status == string(architecture.Active) {
		if err := c.needs("task"); err != nil {
			return err
		}
	}

	contract, err := checker.StartContract(architecture.Contract{
		Task:                   c.flags.String("task"),
		Owner:                  c.flags.String("owner"),
		Status:                 architecture.Status(status),
		AllowedFiles:           c.list("allow"),
		ForbiddenFiles:         c.list("forbid"),
		ExpectedFiles:          c.list("expect"),
		AllowedNewDependencies: c.list("dependencies"),
		RequiredTests:          c.list("tests"),
		Notes:                  c.list("notes"),
		MaxFiles:               maxFiles,
	})

	return presentJSON(c, contract, err, nil)
}

// needs names the text flags that are missing or blank.
func (c *call) needs(flags ...string) error {
	var missing []string
	for _, name := range flags {
		if strings.TrimSpace(c.flags.String(name)) == "" {
			missing = append(missing, "--"+name)
		}
	}

	if len(missing) > 0 {
		return c.command.misuse("give %s", strings.Join(missing, " and "))
	}
	return nil
}

func exceptionCommand() *command {
	const example = `architecture exception add --rule layer:domain --files "src/domain/legacy/**" ` +
		`--reason "Being replaced" --owner billing --expires 30d`
	return &command{
		name: "exception", summary: "Set findings aside for a time", examples: []string{example},
		subcommands: []*command{
			inProject(&command{
				name: "add", summary: "Add an exception", examples: []string{example},
				about: "It needs a rule or a fingerprint, a reason, an owner and an expiry. " +
					"A finding must match all the selectors that are given.",
				flags: []urfave.Flag{
					textFlag("rule", "the findings of the rule with this `ID`"),
					textFlag("fingerprint", "the finding with this `FINGERPRINT`"),
					listFlag("files file", "only findings with a file that matches these `GLOBS`"),
					textFlag("reason", "why, as `TEXT`"), textFlag("owner", "the `NAME` of who answers for it"),
					textFlag("expires", "`WHEN` it ends: a date such as 2030-06-30, or a number of days such as 30d"),
					textFlag("id", "its `ID`, instead of a generated one"),
				},
			}, addException),
			inProject(&command{
				name:     "list",
				summary:  "List the exceptions",
				examples: []string{"architecture exception list"},
			},
				func(c *call, checker *architecture.Checker) error {
					all, err := checker.Exceptions()
					return presentJSON(c, all, err, nil)
				}),
			{
				name:     "revoke",
				args:     "[FOLDER] [ID]",
				summary:  "End an exception",
				about:    "One argument is the ID, unless --id gives that.",
				examples: []string{"architecture exception revoke --id 3f9a1c"},
				flags: []urfave.Flag{
					textFlag("id", "the exception's `ID`, or a unique part of it"),
					architectureProjectFlag(),
				},
				run: revokeException,
			},
		},
	}
}

func addException(c *call, checker *architecture.Checker) error {
	text := func(name string) string { return strings.TrimSpace(c.flags.String(name)) }
	if text("rule")+text("fingerprint") == "" {
		return c.command.misuse("give --rule or --fingerprint")
	}
	if err := c.needs("reason", "owner", "expires"); err != nil {
		return err
	}

	e, err := checker.AddException(architecture.ExceptionRequest{
		ID:          text("id"),
		RuleID:      text("rule"),
		Fingerprint: text("fingerprint"),
		Files:       c.list("files"),
		Reason:      text("reason"),
		Owner:       text("owner"),
		Expires:     text("expires"),
	})

	return presentJSON(c, e, err, nil)
}

func revokeException(c *call) error {
	folder := c.arg(0)
	id := cmp.Or(c.flags.String("id"), c.arg(1))
	if id == "" {
		id = folder
		folder = ""
	}

	if id == "" {
		return c.command.misuse("give one ID")
	}

	checker, err := c.architectureChecker(folder)
	if err != nil {
		return err
	}
	e, err := checker.RevokeException(id)
	return presentJSON(c, e, err, nil)
}
