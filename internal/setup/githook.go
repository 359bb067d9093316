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
func GitHook(ctx context.Context, options kernel.Options, s Request, also ...githook.Check) (Report, error) {
	root, err := kernel.ProjectTop(options, s.Project)
	if err != nil {
		return Report{}, err
	}

	at := kernel.CheckoutAt(root)
	machine, err := install.ThisMachine(options.Home)
	if err != nil || !at.HasGit {
		return Report{}, errors.Join(err, fmt.Errorf("%s is not in a git repository", root))
	}

	change := githook.Install
	if s.Undo {
		change = githook.Uninstall
	}

	result, err := change(ctx, githook.Request{
		Checkout:   at.Repository,
		StoreHome:  options.Home,
		ProgramDir: filepath.Dir(machine.Program),
		Force:      s.Repair,
		DryRun:     s.DryRun,
		Also:       also,
	})

	report := newSetupReport(s, root)
	report.Changes = append(report.Changes, result.Changes...)
	report.Notes = append(report.Notes, result.Notes...)
	if slices.Contains(also, githook.Architecture) {
		report.Notes = append(report.Notes,
			architecture.ReviewModeNote(architecture.ProjectAt(at),
				"the hook reports findings and lets the commit through")...)
	}
	return report, err
}
