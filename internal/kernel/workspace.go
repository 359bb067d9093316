package kernel

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/filepattern"
)

// Workspace is where the user or agent works.
type Workspace struct {
	// Project is nil outside any project, and in a checkout that nothing was saved from yet.
	Project *db.Project
	// Dir is the working folder. Root is the top of its checkout, or "" outside any.
	Dir, Root string
}

// ProjectID returns the project's id, or "".
func (w Workspace) ProjectID() string {
	if w.Project == nil {
		return ""
	}
	return w.Project.ID
}

func workspaceOf(s *site, p *db.Project, row db.Checkout) Workspace {
	w := Workspace{Project: p, Dir: s.dir, Root: row.Root}
	if s.git && (p == nil || row.Path == s.checkout.CommonDir) {
		w.Root = s.checkout.Root // this worktree, whichever was seen first
	}
	return w
}

// Workspace finds the project of the working folder. It needs no write.
func (k *Kernel) Workspace(ctx context.Context) (Workspace, error) {
	return k.workspaceAt(ctx, k.options.Dir)
}

func (k *Kernel) workspaceAt(ctx context.Context, dir string) (Workspace, error) {
	s, d, err := k.survey(ctx, dir)
	if err != nil {
		return Workspace{}, err
	}
	p, row := d.find(s)
	if p != nil && !slices.Contains(d.checkouts, row) {
		// Remembering the match only saves the next command some work.
		_ = k.store.TryUpdate(ctx, func(tx *db.Tx) error {
			_, err := k.enter(tx, s, d.probed, false)
			return err
		})
	}
	return workspaceOf(s, p, row), nil
}

// survey reads what is needed to place a folder. It starts git only for one that is not known.
func (k *Kernel) survey(ctx context.Context, dir string) (*site, *directory, error) {
	d, err := view(ctx, k, readDirectory)
	if err != nil {
		return nil, nil, err
	}
	s := k.seen
	if s == nil || s.dir != dir {
		s = siteOf(dir)
	}
	if p, _ := d.known(s); p == nil {
		d.probe(ctx, s)
	}
	return s, d, nil
}

// enter registers a site's project. A folder without git becomes one only if claim is set.
func (k *Kernel) enter(tx *db.Tx, s *site, probed map[string]string, claim bool) (Workspace, error) {
	d, err := readDirectory(&tx.Reader)
	if err != nil {
		return Workspace{}, err
	}
	d.probed = probed
	if p, _ := d.find(s); p == nil && !s.git {
		if !claim {
			return Workspace{Dir: s.dir}, nil
		}
		if tooWide(s.dir) || !isFolder(s.dir) {
			return Workspace{}, fmt.Errorf("%s cannot be a project: run this in the project's own folder", s.dir)
		}
	}
	p, row, added, err := d.register(tx, s)
	if err == nil && added {
		_, _, err = k.bindLoose(tx)
	}
	return workspaceOf(s, p, row), err
}

// writeHere runs a write transaction in which the working folder's project is
// registered. A folder without git becomes a project only if claim is set.
func (k *Kernel) writeHere(ctx context.Context, claim bool, write func(*db.Tx, Workspace) error) error {
	return k.writeAt(ctx, k.options.Dir, claim, write)
}

func (k *Kernel) writeAt(ctx context.Context, dir string, claim bool, write func(*db.Tx, Workspace) error) error {
	s, d, err := k.survey(ctx, dir)
	if err != nil {
		return err
	}
	// Git runs before the transaction, so that it never holds up another writer.
	if p, _ := d.known(s); p == nil || p.RootCommit == "" {
		s.learnRootCommit(ctx)
	}
	return k.write(ctx, func(tx *db.Tx) error {
		here, err := k.enter(tx, s, d.probed, claim)
		if err != nil {
			return err
		}
		return write(tx, here)
	})
}

// Paths turns files, folders and globs into the form that records keep: relative
// to the project's root. A relative one counts from the working folder, unless
// it only exists from the root.
func (w Workspace) Paths(given []string) []string {
	var paths []string
	for _, path := range given {
		if strings.TrimSpace(path) != "" {
			paths = union(paths, []string{w.path(filepattern.Clean(path))})
		}
	}
	return paths
}

func (w Workspace) path(given string) string {
	root, full := w.Root, filepath.FromSlash(given)
	if root == "" {
		root = w.Dir
	}
	if !filepath.IsAbs(full) {
		anyDepth := filepattern.IsGlob(given) && (!strings.Contains(given, "/") || strings.HasPrefix(given, "**/"))
		if anyDepth && !exists(filepath.Join(w.Dir, full)) || existingDepth(root, given) > existingDepth(w.Dir, given) && !strings.HasPrefix(given, "..") {
			return given
		}
		full = filepath.Join(w.Dir, full)
	}
	if !within(root, full) {
		full = realPath(full)
	}
	if relative, err := filepath.Rel(root, full); err == nil && within(root, full) {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(full)
}

// existingDepth counts how many leading parts of a relative path exist below a folder.
func existingDepth(folder, path string) (depth int) {
	for part := range strings.SplitSeq(path, "/") {
		if folder = filepath.Join(folder, part); !exists(folder) {
			break
		}
		depth++
	}
	return depth
}
