package githook

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/git/project"
)

// Request says which repository's hook changes.
type Request struct {
	Checkout project.Checkout
	// StoreHome has the ledger of users' files. ProgramDir is added to the PATH of a hook that is not committed.
	StoreHome, ProgramDir string
	// Force repairs broken markers, and allows a hooks folder that other repositories share.
	Force, DryRun bool
	// Also names checks to run after the scan. Those that the hook has already stay.
	Also []Check
}

// Result is what was done, or would be.
type Result struct {
	Changes []userfile.Change `json:"changes"`
	Notes   []string          `json:"notes"`
}

const (
	hookName   = "pre-commit"
	legacyName = hookName + ".legacy"
	// displacedName is what lefthook calls a hook that it has replaced.
	displacedName = hookName + ".old"
	moved         = userfile.Action("move")
)

func block(r Request) userfile.Block {
	b := userfile.HashBlock("agent-kernel")
	b.First = true
	b.Preamble = "#!/bin/sh\n"
	b.Repair = r.Force
	return b
}

func script(r Request, hook hookFile, present string) string {
	if isKept(hook.aside) {
		return checkLines(r, hook, present) + "\n" + chainScript(filepath.Base(hook.aside))
	}
	return checkLines(r, hook, present) + "\n"
}

// edit changes users' files, all or none.
func edit(r Request, change func(*userfile.Plan) error) ([]userfile.Change, error) {
	plan, err := userfile.Open(userfile.Options{
		Home:   r.StoreHome,
		Roots:  []string{r.Checkout.Root, r.Checkout.CommonDir},
		DryRun: r.DryRun,
	})
	if err != nil {
		return nil, err
	}
	defer plan.Close()

	if err := change(plan); err != nil {
		return nil, err
	}
	return plan.Changes(), plan.Apply()
}

func editFile(plan *userfile.Plan, path string, change func(*userfile.File) error) error {
	file, err := plan.File(path)
	if err != nil {
		return err
	}
	return change(file)
}

// Install adds the scan, to git's hook and to the files of any manager that would overwrite that.
// Whatever hook is there keeps running.
func Install(ctx context.Context, r Request) (result Result, err error) {
	folder, err := hooksFolder(ctx, r.Checkout)
	if err != nil {
		return result, err
	}

	hook := hookFiles(ctx, r.Checkout, folder)[0]
	managers := managersOf(ctx, r.Checkout, hook)
	if hook.shared && !r.Force {
		return result, fmt.Errorf("core.hooksPath is %s, which other repositories may use too: pass --force to "+
			"install there",
			filepath.Dir(hook.path))
	}

	moves := !takesBlock(hook)
	if moves {
		if err := checkMovable(ctx, r, hook); err != nil {
			return result, err
		}

		result.Changes = []userfile.Change{{Action: moved, Path: hook.aside}}
		if r.DryRun {
			result.Changes = append(result.Changes, userfile.Change{Action: userfile.Create, Path: hook.path})
		} else if err := moveFile(hook.path, hook.aside); err != nil {
			return result, err
		}
	}

	present := textOf(receiptPath(r.Checkout)) + textOf(hook.path)
	for _, m := range managers {
		present += textOf(m.path)
	}

	changes, err := edit(r, func(plan *userfile.Plan) error {
		keepers, notes, err := keepWith(plan, r, managers, present)
		if err != nil {
			return err
		}

		result.Notes = notes
		if !moves || !r.DryRun { // in a dry run the earlier hook is still in the way
			err = putInHook(plan, r, hook, keepers, present)
		}
		return errors.Join(err, putReceipt(plan, r, present))
	})
	if err != nil && moves && !r.DryRun {
		return Result{}, errors.Join(err, moveBack(hook))
	}
	if err != nil {
		return Result{}, err
	}

	result.Changes = append(result.Changes, changes...)
	if hook.byHusky && !fspath.Exists(filepath.Join(folder, hookName)) {
		result.Notes = append(result.Notes, "Git runs no hook in this checkout until Husky has started here: "+
			"install the project's packages.")
	}
	return result, nil
}

// putInHook writes the block, unless a manager's hook runs the checks already.
func putInHook(plan *userfile.Plan, r Request, hook hookFile, keepers []manager, present string) error {
	return editFile(plan, hook.path, func(file *userfile.File) error {
		if slices.ContainsFunc(keepers, func(m manager) bool { return m.isRunBy(hook) }) {
			return file.RemoveBlock(block(r))
		}
		file.CreateWith(0o755)
		return file.PutBlock(block(r), script(r, hook, present))
	})
}

// removeChecks takes out all that Install wrote.
func removeChecks(plan *userfile.Plan, r Request, hooks []hookFile, managers []manager) (err error) {
	for _, hook := range hooks {
		if takesBlock(hook) {
			remove := func(file *userfile.File) error { return file.RemoveBlock(block(r)) }
			err = errors.Join(err, editFile(plan, hook.path, remove))
		}
	}

	for _, m := range managers {
		if m.remove != nil && strings.Contains(textOf(m.path), "agent-kernel") {
			remove := func(file *userfile.File) error { return m.remove(file, block(r)) }
			err = errors.Join(err, editFile(plan, m.path, remove))
		}
	}

	return errors.Join(err, editFile(plan, receiptPath(r.Checkout), func(file *userfile.File) error {
		file.RemoveWhole(receiptHeading)
		return nil
	}))
}

// Uninstall is the inverse of Install.
func Uninstall(ctx context.Context, r Request) (result Result, err error) {
	hooks, err := hooksFolder(ctx, r.Checkout)
	if err != nil {
		return result, err
	}

	all := hookFiles(ctx, r.Checkout, hooks)
	managers := managersOf(ctx, r.Checkout, all[0])
	result.Changes, err = edit(r, func(plan *userfile.Plan) error { return removeChecks(plan, r, all, managers) })
	if err != nil {
		return result, err
	}

	for _, hook := range all {
		chainedElsewhere := !hook.chains && slices.ContainsFunc(all, func(other hookFile) bool {
			return other.chains && other.aside == hook.aside
		})
		switch {
		case !isKept(hook.aside):
		case chainedElsewhere:
			// It goes back to where its block is now.
		case !r.DryRun && fspath.Exists(hook.path):
			result.Notes = append(result.Notes,
				fmt.Sprintf("%s has lines of its own now, so the earlier hook stays in %s, where git does not run it.",
					hook.path, hook.aside))
		default:
			result.Changes = append(result.Changes, userfile.Change{Action: moved, Path: hook.path})
			if !r.DryRun {
				if err := moveBack(hook); err != nil {
					return result, err
				}
			}
		}
	}

	folder := filepath.Dir(all[0].aside)
	if !r.DryRun && fspath.Exists(folder) && len(result.Notes) == 0 {
		result.Notes = append(result.Notes, fmt.Sprintf("%s stays, because it has files of its own.", folder))
	}
	return result, nil
}
