package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/syntax"

	"agent-kernel/db"
	"agent-kernel/ingest"
	"agent-kernel/ingest/foreign"
	"agent-kernel/ingest/foreign/reader"
	"agent-kernel/internal/kernel"
)

func importCommand() *command {
	return &command{
		name: "import", args: "[PATH]", summary: "Take in another tool's memory, rule files, or a bundle from `export`",
		about: "The format is detected; with --from and no PATH, the tool's usual place is read. " +
			"Rules and notes become proposals, history becomes episodes, and errors become lessons. " +
			"The source is only read, and a second run adds only what is new. " +
			"Of a bundle, policies, agents and skills are left out; with --replace it wins everywhere, after a backup.",
		examples: []string{"import CLAUDE.md --dry-run", "import --from engram",
			"import _meta/agentdb/agent.db --approve",
			"import team.json --inspect", "import backup.json --replace"},
		flags: []urfave.Flag{
			choiceFlag("from", "the source's `FORMAT`", reader.Formats()),
			switchFlag("approve", "save rules and notes as approved memories; not for a bundle"),
			textFlag("project", "put everything in this `PROJECT`: an id, name or folder; not for a bundle"),
			switchFlag("inspect", "describe the source and its conflicts, and change nothing"),
			switchFlag("replace", "make the store agree with a bundle, forgetting what it lacks"),
			dryRunFlag(),
			&urfave.StringFlag{Name: "file", Hidden: true}, &urfave.StringFlag{
				Name:   "to",
				Hidden: true,
				Value:  "inbox",
			},
		},
		run: importAny,
	}
}

// thisMachine says where other tools' data is looked for.
func thisMachine() reader.Machine {
	home, _ := os.UserHomeDir() // without one, nothing is found there
	dir, _ := os.Getwd()        // opening the store reports this
	return reader.Machine{Home: home, Dir: dir, Getenv: os.Getenv}
}

func importAny(c *call) error {
	at := foreign.Location{
		Format: foreign.Format(c.flags.String("from")),
		Path:   cmp.Or(c.arg(0), c.flags.String("file")),
	}
	switch {
	case at.Path == "" && (at.Format == "" || len(c.args) > 0):
		return c.command.misuse("name the file or folder to import, or its tool with --from")
	case c.flags.String("to") != "inbox" ||
		(c.flags.IsSet("to") && (c.flags.Bool("replace") || c.flags.Bool("approve"))):
		return c.command.misuse("--to can only be inbox, and not with --replace or --approve")
	}

	source, err := thisMachine().Open(c.ctx, at)
	switch {
	case errors.Is(err, reader.ErrUnknown) && (c.flags.Bool("approve") || c.flags.IsSet("project")):
		return c.command.misuse("--approve and --project are for other tools' data, which %s does not seem to be: "+
			"name its format with --from, or approve a bundle with `%s migrate json`", at.Path, program)
	case errors.Is(err, reader.ErrUnknown):
		failed := importBundle(c, at.Path)
		if failed != nil && !errors.Is(err, reader.ErrBundle) {
			return fmt.Errorf("%w\nIf it is another tool's data, name its format with --from", failed)
		}
		return failed
	case err != nil:
		return err
	case c.flags.Bool("replace"):
		return c.command.misuse("--replace is for a bundle, and %s is data of %s", at.Path, source.Format)
	}

	return use(c, func(k *kernel.Kernel) (foreign.Result, error) {
		reading := c.progress("Importing")
		indexing := c.progress("Indexing")
		defer reading.finish()
		defer indexing.finish()

		return foreign.Import(c.ctx, k, foreign.Request{
			Source:   source,
			Project:  c.flags.String("project"),
			Approve:  c.flags.Bool("approve"),
			DryRun:   c.flags.Bool("dry-run") || c.flags.Bool("inspect"),
			Progress: reading.count,
			IndexProgress: func(done, total int) {
				reading.finish()
				indexing.report(done, total)
			},
		})
	}, c.printForeignImport)
}

func (c *call) printForeignImport(result foreign.Result) {
	verb := "Imported"
	if result.DryRun {
		verb = "Would import"
	}

	c.printf("%s %s (%s): %s.\n", verb, result.Path, result.Format, importSummary(result.Counts))
	for _, kind := range slices.Sorted(maps.Keys(result.Kinds)) {
		c.printf("  %-12s %s\n", kind, importSummary(result.Kinds[kind]))
	}
	for _, skip := range result.Skips {
		c.printf("Skipped %d: %s (first at %s).\n", skip.Count, skip.Message, skip.First)
	}
	if result.Removed > 0 {
		c.printf("Removed %d that the source no longer shows to agents.\n", result.Removed)
	}

	for _, note := range importNotes(ingest.ImportResult{
		Report:  ingest.Report{SecretsRemoved: result.SecretsRemoved},
		Unbound: result.Unbound,
	}) {
		c.printf("%s\n", note)
	}

	if n := result.Kinds[db.KindProposal]; n.Added+n.Updated > 0 && !result.DryRun {
		c.printf("Review the proposals with `%s inbox`.\n", program)
	}
	c.notifyOddities(ingest.Report{Warnings: result.Warnings})
}

// showImportable gives the command for each store of another tool that was found.
func (c *call) showImportable(found []foreign.Location) {
	if len(found) > 0 {
		c.printf("Found memory to import (add --dry-run to look first):\n")
	}
	for _, at := range found {
		c.printf("  %s\n", importLine(at))
	}
}

// importLine returns the command that imports what was found, as it is typed into a shell.
func importLine(at foreign.Location) string {
	if at.Format == npmStore {
		return program + " migrate json --publish"
	}

	path, err := syntax.Quote(at.Path, syntax.LangBash)
	if err != nil {
		path = strings.ToValidUTF8(at.Path, "?")
	}
	return fmt.Sprintf("%s import --from %s %s", program, at.Format, path)
}
