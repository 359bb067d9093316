package foreign

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
)

// placer finds the projects of imported items.
type placer struct {
	k *kernel.Kernel
	// own is the checkout of the source's project. chosen is the project that was asked for, if it has none here.
	own    *kernel.Checkout
	probed map[string]string
	chosen *db.Project
	// forced puts everything in one project, and confined says that this is because the source came with its
	// repository.
	forced, confined bool
	known            map[Place]destination
}

// destination is where an item goes. Without a project, the hints bind it later; without those, it is global.
type destination struct {
	kernel.Workspace
	folder, name string
}

func (d destination) unbound() bool { return d.Project == nil && d.folder+d.name != "" }

// newPlacer does what needs git, which must not run inside the transaction.
func newPlacer(ctx context.Context, k *kernel.Kernel, request Request) (*placer, error) {
	p := &placer{k: k, forced: request.Project != "", known: map[Place]destination{}}
	folder := cmp.Or(request.Root, k.Options.Dir)
	if p.forced {
		ref, err := k.LookUpProject(ctx, request.Project)
		if err != nil {
			return nil, err
		}
		if ref.Project == nil && ref.Folder == "" {
			return nil, fmt.Errorf("project %q %w: give its folder, or an id from `agent-kernel project list`",
				request.Project, db.ErrNotFound)
		}

		folder = ref.Folder
		if folder == "" {
			p.chosen = ref.Project
			return p, nil
		}
	} else if root := repositoryOf(ctx, request.Location); root != "" {
		folder = root
		p.forced = true
		p.confined = true
	}

	checkout, registry, err := k.Survey(ctx, folder)
	if err != nil {
		return nil, err
	}

	checkout.LearnRootCommit(ctx)
	p.own = checkout
	p.probed = registry.Probed
	return p, nil
}

// repositoryOf returns the checkout that a source is committed to, if it is of a kind that tools keep in a project
// and whose records name their own scope. Whoever can commit there may have written it, so it must not speak for
// other projects.
func repositoryOf(ctx context.Context, at Location) string {
	path := fspath.Real(at.Path)
	switch {
	case at.Format == Engram && fspath.IsFolder(filepath.Join(path, ".engram")):
		path = filepath.Join(path, ".engram")
	case at.Format == Engram && (fspath.IsFolder(path) || filepath.Ext(path) == ".gz"):
	case at.Format == Mem0 && filepath.Ext(path) == ".md":
	default:
		return ""
	}

	checkout := kernel.CheckoutAt(filepath.Dir(path))
	root := checkout.Repository.Root
	if !checkout.HasGit || fspath.TooWide(root) {
		return ""
	}

	isTracked := gitcmd.Command(ctx, root, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path)
	if err := isTracked.Run(); err != nil {
		return ""
	}
	return root
}

func (p *placer) find(tx *db.Tx, place Place) (d destination, err error) {
	if p.forced {
		place = Place{}
	}

	d, found := p.known[place]
	switch {
	case found || place.Global:
		return d, nil
	case p.chosen != nil:
		d.Project = p.chosen
	case place == Place{}:
		d.Workspace, err = p.k.Enter(tx, p.own, p.probed, p.forced || !fspath.TooWide(p.own.Dir))
	default:
		d, err = p.recorded(tx, place)
	}

	if d.Project != nil {
		d.name = d.Project.Name
		d.Dir = cmp.Or(d.Root, d.Project.Root)
		d.folder = d.Dir
	}
	p.known[place] = d
	return d, err
}

// recorded finds the project that a tool names, as BindLoose would.
func (p *placer) recorded(tx *db.Tx, place Place) (destination, error) {
	d := destination{folder: place.Folder, name: cmp.Or(place.Name, fspath.BaseName(place.Folder))}
	// The working project may be the one that is named, even if nothing was saved from it yet.
	if _, err := p.k.Enter(tx, p.own, p.probed, false); err != nil {
		return d, err
	}

	projects, err := kernel.ReadProjectRegistry(&tx.Reader)
	if err != nil {
		return d, err
	}

	group := db.LooseGroup{Folder: place.Folder, Name: place.Name}
	atFolder, err := projects.RegisterFolders(tx, []db.LooseGroup{group})
	d.Project = atFolder[kernel.FolderOf(group)]
	if d.Project == nil {
		if hinted := projects.HintedBy(group); hinted != nil && projects.Present(hinted) {
			d.Project = hinted
		}
	}
	return d, err
}

// paths returns an item's files as records keep them.
func (d destination) paths(files []string) []string {
	if d.Dir == "" {
		return lists.Distinct(files)
	}
	return d.Paths(files)
}
