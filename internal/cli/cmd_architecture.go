package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/architecture"
	"agent-kernel/internal/fault"
	"agent-kernel/search"
)

func architectureCommand() *command {
	return &command{
		name: "architecture", summary: "Check which code imports which, and which files a task changes",
		about: "A layer is a group of folders, and the policy says which layers may import which. " +
			"A finding is a breach of it, and the baseline lists the old findings that you accept. " +
			"A contract names the files that one task may change. " +
			"The files are in the project's " + architecture.Folder +
			". All commands but check and graph print JSON, " +
			"though init, discover, baseline and reuse print a summary on a terminal.",
		examples: []string{
			"architecture init",
			"architecture check --strict",
			`architecture reuse "validate customer email"`,
		},
		subcommands: []*command{
			architectureInitCommand(), discoverCommand(), architectureCheckCommand(), baselineCommand(),
			architectureDiffCommand(),
			graphCommand(), reuseCommand(), contractCommand(), exceptionCommand(),
			{
				name: "policy", summary: "Work with the policy", examples: []string{"architecture policy validate"},
				subcommands: []*command{inProject(&command{
					name:     "validate",
					summary:  "Say which keys of the policy are missing or wrong",
					examples: []string{"architecture policy validate"},
				},
					func(c *call, checker *architecture.Checker) error {
						v := checker.ValidatePolicy()
						return c.concludeValidation(v, v.OK, "the policy")
					})},
			},
			inProject(&command{
				name:     "doctor",
				summary:  "Validate the policy, the contract, the exceptions and the baseline",
				examples: []string{"architecture doctor"},
			},
				func(c *call, checker *architecture.Checker) error {
					health := checker.Doctor()
					return c.concludeValidation(health, health.OK, "the set-up")
				}),
		},
	}
}

// inProject completes a command that takes a project's folder as its argument or as --project.
func inProject(cmd *command, run func(*call, *architecture.Checker) error) *command {
	cmd.args = "[FOLDER]"
	cmd.flags = append(cmd.flags, architectureProjectFlag())
	cmd.run = func(c *call) error {
		checker, err := c.architectureChecker(c.arg(0))
		if err != nil {
			return err
		}
		return run(c, checker)
	}

	return cmd
}

func architectureProjectFlag() urfave.Flag {
	return textFlag("project", "the project at `DIR`, instead of the current one")
}

func (c *call) architectureChecker(folder string) (*architecture.Checker, error) {
	options, err := c.kernelOptions()
	if err != nil {
		return nil, err
	}
	return architecture.NewChecker(options, c.options.Scanner, cmp.Or(c.flags.String("project"), folder))
}

// presentJSON prints JSON, as the npm tool always did. Only a terminal gets the summary, if there is one.
func presentJSON[T any](c *call, result T, err error, summarise func(T)) error {
	if err == nil && (summarise == nil || !isTerminal(c.options.Stdout)) {
		return c.printJSON(result)
	}
	return present(c, result, err, summarise)
}

func (c *call) concludeValidation(result any, ok bool, what string) error {
	if err := c.printJSON(result); err != nil || ok {
		return err
	}
	return fault.Refusal(errors.New(what + " is not valid"))
}

func architectureInitCommand() *command {
	return inProject(&command{
		name: "init", summary: "Propose source roots and layers from the code as it is",
		about:    "Each layer may import what it imports today. The policy starts in review mode.",
		examples: []string{"architecture init", "architecture init --force --dry-run"},
		flags:    []urfave.Flag{switchFlag("force", "replace the policy that is there"), dryRunFlag()},
	}, func(c *call, checker *architecture.Checker) error {
		setup, err := checker.Init(c.ctx, c.flags.Bool("force"), c.flags.Bool("dry-run"))
		return presentJSON(c, setup, err, func(s architecture.Setup) {
			for _, l := range s.Policy.Layers {
				c.printf("%s (%s) may import: %s\n", l.Name, strings.Join(l.Include, ", "),
					cmp.Or(strings.Join(l.MayDependOn, ", "), "no other layer"))
			}
			switch {
			case !s.Created:
				c.printf("Kept %s; --force replaces it.\n", s.File)
			case !s.DryRun:
				c.printf("Wrote %s. Edit it, then run `%s architecture check`.\n", s.File, program)
			}
		})
	})
}

func discoverCommand() *command {
	return inProject(&command{
		name:     "discover",
		summary:  "Map the files and their imports",
		examples: []string{"architecture discover --no-write --json"},
		flags:    []urfave.Flag{switchFlag("no-write", "do not save "+architecture.MapFile)},
	}, func(c *call, checker *architecture.Checker) error {
		m, err := checker.Discover(c.ctx, !c.flags.Bool("no-write"))
		return presentJSON(c, m, err, func(m *architecture.Map) {
			c.printf("Files: %d\nImports within the project: %d\nExternal packages: %d\nUnresolved imports: %d\n"+
				"Cycles: %d\nSkipped: %d\n",
				m.FileCount, len(m.Edges)+len(m.ConditionalEdges), len(m.ExternalPackages), len(m.Unresolved),
				len(m.Cycles), len(m.Skipped))
		})
	})
}

