package githook

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/git/project"
)

// The receipt lies in git's own folder, where no manager looks. It outlasts a hook that is overwritten, and so tells a
// scan that is gone from one that was never wanted.
const receiptHeading = "# Written by `agent-kernel git-hook install`, so that `doctor` can tell if these stop running."

func receiptPath(c project.Checkout) string { return filepath.Join(c.CommonDir, "agent-kernel-checks") }

// putReceipt also lists the checks, so that installing again brings back all that were lost.
func putReceipt(plan *userfile.Plan, r Request, present string) error {
	receipt := receiptHeading + "\n" + checkLines(r, hookFile{committed: true}, present) + "\n"
	return editFile(plan, receiptPath(r.Checkout), func(file *userfile.File) error {
		return file.PutWhole(receipt, receiptHeading)
	})
}

// Status says whether commits in a checkout are scanned.
type Status struct {
	// Hook is the file that git runs.
	Hook string
	// Runs is set if that leads to the scan.
	Runs bool
	// Installed is set if the scan was installed in this clone, and Offered if a file of the project has it.
	Installed, Offered bool
	// Manager names the tool that writes the hooks, if one does.
	Manager string
}

// Inspect follows git's pre-commit hook to the scan. It runs no hook.
func Inspect(ctx context.Context, c project.Checkout) (Status, error) {
	folder, err := hooksFolder(ctx, c)
	if err != nil {
		return Status{}, err
	}

	all := hookFiles(ctx, c, folder)
	hook := all[0]
	status := Status{Hook: filepath.Join(folder, hookName), Installed: textOf(receiptPath(c)) != ""}
	for _, file := range all {
		hasScan := runsScan(textOf(file.path))
		status.Offered = status.Offered || (hasScan && file.committed)
		status.Installed = status.Installed || (hasScan && !file.committed)
	}

	// What git's hook goes on to read.
	reached := []string{status.Hook}
	switch {
	case hook.byHusky:
		status.Manager = "Husky"
		reached = append(reached, hook.path)
	case strings.Contains(head(status.Hook), frameworkSign):
		reached = append(reached, hook.path, filepath.Join(c.Root, ".pre-commit-config.yaml"))
	}

	for _, m := range managersOf(ctx, c, hook) {
		status.Manager = m.name
		status.Offered = status.Offered || runsScan(textOf(m.path))
		if m.isRunBy(hook) {
			reached = append(reached, m.path)
		}
	}

	hasScan := func(path string) bool { return runsScan(textOf(path)) }
	status.Runs = isExecutable(status.Hook) && slices.ContainsFunc(reached, hasScan)
	return status, nil
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Mode()&0o100 != 0 || os.PathSeparator == '\\')
}
