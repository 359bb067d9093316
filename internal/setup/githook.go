package setup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"agent-kernel/internal/architecture"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/setup/githook"
	"agent-kernel/internal/setup/install"
)

// GitHook installs the scan of staged files as a project's pre-commit hook, or with Undo takes it out. Repair is its
// --force.
func GitHook(ctx context.Context, options kernel.Options, request Request, also ...githook.Check) (Report, error) {
	root, err := kernel.ProjectTop(options, request.Project)
	if err != nil {
		return Report{}, err
	}

	checkout := kernel.CheckoutAt(root)
	machine, err := install.ThisMachine(options.Home)
	if err != nil || !checkout.HasGit {
		return Report{}, errors.Join(err, fmt.Errorf("%s is not in a git repository", root))
	}

	change := githook.Install
	if request.Undo {
		change = githook.Uninstall
	}

	result, err := change(ctx, githook.Request{
		Checkout:   checkout.Repository,
		StoreHome:  options.Home,
		ProgramDir: filepath.Dir(machine.Program),
		Force:      request.Repair,
		DryRun:     request.DryRun,
		Also:       also,
	})

	report := newReport(request, root)
	report.Changes = append(report.Changes, result.Changes...)
	report.Notes = append(report.Notes, result.Notes...)
	if slices.Contains(also, githook.Architecture) {
		const consequence = "the hook reports findings and lets the commit through"
		notes := architecture.ReviewModeNote(architecture.ProjectAt(checkout), consequence)
		report.Notes = append(report.Notes, notes...)
	}
	return report, err
}
