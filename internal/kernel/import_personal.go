package kernel

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/foreign"
	"agent-kernel/internal/worktree"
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
func findIgnoredFiles(ctx context.Context, source foreign.Source) (ignoredFiles, error) {
	found := ignoredFiles{read: source.Files}
	if source.Format != foreign.Markdown {
		found.paths = untrackedAmong(ctx, source.Files)
		found.all = len(found.paths) == len(source.Files)
		return found, nil
	}

	at := siteOf(nearestFolder(source.Path))
	if !at.git || tooWide(at.checkout.Root) {
		return found, nil
	}

	var err error
	found.paths, err = worktree.AllIgnored(ctx, at.checkout.Root)
	return found, err
}

// untrackedAmong returns the real paths of the files that no repository tracks.
func untrackedAmong(ctx context.Context, files []string) (untracked []string) {
	byRoot := map[string][]string{}
	for _, file := range files {
		file = realPath(file)
		at := siteOf(filepath.Dir(file))
		if name, err := filepath.Rel(at.checkout.Root, file); at.git && err == nil {
			byRoot[at.checkout.Root] = append(byRoot[at.checkout.Root], filepath.ToSlash(name))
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

func (f ignoredFiles) hold(item foreign.Item) bool {
	if f.all || len(f.paths) == 0 {
		return f.all
	}

	// An item's place is its file, perhaps with a line. The row of a database names no file.
	file := item.At
	if !exists(file) {
		file = strings.TrimSuffix(strings.TrimRight(file, "0123456789"), ":")
	}
	if !filepath.IsAbs(file) || !exists(file) {
		return slices.ContainsFunc(f.read, f.isIgnored)
	}
	return f.isIgnored(file)
}

func (f ignoredFiles) isIgnored(file string) bool {
	// A link may be ignored, or what it leads to.
	asNamed := filepath.Join(realPath(filepath.Dir(file)), filepath.Base(file))
	target := realPath(file)
	return slices.ContainsFunc(f.paths, func(ignored string) bool { return within(ignored, asNamed) || within(ignored, target) })
}

// keepPersonal marks the records of an item from a personal file, unless they were there before it or have
// been shared since.
func (im *foreignImporter) keepPersonal(item foreign.Item, f fate) error {
	if f.id == "" || f.repeats || !im.ignored.hold(item) {
		return nil
	}

	decisions, err := im.tx.Decisions(f.id)
	if err != nil || slices.ContainsFunc(decisions, func(d db.Decision) bool { return d.Action == actionShare }) {
		return err
	}
	return im.tx.MarkPersonal(f.id)
}
