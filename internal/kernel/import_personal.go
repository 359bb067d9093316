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

// ignoredFiles tells which items of an import come from files that git ignores. The user keeps those from their team.
type ignoredFiles struct {
	// read are the files that are imported, and paths what their checkout ignores.
	read, paths []string
}

// findIgnoredFiles runs git, so it belongs before the transaction.
func findIgnoredFiles(ctx context.Context, source foreign.Source) (ignoredFiles, error) {
	found := ignoredFiles{read: source.Files}

	at := siteOf(nearestFolder(source.Path))
	if !at.git || tooWide(at.checkout.Root) {
		return found, nil
	}

	var err error
	found.paths, err = worktree.AllIgnored(ctx, at.checkout.Root)
	return found, err
}

func (f ignoredFiles) hold(item foreign.Item) bool {
	if len(f.paths) == 0 {
		return false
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

// keepPersonal marks the records of an item from an ignored file, unless they were there before it or have been shared since.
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
