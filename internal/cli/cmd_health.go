package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/config"
	"agent-kernel/internal/config/schema"
	"agent-kernel/internal/doctor"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
)

// statusReport is the JSON form of `status` and `init`.
type statusReport struct {
	OK      bool   `json:"ok"`
	Version string `json:"version"`
	kernel.Status
}

func (c *call) reportStatus(
	get func(context.Context, *kernel.Kernel) (kernel.Status, error),
	show func(statusReport),
) error {
	return use(c, func(k *kernel.Kernel) (statusReport, error) {
		status, err := get(c.ctx, k)
		return statusReport{true, c.options.Version, status}, err
	}, show)
}

func statusCommand() *command {
	return &command{
		name: "status", summary: "Count what the store holds", examples: []string{"status"}, skipsIndexUpkeep: true,
		flags: []urfave.Flag{switchFlag("runtime", "report on the daemon and the sessions instead")},
		run: func(c *call) error {
			if c.flags.Bool("runtime") {
				return runtimeStatus(c)
			}
			return c.reportStatus(recall.Status, func(s statusReport) {
				home := s.Home
				project := "none"
				if s.ReadOnly {
					home += " (read-only here)"
				}
				if s.Project != nil {
					project = s.Project.ID
				}
				c.printf("Agent Kernel %s\nHome: %s\nProject: %s\nApproved memories: %d\nPending proposals: %d\n"+
					"Failure lessons: %d\nEpisodes: %d\n",
					s.Version, home, project, s.ApprovedRules, s.PendingProposals, s.FailureLessons, s.Episodes)
			})
		},
	}
}

func doctorCommand() *command {
	return &command{
		name: "doctor", summary: "Check that everything works, and say what to mend",
		about: "It runs each installed hook and MCP server, and reports hook errors and outdated guidance. " +
			"It exits with 1 if a check fails, and works on a store that other commands cannot open.",
		examples: []string{"doctor"}, skipsImport: true, skipsIndexUpkeep: true,
		flags: []urfave.Flag{switchFlag("fix", "first repair the store: its database, indexes and permissions"),
			switchFlag("runtime", "check the daemon instead; "+
				"it exits with 1 for a warning, and 2 for a critical finding")},
		run: runDoctor,
	}
}

func runDoctor(c *call) error {
	if c.flags.Bool("runtime") {
		return runtimeDoctor(c)
	}

	options, err := c.kernelOptions()
	if err != nil {
		return err
	}

	var fixed []string
	if c.flags.Bool("fix") {
		if fixed, err = doctor.Mend(c.ctx, options); err != nil {
			return err
		}
	}

	diagnosis := doctor.Doctor(c.ctx, options)
	if c.wantsJSON() {
		err = c.printJSON(struct {
			Version string `json:"version"`
			doctor.Diagnosis
			Fixed []string `json:"fixed,omitzero"`
		}{c.options.Version, diagnosis, fixed})
	} else {
		for _, done := range fixed {
			c.printf("fixed %s\n", done)
		}
		for _, check := range diagnosis.Checks {
			mark := "ok"
			if !check.OK {
				mark = "FAIL"
			} else if check.Advice != "" {
				mark = "note"
			}

			c.printf("%-5s %s: %s\n", mark, check.Label, brief(check.Detail, 1000))
			if check.Advice != "" {
				c.printf("      %s\n", check.Advice)
			}
		}
	}

	if err == nil && !diagnosis.OK {
		return errors.New("a check failed: follow its advice, then run `" + program + " doctor` again")
	}
	return err
}

func validateCommand() *command {
	return &command{
		name: "validate", summary: "Check memories, pending proposals, the policy pack and the project's settings",
		about: "New records are checked as they are saved, so this finds faults in imported ones. " +
			"The settings are checked against their JSON Schema and their profile, and files for agents that git " +
			"would commit are searched for paths of one machine. It exits with 2 if there is a fault.",
		examples: []string{"validate", "validate --schema > config.schema.json"},
		flags:    []urfave.Flag{switchFlag("schema", "print the JSON Schema of "+config.Name+" instead")},
		run: func(c *call) error {
			if c.flags.Bool("schema") {
				c.printf("%s", schema.Text)
				return nil
			}
			return validate(c, func(ctx context.Context, k *kernel.Kernel) (doctor.Validation, error) {
				v, err := doctor.Validate(ctx, k)
				doctor.ValidateProject(ctx, k, &v, schema.Check)
				return v, err
			}, func(err error) error { return fault.Refusal(err) })
		},
	}
}

// validate prints a validation. If that failed, it returns the error that fail makes of it.
func validate(
	c *call,
	check func(context.Context, *kernel.Kernel) (doctor.Validation, error),
	fail func(error) error,
) error {
	var result doctor.Validation
	err := use(c, func(k *kernel.Kernel) (_ doctor.Validation, err error) {
		result, err = check(c.ctx, k)
		return result, err
	}, func(v doctor.Validation) {
		show := func(mark string, findings []doctor.Finding) {
			for _, f := range findings {
				if f.Kind == doctor.FileKind { // each fault starts with its place
					c.printf("%s %s\n", mark, strings.Join(f.Errors, "\n"+mark+" "))
				} else {
					c.printf("%s %s: %s\n", mark, f.ID, strings.Join(f.Errors, "; "))
				}
			}
		}

		show("warning", v.Warnings)
		show("invalid", v.Failures)
		if v.OK {
			c.printf("Validation passed: %s checked.\n", count(v.Checked, "record"))
		}
	})
	if err != nil || result.OK {
		return err
	}

	return fail(fmt.Errorf("validation failed for %d of %s: correct a file, and correct or forget a memory",
		len(result.Failures), count(result.Checked, "record")))
}
