package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/internal/architecture"
	"agent-kernel/internal/fault"
)

func architectureCheckCommand() *command {
	return inProject(&command{
		name: "check", summary: "Judge the code by the policy, and the change by the contract",
		about: "The change is all that is not committed. " +
			"The exit code is 2 if a new finding blocks, which it does only in strict mode.",
		examples: []string{"architecture check", "architecture check --strict --base origin/main --format sarif"},
		flags: []urfave.Flag{
			switchFlag("strict", "fail on new findings, whatever the policy's mode"),
			switchFlag("review", "only report, whatever the policy's mode"),
			listFlag("files file", "take these `FILES` as the change"),
			textFlag("base", "add what was committed since the branch left this `REF`"),
			switchFlag("staged", "judge the next commit: the staged files, with their staged content"),
			textFlag("contract", "use this contract `FILE`, instead of the project's"), baselineFlag(),
			choiceFlag("format", "the `FORMAT`, by default the first", []string{"text", "json", "sarif"}),
			switchFlag("all", "also list the old findings beyond the first few, and the excepted ones"),
			switchFlag("quiet", "print only new findings"),
			switchFlag("no-write", "do not save the map and the report"),
		},
	}, runArchitectureCheck)
}

func runArchitectureCheck(c *call, checker *architecture.Checker) error {
	q := architecture.Query{
		Files:    c.list("files"),
		Base:     c.flags.String("base"),
		Staged:   c.flags.Bool("staged"),
		Contract: c.flags.String("contract"),
		Baseline: c.flags.String("baseline"),
	}

	q.Save = !c.flags.Bool("no-write") && !q.Staged
	format, err := c.chosen("format")
	strict := c.flags.Bool("strict")
	review := c.flags.Bool("review")
	switch {
	case err != nil:
		return err
	case strict && review:
		return c.command.misuse("give only one of --strict and --review")
	case q.Staged && (q.Base != "" || len(q.Files) > 0):
		return c.command.misuse("--staged does not go with --base or --files")
	case strict:
		q.Mode = architecture.Strict
	case review:
		q.Mode = architecture.Review
	}

	report, err := checker.Check(c.ctx, q)
	switch {
	case err != nil:
	case format == "sarif":
		err = c.printJSON(report.SARIF(c.options.Version))
	case format == "json" || c.wantsJSON():
		err = c.printJSON(report)
	default:
		c.showArchitectureReport(report)
	}

	if err == nil && report.Status == architecture.Failed {
		return fault.Refusal(errors.New("new findings break the architecture policy or the change contract"))
	}
	return err
}

func (c *call) showArchitectureReport(r *architecture.Report) {
	quiet := c.flags.Bool("quiet")
	s := r.Summary
	if !quiet || len(r.New) > 0 {
		c.printf("Architecture Guardian: %s (%s)\n", strings.ToUpper(string(r.Status)), r.Mode)
	}

	if !quiet {
		c.printf("Files scanned: %d\nUnresolved imports: %d\nChanged files: %d\nNew findings: %d\n"+
			"Pre-existing findings: %d\nSuppressed: %d\n"+
			"Would block in strict mode: %d\nBlocking now: %d\n",
			s.FilesScanned, len(r.Unresolved), s.ChangedFiles, s.New, s.PreExisting, s.Suppressed,
			s.CandidateBlocking, s.Blocking)
	}

	for _, f := range slices.SortedStableFunc(slices.Values(r.New), architecture.BySeverity) {
		c.showFinding(f)
	}
	if quiet {
		return
	}

	c.listFindings("Old findings, accepted in the baseline", r.PreExisting)
	if c.flags.Bool("all") {
		c.listFindings("Excepted findings", r.Suppressed)
	}
	if len(r.Resolved) > 0 {
		c.printf("\nFindings of the baseline that are gone: %d. A new baseline keeps them from coming back.\n",
			len(r.Resolved))
	}
}

func findingLine(f architecture.Finding) string {
	return fmt.Sprintf("%s: [%s] %s: %s", f.Locations[0], strings.ToUpper(string(f.Severity)), f.RuleID,
		brief(f.Message, 1000))
}

func (c *call) showFinding(f architecture.Finding) {
	const most = 12

	c.printf("\n%s\n", findingLine(f))
	for _, l := range f.Locations[:min(len(f.Locations), most)] {
		if l.Import != "" {
			c.printf("  %s imports %q\n", l, l.Import)
		}
	}

	if len(f.Locations) > most {
		c.printf("  and %d more\n", len(f.Locations)-most)
	}
	c.printf("  Remedy: %s\n  Fingerprint: %s\n", brief(f.Remediation, 1000), f.Fingerprint)
}

func (c *call) listFindings(heading string, findings []architecture.Finding) {
	const most = 10
	for i, f := range findings {
		if i == 0 {
			c.printf("\n%s:\n", heading)
		} else if i == most && !c.flags.Bool("all") {
			c.printf("and %d more; --all lists them.\n", len(findings)-most)
			return
		}
		c.printf("%s [%s]\n", findingLine(f), cmp.Or(f.SuppressedBy, f.Fingerprint))
	}
}