func baselineCommand() *command {
	return inProject(&command{
		name:     "baseline",
		summary:  "Accept today's findings, so that only new ones fail a check",
		examples: []string{"architecture baseline"},
	}, func(c *call, checker *architecture.Checker) error {
		b, err := checker.Baseline(c.ctx)
		return presentJSON(c, b, err, func(b *architecture.Baseline) {
			c.printf("Findings accepted in %s/%s: %d\n", architecture.Folder, architecture.BaselineFile,
				len(b.FindingFingerprints))
		})
	})
}

func baselineFlag() urfave.Flag {
	return textFlag("baseline", "use this baseline `FILE`, instead of the project's")
}

func architectureDiffCommand() *command {
	return inProject(&command{
		name: "diff", summary: "List the files, imports, packages and cycles that differ from the baseline",
		examples: []string{"architecture diff"}, flags: []urfave.Flag{baselineFlag()},
	}, func(c *call, checker *architecture.Checker) error {
		diff, err := checker.Diff(c.ctx, c.flags.String("baseline"))
		return presentJSON(c, diff, err, nil)
	})
}

// chosen returns the value of a choice flag, which is by default the first.
func (c *call) chosen(name string) (string, error) {
	values := c.command.flag(name).(choice).values
	given := cmp.Or(c.flags.String(name), values[0])
	for _, value := range values {
		if strings.EqualFold(value, given) {
			return value, nil
		}
	}
	return "", c.command.misuse("--%s must be one of %s, not %q", name, strings.Join(values, ", "), given)
}

func graphCommand() *command {
	return inProject(&command{
		name: "graph", summary: "Draw the imports between layers or folders",
		about: "Boxes count files and arrows count imports, tests aside. " +
			"An arrow that the policy rules out is red. Without layers, folders are drawn.",
		examples: []string{"architecture graph", "architecture graph --by folder --depth 2 --format dot"},
		flags: []urfave.Flag{
			choiceFlag("format", "the `FORMAT`, by default the first", []string{"mermaid", "dot", "json"}),
			choiceFlag("by", "what a `BOX` is, by default the first", []string{"layer", "folder"}),
			numberFlag("depth", "draw the folders `N` levels down, instead of the project's main ones"),
		},
	}, func(c *call, checker *architecture.Checker) error {
		format, badFormat := c.chosen("format")
		by, badBy := c.chosen("by")
		depth, badDepth := c.positive("depth")
		if err := cmp.Or(badFormat, badBy, badDepth); err != nil {
			return err
		}

		drawing, err := checker.Draw(c.ctx, by == "folder" || depth > 0, depth)
		if format == "json" {
			return presentJSON(c, drawing, err, nil)
		}

		return present(c, drawing, err, func(d architecture.Drawing) {
			if format == "dot" {
				c.printf("%s", d.DOT())
			} else {
				c.printf("%s", d.Mermaid())
			}
		})
	})
}

func reuseCommand() *command {
	return &command{
		name:     "reuse",
		args:     "[QUERY] [FOLDER]",
		summary:  "Find the functions, types and modules that may do a job already",
		examples: []string{`architecture reuse "validate customer email" --limit 5`},
		flags: []urfave.Flag{textFlag("query", "the `QUERY`; - reads standard input"), architectureProjectFlag(),
			numberFlag("limit", fmt.Sprintf("at most `N` results, by default %d", search.DefaultLimit))},
		run: runReuse,
	}
}

func runReuse(c *call) error {
	words := c.args[:min(len(c.args), 1)]
	folder := c.arg(1)
	query, _, err := c.givenText("query", words, search.MaxQueryBytes)
	if err != nil {
		return err
	}
	if strings.TrimSpace(query) == "" {
		return c.command.misuse("QUERY is missing")
	}

	limit, badLimit := c.positive("limit")
	checker, err := c.architectureChecker(folder)
	if err = cmp.Or(badLimit, err); err != nil {
		return err
	}

	k, err := c.kernel()
	if err != nil {
		return err
	}

	found, err := checker.Reuse(c.ctx, k, query, limit)
	return presentJSON(c, found, err, func(found []architecture.Reusable) {
		for _, r := range found {
			c.printf("%.2f  %s:%d  %s\n", r.Score, r.File, r.Line,
				brief(cmp.Or(r.Signature, string(r.Kind)+" "+r.Name), 120))
			if r.Doc != "" {
				c.printf("      %s\n", brief(r.Doc, 140))
			}
		}
		if len(found) == 0 {
			c.notify("Nothing in the code matches.")
		}
	})
}
