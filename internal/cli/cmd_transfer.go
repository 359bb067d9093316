package cli

import (
	"cmp"
	"errors"
	"fmt"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/export"
	"agent-kernel/ingest"
	"agent-kernel/internal/jsonstore"
	"agent-kernel/internal/kernel"
)

func dryRunFlag() urfave.Flag {
	return switchFlag("dry-run", "report what would happen, and change nothing")
}

func skipInvalidFlag() urfave.Flag {
	return switchFlag("skip-invalid", "import what can be read, and list the broken files and records")
}

func migrateCommand() *command {
	return &command{
		name: "migrate", summary: "Bring in data from other tools",
		examples: []string{"migrate json"},
		subcommands: []*command{publishing(&command{
			name: "json", args: "[PATH]", summary: "Import a JSON store, a bundle or a file of records",
			about: "PATH is a store folder of the npm tool (by default the home), a bundle, " +
				"or one JSON or JSON Lines file. " +
				"Its memories come in approved, so use `import` for a bundle that you have not read. " +
				"One broken file stops the whole import. " +
				"A second run applies only what changed in the files, and undoes nothing that was done here.",
			examples: []string{
				"migrate json",
				"migrate json ~/old-laptop/.agent-kernel --dry-run",
				"migrate json lessons.jsonl --skip-invalid",
			},
			flags:       []urfave.Flag{dryRunFlag(), skipInvalidFlag()},
			skipsImport: true,
			run:         migrateJSON,
		})},
	}
}

func migrateJSON(c *call) error {
	if len(c.args) > 0 && c.arg(0) == "" {
		return c.command.misuse("PATH is empty")
	}
	return use(c, func(k *kernel.Kernel) (ingest.ImportResult, error) {
		return c.runImport(k, c.arg(0), ingest.Merge, c.flags.Bool("dry-run"))
	}, c.printImport)
}

// importRequest returns a request with progress bars, and the function that removes them.
func (c *call) importRequest() (ingest.ImportRequest, func()) {
	reading := c.progress("Importing")
	indexing := c.progress("Indexing")
	request := ingest.ImportRequest{IndexProgress: func(done, total int) {
		reading.finish()
		indexing.report(done, total)
	}}
	request.Progress = reading.report
	return request, func() {
		reading.finish()
		indexing.finish()
	}
}

func (c *call) runImport(k *kernel.Kernel, path string, mode ingest.Mode, dryRun bool) (ingest.ImportResult, error) {
	request, finish := c.importRequest()
	request.Path = path
	request.Mode = mode
	request.DryRun = dryRun
	request.SkipInvalid = c.flags.Bool("skip-invalid")
	result, err := ingest.Import(c.ctx, k, request)
	finish()
	if errors.Is(err, ingest.ErrInvalid) && c.command.flag("skip-invalid") != nil {
		return result, fmt.Errorf("%w\nNothing was imported. Repair the file, or pass "+
			"--skip-invalid to import the rest",
			err)
	}
	if err == nil {
		c.notifyOddities(result.Report)
	}

	return result, err
}

// importPending carries out a pending import. Its failure does not stop the command.
func (c *call) importPending() {
	if c.command.flag("dry-run") != nil && c.flags.Bool("dry-run") {
		return
	}

	request, finish := c.importRequest()
	result, ran, err := ingest.ImportIfPending(c.ctx, c.opened, request)
	finish()
	if err != nil {
		c.notify(fmt.Sprintf("The npm tool's JSON files are not imported yet: %v\n"+
			"Run `%s migrate json` for the next step.",
			err, program))
	} else if ran {
		c.notify(fmt.Sprintf("Imported the npm tool's JSON files in %s, and left them as they were: %s.", result.Path,
			importSummary(result.Counts)))
		c.notifyOddities(result.Report)
		for _, note := range importNotes(result) {
			c.notify(note)
		}
	}
}

// bundleImport and bundleInspection have the npm tool's keys beside ours.
type bundleImport struct {
	ingest.ImportResult
	Mode        string   `json:"mode"`
	Created     int      `json:"created"`
	ProposalIDs []string `json:"proposalIds"`
}

type bundleInspection struct {
	ingest.ImportResult
	SchemaVersion       int    `json:"schemaVersion"`
	SourceKernelVersion string `json:"sourceKernelVersion"`
	Scope               string `json:"scope"`
	MemoryRecords       int    `json:"memoryRecords"`
	PolicyPack          bool   `json:"policyPack"`
	FailureLessons      int    `json:"failureLessons"`
	Episodes            int    `json:"episodes"`
	Sessions            int    `json:"sessions"`
	ObservationSessions int    `json:"observationSessions"`
}

