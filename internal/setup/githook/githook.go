// Package githook puts the scan of staged files in front of a repository's pre-commit hook.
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
	moved      = userfile.Action("move")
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

func edit(r Request, hook hookFile, change func(*userfile.File) error) ([]userfile.Change, error) {
	plan, err := userfile.Open(userfile.Options{
		Home:   r.StoreHome,
		Roots:  []string{r.Checkout.Root, r.Checkout.CommonDir},
		DryRun: r.DryRun,
	})
	if err != nil {
		return nil, err
	}
	defer plan.Close()

	file, err := plan.File(hook.path)
	if err == nil {
		err = change(file)
	}
	if err != nil {
		return nil, err
	}
	return plan.Changes(), plan.Apply()
}

// Install adds the scan. Whatever hook is there keeps running.
func Install(ctx context.Context, r Request) (result Result, err error) {
	all, err := hookFiles(ctx, r.Checkout)
	if err != nil {
		return result, err
	}

	hook := all[0]
	if hook.shared && !r.Force {
		return result, fmt.Errorf("core.hooksPath is %s, which other repositories may use too: pass --force to "+
			"install there",
			filepath.Dir(hook.path))
	}
	if strings.Contains(head(hook.path), "lefthook") {
		result.Notes = append(result.Notes,
			"`lefthook install` rewrites this hook. To keep the scan, add `agent-kernel guard --staged` to "+
				"lefthook.yml.")
	}

	if !takesBlock(hook) {
		if err := checkMovable(ctx, r, hook); err != nil {
			return result, err
		}

		result.Changes = []userfile.Change{{Action: moved, Path: hook.aside}}
		if r.DryRun {
			result.Changes = append(result.Changes, userfile.Change{Action: userfile.Create, Path: hook.path})
			return result, nil
		}

		if err := moveFile(hook.path, hook.aside); err != nil {
			return result, err
		}
	}

	changes, err := edit(r, hook, func(file *userfile.File) error {
		file.CreateWith(0o755)
		return file.PutBlock(block(r), script(r, hook, file.Text()))
	})
	if err != nil && len(result.Changes) > 0 {
		return Result{}, errors.Join(err, moveBack(hook))
	}
	result.Changes = append(result.Changes, changes...)
	return result, err
}

// Uninstall is the inverse of Install.
func Uninstall(ctx context.Context, r Request) (result Result, err error) {
	all, err := hookFiles(ctx, r.Checkout)
	if err != nil {
		return result, err
	}

	for _, hook := range all {
		if takesBlock(hook) {
			changes, err := edit(r, hook, func(file *userfile.File) error { return file.RemoveBlock(block(r)) })
			result.Changes = append(result.Changes, changes...)
			if err != nil {
				return result, err
			}
		}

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
