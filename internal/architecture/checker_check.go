package architecture

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
)

const partialBaseline = "The npm tool wrote this baseline, and saw only relative imports. " +
	"Others count as old only until their file changes: run `agent-kernel architecture baseline` on a clean checkout."

const earlierBaseline = "An earlier release wrote this baseline, and missed imports that are read now, " +
	"such as those of components. They count as old unless their file is changed: " +
	"run `agent-kernel architecture baseline` on a clean checkout."

// Query says what a check judges. By default the change is all that is not committed.
type Query struct {
	// Files names the change outright. Base adds the commits since a branch. Staged judges the next commit alone.
	Files  []string
	Base   string
	Staged bool
	// Contract, Baseline and Mode replace the project's own.
	Contract, Baseline string
	Mode               Mode
	// Save keeps the map and the report in the project.
	Save bool
}

// Check judges the code by the policy, and the change by the contract.
func (checker *Checker) Check(ctx context.Context, q Query) (_ *Report, err error) {
	check := Check{
		Contract:   new(checker.readContract()),
		IsTest:     checker.scanner.IsTest,
		Now:        checker.options.Clock(),
		Exceptions: ReadExceptions(checker.project.Path(ExceptionsFile)),
	}

	if q.Contract != "" {
		check.Contract = new(ReadContract(checker.options.Absolute(q.Contract)))
		if check.Contract.Missing {
			return nil, fault.Invalidf("there is no contract at %s", check.Contract.File)
		}
	}

	contractErr := checker.usable(check.Contract.Source)
	exceptionsErr := checker.usable(check.Exceptions.Source)
	if err := errors.Join(contractErr, exceptionsErr); err != nil {
		return nil, err
	}
	if check.Baseline, err = checker.readBaseline(q.Baseline); err != nil {
		return nil, err
	}
	if check.Changed, err = checker.changed(ctx, q); err != nil {
		return nil, err
	}

	root := string(checker.project)
	if q.Staged {
		var remove func()
		if root, remove, err = checker.project.StagedTree(ctx); err != nil {
			return nil, err
		}
		defer remove()
	}

	if check.Policy, check.Map, err = checker.scan(ctx, root); err != nil {
		return nil, err
	}
	if check.Policy.Missing {
		checker.notify("There is no policy, so imports are judged only for cycles. " +
			"`agent-kernel architecture init` proposes one.")
	}
	if q.Mode != "" {
		check.Policy.Mode = q.Mode
	}

	report := check.Run()
	checker.explain(check, report)
	if q.Save {
		// The verdict must not depend on a folder that can be written.
		mapErr := checker.project.SaveGenerated(MapFile, check.Map.Published())
		reportErr := checker.project.SaveGenerated(ReportFile, report)
		if err := kernel.FirstError(mapErr, reportErr); err != nil {
			checker.notify("The report was not saved: " + err.Error())
		}
	}

	return report, nil
}

// explain gives the reasons why findings may be new although the code is not.
func (checker *Checker) explain(check Check, report *Report) {
	if check.Baseline.lacksImports(check.Map) {
		checker.notify(earlierBaseline)
	}
	if len(report.New) == 0 {
		return
	}
	if check.Baseline != nil && !check.Baseline.AllImports {
		checker.notify(partialBaseline)
	}

	for _, e := range check.Exceptions.List {
		// Judged by a date long past, the exception shows what it would excuse if it had not expired.
		excuse := Exceptions{List: []Exception{e}}.Excuser(check.Now.AddDate(-3000, 0, 0))
		if e.Expired(check.Now) && slices.ContainsFunc(report.New, func(f Finding) bool {
			_, excused := excuse(f)
			return excused
		}) {
			checker.notify(fmt.Sprintf("The exception %s of %s expired on %s.", e.ID, e.Owner, e.ExpiresAt))
		}
	}
}

func (checker *Checker) changed(ctx context.Context, q Query) ([]string, error) {
	switch {
	case len(q.Files) > 0:
		return checker.here.Paths(q.Files), nil
	case !checker.git && (q.Staged || q.Base != ""):
		return nil, fault.Invalidf("%s is not a git repository: name the changed files with --files", checker.project)
	case !checker.git:
		if checker.readContract().Status == Active {
			checker.notify("Without git, no file is known to have changed. Name them with --files.")
		}
		return nil, nil
	case q.Staged:
		return checker.project.Staged(ctx)
	}
	return checker.project.Changed(ctx, q.Base)
}

// readBaseline returns nil if the project has none. A file that is named must be there.
func (checker *Checker) readBaseline(file string) (*Baseline, error) {
	if file == "" {
		return ReadBaseline(checker.project.Path(BaselineFile))
	}
	b, err := ReadBaseline(checker.options.Absolute(file))
	if b == nil && err == nil {
		err = fault.Invalidf("there is no baseline at %s", checker.options.Absolute(file))
	}
	return b, err
}

// Baseline accepts the code as it is, so that only later findings are new.
func (checker *Checker) Baseline(ctx context.Context) (*Baseline, error) {
	p, m, err := checker.scan(ctx, string(checker.project))
	if err != nil {
		return nil, err
	}
	b := NewBaseline(m, p, checker.options.Clock())
	return b, checker.project.Save(BaselineFile, b)
}

// Diff compares the code with a baseline, by default the project's.
func (checker *Checker) Diff(ctx context.Context, baseline string) (Diff, error) {
	b, err := checker.readBaseline(baseline)
	if err != nil {
		return Diff{}, err
	}
	if b == nil {
		checker.notify("There is no baseline, so everything counts as added. " +
			"`agent-kernel architecture baseline` records one.")
	}

	_, m, err := checker.scan(ctx, string(checker.project))
	if err != nil {
		return Diff{}, err
	}
	return b.Diff(m), nil
}
