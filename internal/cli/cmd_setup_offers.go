package cli

import (
	"bufio"
	"fmt"
	"strings"

	"agent-kernel/db"
	"agent-kernel/ingest"
	"agent-kernel/ingest/foreign"
	"agent-kernel/internal/jsonstore"
	"agent-kernel/internal/kernel"
)

// npmStore stands for the npm tool's JSON files, beside the formats that `import` reads.
const npmStore foreign.Format = "npm"

// offer is something that `setup` found to import.
type offer struct {
	foreign.Location
	// Holds counts the records that an import adds or updates.
	Holds    map[db.Kind]int `json:"holds"`
	Imported bool            `json:"imported"`
	// Command imports it later.
	Command string `json:"command"`
	// Problem says why it cannot be read or was not imported.
	Problem string `json:"problem,omitempty"`
}

func (o offer) isWaitingNPMStore() bool { return o.Format == npmStore && !o.Imported }

func (o offer) name() string { return o.title() + " in " + o.Path }

func (o offer) title() string {
	switch o.Format {
	case npmStore:
		return "the npm tool's store"
	case foreign.Markdown:
		return "the hand-written rules"
	case foreign.ClaudeMemory:
		return "Claude Code's own notes"
	default:
		return string(o.Format) + "'s memory"
	}
}

// amount words what the offer holds. Kinds that mean little to a newcomer are counted together.
func (o offer) amount() string {
	var parts []string
	others := 0
	for _, n := range o.Holds {
		others += n
	}

	for _, kind := range []struct {
		db.Kind
		noun string
	}{
		{db.KindMemory, "approved rule"}, {db.KindProposal, "proposed rule"},
		{db.KindLesson, "known error"}, {db.KindEpisode, "work note"},
	} {
		if n := o.Holds[kind.Kind]; n > 0 {
			parts = append(parts, count(n, kind.noun))
			others -= n
		}
	}

	if others > 0 || len(parts) == 0 {
		parts = append(parts, count(others, "other record"))
	}
	return strings.Join(parts, ", ")
}

// offerImports counts what each source holds, and imports those that the user accepts.
func (c *call) offerImports(k *kernel.Kernel, report *setupReport) error {
	found, err := c.findImports(k)
	if err != nil {
		return err
	}

	answers := bufio.NewReader(c.options.Stdin) // one for all questions, or answers typed ahead would be lost
	for _, at := range found {
		o := offer{Location: at, Command: importLine(at)}
		o.Holds, err = c.importFound(k, at, true)
		if err == nil && len(o.Holds) == 0 && at.Format != npmStore {
			continue
		}

		accepted := !report.DryRun && (c.flags.Bool("yes") || (err == nil && c.personAccepts(o, answers)))
		if accepted && err == nil {
			o.Holds, err = c.importFound(k, at, false)
			o.Imported = err == nil
		}
		if err != nil {
			o.Problem, _, _ = strings.Cut(err.Error(), "\n")
			report.OK = report.OK && !accepted
		}

		report.Imports = append(report.Imports, o)
	}
	return c.ctx.Err()
}

func (c *call) findImports(k *kernel.Kernel) ([]foreign.Location, error) {
	found, err := foreign.NotImported(c.ctx, k, thisMachine().Find())
	if err != nil || !jsonstore.Holds(k.Options.Home) {
		return found, err
	}

	pending, err := kernel.View(c.ctx, k, kernel.IsImportPending)
	if pending {
		found = append([]foreign.Location{{Format: npmStore, Path: k.Options.Home}}, found...)
	}
	return found, err
}

// personAccepts asks at a terminal. An agent may have one too, and the guard could not see its answer.
func (c *call) personAccepts(o offer, answers *bufio.Reader) bool {
	if !c.hasPerson() || c.wantsJSON() || kernel.WhoCalls("").Name != "" {
		return false
	}

	fmt.Fprint(c.options.Stderr, harmless(fmt.Sprintf("Found %s: %s.\nImport? [y/N] ", o.name(), o.amount())))
	typed, _ := answers.ReadString('\n') // the end of the input is a no
	fmt.Fprintln(c.options.Stderr)

	answer := strings.ToLower(strings.TrimSpace(typed))
	return answer == "y" || answer == "yes"
}

// importFound imports one source, and counts the records that are new or changed.
func (c *call) importFound(k *kernel.Kernel, at foreign.Location, dryRun bool) (map[db.Kind]int, error) {
	read := c.importOtherTool
	if at.Format == npmStore {
		read = c.importNPMStore
	}

	result, err := read(k, at, dryRun)
	if err == nil && !dryRun {
		c.notifyOddities(result.Report)
		for _, note := range importNotes(result) {
			c.notify(note)
		}
	}

	holds := map[db.Kind]int{}
	for kind, n := range result.Kinds {
		if n.Added+n.Updated > 0 {
			holds[kind] = n.Added + n.Updated
		}
	}
	return holds, err
}

func (c *call) importNPMStore(k *kernel.Kernel, at foreign.Location, dryRun bool) (ingest.ImportResult, error) {
	request, finish := c.importRequest()
	defer finish()

	request.Path = at.Path
	request.Mode = ingest.Merge
	request.DryRun = dryRun
	return ingest.Import(c.ctx, k, request)
}

func (c *call) importOtherTool(k *kernel.Kernel, at foreign.Location, dryRun bool) (ingest.ImportResult, error) {
	source, err := thisMachine().Open(c.ctx, at)
	if err != nil {
		return ingest.ImportResult{}, err
	}

	bar := c.progress("Reading " + string(at.Format))
	defer bar.finish()
	result, err := foreign.Import(c.ctx, k, foreign.Request{Source: source, DryRun: dryRun, Progress: bar.count})

	report := ingest.Report{Tally: result.Tally, Warnings: result.Warnings, SecretsRemoved: result.SecretsRemoved}
	return ingest.ImportResult{Report: report, Unbound: result.Unbound}, err
}
