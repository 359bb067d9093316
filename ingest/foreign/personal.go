package foreign

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
)

// ignoredFiles tells which items of an import come from files that the user keeps from their team: Markdown that git
// ignores, and another tool's own store unless git tracks it.
type ignoredFiles struct {
	// read are the files that are imported. paths are the personal files and folders.
	read, paths []string
	// all is set if no item can be from a shared file.
	all bool
}

// findIgnoredFiles runs git, so it belongs before the transaction.
func findIgnoredFiles(ctx context.Context, source Source) (ignoredFiles, error) {
	found := ignoredFiles{read: source.Files}
	if source.Format != Markdown {
		found.paths = untrackedAmong(ctx, source.Files)
		found.all = len(found.paths) == len(source.Files)
		return found, nil
	}

	at := kernel.CheckoutAt(fspath.NearestFolder(source.Path))
	if !at.HasGit || fspath.TooWide(at.Repository.Root) {
		return found, nil
	}

	var err error
	found.paths, err = worktree.AllIgnored(ctx, at.Repository.Root)
	return found, err
}

// untrackedAmong returns the real paths of the files that no repository tracks.
func untrackedAmong(ctx context.Context, files []string) (untracked []string) {
	byRoot := map[string][]string{}
	for _, file := range files {
		file = fspath.Real(file)
		at := kernel.CheckoutAt(filepath.Dir(file))
		if name, err := filepath.Rel(at.Repository.Root, file); at.HasGit && err == nil {
			byRoot[at.Repository.Root] = append(byRoot[at.Repository.Root], filepath.ToSlash(name))
		} else {
			untracked = append(untracked, file)
		}
	}

	for root, names := range byRoot {
		tracked := worktree.Tracked(ctx, root, names)
		for _, name := range names {
			if !slices.Contains(tracked, name) {
				untracked = append(untracked, filepath.Join(root, name))
			}
		}
	}
	return untracked
}

func (files ignoredFiles) hold(item Item) bool {
	if files.all || len(files.paths) == 0 {
		return files.all
	}

	// An item's place is its file, perhaps with a line. The row of a database names no file.
	file := item.At
	if !fspath.Exists(file) {
		file = strings.TrimSuffix(strings.TrimRight(file, "0123456789"), ":")
	}
	if !filepath.IsAbs(file) || !fspath.Exists(file) {
		return slices.ContainsFunc(files.read, files.isIgnored)
	}
	return files.isIgnored(file)
}

func (files ignoredFiles) isIgnored(file string) bool {
	// A link may be ignored, or what it leads to.
	asNamed := filepath.Join(fspath.Real(filepath.Dir(file)), filepath.Base(file))
	target := fspath.Real(file)
	return slices.ContainsFunc(files.paths, func(ignored string) bool {
		return fspath.Within(ignored, asNamed) || fspath.Within(ignored, target)
	})
}

// keepPersonal marks the records of an item from a personal file, unless they were there before it or have
// been shared since.
func (im *importer) keepPersonal(item Item, outcome itemOutcome) error {
	if outcome.id == "" || outcome.repeats || !im.ignored.hold(item) {
		return nil
	}

	decisions, err := im.tx.Decisions(outcome.id)
	isSharing := func(d db.Decision) bool {
		return d.Action == memory.ActionShare
	}
	if err != nil || slices.ContainsFunc(decisions, isSharing) {
		return err
	}
	return im.tx.MarkPersonal(outcome.id)
}