func importBundle(c *call, path string) error {
	switch {
	case c.flags.Bool("inspect") && c.flags.Bool("replace"):
		return c.command.misuse("--inspect and --replace exclude each other: try --replace --dry-run")
	case c.flags.Bool("inspect"):
		return inspectBundle(c, path)
	}

	mode := ingest.Propose
	name := "inbox"
	if c.flags.Bool("replace") {
		mode = ingest.Replace
		name = "replace"
	}

	return use(c, func(k *kernel.Kernel) (bundleImport, error) {
		result, err := c.runImport(k, path, mode, c.flags.Bool("dry-run"))
		return bundleImport{result, name, len(result.Proposed), result.Proposed}, err
	}, func(b bundleImport) {
		c.printImport(b.ImportResult)
		if b.Backup != "" {
			c.printf("Backup: %s\n", b.Backup)
		} else if b.Created > 0 && !b.DryRun {
			c.printf("Imported %d proposal(s) to inbox. Review them with `%s inbox`.\n", b.Created, program)
		}
	})
}

func inspectBundle(c *call, path string) error {
	return use(c, func(k *kernel.Kernel) (bundleInspection, error) {
		result, err := c.runImport(k, path, ingest.Propose, true)
		if err != nil {
			return bundleInspection{}, err
		}

		total := func(kind db.Kind) int {
			n := result.Kinds[kind]
			return n.Added + n.Updated + n.Unchanged + n.Skipped + n.Conflicted
		}
		b := result.Bundle
		return bundleInspection{result, jsonstore.BundleVersion, b.KernelVersion, b.Scope, total(db.KindMemory),
			b.HasPolicies,
			total(db.KindLesson), total(db.KindEpisode), total(db.KindSession), b.ObservedSessions}, nil
	}, func(b bundleInspection) {
		c.printf("Import inspection: %d memory record(s), %d conflict(s)\n", b.MemoryRecords, len(b.Conflicts))
		c.printImport(b.ImportResult)
	})
}

func exportCommand() *command {
	return &command{
		name: "export", args: "[FILE]", summary: "Write the store as one bundle file, or as a JSON store",
		about: "A bundle is one JSON file of records. It has the npm tool's format, without the inbox and settings. " +
			"A secret that was not recognised on saving is exported too.",
		examples: []string{
			"export backup.json --include-observations",
			"export team.json --scope approved",
			"export json ./store",
		},
		flags: []urfave.Flag{
			textFlag("scope", "`all` (the default), or approved for memories, skills, policies and registries only"),
			switchFlag("no-sessions", "leave out sessions"),
			switchFlag("include-observations", "include the sessions' observations"),
			switchFlag("redact", "mark the bundle as redacted on request"),
			dryRunFlag(), &urfave.StringFlag{Name: "out", Hidden: true},
		},
		run: exportBundle,
		subcommands: []*command{{
			name: "json", args: "[DIR]", summary: "Write the store in the npm tool's layout",
			about: "DIR is the home by default. " +
				"Records that were imported and not changed come back as they went in, and the files of forgotten " +
				"records are removed. It refuses if DIR has changes that were not imported.",
			examples: []string{"export json", "export json ~/notes/agent-kernel --dry-run"},
			flags:    []urfave.Flag{dryRunFlag(), switchFlag("force", "overwrite changes that were not imported")},
			run:      exportJSON,
		}},
	}
}

func exportBundle(c *call) error {
	scope := cmp.Or(c.flags.String("scope"), "all")
	options := export.BundleOptions{
		Path: cmp.Or(c.arg(0), c.flags.String("out")), OnlyApproved: scope == "approved", Version: c.options.Version,
		NoSessions: c.flags.Bool("no-sessions"), Observations: c.flags.Bool("include-observations"),
		Redact: c.flags.Bool("redact"), DryRun: c.flags.Bool("dry-run"),
	}
	if options.Path == "" {
		return c.command.misuse("name the file to write, or use `export json`")
	}
	if scope != options.Scope() {
		return c.command.misuse("--scope must be all or approved, not %q", scope)
	}

	return use(c, func(k *kernel.Kernel) (export.Result, error) {
		bar := c.progress("Exporting")
		defer bar.finish()
		options.Progress = bar.report
		return export.ToBundle(c.ctx, k, options)
	}, c.printExport)
}

func exportJSON(c *call) error {
	if len(c.args) > 0 && c.arg(0) == "" {
		return c.command.misuse("DIR is empty")
	}
	return use(c, func(k *kernel.Kernel) (export.Result, error) {
		bar := c.progress("Exporting")
		defer bar.finish()

		result, err := export.ToFolder(c.ctx, k, export.JSONOptions{
			Dir:      c.arg(0),
			DryRun:   c.flags.Bool("dry-run"),
			Force:    c.flags.Bool("force"),
			Progress: bar.report,
		})
		if errors.Is(err, export.ErrNotImported) {
			err = fmt.Errorf("%w\nNothing was written. "+
				"Import them with `%s migrate json` on that folder, or overwrite them with --force",
				err, program)
		}

		return result, err
	}, c.printExport)
}
