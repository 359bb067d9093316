package kernel

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/filepattern"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/text/lists"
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

func workspaceOf(s *Checkout, p *db.Project, row db.Checkout) Workspace {
	w := Workspace{Project: p, Dir: s.Dir, Root: row.Root}
	if s.HasGit && (p == nil || row.Path == s.Repository.CommonDir) {
		w.Root = s.Repository.Root // this worktree, whichever was seen first
	}
	return w
}

// Workspace finds the project of the working folder. It needs no write.
func (k *Kernel) Workspace(ctx context.Context) (Workspace, error) {
	return k.WorkspaceAt(ctx, k.Options.Dir)
}

func (k *Kernel) WorkspaceAt(ctx context.Context, dir string) (Workspace, error) {
	s, d, err := k.Survey(ctx, dir)
	if err != nil {
		return Workspace{}, err
	}

	p, row := d.find(s)
	if p != nil && !slices.Contains(d.checkouts, row) {
		// Remembering the match only saves the next command some work.
		_ = k.Store.TryUpdate(ctx, func(tx *db.Tx) error {
			_, err := k.Enter(tx, s, d.Probed, false)
			return err
		})
	}
	return workspaceOf(s, p, row), nil
}

// Survey reads what is needed to place a folder. It starts git only for one that is not known.
func (k *Kernel) Survey(ctx context.Context, dir string) (*Checkout, *ProjectRegistry, error) {
	d, err := View(ctx, k, ReadProjectRegistry)
	if err != nil {
		return nil, nil, err
	}

	s := k.KnownCheckout
	if s == nil || s.Dir != dir {
		s = CheckoutAt(dir)
	}
	if p, _ := d.Known(s); p == nil {
		d.probe(ctx, s)
	}
	return s, d, nil
}

// Enter registers a site's project. A folder without git becomes one only if claim is set.
func (k *Kernel) Enter(tx *db.Tx, s *Checkout, probed map[string]string, claim bool) (Workspace, error) {
	d, err := ReadProjectRegistry(&tx.Reader)
	if err != nil {
		return Workspace{}, err
	}

	d.Probed = probed
	if p, _ := d.find(s); p == nil && !s.HasGit {
		if !claim {
			return Workspace{Dir: s.Dir}, nil
		}
		if fspath.TooWide(s.Dir) || !fspath.IsFolder(s.Dir) {
			return Workspace{}, fault.Invalidf("%s cannot be a project: run this in the project's own folder", s.Dir)
		}
	}

	p, row, added, err := d.register(tx, s)
	if err == nil && added {
		_, _, err = k.BindLoose(tx)
	}
	return workspaceOf(s, p, row), err
}

// WriteHere runs a write transaction in which the working folder's project is
// registered. A folder without git becomes a project only if claim is set.
func (k *Kernel) WriteHere(ctx context.Context, claim bool, write func(*db.Tx, Workspace) error) error {
	return k.WriteAt(ctx, k.Options.Dir, claim, write)
}

func (k *Kernel) WriteAt(ctx context.Context, dir string, claim bool, write func(*db.Tx, Workspace) error) error {
	s, d, err := k.Survey(ctx, dir)
	if err != nil {
		return err
	}

	// Git runs before the transaction, so that it never holds up another writer.
	if p, _ := d.Known(s); p == nil || p.RootCommit == "" {
		s.LearnRootCommit(ctx)
	}

	return k.Write(ctx, func(tx *db.Tx) error {
		here, err := k.Enter(tx, s, d.Probed, claim)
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
			paths = lists.Distinct(paths, []string{w.Path(filepattern.Clean(path))})
		}
	}
	return paths
}

func (w Workspace) Path(given string) string {
	root := w.Root
	full := filepath.FromSlash(given)
	if root == "" {
		root = w.Dir
	}

	if !filepath.IsAbs(full) {
		anyDepth := filepattern.IsGlob(given) && (!strings.Contains(given, "/") || strings.HasPrefix(given, "**/"))
		if (anyDepth && !fspath.Exists(filepath.Join(w.Dir, full))) ||
			(existingDepth(root, given) > existingDepth(w.Dir, given) && !strings.HasPrefix(given, "..")) {
			return given
		}
		full = filepath.Join(w.Dir, full)
	}

	if !fspath.Within(root, full) {
		full = fspath.Real(full)
	}
	if relative, err := filepath.Rel(root, full); err == nil && fspath.Within(root, full) {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(full)
}

// existingDepth counts how many leading parts of a relative path exist below a folder.
func existingDepth(folder, path string) (depth int) {
	for part := range strings.SplitSeq(path, "/") {
		folder = filepath.Join(folder, part)
		if !fspath.Exists(folder) {
			break
		}
		depth++
	}
	return depth
}

// ProjectFolder returns the top of the project that holds a folder, which the store knows even where git does not.
func (k *Kernel) ProjectFolder(ctx context.Context, folder string) (string, error) {
	top, err := ProjectTop(k.Options, folder)
	if err != nil {
		return "", err
	}
	there, err := k.WorkspaceAt(ctx, top)
	if there.Root != "" && fspath.Within(there.Root, top) && !fspath.TooWide(there.Root) {
		top = there.Root
	}
	return top, err
}

// ProjectTop returns the top of a folder's checkout, or the folder if it is in none.
func ProjectTop(options Options, folder string) (string, error) {
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(options.Dir, folder)
	}
	if !fspath.IsFolder(folder) {
		return "", fault.Invalidf("%s is not a folder: name the project's", folder)
	}

	s := CheckoutAt(folder)
	for _, top := range []string{s.Repository.Root, s.Dir} {
		if top != "" && !fspath.TooWide(top) {
			return top, nil
		}
	}
	return "", fault.Invalidf("%s cannot be a project: run this in the project's own folder", s.Dir)
}
