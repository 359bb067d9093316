package kernel

import (
	"context"
	"path/filepath"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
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

func workspaceOf(checkout *Checkout, p *db.Project, row db.Checkout) Workspace {
	w := Workspace{Project: p, Dir: checkout.Dir, Root: row.Root}
	if checkout.HasGit && (p == nil || row.Path == checkout.Repository.CommonDir) {
		w.Root = checkout.Repository.Root // this worktree, whichever was seen first
	}
	return w
}

// Workspace finds the project of the working folder. It needs no write.
func (k *Kernel) Workspace(ctx context.Context) (Workspace, error) {
	return k.WorkspaceAt(ctx, k.Options.Dir)
}

// WorkspaceAt is Workspace for another folder.
func (k *Kernel) WorkspaceAt(ctx context.Context, dir string) (Workspace, error) {
	checkout, registry, err := k.Survey(ctx, dir)
	if err != nil {
		return Workspace{}, err
	}

	p, row := registry.find(checkout)
	if p != nil && !slices.Contains(registry.checkouts, row) {
		// Remembering the match only saves the next command some work.
		_ = k.Store.TryUpdate(ctx, func(tx *db.Tx) error {
			_, err := k.Enter(tx, checkout, registry.Probed, false)
			return err
		})
	}
	return workspaceOf(checkout, p, row), nil
}

// Survey reads what is needed to place a folder. It starts git only for one that is not known.
func (k *Kernel) Survey(ctx context.Context, dir string) (*Checkout, *ProjectRegistry, error) {
	registry, err := View(ctx, k, ReadProjectRegistry)
	if err != nil {
		return nil, nil, err
	}

	checkout := k.KnownCheckout
	if checkout == nil || checkout.Dir != dir {
		checkout = CheckoutAt(dir)
	}
	if p, _ := registry.Known(checkout); p == nil {
		registry.probe(ctx, checkout)
	}
	return checkout, registry, nil
}

// Enter registers a checkout's project. A folder without git becomes one only if claim is set.
func (k *Kernel) Enter(tx *db.Tx, checkout *Checkout, probed map[string]string, claim bool) (Workspace, error) {
	registry, err := ReadProjectRegistry(&tx.Reader)
	if err != nil {
		return Workspace{}, err
	}

	registry.Probed = probed
	if p, _ := registry.find(checkout); p == nil && !checkout.HasGit {
		if !claim {
			return Workspace{Dir: checkout.Dir}, nil
		}
		if fspath.TooWide(checkout.Dir) || !fspath.IsFolder(checkout.Dir) {
			return Workspace{}, fault.Invalidf("%s cannot be a project: "+
				"run this in the project's own folder", checkout.Dir)
		}
	}

	p, row, added, err := registry.register(tx, checkout)
	if err == nil && added {
		_, _, err = k.BindLoose(tx)
	}
	return workspaceOf(checkout, p, row), err
}

// WriteHere runs a write transaction in which the working folder's project is
// registered. A folder without git becomes a project only if claim is set.
func (k *Kernel) WriteHere(ctx context.Context, claim bool, write func(*db.Tx, Workspace) error) error {
	return k.WriteAt(ctx, k.Options.Dir, claim, write)
}

// WriteAt is WriteHere for another folder.
func (k *Kernel) WriteAt(ctx context.Context, dir string, claim bool, write func(*db.Tx, Workspace) error) error {
	checkout, registry, err := k.Survey(ctx, dir)
	if err != nil {
		return err
	}

	// Git runs before the transaction, so that it never holds up another writer.
	if p, _ := registry.Known(checkout); p == nil || p.RootCommit == "" {
		checkout.LearnRootCommit(ctx)
	}

	return k.Write(ctx, func(tx *db.Tx) error {
		here, err := k.Enter(tx, checkout, registry.Probed, claim)
		if err != nil {
			return err
		}
		return write(tx, here)
	})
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

	checkout := CheckoutAt(folder)
	for _, top := range []string{checkout.Repository.Root, checkout.Dir} {
		if top != "" && !fspath.TooWide(top) {
			return top, nil
		}
	}
	return "", fault.Invalidf("%s cannot be a project: run this in the project's own folder", checkout.Dir)
}
